/* Decides when each step starts, and what a failure or a signal means for the others. */
#include "release/execute/execution.h"

#include "kube/interrupt.h"

#define MOST_ERRORS_SHOWN 10

static const struct {
    continuation *run;
    bool is_pointless_after_failure; /* it does not start in a phase that has failed */
    bool overlaps_logs;              /* it need not wait until the logs of the hook before it have been read */
} actions[ACTIONS] = {
    [ACTION_JOIN] = { run_join, .overlaps_logs = true },
    [ACTION_READ] = { run_read },
    [ACTION_FAIL] = { run_fail },
    [ACTION_UNDO] = { run_undo },
    [ACTION_SAVE] = { run_save },
    [ACTION_FORGET] = { run_forget },
    [ACTION_CHECKPOINT] = { run_checkpoint },
    [ACTION_SETTLE] = { run_settle },
    [ACTION_CLEAR] = { run_clear, .is_pointless_after_failure = true, .overlaps_logs = true },
    [ACTION_RUN] = { run_hook, .is_pointless_after_failure = true, .overlaps_logs = true },
    [ACTION_REUSE] = { run_reuse, .is_pointless_after_failure = true },
    [ACTION_SKIP] = { run_skip, .is_pointless_after_failure = true },
    [ACTION_DISCARD] = { run_discard },
    [ACTION_STOP] = { run_stop },
    [ACTION_RESTORE_TTL] = { run_restore_ttl },
    [ACTION_CREATE_NAMESPACE] = { run_create_namespace },
    [ACTION_APPLY] = { run_apply },
    [ACTION_DELETE] = { run_delete },
    [ACTION_AWAIT] = { run_await, .is_pointless_after_failure = true },
    [ACTION_AWAIT_GONE] = { run_await_gone, .is_pointless_after_failure = true },
    [ACTION_LIST_LEFTOVERS] = { run_list_leftovers },
};

/* Errors */

static void add_error(struct execution *execution, struct error **error)
{
    if (*error && execution->phase_errors++ < MOST_ERRORS_SHOWN)
        error_take(&execution->phase_error, error);
    error_clear(error);
}

void execution_note(struct execution *execution, const char *format, ...)
{
    cleanup_buffer struct buffer line = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    struct error **error = execution->phase_error ? &execution->phase_error : &execution->error;
    if (*error && !strstr((*error)->message, buffer_string(&line)))
        error_add(error, "\n%s", buffer_string(&line));
}

struct error **execution_error(struct execution *execution)
{
    if (execution->phase_errors > MOST_ERRORS_SHOWN)
        error_add(&execution->phase_error, "\nand %zu more", execution->phase_errors - MOST_ERRORS_SHOWN);
    if (execution->phase_error)
        error_take(&execution->error, &execution->phase_error);
    execution->phase_errors = 0;
    return &execution->error;
}

/* Phases */

static struct phase_state *phase_of(const struct work *work)
{
    return &work->execution->phases[work->step->phase->index];
}

static void report_phase(const struct work *work, enum event_type type)
{
    const struct phase *phase = work->step->phase;
    if (phase->kind != PHASE_UNSEEN)
        reporter_emit(work->execution->reporter,
                      &(struct event){ type, .phase = { phase->name, phase->size, phase_of(work)->has_failed } });
}

static void enter_phase(const struct work *work)
{
    if (phase_of(work)->has_started || work->step->action == ACTION_JOIN)
        return;
    phase_of(work)->has_started = true;
    report_phase(work, EVENT_PHASE_STARTED);
}

static void leave_phase(const struct work *work)
{
    struct execution *execution = work->execution;
    if (--phase_of(work)->open_steps)
        return;
    if (work->step->phase->kind == PHASE_HOOKS && execution->phase_error &&
        !error_is(execution->phase_error, ERROR_INTERRUPTED))
        error_wrap(&execution->phase_error, "%s hooks failed", work->step->phase->name);
    execution_error(execution);
    if (!phase_of(work)->has_started)
        return;
    waits_close(execution);
    report_phase(work, EVENT_PHASE_FINISHED);
}

/* Edges */

static void decide(struct work *work);

