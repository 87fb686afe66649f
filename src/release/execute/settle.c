/* Gets earlier runs' hooks out of the way, without killing or overlapping one that still runs. */
#include "release/execute/hook_object.h"

#include "gocompat/duration.h"
#include "kube/interrupt.h"
#include "release/objects/ownership.h"

/* Lets earlier runs' Jobs and Pods end. One that turns out never to start is stopped instead. */
static int await_end(struct execution *execution, const struct resources *resources, struct error **error)
{
    int64_t timeout = execution->options->hook_timeout;
    cleanup_waiter struct waiter *waiter =
        waiter_new(execution->cluster->client, execution->reporter, &execution->waiter);
    const struct awaited **states = arena_calloc(execution->arena, resources->count, sizeof *states);
    for (size_t i = 0; i < resources->count; i++) {
        struct resource *resource = resources->items[i];
        reporter_say(execution->reporter, EVENT_NOTICE,
                     "%s is still running from an earlier run; waiting for it to end "
                     "(--force-pending would replace it)",
                     resource_label(resource).text);
        states[i] = waiter_add(waiter, &(struct await){ resource->ref, AWAIT_END, resource->live, .timeout = timeout });
    }
    while (waiter_run(waiter, 0, NULL) < 0) {
        if (interrupt_check(kube_client_loop(execution->cluster->client), error) < 0)
            return -1;
    }

    for (size_t i = 0; i < resources->count; i++) {
        struct resource *resource = resources->items[i];
        resource_set_live(resource, states[i]->object);
        if (!hook_is_running(resource->live))
            continue;
        if (!states[i]->never_started)
            return error_set_code(error, ERROR_TIMEOUT,
                                  "%s is still running from an earlier run, after %s more; wait for it "
                                  "to end, or replace it with --force-pending",
                                  resource_label(resource).text, duration_label(timeout).text);
        hook_give_up(execution, resource);
    }
    return 0;
}

static int delete_with_pods(struct execution *execution, const struct resources *resources, struct error **error)
{
    vector_each(each, resources) {
        if ((*each)->live && hook_delete(execution, *each, true, error) < 0)
            return -1;
    }
    return await_gone(execution, resources, execution->options->hook_timeout, error);
}

int run_settle(struct execution *execution, struct phase *phase, struct error **error)
{
    struct resources running = { 0 };
    vector_each(step, &phase->steps) {
        if (hook_is_running(step->resource->live))
            vector_push(execution->arena, &running, step->resource);
    }
    if ((execution->options->force_pending ? delete_with_pods : await_end)(execution, &running, error) < 0)
        return -1;
    vector_each(step, &phase->steps)
        hook_release_ttl(execution, step->resource);
    return 0;
}

int hook_clear_way(struct execution *execution, const struct step *step, struct error **error)
{
    struct resource *resource = step->resource;
    struct resources alone = { &resource, 1 };
    if (!resource->live)
        return 0;

    /* Applied over itself, a finished Job would pass without running: it has to go, whatever its policy. */
    bool is_task = resource_is_task(resource), is_leftover = is_task && hook_is_declared(resource->live);
    bool is_leaving = object_is_being_deleted(resource->live);
    bool goes = is_leftover || is_leaving || hook_has_policy(resource, "before-hook-creation");
    if (!goes && !is_task)
        return 0;
    if (!goes)
        return error_set(error,
                         "%s already exists and is not a hook; delete it, or give the hook the delete "
                         "policy before-hook-creation",
                         resource_label(resource).text);
    if (ownership_of(resource->live, execution->plan->release) == OWNER_OTHER_RELEASE)
        return error_set(error, "%s belongs to %s, and this hook would replace it; give the hook another name",
                         resource_label(resource).text, ownership_describe(execution->arena, resource->live));

    bool must_end = is_leftover && step->hook.awaited && !is_leaving && !execution->options->force_pending;
    if (must_end && hook_is_running(resource->live) && await_end(execution, &alone, error) < 0)
        return -1;
    if (hook_stamp_is_from(object_annotation(resource->live, HOOK_STAMP), execution->plan->run_id) &&
        journal_flush(execution->journal, error) < 0)
        return -1;
    return delete_with_pods(execution, &alone, error);
}
