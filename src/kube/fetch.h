/* fetch.h: reads many named objects in few requests, without paying for unrelated ones. */
#pragma once

#include "kube/client.h"

struct kube_fetch {
    struct kube_ref ref;
    bool expected; /* whether it probably exists, which decides the cheapest way to ask */

    /* Results, which the caller releases. Both are NULL if the object does not exist. */
    json_object *object;
    struct error *error;
};

/* Fetches them all concurrently, and waits. Where a type and namespace have many, one bounded list replaces most of the
 * GETs; `labels` is a selector that the expected ones probably match, or NULL. The results never depend on the hints,
 * nor on the right to list. */
void kube_fetch_all(struct kube_client *client, struct kube_fetch *fetches, size_t count, const char *labels);
