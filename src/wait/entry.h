/* entry.h: one awaited object, from its first verdict to its outcome. Private to the waiter. */
#pragma once

#include "wait/evidence.h"
#include "wait/hook_log.h"
#include "wait/tracker.h"
#include "wait/waiter.h"

/* Why an entry failed. */
enum failure {
    FAILURE_VERDICT,
    FAILURE_STUCK,
    FAILURE_TIMEOUT,
    FAILURE_DELETED,
    FAILURE_UNREADABLE,
};

struct entry {
    struct awaited view;
    struct waiter *waiter;
    struct kube_ref ref;
    enum await_goal goal;
    const char *uid, *advice, *missing;
    bool runs_to_end; /* a Job or Pod */
    bool may_relapse;

    struct tracked tracked;
    struct evidence *evidence; /* NULL until something related is needed */
    struct hook_log *log;      /* NULL unless logs are read */
    bool seen;                 /* `view.object` is a fact, even if it is NULL */
    bool judged, announced;
    bool explaining; /* causes are being looked for */
    bool stale;      /* it is on the waiter's list to be judged again */
    bool has_run;
    struct ready_verdict last_blame; /* the last verdict that had a culprit, whose pod may since have been removed */

    /* Monotonic times. Those that do not apply are NEVER. */
    int64_t started, deadline, explain_at, stuck_at, judge_at, ended;

    enum awaited_state outcome; /* becomes `view.state` once the logs are read */
    enum failure failure;
    bool reported;
};

struct waiter {
    struct arena *arena;
    struct kube_client *client;
    struct reporter *reporter;
    struct waiter_options options;
    struct tracker *tracker;
    struct gatherer *gatherer;
    struct hook_log_setup logs;

    VECTOR(struct entry *) entries;
    VECTOR(struct entry *) stale;  /* something related has changed */
    VECTOR(struct entry *) ending; /* decided, with logs still to read */
    VECTOR(struct entry *) failed;
    size_t announced; /* how many of `entries` have had their chance */
    size_t reported;  /* how many of `failed` */
    size_t pending;
    size_t tally[READY_UNKNOWN + 1]; /* of entries, by status */
    int64_t next_due;                /* no entry's clock is due before this */
};

/* The entry lives in the waiter's arena, and is judged at once if its object is given. */
struct entry *entry_new(struct waiter *waiter, const struct await *await);
void entry_close(struct entry *entry);

/* Emits the verdict so far, and from then on each change. */
void entry_announce(struct entry *entry);

void entry_judge(struct entry *entry);

/* Acts on whichever of its clocks are due, and lowers the waiter's `next_due` to the next. */
void entry_tick(struct entry *entry, int64_t now);

/* For an entry that is ending: makes its outcome known and returns NEVER if nothing is left to wait for. Otherwise
 * returns until when to wait. */
int64_t entry_try_to_settle(struct entry *entry, int64_t now);

static inline bool entry_is_hook(const struct entry *entry)
{
    return entry->goal == AWAIT_HOOK || entry->goal == AWAIT_END;
}
