/* history.h: what a release's revisions, oldest first, mean for the next one. Pure, and needs no record loaded. */
#pragma once

#include "release/store/record.h"

/* The revisions that are older than `revision`. */
struct revisions history_before(const struct revisions *history, int revision);

/* The revision that an upgrade starts from: the newest deployed one, or else the last if it failed or was superseded.
 * NULL if there is none. */
struct revision *history_base(const struct revisions *history);

/* The revision that a failed upgrade goes back to: the newest that ever succeeded, or NULL. */
struct revision *history_last_good(const struct revisions *history);

/* The revisions whose objects may be in the cluster, newest first: the last one that succeeded, and all that failed
 * since. */
struct revisions history_standing(struct arena *arena, const struct revisions *history);

/* The revisions that may have left a hook running: those that did not succeed since the last one that did, and the
 * one that a rollback has just undone. */
struct revisions history_unsettled(struct arena *arena, const struct revisions *history);

/* The revisions to forget, oldest first, so that with one more there are at most `limit`. The newest deployed one is
 * never among them. A limit of 0 keeps all. */
struct revisions history_excess(struct arena *arena, const struct revisions *history, int limit);
