/* feed.h: the changes to one collection, in order, through ended, silent and expired watches. Private to kube/. */
#pragma once

#include "kube/watch.h"

/* The callbacks borrow what they are given, and may not stop the feed. None follows `broken`. */
struct kube_feed_request {
    struct kube_ref ref; /* one object, or a collection */
    const char *labels, *fields;
    const char *version; /* go on from this resourceVersion; NULL to begin with a list */

    /* All that there is: at the start, and whenever changes may have been missed. */
    void (*listed)(json_object *items, void *context);
    void (*changed)(enum kube_change change, json_object *object, void *context);
    void (*broken)(const struct error *error, void *context);
    void *context;
};

/* The request's strings must last until the feed is stopped. */
struct kube_feed *kube_feed_start(struct kube_client *client, const struct kube_feed_request *request);
void kube_feed_stop(struct kube_feed *feed);
