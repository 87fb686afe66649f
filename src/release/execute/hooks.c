/* Runs the hooks of one event: weight by weight, each Job or Pod to its end, and then their delete policies. */
#include "release/execute/hook_object.h"

#include "kube/interrupt.h"

#define NOT_A_TASK_ADVICE                                                                                 \
    "Helm would not wait for this hook: to exempt it, annotate it with hookrun/wait: \"false\", or pass " \
    "--hook-wait=jobs"

struct call {
    struct step *step;
    struct resource *resource;
    struct hook_run run;
    const struct awaited *awaited; /* while it is waited for */
    bool never_started;
};

struct event_run {
    struct execution *execution;
    const struct phase *phase;
    VECTOR(struct call) calls; /* those that have been begun */
    struct table names;        /* their keys */
    struct waiter *waiter;     /* the present weight's */
    bool wait_failed;
};

static bool is_ours(const struct call *call)
{
    return string_equal(object_annotation(call->resource->live, HOOK_STAMP), call->step->hook.stamp);
}

static void report(const struct event_run *run, const struct call *call, enum event_type type,
                   enum event_hook_origin origin)
{
    struct event event = { type, call->resource->ref,
                           .hook = { call->resource->hook->definition.weight, origin,
                                     call->run.phase != HOOK_SUCCEEDED } };
    reporter_emit(run->execution->reporter, &event);
}

static void note_in_record(struct event_run *run, const struct call *call)
{
    struct hook *hook = call->resource->hook;
    hook->last_run = call->run;
    if (hook->definition.delete_policies.count == 0) /* Helm writes the default down when the hook runs. */
        vector_push(run->execution->arena, &hook->definition.delete_policies, "before-hook-creation");
}

static void end_call(struct event_run *run, struct call *call, enum hook_phase phase)
{
    const struct awaited *awaited = steal_pointer(&call->awaited);
    if (awaited) {
        resource_set_live(call->resource, awaited->object);
        call->never_started = awaited->never_started;
    }
    call->run.phase = phase;
    if (phase != HOOK_RUNNING)
        call->run.completed = timestamp_now();
    note_in_record(run, call);

    bool keeps_log = awaited && run->execution->waiter.logs != LOGS_NONE;
    journal_add(run->execution->journal,
                &(struct hook_result){ call->step->hook.stamp, run->phase->name, object_kind(call->resource->object),
                                       call->resource->ref.name, call->run,
                                       keeps_log ? buffer_text(&awaited->log) : TEXT("") });
    if (call->resource->ref.type && phase != HOOK_RUNNING)
        report(run, call, EVENT_HOOK_FINISHED, HOOK_CREATED);
    if (run->execution->options->test_logs && string_equal(object_kind(call->resource->live), "Pod"))
        call->step->hook.output = hook_read_log(run->execution, call->resource);
}

/* Waits until at least one more hook has ended. */
static int advance(struct event_run *run, struct error **error)
{
    size_t awaited = 0;
    vector_each(call, &run->calls)
        awaited += call->awaited != NULL;
    int result = waiter_run(run->waiter, awaited - 1, error);

    vector_each(call, &run->calls) {
        if (!call->awaited || call->awaited->state == AWAITED_PENDING)
            continue;
        bool succeeded = call->awaited->state == AWAITED_DONE;
        if (!succeeded && result == 0)
            continue; /* Its error comes with the next call. */
        run->wait_failed |= !succeeded;
        end_call(run, call, succeeded ? HOOK_SUCCEEDED : HOOK_FAILED);
    }
    return result;
}

typedef bool call_test(const struct call *call);

static bool any_hook(UNUSED const struct call *call)
{
    return true;
}

static bool is_task(const struct call *call)
{
    return resource_is_task(call->resource);
}

static bool is_working(const struct call *call)
{
    return is_task(call) && !call->awaited->never_started;
}

static size_t count_awaited(const struct event_run *run, call_test *counts)
{
    size_t count = 0;
    vector_each(call, &run->calls)
        count += call->awaited && counts(call);
    return count;
}

static int await_fewer(struct event_run *run, call_test *counts, size_t limit, struct error **error)
{
    while (count_awaited(run, counts) >= limit) {
        if (advance(run, error) < 0)
            return -1;
    }
    return 0;
}

