/* evidence.h: the related objects that decide or explain one object's verdict, kept up to date.
 * What may not be read is left out, with one warning for each kind. */
#pragma once

#include "kube/client.h"
#include "ready/ready.h"

/* What all the evidence of one wait shares: streams, and what has been looked up. All of it lives in `arena`. */
struct gatherer *gatherer_new(struct arena *arena, struct kube_client *client, struct warnings warnings);
/* Starts the watches that were asked for since the last call. */
void gatherer_dispatch(struct gatherer *gatherer);
/* Gives up the requests that are under way. Close all evidence first. */
void gatherer_close(struct gatherer *gatherer);

struct evidence_listener {
    void (*changed)(void *context);
    void (*saw_pod)(json_object *pod, void *context); /* every state of each of its own pods, the last one too */
    void *context;
};

/* The strings of `ref` must last as long as the gatherer. */
struct evidence *evidence_open(struct gatherer *gatherer, struct kube_ref ref, struct evidence_listener listener);
void evidence_close(struct evidence *evidence);

/* Starts gathering whatever in `needs` is not being gathered yet. With `part_events`, that includes the Events of those
 * of its pods and ReplicaSets that are in difficulty now, so call it again after each change. */
void evidence_gather(struct evidence *evidence, json_object *object, const struct ready_needs *needs, bool part_events);

/* Points `input` at what there is. It is good until the loop next turns. */
void evidence_lend(struct evidence *evidence, struct ready_input *input);

/* Whether all has arrived that could overturn a verdict, which is `current` or not, rather than only explain it. */
bool evidence_is_decisive(const struct evidence *evidence, bool current);
/* Whether all has arrived, perhaps apart from Events. */
bool evidence_is_complete(const struct evidence *evidence, bool with_events);
/* Whether the pods that it holds are all that there are. */
bool evidence_knows_pods(const struct evidence *evidence);
