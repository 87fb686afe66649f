/* store.h: release records in the cluster, one Secret or ConfigMap for each revision, as Helm keeps them. */
#pragma once

#include "release/store/cluster.h"
#include "release/store/record.h"

/* Lists revisions by namespace, name and number, from their metadata alone: none of them is loaded.
 * A NULL `namespace` means all of them. `selector` narrows the list by label, and may be NULL.
 * After ERROR_CORRUPT, *out has all but the records that the error names; after any other failure it is empty. */
int store_list(struct revisions *out, struct arena *arena, struct cluster *cluster, const char *namespace,
               const char *selector, struct error **error);

/* Lists the revisions of one release in the cluster's namespace. It is empty if there is no such release. */
int store_history(struct revisions *out, struct arena *arena, struct cluster *cluster, const char *name,
                  struct error **error);

/* Downloads, together, those that are not loaded. One that is corrupt is named in the error and has no description;
 * the others are still read. */
int store_load(const struct revisions *releases, struct arena *arena, struct cluster *cluster, enum record_depth depth,
               struct error **error);

/* Reads RECORD_SUMMARY for them all. Those that are gone are dropped. So are those that cannot be read, which are added
 * to *unreadable. */
void store_summarize(struct revisions *releases, struct arena *arena, struct cluster *cluster,
                     struct error **unreadable);

/* Loads one revision, or with 0 the last. ERROR_NOT_FOUND if there is none. */
int store_get(struct revision **out, struct arena *arena, struct cluster *cluster, const char *name, int revision,
              struct error **error);

/* The error for a release that has no history. */
int store_not_found(const struct cluster *cluster, const char *name, struct error **error);
/* The same for a revision that a `history`, which is not empty, lacks. Tools match on "release: not found" in both. */
int store_no_revision(const struct revisions *history, int revision, struct error **error);

/* Creates the record, or updates it if it has been stored and nobody has changed it since. */
int store_save(struct revision *revision, struct arena *arena, struct cluster *cluster, struct error **error);

/* Where the record is kept. */
struct kube_ref store_ref(struct arena *arena, const struct cluster *cluster, const struct revision *revision);

/* The user's labels and Helm's own, as the stored object has them. */
struct map *store_labels(struct arena *arena, const struct revision *revision);

/* Whether Helm keeps this label for itself. */
bool store_label_is_reserved(struct text key);
