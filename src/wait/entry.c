#include "wait/entry.h"

#include "ready/verdict.h"

#include <stdio.h>

/* Most hooks and many workloads are done before this, and so never cost the watches that look for causes. */
#define EXPLAIN_DELAY 250
/* How long a failure waits for its cause to arrive. */
#define EXPLAIN_PATIENCE SECONDS(2)

static void set_clock(struct entry *entry, int64_t *clock, int64_t due)
{
    *clock = due;
    entry->waiter->next_due = MIN(entry->waiter->next_due, due);
}

/* Verdicts */

/* For what is awaited to be gone, being gone is the good end. */
static enum ready_status tallied_status(const struct entry *entry)
{
    bool good = entry->outcome == AWAITED_DONE && entry->goal != AWAIT_VERDICT;
    if (good || entry->goal == AWAIT_GONE)
        return good ? READY_CURRENT : READY_IN_PROGRESS;
    return entry->view.verdict.status;
}

static void emit_verdict(const struct entry *entry)
{
    const struct waiter *waiter = entry->waiter;
    struct event event = { .type = EVENT_VERDICT, .ref = entry->ref };
    event.verdict.verdict = &entry->view.verdict;
    event.verdict.deleting = entry->goal == AWAIT_GONE;
    event.verdict.aggregate = READY_CURRENT;
    for (size_t status = 0; status < ARRAY_LENGTH(waiter->tally); status++)
        if (waiter->tally[status])
            event.verdict.aggregate = ready_aggregate(event.verdict.aggregate, status);
    reporter_emit(waiter->reporter, &event);
}

static void emit_released(const struct entry *entry)
{
    struct event event = { .type = EVENT_RELEASED, .ref = entry->ref, .reached = entry->view.state == AWAITED_DONE };
    if (entry->announced)
        reporter_emit(entry->waiter->reporter, &event);
}

void entry_announce(struct entry *entry)
{
    if (entry->announced)
        return;
    entry->announced = true;
    if (entry->judged)
        emit_verdict(entry);
    if (entry->view.state != AWAITED_PENDING)
        emit_released(entry);
}

static void record(struct entry *entry, struct ready_verdict verdict, enum awaited_state outcome)
{
    struct waiter *waiter = entry->waiter;
    struct ready_verdict *present = &entry->view.verdict;
    ready_verdict_mask(&verdict, waiter->options.mask);
    bool changed =
        !entry->judged || verdict.status != present->status || strcmp(verdict.message, present->message) != 0;

    waiter->tally[tallied_status(entry)]--;
    *present = verdict;
    entry->outcome = outcome;
    entry->view.succeeded = outcome == AWAITED_DONE;
    entry->judged = true;
    waiter->tally[tallied_status(entry)]++;
    if (*verdict.culprit.pod)
        entry->last_blame = verdict;
    if (changed && entry->announced)
        emit_verdict(entry);
}

/* Pods */

static bool has_started(json_object *status)
{
    return object_get(status, "state.running") || object_get(status, "state.terminated") ||
           object_get(status, "lastState.terminated");
}

/* An init container that is at work counts, but one that has done its part leaves the real work still to start. */
static bool is_initialising(json_object *pod)
{
    array_each(status, object_get(pod, "status.initContainerStatuses"))
        if (object_get(status, "state.running") && !object_get_bool(status, "ready", false))
            return true;
    return false;
}

static void on_pod(json_object *pod, void *context)
{
    struct entry *entry = context;
    array_each(status, object_get(pod, "status.containerStatuses"))
        entry->has_run |= has_started(status);
    if (entry->log)
        hook_log_see_pod(entry->log, pod);
}

static bool is_pod(const struct entry *entry)
{
    return string_equal(entry->ref.type->kind, kube_pods.kind);
}

static bool never_started(struct entry *entry)
{
    json_object *object = entry->view.object;
    if (!entry->runs_to_end || !object || entry->has_run)
        return false;
    if (is_pod(entry))
        return !is_initialising(object);
    if (!entry->evidence || !evidence_knows_pods(entry->evidence) || object_get_int(object, "status.succeeded", 0) > 0)
        return false;
    struct ready_input input = { 0 };
    evidence_lend(entry->evidence, &input);
    for (size_t i = 0; i < input.related_count; i++)
        if (is_initialising(input.related[i]))
            return false;
    return true;
}

/* Outcomes */

