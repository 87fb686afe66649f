/* contents.h: the objects that one revision is made of, parsed and addressed. */
#pragma once

#include "release/objects/locate.h"

struct contents {
    struct revision *revision;
    struct resources resources; /* in manifest order, with the ownership marks that are sent but not stored */
    struct resources hooks;     /* in stored order */
    struct resources outside;   /* what they need that is not the release's: see needs.h */
};

struct contents_list {
    struct contents *items;
    size_t count, capacity;
};

/* Parses a revision without a cluster, and so addresses nothing. Hooks for `events` must parse; others are left out if
 * they do not. */
int contents_parse(struct contents *out, struct arena *arena, struct revision *revision, const struct strings *events,
                   struct error **error);

/* Addresses parsed contents without a cluster, and so without types. A kind is taken to have a namespace unless
 * Kubernetes or a CRD among them says otherwise. */
void contents_assume_addresses(struct contents *contents, struct arena *arena);

/* Reads a revision that is about to be applied. Every ordinary resource must have a name, and a kind that is served or
 * in `definitions`, to which the revision's own CRDs are added. */
int contents_read_target(struct contents *out, struct arena *arena, struct cluster *cluster, struct revision *revision,
                         struct definitions *definitions, const struct strings *events, struct error **error);

/* Reads a revision that was applied some time ago. Objects of kinds that are no longer served are left out. */
int contents_read_stored(struct contents *out, struct arena *arena, struct cluster *cluster, struct revision *revision,
                         const struct strings *events, struct error **error);

/* Reads only its hooks, as far as they can be read. */
void contents_read_hooks(struct contents *out, struct arena *arena, struct cluster *cluster, struct revision *revision);

/* Keeps only the last copy of an object that comes more than once, and warns where the copies differ. Of hooks
 * it only warns. */
void contents_drop_repeats(struct contents *contents, const struct warnings *warnings);

/* Saves memory: the objects that `other` has unchanged become references to those. */
void contents_share(struct contents *contents, const struct contents *other);

/* Those of the `earlier` revisions' resources that `target` has neither as a resource nor as a hook, each once. */
struct resources contents_obsolete(struct arena *arena, const struct contents_list *earlier,
                                   const struct contents *target);

/* Adds `resources` to a table by key. Of two with one key, the later counts. */
void contents_index(struct table *index, struct arena *arena, const struct resources *resources);
