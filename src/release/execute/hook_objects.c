/* What is done to a hook's object before and after it runs. One that still runs is neither killed nor overlapped. */
#include "release/execute/execution.h"

#include "gocompat/duration.h"

static struct resource *sighting(const struct work *work)
{
    return sighting_of(work->execution, work->step->resource);
}

static bool is_ours(const struct work *work)
{
    return hook_has_stamp(sighting(work)->live, work->step->hook.stamp);
}

static int64_t timeout_of(const struct work *work)
{
    return resource_timeout(work->step->resource, work->execution->options->hook_timeout);
}

/* The propagation by which it lingers until its pods are gone. */
static const char *with_pods(const struct resource *hook)
{
    return resource_pod_spec(hook) && !object_is(hook->object, "", "Pod") ? "Foreground" : NULL;
}

/* Takes over `patch`. The UID in it keeps it from touching a successor. */
static void patch_job(struct work *work, json_object *patch, continuation *next)
{
    cleanup_object json_object *body = patch;
    object_set_string(body, "metadata.uid", object_uid(sighting(work)->live));
    work_send(work, (struct kube_request){ KUBE_MERGE_PATCH, sighting(work)->ref, body }, next);
}

/* Keeping one that never started from starting later. A failure is only a warning. */

static void stopped_by_deleting(struct work *work)
{
    struct resource_label label = resource_label(work->step->resource);
    if (work->error)
        warnings_add(&work->execution->warnings, "%s never started, and may still run later: %s", label.text,
                     work->error->message);
    else
        reporter_say(work->execution->reporter, EVENT_NOTICE,
                     "%s never started; it is deleted, so that it cannot run later", label.text);
    error_clear(&work->error);
    work_go_on(work, &work->after_stop);
}

static void stopped_by_suspending(struct work *work)
{
    if (work->error) {
        error_clear(&work->error);
        work_delete(work, "Foreground", stopped_by_deleting);
        return;
    }
    resource_set_live(sighting(work), work->reply.object);
    reporter_say(work->execution->reporter, EVENT_NOTICE,
                 "%s never started; it is suspended, so that it cannot run later",
                 resource_label(work->step->resource).text);
    work_go_on(work, &work->after_stop);
}

static void stop(struct work *work, continuation *next)
{
    work->after_stop = next;
    if (!object_is(work->step->resource->object, "batch", "Job")) {
        work_delete(work, NULL, stopped_by_deleting);
        return;
    }
    json_object *patch = json_object_new_object();
    object_set(patch, "spec.suspend", json_object_new_boolean(true));
    patch_job(work, patch, stopped_by_suspending);
}

void run_stop(struct work *work)
{
    struct execution *execution = work->execution;
    json_object *live = sighting(work)->live;
    if (!is_ours(work) || !hook_is_running(live) || object_is_being_deleted(live)) {
        work_succeed(work);
    } else if (hook_never_started(&execution->works[work->step->hook.run->index])) {
        stop(work, work_succeed);
    } else {
        execution_note(execution, "%s is still running; the next run will wait for it",
                       resource_label(work->step->resource).text);
        work_succeed(work);
    }
}

/* Clearing the way. Each stage leaves work->error, or work->given_up, if it could not. */

static void cleared(struct work *work)
{
    work->given_up |= work_is_still_there(work) && !work->error;
    work_go_on(work, &work->after_clearing);
}

static void await_deletion(struct work *work)
{
    if (work->error)
        cleared(work);
    else
        work_await_gone(work, timeout_of(work), cleared);
}

static void delete_with_pods(struct work *work)
{
    struct execution *execution = work->execution;
    json_object *live = sighting(work)->live;
    /* It is the evidence that an earlier step of this run was taken. */
    if (!live || (hook_is_from_run(live, execution->plan->run) && journal_flush(execution->journal, &work->error) < 0))
        cleared(work);
    else
        work_delete(work, with_pods(work->step->resource), await_deletion);
}

static void settled(struct work *work)
{
    if (work->step->action == ACTION_SETTLE)
        work_go_on(work, &work->after_clearing);
    else
        delete_with_pods(work);
}

/* One that turns out never to start is stopped instead. */
static void earlier_run_ended(struct work *work)
{
    error_clear(&work->error);
    if (work->given_up) {
        cleared(work);
        return;
    }
    resource_set_live(sighting(work), work->awaited->object);
    if (!hook_is_running(sighting(work)->live)) {
        settled(work);
    } else if (work->awaited->never_started) {
        stop(work, settled);
    } else {
        error_set_code(&work->error, ERROR_TIMEOUT,
                       "%s is still running from an earlier run, after %s more; wait for it to end, or replace it "
                       "with --force-pending",
                       resource_label(work->step->resource).text, duration_label(timeout_of(work)).text);
        cleared(work);
    }
}