static void stop_following(struct entry *entry)
{
    tracker_stop(&entry->tracked);
    if (entry->evidence)
        evidence_close(steal_pointer(&entry->evidence));
    if (entry->log)
        hook_log_stop(entry->log);
}

static void settle(struct entry *entry)
{
    struct waiter *waiter = entry->waiter;
    bool failed = entry->outcome != AWAITED_DONE;
    entry->view.never_started = failed && never_started(entry);
    entry->may_relapse &= !failed && entry->tracked.active;
    if (!entry->may_relapse)
        stop_following(entry);
    if (failed && entry->log && waiter->options.logs == LOGS_FAILED)
        hook_log_replay(entry->log);
    if (failed)
        vector_push(waiter->arena, &waiter->failed, entry);
    entry->view.state = entry->outcome;
    waiter->pending--;
    emit_released(entry);
}

int64_t entry_try_to_settle(struct entry *entry, int64_t now)
{
    int64_t until = entry->log ? hook_log_patience(entry->log, entry->ended) : 0;
    if (entry->evidence && !evidence_is_complete(entry->evidence, entry->outcome != AWAITED_DONE))
        until = MAX(until, entry->ended + EXPLAIN_PATIENCE);
    if (now < until)
        return until;
    settle(entry);
    return NEVER;
}

static void mark_stale(void *context)
{
    struct entry *entry = context;
    if (!entry->stale)
        vector_push(entry->waiter->arena, &entry->waiter->stale, entry);
    entry->stale = true;
}

static void end(struct entry *entry, struct ready_verdict verdict, enum awaited_state outcome)
{
    record(entry, verdict, outcome);
    entry->ended = clock_monotonic();
    entry->stuck_at = NEVER;
    if (outcome == AWAITED_DONE && !entry->log) {
        settle(entry);
        return;
    }
    tracker_stop(&entry->tracked);
    vector_push(entry->waiter->arena, &entry->waiter->ending, entry);
    if (outcome != AWAITED_DONE && !entry->explaining) {
        entry->explaining = true;
        mark_stale(entry);
    }
}

static void fail(struct entry *entry, struct ready_verdict verdict, enum failure failure)
{
    entry->failure = failure;
    end(entry, verdict, failure == FAILURE_TIMEOUT ? AWAITED_TIMED_OUT : AWAITED_FAILED);
}

/* Judging */

static struct ready_input input_of(const struct entry *entry)
{
    const struct waiter_options *options = &entry->waiter->options;
    struct ready_input input = {
        .object = entry->view.object,
        .now = timestamp_now().seconds,
        .rules = options->rules,
        .hook = entry_is_hook(entry),
        .started_jobs = options->started_jobs,
        .legacy = options->legacy,
    };
    if (entry->evidence)
        evidence_lend(entry->evidence, &input);
    return input;
}

/* Asks for no more than the moment calls for: what could overturn the verdict, the pods whose logs are read, and after
 * a while what could explain the delay. */
static void gather(struct entry *entry, const struct ready_input *input, const struct ready_verdict *verdict)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct ready_needs all = ready_needs(scratch, input);
    bool current = verdict->status == READY_CURRENT;
    /* Only its ReplicaSets show whether a Deployment's failure is one that the revision before left behind. */
    bool explaining = !current && (entry->explaining || verdict->trouble == TROUBLE_FINAL);
    struct ready_needs wanted = {
        .pod_selector = explaining || entry->log || (input->legacy && !current) ? all.pod_selector : NULL,
        .replica_sets = all.replica_sets,
        .events = explaining && all.events,
        .storage_class = current ? NULL : all.storage_class,
        .claim_users = current && all.claim_users,
        .definition = all.definition,
    };
    if (!entry->evidence) {
        if (!wanted.pod_selector && !wanted.events && !wanted.storage_class && !wanted.claim_users &&
            !wanted.definition)
            return;
        struct evidence_listener listener = { mark_stale, on_pod, entry };
        entry->evidence = evidence_open(entry->waiter->gatherer, entry->ref, listener);
    }
    evidence_gather(entry->evidence, input->object, &wanted, explaining);
}

/* What an earlier run left at work is given all of its time, whatever its trouble. */
static bool may_give_up(struct entry *entry)
{
    return entry->goal != AWAIT_END || never_started(entry);
}

static bool is_fatal(const struct entry *entry, enum ready_trouble trouble)
{
    return trouble == TROUBLE_FINAL || (entry->waiter->options.fail_fast && trouble >= TROUBLE_CRASH_LOOP);
}

