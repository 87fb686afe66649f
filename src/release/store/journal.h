/* journal.h: keeps a revision's progress in the cluster, in a Secret that the revision's record owns and that Helm
 * does not see. A user who may not write it gets one warning, and the operation goes on without. */
#pragma once

#include "release/store/cluster.h"
#include "release/store/progress.h"

#define JOURNAL_TYPE "hookrun/journal.v1"
#define JOURNAL_LABEL "hookrun/release" /* its value is the release's name */

/* Reads the progress of a stored revision. It is empty, and has no `stored` moment, if none was saved. */
int journal_read(struct progress *out, struct arena *arena, struct cluster *cluster, const struct revision *revision,
                 struct error **error);

/* Where it is kept. */
struct kube_ref journal_ref(struct arena *arena, const struct revision *revision);

/* Starts from `progress`, which is an earlier revision's if `inherits`. Nothing is written before the first
 * journal_add() or journal_flush(), by when `revision` must be stored. Its memory is the arena's, but it must be closed
 * before the cluster is. */
struct journal *journal_open(struct arena *arena, struct cluster *cluster, const struct revision *revision,
                             const struct progress *progress, bool inherits, const struct warnings *warnings);
void journal_close(struct journal *journal);
DEFINE_CLEANUP(struct journal, journal_close)

/* Goes on without storing any more, and warns of that. The caller deletes what is stored. */
void journal_forgo(struct journal *journal, const char *why);

/* Notes a result, and writes it without holding the caller up: at once if it is `urgent`, and otherwise soon. The log
 * is copied. */
void journal_add(struct journal *journal, const struct step_result *result, bool urgent);

/* Whether the cluster has it, as far as is known. */
bool journal_exists(const struct journal *journal);

/* Returns once all results are stored. Call it before destroying any other evidence of them. */
int journal_flush(struct journal *journal, struct error **error);