/* A hook that ended in the run that this one continues is not run again, whichever way it ended. */
static int replay(struct event_run *run, struct call *call, struct error **error)
{
    call->run = call->step->hook.saved->run;
    note_in_record(run, call);
    report(run, call, EVENT_HOOK_STARTED, HOOK_SKIPPED);
    report(run, call, EVENT_HOOK_FINISHED, HOOK_SKIPPED);
    if (call->run.phase == HOOK_SUCCEEDED)
        return 0;
    run->wait_failed = true;
    return error_set(error,
                     "%s failed in the run that was cut short; `hookrun logs %s` shows why, and running this "
                     "command once more tries it afresh",
                     resource_label(call->resource).text, run->execution->plan->release->name);
}

static bool can_reattach(const struct event_run *run, const struct call *call)
{
    json_object *live = call->resource->live;
    return is_ours(call) && !(hook_is_running(live) && run->execution->options->force_pending) &&
           !(object_is_being_deleted(live) && (hook_is_running(live) || !is_task(call)));
}

static int start_call(struct event_run *run, struct call *call, struct error **error)
{
    struct execution *execution = run->execution;
    struct resource *resource = call->resource;
    const struct hook_result *saved = call->step->hook.saved;
    if (hook_locate(execution, resource, error) < 0)
        return -1;
    if (saved && (saved->run.phase == HOOK_SUCCEEDED || saved->run.phase == HOOK_FAILED))
        return replay(run, call, error);

    /* What an earlier step of this event made under the same name is not what was read when the phase began. */
    const struct resource *namesake = table_get(&run->names, text_of(resource->key));
    if (namesake && await_fewer(run, any_hook, 1, error) < 0)
        return -1;
    if (namesake && namesake->live && !is_ours(call))
        resource_set_live(resource, namesake->live);
    table_set(execution->arena, &run->names, text_of(resource->key), resource);

    bool reattaches = can_reattach(run, call);
    call->run = (struct hook_run){ HOOK_RUNNING, timestamp_now() };
    if (reattaches)
        timestamp_parse(&call->run.started, object_text(object_get(resource->live, "metadata.creationTimestamp")));
    report(run, call, EVENT_HOOK_STARTED, reattaches ? HOOK_REATTACHED : HOOK_CREATED);
    if (!reattaches && hook_create(execution, run->phase, call->step, error) < 0) {
        if (!error_is(*error, ERROR_INTERRUPTED))
            end_call(run, call, HOOK_FAILED);
        return -1;
    }
    if (resource_is_definition(resource))
        vector_push(execution->arena, &execution->unestablished, resource);

    if (call->step->hook.awaited)
        call->awaited = waiter_add(run->waiter, &(struct await){ resource->ref, AWAIT_HOOK, resource->live,
                                                                 .timeout = execution->options->hook_timeout,
                                                                 .advice = is_task(call) ? NULL : NOT_A_TASK_ADVICE });
    if (!call->awaited || call->awaited->state == AWAITED_DONE)
        end_call(run, call, HOOK_SUCCEEDED);
    return 0;
}

static int start_and_await(struct event_run *run, struct step *steps, size_t count, struct error **error)
{
    struct execution *execution = run->execution;
    for (size_t i = 0; i < count; i++) {
        if (await_fewer(run, is_task, (size_t)MAX(execution->options->hook_parallelism, 1), error) < 0 ||
            interrupt_check(kube_client_loop(execution->cluster->client), error) < 0)
            return -1;
        vector_push(execution->arena, &run->calls, (struct call){ &steps[i], steps[i].resource });
        if (start_call(run, &run->calls.items[run->calls.count - 1], error) < 0)
            return -1;
    }
    return await_fewer(run, any_hook, 1, error);
}

/* After a failure, Jobs that run beside the failed hook are let finish, so that their results are kept and whatever
 * comes next does not overlap them. A signal ends even that. */
static void wind_down(struct event_run *run, struct error **error)
{
    struct loop *loop = kube_client_loop(run->execution->cluster->client);
    while (!loop_signal(loop) && count_awaited(run, is_working)) {
        struct error *failure = NULL;
        if (advance(run, &failure) < 0)
            error_take(error, &failure);
    }
    vector_each(call, &run->calls) {
        if (call->awaited)
            end_call(run, call, error_is(*error, ERROR_INTERRUPTED) ? HOOK_RUNNING : HOOK_UNKNOWN);
    }
}

