/* executor.h: carries out a plan, and tells the reporter what happens. It knows only that a step may start when its
 * edges are met; what follows a failure is in the plan like all else. */
#pragma once

#include "release/plan/plan.h"
#include "release/store/cluster.h"

/* The two steps that need the operation around the plan. */
struct executor_calls {
    /* The namespace has been created, so now the lock can be taken, and `run` signed. */
    int (*enter_namespace)(struct run *run, void *context, struct error **error);
    /* Undoes `failed`, and adds how that went to *error. Returns whether the undoing has put itself on record. */
    bool (*undo)(const struct revision *failed, void *context, struct error **error);
    void *context;
};

struct test_log {
    const char *pod;
    struct text text;
};

/* As far as the plan got: after a failure too. */
struct outcome {
    struct revision *revision; /* the plan's, as it is now */
    bool recorded;             /* the run has put itself on record */
    struct resources kept;     /* by their resource policy */
    VECTOR(struct test_log) logs;
};

int executor_run(struct outcome *out, struct arena *arena, const struct plan *plan, struct cluster *cluster,
                 struct reporter *reporter, const struct executor_calls *calls, struct error **error);
