/* execution.h: the state of one plan while it runs, and the runner of each kind of phase. Private to the executor. */
#pragma once

#include "release/plan.h"
#include "release/store/journal.h"

struct execution {
    struct plan *plan;
    const struct operation_options *options;
    struct arena *arena;
    struct cluster *cluster;
    struct reporter *reporter;
    struct warnings warnings;
    struct journal *journal;
    struct waiter_options waiter;

    bool begun;                     /* the revision is on record as under way, so a failure must be recorded too */
    bool unsaved;                   /* a record could not be written, so that is not tried again */
    struct resources unestablished; /* CRDs that were written and have not been waited for */
};

int run_settle(struct execution *execution, struct phase *phase, struct error **error);
int run_records(struct execution *execution, struct phase *phase, struct error **error);
int run_hooks(struct execution *execution, struct phase *phase, struct error **error);
int run_apply(struct execution *execution, struct phase *phase, struct error **error);
int run_remove(struct execution *execution, struct phase *phase, struct error **error);
int run_await(struct execution *execution, struct phase *phase, struct error **error);
int run_await_gone(struct execution *execution, struct phase *phase, struct error **error);

/* Stores why the plan failed. */
int record_failure(struct execution *execution, const struct error *cause, struct error **error);

/* Waits until the CRDs that have been written are served. */
int await_definitions(struct execution *execution, struct error **error);

/* Waits until those of `resources` that have a `live` object are gone. */
int await_gone(struct execution *execution, const struct resources *resources, int64_t timeout, struct error **error);

/* Given the reply to a DELETE, leaves `live` set only if the object lingers. A 404 is no error. */
int take_deletion(struct resource *resource, struct kube_reply *reply, struct error **error);

/* The errors of steps that ran together. Only the first few are kept. */
struct failures {
    struct error *error;
    size_t count;
};

void failures_add(struct failures *failures, struct error **error);
/* Moves them to *error. 0 if there are none. */
int failures_finish(struct failures *failures, struct error **error);
