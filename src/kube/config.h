/* config.h: which cluster to talk to and as whom, from flags, kubeconfig files or the pod that we run in. */
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "http/http.h"

/* Helm's global flags. NULL, false and 0 mean "not given". */
struct kube_options {
    const char *kubeconfig, *context, *namespace;
    const char *server, *token, *ca_file, *tls_server_name;
    const char *as_user;
    struct strings as_groups;
    bool insecure;
    int burst_limit; /* the most requests in flight */
    const char *qps; /* the most requests a second, as a decimal number */
};

/* The namespace to work in. Needs no cluster, and is "default" when nothing says otherwise. */
const char *kube_namespace(struct arena *arena, const struct kube_options *options);

/* A program that prints credentials: a kubeconfig user's `exec`. */
struct kube_plugin {
    const char *api_version, *install_hint;
    struct strings command;     /* the program and its arguments; empty if there is no plugin */
    struct strings environment; /* NAME=VALUE, KUBERNETES_EXEC_INFO among them */
    bool interactive;
    int64_t timeout; /* 0 for none */
};

/* All that is needed to talk to one cluster. */
struct kube_config {
    const char *origin; /* for messages, such as `kubeconfig context "prod"` */
    const char *server; /* with any path prefix, and no final slash */
    const char *proxy;  /* "" for none */
    bool compress;
    struct http_tls tls;
    struct strings impersonation; /* header lines */

    const char *authorization; /* a fixed token or password, as that header's value */
    const char *token_file;
    struct kube_plugin plugin;
};

/* Reads files, but runs no plugin and sends nothing. The result lives in `arena`. */
int kube_config_load(struct kube_config *out, struct arena *arena, const struct kube_options *options,
                     struct error **error);
