/* contents.h: the objects that one revision is made of, parsed and addressed. */
#pragma once

#include "release/objects/locate.h"

struct contents {
    struct revision *release;
    struct resources resources; /* in manifest order, with the ownership marks that are sent but not stored */
    struct resources hooks;     /* in stored order */
};

struct contents_list {
    struct contents *items;
    size_t count, capacity;
};

/* Reads a revision that is about to be applied. Every ordinary resource must have a name, and a kind that is served or
 * in `definitions`, to which the revision's own CRDs are added. Hooks for `events` must parse; others are left out if
 * they do not. */
int contents_read_target(struct contents *out, struct arena *arena, struct cluster *cluster, struct revision *revision,
                         struct definitions *definitions, const struct strings *events, struct error **error);

/* Reads a revision that was applied some time ago. Objects of kinds that are no longer served are left out. */
int contents_read_stored(struct contents *out, struct arena *arena, struct cluster *cluster, struct revision *revision,
                         const struct strings *events, struct error **error);

/* Saves memory: the objects that `other` has unchanged become references to those. */
void contents_share(struct contents *contents, const struct contents *other);

/* Those of the `earlier` revisions' resources that `target` has neither as a resource nor as a hook, each once. */
struct resources contents_obsolete(struct arena *arena, const struct contents_list *earlier,
                                   const struct contents *target);

/* Adds `resources` to a table by key. Of two with one key, the later counts. */
void contents_index(struct table *index, struct arena *arena, const struct resources *resources);
