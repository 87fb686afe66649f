/* event_feed.h: the Kubernetes Events about chosen objects. Normal ones count too: they tell that a claim waits for
 * its first consumer, or that a pod has got past a failed mount.
 *
 * A field selector can name only one object, so each gets a watch of its own while there are few. Beyond that, one
 * watch serves all objects of a kind in a namespace. */
#pragma once

#include "base/vector.h"
#include "kube/client.h"

/* What is known about one object. It lasts as long as the feed. */
struct event_topic {
    VECTOR(json_object *) events; /* the latest few */

    /* private */
    struct event_feed *feed;
    struct event_stream *stream;
    VECTOR(void *) followers; /* several, if selectors overlap */
};

/* The feed lives in `arena`, and holds nothing else once all of its topics are dropped. `changed` is called for each
 * follower of a topic when its Events change, and when they are complete. */
struct event_feed *event_feed_new(struct arena *arena, struct kube_client *client, const struct warnings *warnings,
                                  void (*changed)(void *follower));

struct event_topic *event_feed_follow(struct event_feed *feed, json_object *object, void *follower);
void event_topic_drop(struct event_topic *topic, const void *follower);

/* Whether the Events that exist have arrived, or never will. */
bool event_topic_is_complete(const struct event_topic *topic);
