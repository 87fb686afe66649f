/* client.h: what all of source/ works with: Helm's files, the connections, and a user's means of access to a server. */
#pragma once

#include "http/download.h"

struct download_progress {
    const char *label;
    size_t received, total; /* `total` is 0 when unknown */
    enum { DOWNLOAD_RUNNING, DOWNLOAD_DONE, DOWNLOAD_FAILED } state;
};

/* Whatever a function of source/ gives back lives in its client's arena. */
struct source_client {
    struct arena *arena;
    struct loop *loop;
    const char *repository_config, *repository_cache, *registry_config, *content_cache;
    struct plugin_catalog *plugins; /* for URLs of other schemes than http, https and oci */
    int64_t timeout;                /* for each round of downloads; 0 for none */
    struct warnings warnings;
    void (*show_progress)(const struct download_progress *progress, void *context); /* may be NULL */
    void *context;
};

/* NULL and "" both mean that a string is not given. */
struct access {
    const char *username, *password;
    const char *ca_file, *cert_file, *key_file;
    bool insecure;         /* do not check the server's certificate */
    bool plain_http;       /* a registry has no TLS */
    bool pass_credentials; /* to other hosts that a repository's index names */
};

static inline bool is_given(const char *string)
{
    return string && *string;
}

static inline bool access_has_credentials(const struct access *access)
{
    return is_given(access->username) || is_given(access->password);
}

/* `access` with its gaps filled from `fallback`. */
struct access access_merge(struct access access, const struct access *fallback);

/* What of `access` may be used with a server that it was not meant for. */
struct access access_for_strangers(const struct access *access);

/* Starts a download afresh, with the certificates of `access` and none of its credentials. */
int client_prepare(struct download *out, const struct source_client *client, const struct access *access,
                   const char *url, struct error **error);

/* Has the download's progress shown. */
void client_watch(const struct source_client *client, struct download *download, const char *label);

/* Runs downloads at the same time. Each is left with its own error. */
void client_run_all(const struct source_client *client, struct download *downloads, size_t count);
int client_run(const struct source_client *client, struct download *download, struct error **error);

/* A URL as messages may show it, without credentials. */
const char *client_label(const struct source_client *client, const char *url);
