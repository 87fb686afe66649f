/* repository.h: a chart repository: a web server with an index.yaml, and the copy of that in Helm's cache. */
#pragma once

#include "source/archive.h"
#include "source/repo/index.h"

struct repository {
    const char *name; /* NULL unless it is in repositories.yaml; only then is its index cached */
    const char *url;
    struct access access;
    FILE *index;           /* once it has been read; closed with the client's arena */
    struct error *failure; /* of the latest refresh; freed with the client's arena */
};

struct repositories {
    struct repository **items;
    size_t count, capacity;
};

struct repository *repository_new(const struct source_client *client, const char *name, const char *url,
                                  const struct access *access);

/* A name becomes part of the names of files. */
int repository_check_name(const char *name, struct error **error);

/* Downloads the indexes at the same time, and sets or clears each `failure`. The cache takes only a sound index. */
void repository_refresh_all(const struct source_client *client, const struct repositories *repositories);
int repository_refresh(const struct source_client *client, struct repository *repository, struct error **error);

/* Takes the cached index, if there is one. Returns whether the repository now has an index. */
bool repository_open_cache(const struct source_client *client, struct repository *repository);
/* The same, but downloads the index if there is none. */
int repository_open(const struct source_client *client, struct repository *repository, struct error **error);
int repository_remove_cache(const struct source_client *client, const char *name, struct error **error);

/* Looks for the best version of a chart. Downloads the index if it is neither open nor cached. */
int repository_find(struct index_entry *out, const struct source_client *client, struct repository *repository,
                    const char *chart, const char *version, struct error **error);

/* Gets what an entry points to, and verifies its digest. A provenance file that cannot be got is no error. */
int repository_download(struct archive *out, const struct source_client *client, const struct repository *repository,
                        const struct index_entry *entry, bool with_provenance, struct error **error);
