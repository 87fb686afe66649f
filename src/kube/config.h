/* config.h: which cluster to talk to and as whom, from flags, kubeconfig files or the pod that we run in. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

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