static void meet_edge(const struct dependent *dependent, enum step_state state)
{
    struct work *work = dependent->work;
    bool has_failed = state == STEP_FAILED || state == STEP_BLOCKED;
    enum step_state barred = STEP_NOT_STARTED;
    if (dependent->condition == AFTER_FAILURE)
        barred = has_failed ? STEP_NOT_STARTED : STEP_NEEDLESS;
    else if (dependent->condition == AFTER_SUCCESS && state == STEP_FAILED)
        barred = STEP_BLOCKED;
    else if (dependent->condition != AFTER_END && state >= STEP_BLOCKED)
        barred = state;
    work->barred = MAX(work->barred, barred);
    if (--work->open_edges == 0) {
        work->next = decide;
        work_wake(work);
    }
}

void work_has_created(struct work *work)
{
    work->has_created = true;
    vector_each(dependent, &work->dependents) {
        if (dependent->condition == AFTER_START)
            meet_edge(dependent, STEP_STARTED);
    }
}

static bool is_task(const struct work *work)
{
    return work->step->action == ACTION_RUN && resource_is_task(work->step->resource);
}

static void end(struct work *work, enum step_state state)
{
    struct execution *execution = work->execution;
    if (work->state == STEP_STARTED && is_task(work)) {
        execution->running_tasks--;
        execution_wake_queued(execution);
    }
    work->state = state;
    execution->unfinished--;
    leave_phase(work);
    vector_each(dependent, &work->dependents) {
        if (dependent->condition != AFTER_START || !work->has_created)
            meet_edge(dependent, state);
    }
}

static void note_failure(struct work *work)
{
    struct execution *execution = work->execution;
    if (error_is(work->error, ERROR_INTERRUPTED) && execution->interrupted)
        error_clear(&work->error);
    if (!work->error)
        add_error(execution, &execution->interruption);
    add_error(execution, &work->error);
    phase_of(work)->has_failed = true;
    execution->first_failure = execution->first_failure ? execution->first_failure : work->step;
}

void work_succeed(struct work *work)
{
    end(work, STEP_SUCCEEDED);
}

/* Jobs that run beside a failed hook are let finish, so that their results are kept and whatever comes next does not
 * overlap them. */
void work_fail(struct work *work)
{
    bool is_first = !phase_of(work)->has_failed;
    note_failure(work);
    if (is_first)
        waits_give_up(work->execution, false);
    end(work, STEP_FAILED);
}

void work_finish(struct work *work)
{
    (work->error ? work_fail : work_succeed)(work);
}

/* Scheduling */

void work_wake(struct work *work)
{
    struct execution *execution = work->execution;
    struct line *line = work->next == decide ? &execution->undecided : &execution->due;
    vector_push(execution->arena, &line->works, work);
}

void work_queue(struct work *work, continuation *next)
{
    work->next = next;
    vector_push(work->execution->arena, &work->execution->queued, work);
}

void execution_wake_queued(struct execution *execution)
{
    vector_each(work, &execution->queued)
        work_wake(*work);
    execution->queued.count = 0;
}

static void decide(struct work *work)
{
    struct execution *execution = work->execution;
    const struct step *step = work->step;
    if (!work->barred && execution->interrupted && !step->survives_signal) {
        note_failure(work);
        work->barred = STEP_BLOCKED;
    }
    if (!work->barred && phase_of(work)->has_failed && actions[step->action].is_pointless_after_failure)
        work->barred = STEP_BLOCKED;
    bool lacks_room = is_task(work) && execution->running_tasks >= (size_t)MAX(execution->options->hook_parallelism, 1);
    if (!work->barred && (lacks_room || (execution->draining && !actions[step->action].overlaps_logs))) {
        work_queue(work, decide);
        return;
    }

    work_end_hold(work);
    if (work->barred) {
        end(work, work->barred);
        return;
    }
    /* Only a second signal stops the undoing of a failure. */
    if (step->phase->follows_failure && (step->phase->kind == PHASE_OBJECTS || step->action == ACTION_UNDO))
        loop_acknowledge_signal(kube_client_loop(execution->cluster->client));
    work->state = STEP_STARTED;
    execution->running_tasks += is_task(work);
    enter_phase(work);
    actions[step->action].run(work);
}

