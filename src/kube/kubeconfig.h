/* kubeconfig.h: reads kubeconfig files, merges them, and picks out one context with its cluster and user. */
#pragma once

#include "base/vector.h"
#include "value/value.h"

/* Absent and empty strings are NULL. Paths are resolved against the folder of the file that holds them. */
struct kubeconfig_cluster {
    const char *server, *tls_server_name, *proxy_url;
    const char *authority_file, *authority_data;
    bool insecure, disable_compression;
    struct value extensions;
};

struct kubeconfig_exec {
    const char *api_version, *command, *install_hint, *interactive_mode;
    struct strings arguments;
    struct value environment;
    bool provide_cluster_info;
};

struct kubeconfig_user {
    const char *certificate_file, *certificate_data, *key_file, *key_data;
    const char *token, *token_file, *username, *password;
    const char *as_user, *as_uid;
    struct strings as_groups;
    struct value as_extra, auth_provider;
    bool has_exec;
    struct kubeconfig_exec exec;
};

struct kubeconfig_context {
    const char *cluster, *user, *namespace;
};

struct kubeconfig {
    struct strings sought, found; /* the paths that were tried, and those that exist */
    bool is_empty;                /* none of them holds anything */
    const char *context_name;     /* NULL if none is chosen; all that follows is then empty */
    struct kubeconfig_context context;
    bool has_cluster; /* some file defines the one that the context names */
    struct kubeconfig_cluster cluster;
    struct kubeconfig_user user;
};

/* Reads `path`, which must exist; if it is NULL, the files in $KUBECONFIG or else ~/.kube/config, which need not.
 * A NULL `context` is the current one. The result lives in `arena`. */
int kubeconfig_read(struct kubeconfig *out, struct arena *arena, const char *path, const char *context,
                    struct error **error);
