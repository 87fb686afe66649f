/* tracker.h: follows named objects with few streams. A few of a kind get a watch each, and many share one. */
#pragma once

#include "kube/watch.h"

/* Embed one in whatever it serves. It must last as long as the tracker. */
struct tracked {
    struct kube_ref ref;
    json_object *known; /* as last read, or NULL; borrowed until the object is stopped or `notify` is first called */
    bool leaving;       /* it is expected to go, so its absence needs no second look */
    /* As for a watch, but there is no KUBE_SYNCED: an object that is absent is KUBE_REMOVED, with NULL. */
    void (*notify)(enum kube_change change, json_object *object, const struct error *error, void *context);
    void *context;

    /* private */
    struct kube_watch *watch;
    struct tracker_group *group;
    bool active, heard;
};

/* `labels` is a selector that the objects probably match, or NULL. The tracker lives in `arena`, and holds nothing
 * else once all of its objects are stopped. */
struct tracker *tracker_new(struct arena *arena, struct kube_client *client, const char *labels);

/* Objects are collected until tracker_dispatch(), which decides who shares. */
void tracker_add(struct tracker *tracker, struct tracked *tracked);
void tracker_dispatch(struct tracker *tracker);

/* May be called from `notify`, and for an object that is not being followed. */
void tracker_stop(struct tracked *tracked);
