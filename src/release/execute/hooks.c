/* Runs one hook: creates it or takes it up again, follows it to its end, and notes how it went. */
#include "release/execute/execution.h"

#include "base/utf8.h"
#include "kube/watch.h"
#include "release/objects/references.h"

#define NOT_A_TASK_ADVICE                                                                                 \
    "Helm would not wait for this hook: to exempt it, annotate it with hookrun/wait: \"false\", or pass " \
    "--hook-wait=jobs"
#define LONGEST_FAILURE 2000

struct hook_call_state {
    struct hook_outcome outcome;
    enum event_hook_origin origin;
    struct kube_watch *ahead;
    bool announced, retried, never_started;
};

bool hook_never_started(const struct work *run)
{
    return run->hook && run->hook->never_started;
}

static struct resource *sighting(const struct work *work)
{
    return sighting_of(work->execution, work->step->resource);
}

static void report(const struct work *work, enum event_type type)
{
    const struct hook_call_state *hook = work->hook;
    bool is_new_origin = type == EVENT_HOOK_STARTED || hook->origin == HOOK_SKIPPED;
    struct event event = { type, sighting(work)->ref,
                           .hook = { work->step->resource->hook->definition.weight,
                                     is_new_origin ? hook->origin : HOOK_CREATED,
                                     hook->outcome.state != HOOK_SUCCEEDED } };
    if (event.ref.type)
        reporter_emit(work->execution->reporter, &event);
}

static void announce(struct work *work)
{
    if (work->hook->announced)
        return;
    work->hook->announced = true;
    report(work, EVENT_HOOK_STARTED);
    if (work->step->note)
        reporter_say(work->execution->reporter, EVENT_NOTICE, "%s is %s%s", resource_label(work->step->resource).text,
                     work->step->action == ACTION_RUN ? "" : "not run again: ", work->step->note);
}

static void note_in_record(const struct work *work)
{
    struct execution *execution = work->execution;
    const struct resource *resource = work->step->resource;
    struct hook *hook =
        &execution->outcome->revision->hooks.items[resource->hook - execution->plan->revision->hooks.items];
    hook->last_run = work->hook->outcome;
    if (hook->definition.delete_policies.count == 0) { /* Helm writes the default down when the hook runs. */
        hook->definition.delete_policies = (struct strings){ 0 };
        vector_push(execution->arena, &hook->definition.delete_policies, "before-hook-creation");
    }
    if (hook->last_run.state == HOOK_SUCCEEDED && resource_is_task(resource) && !work->step->phase->follows_failure)
        vector_push(execution->arena, &execution->succeeded,
                    arena_strdup(execution->arena, resource_label(resource).text));
}

static void note_in_journal(const struct work *work, struct text log)
{
    struct execution *execution = work->execution;
    const struct step *step = work->step;
    const struct step_result result = {
        .run_id = hook_run_id(execution->arena, execution->plan->run, step->phase->name),
        .step = step->id,
        .outcome = work->hook->outcome,
        .stamp = step->hook.stamp,
        .event = step->phase->name,
        .kind = object_kind(step->resource->object),
        .name = step->resource->ref.name,
        .uid = arena_strdup(execution->arena, object_uid(sighting(work)->live)),
        .log = log,
    };
    /* A Job may end and be removed while nobody looks, and then only the journal shows that there was one. */
    journal_add(execution->journal, &result, result.outcome.state == HOOK_RUNNING);
}

static void conclude(struct work *work, enum hook_state state, struct text log)
{
    struct execution *execution = work->execution;
    kube_watch_stop(steal_pointer(&work->hook->ahead));
    announce(work);
    work->hook->outcome.state = state;
    if (state != HOOK_RUNNING)
        work->hook->outcome.completed = timestamp_now();
    note_in_record(work);
    note_in_journal(work, log);
    if (state != HOOK_RUNNING)
        report(work, EVENT_HOOK_FINISHED);
    if (execution->options->test_logs && string_equal(object_kind(sighting(work)->live), "Pod"))
        vector_push(execution->arena, &execution->outcome->logs,
                    (struct test_log){ work->step->resource->ref.name, hook_read_log(execution, sighting(work)) });
    execution->discovery_is_stale |= resource_is_definition(work->step->resource);
}

/* Following */

