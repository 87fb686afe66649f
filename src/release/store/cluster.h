/* cluster.h: the cluster that a command works on: the client, the namespace, where records are kept, and the answers
 * that rendering needs from it. */
#pragma once

#include "chart/render.h"
#include "kube/discovery.h"

struct cluster {
    struct kube_client *client;
    const char *namespace;
    const struct kube_type *record_type; /* Secrets or ConfigMaps */
    struct kube_discovery *discovery;    /* private: see cluster_discovery() */
    bool has_refused_journal;            /* so that a run and its undoing warn of that once */
};

/* Sends nothing yet. `driver` is the value of HELM_DRIVER, or NULL. Strings live in `arena`. */
int cluster_open(struct cluster *out, struct arena *arena, struct loop *loop, const struct kube_options *options,
                 const char *driver, const struct warnings *warnings, struct error **error);
/* A zeroed cluster may be closed too. */
void cluster_close(struct cluster *cluster);

/* The first call starts discovery, so an early one lets it overlap with other work. */
struct kube_discovery *cluster_discovery(struct cluster *cluster);

/* Replaces the version in *capabilities, and adds the server's API versions to those already there. */
int cluster_capabilities(struct render_capabilities *capabilities, struct arena *arena, struct cluster *cluster,
                         struct error **error);

/* The `lookup` template function. */
struct render_lookup cluster_lookup(struct cluster *cluster);

/* An object that has only its type and name, for the caller to fill in and release. */
json_object *cluster_new_object(struct kube_ref ref);
