/* archive.h: a chart's archive as it was got: its digest, and the cache of archives that we share with Helm. */
#pragma once

#include "source/client.h"

struct archive {
    struct text bytes;
    const char *file_name;       /* from its URL, if that gives a harmless one */
    const char *pulled, *digest; /* from a registry: the reference and the manifest's digest */
};

/* Digests are SHA-256. These take them with or without "sha256:", and digest_of() gives them with it. */
const char *digest_of(struct arena *arena, struct text bytes);
bool digest_is_valid(const char *digest);
bool digest_equal(const char *a, const char *b);

/* The error is ERROR_CORRUPT, and names `what`. */
int digest_verify(struct text bytes, const char *digest, const char *what, struct error **error);

/* A damaged file counts as missing. */
bool archive_cache_find(struct text *out, const struct source_client *client, const char *digest);

/* Verifies a download and caches it. A cache that cannot be written is no error. */
int archive_accept(struct text bytes, const struct source_client *client, const char *digest, const char *what,
                   struct error **error);