void hook_let_go_on(struct work *work)
{
    resource_set_live(sighting(work), work->awaited->object);
    work->execution->draining++;
    work_succeed(work);
}

static enum hook_state state_after_wait(const struct work *work)
{
    if (work->awaited && work->awaited->succeeded)
        return HOOK_SUCCEEDED;
    if (work->given_up)
        return work->execution->interrupted ? HOOK_RUNNING : HOOK_UNKNOWN;
    return HOOK_FAILED;
}

static void ended(struct work *work)
{
    struct execution *execution = work->execution;
    const struct awaited *awaited = work->awaited;
    enum hook_state state = state_after_wait(work);
    if (awaited) {
        resource_set_live(sighting(work), awaited->object);
        work->hook->never_started = awaited->never_started;
    }
    conclude(work, state, awaited ? buffer_text(&awaited->log) : TEXT(""));
    if (work->state != STEP_STARTED) {
        execution->draining--;
        execution_wake_queued(execution);
    } else if (state == HOOK_SUCCEEDED || state == HOOK_UNKNOWN) { /* which is left to its delete policy as a success */
        work_succeed(work);
    } else {
        work_fail(work);
    }
    if (state == HOOK_RUNNING && hook_is_running(sighting(work)->live))
        execution_note(execution, "%s is still running%s", resource_label(work->step->resource).text,
                       execution->options->rollback_on_failure || execution->plan->operation == OPERATION_UNINSTALL
                           ? ""
                           : "; run the same command again to re-attach to it");
}

/* It was created while the logs of the hook before it were being read, but is heard of only after them. */
static void follow(struct work *work)
{
    const struct step *step = work->step;
    if (work->execution->draining) {
        work_queue(work, follow);
        return;
    }
    announce(work);
    work_has_created(work);
    if (!step->hook.awaited) {
        conclude(work, HOOK_SUCCEEDED, TEXT(""));
        work_succeed(work);
        return;
    }
    work_await(work,
               (struct await){ .goal = AWAIT_HOOK,
                               sighting(work)->live,
                               .timeout = resource_timeout(step->resource, work->execution->options->hook_timeout),
                               .advice = resource_is_task(step->resource) ? NULL : NOT_A_TASK_ADVICE },
               ended);
}

static void begin_following(struct work *work)
{
    if (resource_is_task(work->step->resource) && work->step->hook.awaited)
        note_in_journal(work, TEXT(""));
    follow(work);
}

/* Creating */

static void set_variable(json_object *container, const char *name, const char *value)
{
    cleanup_buffer struct buffer escaped = { 0 };
    buffer_add_replacing(&escaped, text_of(value), TEXT("$"), TEXT("$$"));
    json_object *variable = json_object_new_object(), *variables = json_object_new_array();
    object_set_string(variable, "name", name);
    object_set_string(variable, "value", buffer_string(&escaped));
    /* First, so that the chart's own variables can refer to it. */
    json_object_array_add(variables, variable);
    array_each(other, object_get(container, "env")) {
        if (!string_equal(object_get_string(other, "name", ""), name))
            json_object_array_add(variables, json_object_get(other));
    }
    object_set(container, "env", variables);
}

static void describe_failure(json_object *hook, struct execution *execution)
{
    static const char *const container_lists[] = { "spec.initContainers", "spec.containers" };
    cleanup_buffer struct buffer masked = { 0 }, cause = { 0 };
    mask_apply(&masked, execution->plan->mask, text_of(execution->error ? execution->error->message : ""));
    utf8_add_printable(&cause, buffer_text(&masked));
    cause.length = utf8_cut(buffer_text(&cause), LONGEST_FAILURE).length;
    for (size_t i = 0; i < ARRAY_LENGTH(container_lists); i++) {
        array_each(container, object_get(object_pod_template(hook), container_lists[i])) {
            set_variable(container, "HOOKRUN_FAILURE", buffer_string(&cause));
            set_variable(container, "HOOKRUN_FAILED_PHASE", execution->first_failure->phase->name);
            set_variable(container, "HOOKRUN_REVISION",
                         arena_printf(execution->arena, "%d", execution->plan->revision->number));
            set_variable(container, "HOOKRUN_OPERATION", operation_name(execution->plan->operation));
        }
    }
}

static void create(struct work *work);