static void go_on_waiting(struct entry *entry, struct ready_verdict verdict, int64_t now)
{
    int64_t stuck_timeout = entry->waiter->options.stuck_timeout;
    record(entry, verdict, AWAITED_PENDING);
    if (verdict.trouble != TROUBLE_STUCK || verdict.is_guess || !stuck_timeout || !may_give_up(entry))
        entry->stuck_at = NEVER;
    else if (entry->stuck_at == NEVER)
        set_clock(entry, &entry->stuck_at, clock_deadline(stuck_timeout));
    if (verdict.changes_at > now)
        set_clock(entry, &entry->judge_at, clock_deadline(SECONDS(verdict.changes_at - now)));
}

static void decide(struct entry *entry, struct ready_verdict verdict, int64_t now)
{
    bool gone = verdict.status == READY_NOT_FOUND;
    if (gone && entry->missing) {
        verdict.trouble = TROUBLE_STUCK;
        snprintf(verdict.message, sizeof verdict.message, "%s", entry->missing);
    }
    bool over = gone || (verdict.status == READY_FAILED && verdict.trouble == TROUBLE_FINAL);
    if (entry->goal == AWAIT_VERDICT && entry->evidence && !evidence_is_complete(entry->evidence, true))
        record(entry, verdict, AWAITED_PENDING);
    else if (verdict.status == READY_CURRENT || entry->goal == AWAIT_VERDICT || (entry->goal == AWAIT_END && over))
        end(entry, verdict, AWAITED_DONE);
    else if (entry->goal == AWAIT_HOOK && (gone || verdict.status == READY_TERMINATING))
        fail(entry, verdict_failed("Deleted", "deleted before it finished"), FAILURE_DELETED);
    else if (is_fatal(entry, verdict.trouble) && may_give_up(entry))
        fail(entry, verdict, FAILURE_VERDICT);
    else
        go_on_waiting(entry, verdict, now);
}

static void judge_absence(struct entry *entry)
{
    struct ready_input input = input_of(entry);
    struct ready_verdict verdict = ready_check(&input);
    if (!input.object) {
        end(entry, verdict, AWAITED_DONE);
        return;
    }
    if (verdict.status != READY_TERMINATING)
        verdict = verdict_waiting("Exists", "still exists");
    record(entry, verdict, AWAITED_PENDING);
}

static void relapse(struct entry *entry)
{
    entry->view.state = AWAITED_PENDING;
    entry->waiter->pending++;
    entry->judged = false;
    entry->waiter->next_due = 0; /* its clocks were not being kept */
}

void entry_judge(struct entry *entry)
{
    bool ending = entry->outcome != entry->view.state;
    if (!entry->seen || (entry->view.state != AWAITED_PENDING && !entry->may_relapse))
        return;
    if (entry->goal == AWAIT_GONE) {
        if (!ending)
            judge_absence(entry);
        return;
    }

    struct ready_input input = input_of(entry);
    struct ready_verdict verdict = ready_check(&input);
    bool current = verdict.status == READY_CURRENT;
    gather(entry, &input, &verdict);
    if (entry->evidence && !evidence_is_decisive(entry->evidence, current))
        return;

    if (ending) {
        /* The outcome stands, but what has arrived since may explain it better. */
        bool from_verdict = entry->failure != FAILURE_DELETED && entry->failure != FAILURE_UNREADABLE;
        if (entry->outcome != AWAITED_DONE && from_verdict && !current &&
            verdict.trouble >= entry->view.verdict.trouble)
            record(entry, verdict, entry->outcome);
    } else if (entry->view.state == AWAITED_PENDING) {
        decide(entry, verdict, input.now);
    } else if (!current) {
        relapse(entry);
        decide(entry, verdict, input.now);
    }
}

static void see(struct entry *entry, json_object *object)
{
    if (object && !entry->uid && entry->goal != AWAIT_READY && entry->goal != AWAIT_VERDICT)
        entry->uid = arena_strdup(entry->waiter->arena, object_uid(object));
    if (object && entry->uid && !string_equal(entry->uid, object_uid(object)))
        object = NULL;
    if (!entry_is_hook(entry)) /* which may yet be applied over */
        object_remove(object, "metadata.managedFields");
    json_object *before = entry->view.object;
    entry->view.object = json_object_get(object);
    json_object_put(before);
    entry->seen = true;
    if (object && is_pod(entry))
        on_pod(object, entry);
    entry_judge(entry);
}

