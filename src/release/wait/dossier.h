/* dossier.h: the related objects that decide or explain one object's verdict, kept up to date.
 * What may not be read is left out, with one warning for each kind. */
#pragma once

#include "kube/client.h"
#include "ready/ready.h"

/* What the dossiers of one wait share: streams, and what has been looked up. All of it lives in `arena`. */
struct gatherer *gatherer_new(struct arena *arena, struct kube_client *client, struct warnings warnings);
/* Starts the watches that dossiers have asked for since the last call. */
void gatherer_dispatch(struct gatherer *gatherer);
/* Gives up the requests that are under way. Close the dossiers first. */
void gatherer_close(struct gatherer *gatherer);

struct dossier_listener {
    void (*changed)(void *context);
    void (*saw_pod)(json_object *pod, void *context); /* every state of each of its own pods, the last one too */
    void *context;
};

/* The strings of `ref` must last as long as the gatherer. */
struct dossier *dossier_open(struct gatherer *gatherer, struct kube_ref ref, struct dossier_listener listener);
void dossier_close(struct dossier *dossier);

/* Starts gathering whatever in `needs` is not being gathered yet. With `part_events`, that includes the Events of those
 * of its pods and ReplicaSets that are in difficulty now, so call it again after each change. */
void dossier_gather(struct dossier *dossier, json_object *object, const struct ready_needs *needs, bool part_events);

/* Points `input` at what there is. It is good until the loop next turns. */
void dossier_lend(struct dossier *dossier, struct ready_input *input);

/* Whether all has arrived that could overturn a verdict, which is `current` or not, rather than only explain it. */
bool dossier_is_decisive(const struct dossier *dossier, bool current);
/* Whether all has arrived, perhaps apart from Events. */
bool dossier_is_complete(const struct dossier *dossier, bool with_events);
/* Whether the pods that it holds are all that there are. */
bool dossier_knows_pods(const struct dossier *dossier);