static void let_end(struct work *work)
{
    reporter_say(work->execution->reporter, EVENT_NOTICE,
                 "%s is still running from an earlier run; waiting for it to end (--force-pending would replace it)",
                 resource_label(work->step->resource).text);
    work_await(work, (struct await){ .goal = AWAIT_END, sighting(work)->live, .timeout = timeout_of(work) },
               earlier_run_ended);
}

void hook_clear_way(struct work *work, continuation *next)
{
    work->after_clearing = next;
    enum clearing clearing = step_clearing(work->execution->plan, work->step, sighting(work)->live, &work->error);
    if (clearing == CLEARING_LET_END)
        let_end(work);
    else if (clearing == CLEARING_DELETE)
        delete_with_pods(work);
    else
        work_go_on(work, &work->after_clearing);
}

static void finish_clearing(struct work *work)
{
    (work->error || work->given_up ? work_fail : work_succeed)(work);
}

/* A hook whose kind was unknown at the start gets its type now that earlier steps may have defined it. */
static int locate(struct work *work)
{
    struct execution *execution = work->execution;
    struct resource *seen = sighting(work);
    if (seen->ref.type && !seen->awaits_definition)
        return 0;
    if (!seen->ref.type) {
        kube_discovery_refresh(cluster_discovery(execution->cluster));
        if (resources_map(&(struct resources){ &seen, 1 }, execution->arena, execution->cluster, NULL, MAP_STRICT,
                          &work->error) < 0)
            return -1;
    }
    seen->awaits_definition = false;
    return resources_fetch(&(struct resources){ &seen, 1 }, execution->cluster, false, &work->error);
}

void run_clear(struct work *work)
{
    /* It may be the very hook whose logs are being read. */
    if (work->execution->draining && hook_is_from_run(sighting(work)->live, work->execution->plan->run))
        work_queue(work, run_clear);
    else if (locate(work) < 0)
        work_fail(work);
    else
        hook_clear_way(work, finish_clearing);
}

void run_settle(struct work *work)
{
    work->after_clearing = finish_clearing;
    if (!hook_is_running(sighting(work)->live))
        work_succeed(work);
    else if (work->execution->options->force_pending)
        delete_with_pods(work);
    else
        let_end(work);
}

/* Afterwards */

void run_discard(struct work *work)
{
    /* Data is worth a second look: it may have been given a resource policy while the later hooks ran. */
    struct resource *hook = sighting(work);
    if (is_ours(work) && resource_holds_data(hook) &&
        resources_fetch(&(struct resources){ &hook, 1 }, work->execution->cluster, true, &work->error) < 0) {
        work_fail(work);
        return;
    }
    json_object *live = sighting(work)->live;
    if (!is_ours(work)) {
        work_succeed(work);
    } else if (object_annotation(live, RESOURCE_POLICY)) {
        reporter_say(work->execution->reporter, EVENT_NOTICE, "%s is kept despite its delete policy: %s",
                     resource_label(work->step->resource).text, fate_name(FATE_KEPT));
        work_succeed(work);
    } else {
        work_delete(work, hook_is_running(live) ? with_pods(work->step->resource) : NULL, work_finish);
    }
}

static void ttl_restored(struct work *work)
{
    if (work->error && !error_is(work->error, ERROR_NOT_FOUND))
        warnings_add(&work->execution->warnings, "%s is left without its ttlSecondsAfterFinished: %s",
                     resource_label(work->step->resource).text, work->error->message);
    if (!work->error)
        resource_set_live(sighting(work), work->reply.object);
    error_clear(&work->error);
    work_succeed(work);
}

void run_restore_ttl(struct work *work)
{
    json_object *live = sighting(work)->live;
    int64_t seconds;
    if ((work->step->hook.stamp && !is_ours(work)) || object_is_being_deleted(live) ||
        !text_to_integer(&seconds, text_of(object_annotation(live, HOOK_HELD_TTL)))) {
        work_succeed(work);
        return;
    }
    json_object *patch = json_object_new_object();
    object_set(patch, HOOK_TTL_FIELD, json_object_new_int64(seconds));
    json_object_object_add(object_make_map(patch, "metadata.annotations"), HOOK_HELD_TTL, NULL);
    patch_job(work, patch, ttl_restored);
}
