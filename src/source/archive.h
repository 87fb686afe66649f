/* archive.h: a chart's archive as bytes: its files, its digest, and the cache of archives that we share with Helm. */
#pragma once

#include "source/client.h"

#define PROVENANCE_SUFFIX ".prov"

struct archive {
    struct text bytes;
    const char *file_name;          /* from its path, URL or tag, if that gives a harmless one */
    const char *reference, *digest; /* in a registry: its name there, and the manifest's digest */
    struct text provenance;         /* empty if there is none, or it was not asked for */
    const char *why_unsigned;       /* if one was looked for in vain */
};

/* An archive on this machine, and the provenance file beside it if there is one. */
int archive_read(struct archive *out, struct arena *arena, const char *path, struct error **error);
int archive_write(const char *path, const struct archive *archive, struct error **error);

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