/* Nothing new starts, requests that are not on the wire are dropped, and waits end. */
static void notice_signal(struct execution *execution)
{
    struct kube_client *client = execution->cluster->client;
    if (execution->interrupted || !loop_signal(kube_client_loop(client)))
        return;
    execution->interrupted = true;
    struct waiter *waiter = execution->release_waiter ? execution->release_waiter : execution->waiter;
    if (waiter && waiter_pending(waiter))
        waiter_report_interruption(waiter, &execution->interruption);
    else
        interrupt_check(kube_client_loop(client), &execution->interruption);
    kube_batch_stop(client, &execution->batches[0]);
    waits_give_up(execution, true);
}

static bool is_empty(const struct line *line)
{
    return line->taken == line->works.count;
}

/* Steps that could start wait while there are requests enough to keep the connection busy, since each takes memory. */
static struct line *next_line(struct execution *execution)
{
    if (!is_empty(&execution->due))
        return &execution->due;
    bool has_room = execution->batches[execution->interrupted].pending < KUBE_ENOUGH_REQUESTS;
    return has_room && !is_empty(&execution->undecided) ? &execution->undecided : NULL;
}

static void run_steps(struct execution *execution)
{
    while (execution->unfinished) {
        notice_signal(execution);
        for (struct line *line; (line = next_line(execution)); notice_signal(execution)) {
            struct work *work = line->works.items[line->taken++];
            if (is_empty(line))
                line->taken = line->works.count = 0;
            work_go_on(work, &work->next);
        }
        int64_t deadline = waits_advance(execution);
        if (execution->unfinished && !next_line(execution))
            loop_turn(kube_client_loop(execution->cluster->client), deadline);
    }
}

static void lay_out(struct execution *execution)
{
    const struct plan *plan = execution->plan;
    struct arena *arena = execution->arena;
    execution->works = arena_calloc(arena, plan->steps.count, sizeof *execution->works);
    execution->phases = arena_calloc(arena, plan->phases.count, sizeof *execution->phases);
    execution->unfinished = plan->steps.count;
    vector_each(each, &plan->steps) {
        const struct step *step = *each;
        struct work *work = &execution->works[step->index];
        *work = (struct work){ execution, step, .open_edges = step->after.count, .next = decide };
        phase_of(work)->open_steps++;
        vector_each(edge, &step->after)
            vector_push(arena, &execution->works[edge->step->index].dependents,
                        (struct dependent){ work, edge->condition });
        if (step->after.count == 0)
            work_wake(work);
        if (step->action == ACTION_AWAIT && !ready_on_creation(step->resource->object, plan->options->waiter.rules))
            table_set(arena, &execution->awaited, text_of(step->resource->key), work);
    }
}

static void announce(const struct execution *execution)
{
    const struct plan *plan = execution->plan;
    const struct revision *revision = plan->revision;
    struct event event = { EVENT_STARTED, .started = { operation_name(plan->operation), revision->name,
                                                       revision->namespace, revision->number, .mask = plan->mask } };
    vector_each(phase, &plan->phases) {
        if ((*phase)->kind != PHASE_UNSEEN && !(*phase)->follows_failure)
            vector_push(execution->arena, &event.started.phases, (*phase)->name);
    }
    reporter_emit(execution->reporter, &event);
}

int executor_run(struct outcome *out, struct arena *arena, const struct plan *plan, struct cluster *cluster,
                 struct reporter *reporter, const struct executor_calls *calls, struct error **error)
{
    *out = (struct outcome){ revision_copy(arena, plan->revision) };
    struct execution execution = { arena,    plan,  plan->options, cluster,
                                   reporter, calls, out,           reporter_warnings(reporter) };
    execution.journal =
        journal_open(arena, cluster, out->revision, plan->progress, plan->inherits_progress, &execution.warnings);
    kube_client_set_patience(cluster->client, plan->options->timeout);
    announce(&execution);
    lay_out(&execution);
    run_steps(&execution);

    kube_batch_wait(cluster->client, &execution.batches[0]);
    kube_batch_wait(cluster->client, &execution.batches[1]);
    journal_close(execution.journal);
    error_free(execution.interruption);
    return *execution_error(&execution) ? error_take(error, &execution.error) : 0;
}
