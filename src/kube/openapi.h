/* openapi.h: fetches the schemas of a group version, once for each client. */
#pragma once

#include "kube/client.h"
#include "kube/schema.h"

#include <sys/queue.h>

/* Embed one, zeroed, in whatever waits. */
struct kube_schema_request {
    const struct kube_type *type;
    /* Borrows one of the two. It is called before kube_schema_get() returns if the answer is known. */
    void (*done)(const struct kube_schema *schema, const struct error *error, void *context);
    void *context;
    /* private */
    struct document *awaited;
    TAILQ_ENTRY(kube_schema_request) link;
};

void kube_schema_get(struct kube_schema_request *request, struct kube_client *client);
/* Ends a request without calling `done`. An idle one is left alone. */
void kube_schema_cancel(struct kube_schema_request *request);

/* Turns the loop until the schema is there. NULL if it cannot be had. */
const struct kube_schema *kube_schema_await(struct kube_client *client, const struct kube_type *type);
