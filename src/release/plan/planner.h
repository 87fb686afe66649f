/* planner.h: builds the plan of an operation. Pure: all that it needs of the cluster is in its input. */
#pragma once

#include "release/objects/hook.h"
#include "release/plan/plan.h"

enum namespace_state {
    NAMESPACE_EXISTS,
    NAMESPACE_MISSING,
    NAMESPACE_UNKNOWN, /* the user may not find out */
};

/* Resources have their keys, their needs and their `live` objects. */
struct plan_input {
    enum operation_kind operation;
    const struct operation_options *options;
    const struct run *run;
    const struct revisions *history; /* before this operation; a dead run's revision shows as failed */
    enum namespace_state namespace;
    int64_t now;       /* seconds since 1970 */
    struct mask *mask; /* knows what `lookup` has read; may be NULL */

    struct contents target;
    struct contents_list earlier; /* the revisions whose objects may be in the cluster, the one to start from first */
    struct resources obsolete;    /* their objects that the target lacks */
    struct resources crds;        /* from crds/ */
    struct resources unsettled;   /* hooks of earlier runs that are still running, or whose TTL is still held back */
    VECTOR(struct removal) leftovers; /* hooks that will not run again */
    struct table recreated;           /* the keys of objects that cannot be changed in place, and may be recreated */

    const struct revision *abandoned; /* a dead run's revision, still to be marked failed; may be NULL */
    const struct revision *model;     /* the revision that a new rollback returns to; otherwise NULL */
    const struct revision *undone;    /* the failed revision that this run undoes; otherwise NULL */

    /* What an earlier run with the same id got done. */
    bool resumes;
    const struct progress *progress;
    bool inherits_progress;
    bool last_hooks_began; /* so the objects may hold those hooks' work, which applying would undo */
    bool deleting_began;   /* an uninstall of ours got past its pre-delete hooks */

    /* If set, that run has failed or must, and the plan has only what follows a failure. */
    const char *failure, *failed_phase;
};

/* The plan lives in `arena`, and borrows from `input`. Refuses needs that go against the order of hooks. */
int plan_build(const struct plan **out, struct arena *arena, const struct plan_input *input, struct error **error);
