/* downloader.h: gets what lies at a URL that only a plugin understands, such as s3://... or git+https://...
 * Such a URL need not be well formed, so it is handled as text. */
#pragma once

#include "plugin/run.h"
#include "source/client.h"

/* The URL that `reference` means in the folder at `base`, whose query goes along. A whole URL stays as it is. */
const char *downloader_resolve(struct arena *arena, const char *base, const char *reference);

/* Whether two URLs start with the same scheme and authority. */
bool downloader_has_same_origin(const char *a, const char *b);

/* For messages: without user, password and query. */
const char *downloader_label(struct arena *arena, const char *url);

/* Has a plugin carry the download out. */
void downloader_prepare(struct download *download, const struct source_client *client, const struct access *access);

/* Caches an archive that matches `digest`, which may be "". A plugin may pack the chart anew each time, as one for git
 * does, so any other gets only a warning. */
void downloader_accept(struct text bytes, const struct source_client *client, const char *digest, const char *url);
