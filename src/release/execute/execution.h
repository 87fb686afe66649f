/* execution.h: a plan while it runs, and the runner of each action. Private to the executor.
 *
 * A runner starts its step and returns. The step goes on in a continuation once its request is answered or its wait is
 * over, until one of them calls work_succeed() or work_fail(). All of them are called between turns of the loop, and so
 * may turn it themselves. */
#pragma once

#include "base/table.h"
#include "release/execute/executor.h"
#include "release/store/journal.h"

enum step_state {
    STEP_NOT_STARTED,
    STEP_STARTED,
    STEP_SUCCEEDED,
    STEP_FAILED,
    STEP_BLOCKED,  /* by a failure before it, or a signal */
    STEP_NEEDLESS, /* it was for a failure that did not come */
};

struct work;
typedef void continuation(struct work *work);

struct dependent {
    struct work *work;
    enum condition condition;
};

/* The progress of one step. */
struct work {
    struct execution *execution;
    const struct step *step;
    enum step_state state;

    size_t open_edges;
    enum step_state barred; /* STEP_BLOCKED or STEP_NEEDLESS if an edge was not met */
    VECTOR(struct dependent) dependents;
    bool has_created; /* AFTER_START edges are met */
    bool is_held;     /* the user has been told what it waits for */

    continuation *next;
    /* Where each part that has stages of its own goes on afterwards, from the innermost to the outermost. */
    continuation *after_reply, *after_part, *after_stop, *after_clearing;
    struct error *error;     /* of the request or wait that has just ended */
    struct kube_reply reply; /* without its error */
    const struct awaited *awaited;
    bool given_up;    /* that wait was ended from outside */
    size_t room_made; /* the execution's, when a quota last refused it */

    struct hook_call_state *hook; /* ACTION_RUN */
};

struct works {
    struct work **items;
    size_t count, capacity;
};

/* First come, first served. */
struct line {
    struct works works;
    size_t taken;
};

struct phase_state {
    size_t open_steps;
    bool has_started, has_failed;
};

struct execution {
    struct arena *arena;
    const struct plan *plan;
    const struct operation_options *options;
    struct cluster *cluster;
    struct reporter *reporter;
    const struct executor_calls *calls;
    struct outcome *outcome;
    struct warnings warnings;
    struct journal *journal;

    struct work *works; /* by the step's index */
    struct phase_state *phases;
    struct table sightings;  /* by key: see sighting_of() */
    struct table awaited;    /* the keys of the objects whose state a later step looks at */
    struct revisions others; /* those besides the plan's that it has stored */

    struct line due;       /* to go on */
    struct line undecided; /* their edges have all ended */
    struct works queued;   /* to be tried again when a hook has ended, or its logs have been read */
    size_t unfinished, running_tasks;
    size_t draining; /* hooks that have succeeded, and whose logs are still being read */

    struct kube_batch batches[2]; /* the requests from before a signal, and those from after */
    struct waiter *waiter;        /* NULL while nothing is awaited */
    struct waiter *release_waiter;
    struct works waits;
    const struct resource *last_task; /* the sighting of the Job or Pod that was last created */
    bool discovery_is_stale;
    size_t room_made; /* how often journals have been deleted to make room under a quota */

    bool interrupted;
    struct error *interruption;        /* until the signal has cost something */
    struct error *error, *phase_error; /* of the phases that have ended, and of the present one */
    size_t phase_errors;
    const struct step *first_failure;
    struct strings succeeded; /* the Jobs and Pods among the hooks */
};

/* Takes a continuation out of its place, which it may fill again, and calls it. */
static inline void work_go_on(struct work *work, continuation **place)
{
    continuation *next = steal_pointer(place);
    next(work);
}

/* executor.c */
void work_succeed(struct work *work);
/* With work->error, if there is one: without, the failure is explained by another's, or by a signal. */
void work_fail(struct work *work);
/* One or the other, by work->error. */
void work_finish(struct work *work);
void work_has_created(struct work *work);
void work_wake(struct work *work);
/* Calls `next` when a hook has ended or its logs have been read. */
void work_queue(struct work *work, continuation *next);
void execution_wake_queued(struct execution *execution);
/* Adds a line to the error of the present phase. */
void execution_note(struct execution *execution, const char *format, ...) PRINTF_LIKE(2, 3);
/* All that has gone wrong so far. */
struct error **execution_error(struct execution *execution);

/* requests.c */
/* The object as the execution last saw it. Resources with one key share one. */
struct resource *sighting_of(struct execution *execution, const struct resource *resource);
void work_send(struct work *work, struct kube_request request, continuation *next);
void work_apply(struct work *work, struct kube_apply apply, continuation *next);
/* Deletes the step's object, which stays in sight if it lingers. `propagation` may be NULL. */
void work_delete(struct work *work, const char *propagation, continuation *next);
/* Reads objects again, and waits for that. */
int execution_read(struct execution *execution, const struct resources *resources, struct error **error);
void run_read(struct work *work);

/* room.c: if work->error is a quota's refusal of a Secret, and journals can give way to it, takes that error away and
 * has the step go on with `again`. False if the error stands. */
bool work_make_room(struct work *work, continuation *again);

/* waits.c */
void work_await(struct work *work, struct await await, continuation *next);
/* Waits until the step's object is gone, if it is in sight. */
void work_await_gone(struct work *work, int64_t timeout, continuation *next);
/* Whether the step's object has been deleted, and lingers. */
bool work_is_still_there(struct work *work);
/* Wakes the steps whose waits are over, and returns when to look again. */
int64_t waits_advance(struct execution *execution);
/* Ends the waits, unless they are for a Job or Pod that is at work and `even_tasks` is false. */
void waits_give_up(struct execution *execution, bool even_tasks);
void waits_close(struct execution *execution);
void work_end_hold(struct work *work);
void run_await(struct work *work);
void run_await_gone(struct work *work);

/* objects.c */
void run_create_namespace(struct work *work);
void run_apply(struct work *work);
void run_delete(struct work *work);
void run_list_leftovers(struct work *work);

/* hooks.c */
void run_hook(struct work *work);
void run_reuse(struct work *work);
void run_skip(struct work *work);
/* The hook has succeeded, though its logs are still being read. */
void hook_let_go_on(struct work *work);

/* hook_objects.c */
/* Lets whatever has the hook's name finish, and removes it, as far as the plan allows. */
void hook_clear_way(struct work *work, continuation *next);
void run_settle(struct work *work);
void run_clear(struct work *work);
void run_discard(struct work *work);
void run_stop(struct work *work);
void run_restore_ttl(struct work *work);
/* Whether the hook of this ACTION_RUN was given up before its work had begun. */
bool hook_never_started(const struct work *run);

/* pod_log.c: the whole log of a Pod's containers, as far as it can be read. */
struct text hook_read_log(struct execution *execution, const struct resource *resource);

/* records.c */
void run_save(struct work *work);
void run_forget(struct work *work);
void run_checkpoint(struct work *work);
void run_join(struct work *work);
void run_fail(struct work *work);
void run_undo(struct work *work);