static int run_weight(struct event_run *run, struct step *steps, size_t count, struct error **error)
{
    struct execution *execution = run->execution;
    cleanup_waiter struct waiter *waiter =
        waiter_new(execution->cluster->client, execution->reporter, &execution->waiter);
    run->waiter = waiter;
    if (start_and_await(run, steps, count, error) == 0)
        return 0;
    wind_down(run, error);
    return -1;
}

static bool is_doomed(const struct call *call, const char *policy)
{
    /* Deleting a Job that nobody waited for would kill it. */
    return is_ours(call) && hook_has_policy(call->resource, policy) && (call->step->hook.awaited || !is_task(call));
}

static int tidy_after_success(struct event_run *run, struct error **error)
{
    struct execution *execution = run->execution;
    struct resources deleted = { 0 };
    for (size_t i = run->calls.count; i-- > 0;) {
        struct call *call = &run->calls.items[i];
        if (is_doomed(call, "hook-succeeded")) {
            if (hook_delete(execution, call->resource, false, error) < 0)
                return -1;
            vector_push(execution->arena, &deleted, call->resource);
        } else if (is_ours(call)) {
            hook_release_ttl(execution, call->resource);
        }
    }
    return execution->options->wait == WAIT_HOOKS_ONLY
               ? 0
               : await_gone(execution, &deleted, execution->options->hook_timeout, error);
}

static bool delete_or_warn(struct event_run *run, struct call *call, const char *policy)
{
    cleanup_error struct error *failure = NULL;
    if (!run->wait_failed || !is_doomed(call, policy))
        return false;
    if (hook_delete(run->execution, call->resource, hook_is_running(call->resource->live), &failure) < 0)
        warnings_add(&run->execution->warnings, "%s", failure->message);
    return !failure;
}

/* In Helm's order: the hook that failed, then those before it. */
static void tidy_after_failure(struct event_run *run, struct error **error)
{
    vector_each(call, &run->calls) {
        if (call->run.phase == HOOK_SUCCEEDED || !is_ours(call) || (call->run.phase == HOOK_UNKNOWN && !is_task(call)))
            continue;
        if (delete_or_warn(run, call, "hook-failed"))
            continue;
        if (hook_is_running(call->resource->live) && call->never_started)
            hook_give_up(run->execution, call->resource);
        else if (hook_is_running(call->resource->live))
            error_add(error, "\n%s is still running; the next run will wait for it",
                      resource_label(call->resource).text);
        hook_release_ttl(run->execution, call->resource);
    }
    vector_each(call, &run->calls) {
        bool succeeded = call->run.phase == HOOK_SUCCEEDED || (call->run.phase == HOOK_UNKNOWN && !is_task(call));
        if (succeeded && !delete_or_warn(run, call, "hook-succeeded") && is_ours(call))
            hook_release_ttl(run->execution, call->resource);
    }
}

/* Everything is left as it is, for the next run to take up; unless this one is about to be undone. */
static void leave_interrupted(struct event_run *run, struct error **error)
{
    struct execution *execution = run->execution;
    bool undone = execution->options->rollback_on_failure;
    loop_acknowledge_signal(kube_client_loop(execution->cluster->client));
    vector_each(call, &run->calls) {
        if (!is_ours(call))
            continue;
        if (hook_is_running(call->resource->live) && undone && call->never_started)
            hook_give_up(execution, call->resource);
        else if (hook_is_running(call->resource->live))
            error_add(error, "\n%s is still running%s", resource_label(call->resource).text,
                      undone ? "" : "; run the same command again to re-attach to it");
        if (undone)
            hook_release_ttl(execution, call->resource);
    }
}

int run_hooks(struct execution *execution, struct phase *phase, struct error **error)
{
    struct event_run run = { execution, phase };
    int result = 0;
    for (size_t first = 0, end; result == 0 && first < phase->steps.count; first = end) {
        for (end = first + 1; end < phase->steps.count && !phase->steps.items[end].barrier;)
            end++;
        result = run_weight(&run, &phase->steps.items[first], end - first, error);
    }

    /* Delete policies and TTLs destroy the evidence that a hook ran, so its result is stored first. */
    struct error *unsaved = NULL;
    if (journal_flush(execution->journal, &unsaved) < 0)
        return error_take(error, &unsaved);
    if (result == 0)
        return tidy_after_success(&run, error);
    if (error_is(*error, ERROR_INTERRUPTED)) {
        leave_interrupted(&run, error);
        return -1;
    }
    tidy_after_failure(&run, error);
    return error_wrap(error, "%s hooks failed", phase->name);
}