/* Most hooks are over within a round trip, so the watch is opened together with the request that creates one. */
static void watch_ahead(struct work *work)
{
    struct execution *execution = work->execution;
    const struct resource *seen = sighting(work), *before = execution->last_task;
    execution->last_task = seen;
    if (before && before != seen && before->live && before->ref.type == seen->ref.type && work->step->hook.awaited)
        work->hook->ahead = kube_watch_ahead(execution->cluster->client, seen->ref,
                                             object_get_string(before->live, "metadata.resourceVersion", ""));
}

static void give_up_creating(struct work *work)
{
    kube_watch_stop(steal_pointer(&work->hook->ahead));
    if (work->error && !error_is(work->error, ERROR_INTERRUPTED))
        conclude(work, HOOK_FAILED, TEXT(""));
    work_fail(work);
}

static void created(struct work *work)
{
    struct resource *seen = sighting(work);
    if (!work->error) {
        resource_set_live(seen, work->reply.object);
        begin_following(work);
        return;
    }
    if (work_make_room(work, create))
        return;
    /* The name has been taken since it was read, perhaps by this very step in a run that died a moment ago. */
    if (!error_is(work->error, ERROR_CONFLICT) || !resource_is_task(seen) || work->hook->retried) {
        give_up_creating(work);
        return;
    }
    work->hook->retried = true;
    error_clear(&work->error);
    if (execution_read(work->execution, &(struct resources){ &seen, 1 }, &work->error) < 0)
        give_up_creating(work);
    else if (hook_has_stamp(seen->live, work->step->hook.stamp))
        begin_following(work);
    else
        hook_clear_way(work, create);
}

static void create(struct work *work)
{
    const struct step *step = work->step;
    const struct resource *seen = sighting(work);
    if (work->error || work->given_up) {
        give_up_creating(work);
        return;
    }
    json_object *object =
        object_keep(work->execution->arena, step_hook_object(work->execution->plan, step, seen->live));
    if (step->phase->follows_failure)
        describe_failure(object, work->execution);
    bool strict = step->hook.method == KUBE_SERVER_SIDE;
    if (resource_is_task(step->resource) && !work->hook->retried)
        watch_ahead(work);
    if (resource_is_task(step->resource))
        work_send(work, (struct kube_request){ KUBE_CREATE, seen->ref, object, .strict = strict }, created);
    else
        work_apply(work, step_hook_request(step, seen->ref, object, seen->live), created);
}

static struct hook_call_state *begin_call(struct work *work, enum event_hook_origin origin, struct hook_outcome outcome)
{
    work->hook = arena_make(work->execution->arena, struct hook_call_state);
    *work->hook = (struct hook_call_state){ outcome, origin };
    return work->hook;
}

void run_hook(struct work *work)
{
    json_object *live = sighting(work)->live;
    bool is_ours = hook_has_stamp(live, work->step->hook.stamp);
    struct hook_call_state *hook = begin_call(work, is_ours ? HOOK_REATTACHED : HOOK_CREATED,
                                              (struct hook_outcome){ HOOK_RUNNING, timestamp_now() });
    if (is_ours)
        timestamp_parse(&hook->outcome.started, object_text(object_get(live, "metadata.creationTimestamp")));
    if (!work->execution->draining)
        announce(work);
    (is_ours ? begin_following : create)(work);
}

/* A hook that ended in the run that this one resumes is not run again, whichever way it ended. */
void run_reuse(struct work *work)
{
    const struct hook_outcome *outcome = &work->step->hook.result->outcome;
    begin_call(work, HOOK_SKIPPED, *outcome);
    note_in_record(work);
    announce(work);
    report(work, EVENT_HOOK_FINISHED);
    if (outcome->state != HOOK_SUCCEEDED)
        error_set(&work->error,
                  "%s failed in the run that was cut short; `hookrun logs %s` shows why, and running this command "
                  "once more tries it afresh",
                  resource_label(work->step->resource).text, work->execution->plan->revision->name);
    work_finish(work);
}

void run_skip(struct work *work)
{
    begin_call(work, HOOK_SKIPPED, (struct hook_outcome){ HOOK_SUCCEEDED });
    announce(work);
    report(work, EVENT_HOOK_FINISHED);
    work_succeed(work);
}
