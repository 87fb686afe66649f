/* label_feed.h: the pods or ReplicaSets that match each of many selectors, from few watches. */
#pragma once

#include "kube/watch.h"
#include "wait/selector.h"

/* Embed one in whatever it serves, zeroed. It must last as long as the feed. */
struct subscription {
    /* `object` has changed or is gone. With NULL, `complete` has become true. */
    void (*notify)(json_object *object, bool gone, void *context);
    void *context;

    bool started;
    bool complete; /* all that exists has been given, or never will be */
    bool broken;   /* it never will be */

    /* private */
    struct label_stream *stream;
    struct selector selector;
};

/* The feed lives in `arena`, and holds nothing else once all subscriptions are cancelled. */
struct label_feed *label_feed_new(struct arena *arena, struct kube_client *client, const struct warnings *warnings);

/* Subscriptions are collected until label_feed_dispatch(), which unites them. Either selector may be NULL. */
void label_feed_subscribe(struct label_feed *feed, struct subscription *subscription, struct kube_ref collection,
                          const char *labels, const char *fields);
void label_feed_dispatch(struct label_feed *feed);

/* Does nothing to one that has not started. */
void subscription_cancel(struct subscription *subscription);
