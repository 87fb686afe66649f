/* apply.h: makes one live object match its manifest, by any of Helm's methods. */
#pragma once

#include "kube/client.h"

enum kube_apply_method {
    KUBE_SERVER_SIDE,
    KUBE_CLIENT_SIDE, /* create, or a three-way patch with merge keys from the server's OpenAPI v3 */
    KUBE_REPLACE,     /* create, or PUT */
};

/* A vector of versions of one object. */
struct kube_versions {
    json_object **items;
    size_t count, capacity;
};

/* The strings and objects must last until `done` is called. */
struct kube_apply {
    struct kube_ref ref;
    enum kube_apply_method method;
    json_object *desired;
    json_object *previous; /* as the earlier revision had it; NULL for an object that is being adopted */
    json_object *live;     /* as just read; NULL if it does not exist */
    /* As other revisions had it that may have been written too, such as those that failed since the last deployed one.
     * Whatever they or `previous` set and `desired` lacks is removed. `previous` may be among them. */
    struct kube_versions others;

    bool autoscaled; /* another object of the release names this one in its spec.scaleTargetRef */
    bool rolls_back; /* `desired` is an old manifest, so a claim that has grown since keeps its size */
    bool force_conflicts;
    bool strict;        /* refuse unknown fields */
    bool dry_run;       /* nothing is written, not even a migration, and the reply shows what would result */
    bool discard_reply; /* as in kube_request */

    const struct warnings *warnings; /* told where the object cannot be as `desired` has it; may be NULL */
    struct kube_batch *batch;
    /* When `live` provably is what the apply would make of it already, nothing is sent, and the reply has status 304
     * and `live` as its object. */
    kube_callback *done;
    void *context;
};

#define KUBE_NOT_MODIFIED 304

void kube_apply(struct kube_client *client, const struct kube_apply *apply);

/* Whether the spec.scaleTargetRef of `autoscaler`, which may be any object, names `object`. Namespaces are ignored. */
bool kube_scales(json_object *autoscaler, json_object *object);
