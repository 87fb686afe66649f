/* fetch.h: reads many named objects in few requests, without paying for unrelated ones. */
#pragma once

#include "kube/client.h"

struct kube_fetch {
    struct kube_ref ref;
    bool expected; /* whether it probably exists, which decides the cheapest way to ask */
    /* If set, borrows the object as soon as it has come, and `object` stays NULL. So a caller that keeps little of each
     * never holds them all. It may set `error`, and may not start or end requests. */
    void (*arrived)(struct kube_fetch *fetch, json_object *object);
    void *context;

    /* Results, which the caller releases. Both are NULL if the object does not exist. */
    json_object *object;
    struct error *error;
};

/* Fetches them all concurrently, and waits. Where a type and namespace have many, one bounded list replaces most of the
 * GETs; `labels` is a selector that the expected ones probably match, or NULL. The results never depend on the hints,
 * nor on the right to list. */
void kube_fetch_all(struct kube_client *client, struct kube_fetch *fetches, size_t count, const char *labels);