/* Between two polls, or across an expired watch, a Job with a time to live can end and be removed unseen. It will not
 * be back, so there is no use in waiting. */
static void see_removal(struct entry *entry)
{
    bool expires = object_get(entry->view.object, "spec.ttlSecondsAfterFinished");
    if (entry->goal != AWAIT_READY || !entry->runs_to_end || !expires)
        see(entry, NULL);
    else if (entry->waiter->options.started_jobs)
        end(entry, verdict_current("Removed", "ran and was removed"), AWAITED_DONE);
    else
        fail(entry,
             verdict_failed("Deleted",
                            "deleted before its result was seen; its ttlSecondsAfterFinished may be too short"),
             FAILURE_DELETED);
}

static void on_change(enum kube_change change, json_object *object, const struct error *error, void *context)
{
    struct entry *entry = context;
    /* The last sight of a Job that is removed as it ends may be the only one that shows how it ended. */
    if (object && (change == KUBE_CHANGED || entry->runs_to_end))
        see(entry, object);
    if (change == KUBE_CHANGED || !entry->tracked.active)
        return;
    if (change == KUBE_REMOVED || (entry->goal == AWAIT_GONE && error_is(error, ERROR_NOT_FOUND)))
        see_removal(entry);
    else if (entry->view.state == AWAITED_PENDING)
        fail(entry, verdict_unreadable(error), FAILURE_UNREADABLE);
}

void entry_tick(struct entry *entry, int64_t now)
{
    if (entry->outcome != AWAITED_PENDING)
        return;
    if (now >= entry->explain_at) {
        entry->explain_at = NEVER;
        entry->explaining = true;
        mark_stale(entry);
    }
    if (now >= entry->judge_at) {
        entry->judge_at = NEVER;
        mark_stale(entry);
    }
    if (now >= entry->stuck_at)
        fail(entry, entry->view.verdict, FAILURE_STUCK);
    else if (now >= entry->deadline)
        fail(entry, entry->view.verdict, FAILURE_TIMEOUT);
    int64_t next = MIN(MIN(entry->explain_at, entry->judge_at), MIN(entry->stuck_at, entry->deadline));
    entry->waiter->next_due = MIN(entry->waiter->next_due, next);
}

struct entry *entry_new(struct waiter *waiter, const struct await *await)
{
    struct arena *arena = waiter->arena;
    const struct kube_type *type = await->ref.type;
    bool runs_to_end = ready_runs_to_end(type->api_version, type->kind);
    struct entry *entry = arena_make(arena, struct entry);
    *entry = (struct entry){
        .view.verdict = verdict_waiting("Unseen", "not yet seen"),
        .waiter = waiter,
        .ref = { type, arena_strdup(arena, await->ref.namespace), arena_strdup(arena, await->ref.name) },
        .goal = await->goal,
        .uid = arena_strdup(arena, await->uid),
        .missing = arena_strdup(arena, await->missing),
        .advice = arena_strdup(arena, await->advice),
        .runs_to_end = runs_to_end,
        .may_relapse = await->goal == AWAIT_READY && !runs_to_end && !await->once,
        .explaining = await->goal == AWAIT_VERDICT,
        .started = clock_monotonic(),
        .stuck_at = NEVER,
        .judge_at = NEVER,
    };
    set_clock(entry, &entry->deadline, clock_deadline(await->timeout));
    set_clock(entry, &entry->explain_at, entry->started + EXPLAIN_DELAY);
    if (entry_is_hook(entry) && entry->runs_to_end && waiter->options.logs != LOGS_NONE)
        entry->log = hook_log_new(&waiter->logs, entry->ref, &entry->view.log);
    entry->announced = entry_is_hook(entry);
    waiter->pending++;
    waiter->tally[tallied_status(entry)]++;

    if (await->object || await->absent)
        see(entry, await->object);
    if (entry->outcome == AWAITED_PENDING && entry->goal != AWAIT_VERDICT) {
        entry->tracked =
            (struct tracked){ entry->ref, entry->view.object, entry->goal == AWAIT_GONE, on_change, entry };
        tracker_add(waiter->tracker, &entry->tracked);
    }
    return entry;
}

void entry_close(struct entry *entry)
{
    stop_following(entry);
    if (entry->view.state == AWAITED_PENDING)
        emit_released(entry);
    json_object_put(entry->view.object);
    buffer_free(&entry->view.log);
}
