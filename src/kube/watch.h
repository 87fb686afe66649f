/* watch.h: follows objects as they change: list, then watch, through ended, silent and expired streams.
 * Watches of one (type, namespace, selectors) share a stream. A user who may not watch is served by polling,
 * which for one object needs only the right to get it. */
#pragma once

#include "kube/client.h"

enum kube_change {
    KUBE_CHANGED, /* the object exists, and is new to this watch or different */
    KUBE_REMOVED, /* the object is gone; it is given as last seen */
    KUBE_SYNCED,  /* all that existed at the start has been given: once, with no object */
    KUBE_BROKEN,  /* the watch has ended for good, with an error and no object */
};

struct kube_watch_request {
    struct kube_ref ref; /* one object, or a collection */
    const char *labels, *fields;
    /* The one object, as a write or read has just returned it. The watch goes on from there, and saves a list.
     * It joins no stream that might still be behind that write, except one of kube_watch_ahead(). */
    json_object *known;
    /* Fields to remove from each object before it is kept or told of. A static array of paths that ends with NULL; or
     * NULL. */
    const char *const *omitted;
    /* `object` and `error` are borrowed. The callback may start and stop watches, its own too. */
    void (*notify)(enum kube_change change, json_object *object, const struct error *error, void *context);
    void *context;
};

struct kube_watch *kube_watch_start(struct kube_client *client, const struct kube_watch_request *request);

/* Opens the stream for one object while the write that creates it is on its way. `version` is that of any object of its
 * kind, from before that write. It tells of nothing, but the watch that is then started with the write's result as
 * `known` takes it over, and so hears of changes a round trip sooner. */
struct kube_watch *kube_watch_ahead(struct kube_client *client, struct kube_ref ref, const char *version);

void kube_watch_stop(struct kube_watch *watch);
