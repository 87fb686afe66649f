/* related.h: finding an object's pods, Events and other relatives among those that the caller gathered.
 * Everything returned is borrowed from the input. */
#pragma once

#include "ready/ready.h"

/* `item` is each related object of this kind in turn. */
#define related_each(item, input, kind)                                                             \
    for (struct related_cursor item##_cursor = { (input), (kind), 0, true }; item##_cursor.running; \
         item##_cursor.running = false)                                                             \
        for (json_object * item; related_next(&item, &item##_cursor);)

struct related_cursor {
    const struct ready_input *input;
    const char *kind;
    size_t position;
    bool running;
};
bool related_next(json_object **item, struct related_cursor *cursor);

/* The ReplicaSet of the revision that the Deployment is rolling out; NULL if that is not known. */
json_object *related_new_replica_set(const struct ready_input *input);

/* The pods of one revision of a controller. */
struct pod_set {
    json_object *owner;        /* NULL if it is not known; then there are none */
    const char *label, *value; /* a label that tells its pods from the owner's others; `label` is NULL if all count */
};

/* The revision that the workload or Job is rolling out. */
struct pod_set related_newest_pods(const struct ready_input *input);
/* A pod that is being deleted belongs to none. */
bool revision_has_pod(const struct pod_set *revision, json_object *pod);

/* The labels of the object's pods as a selector; NULL if it names none. */
const char *related_pod_selector(struct arena *arena, json_object *object);

/* Which Events are wanted. A NULL field matches any. */
struct event_query {
    json_object *about;
    const char *type, *reason;
    const char *container;
    const char *opening; /* how its message starts */
};

/* NULL if none matches. */
json_object *related_latest_event(const struct ready_input *input, struct event_query query);
/* When it last happened, in seconds since 1970; 0 for NULL. */
int64_t related_event_time(json_object *event);
const char *related_event_message(json_object *event);
