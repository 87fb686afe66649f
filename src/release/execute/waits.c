/* A step's waits. Those of one phase share a waiter, and so its watches; those for --wait have their own. */
#include "release/execute/execution.h"

#include "chart/annotations.h"
#include "release/objects/ownership.h"

static bool is_for_release(const struct work *work)
{
    return work->step->action == ACTION_AWAIT && work->step->await.kind == AWAIT_KIND_RELEASE;
}

static struct waiter *waiter_for(const struct work *work)
{
    struct execution *execution = work->execution;
    struct waiter **waiter = is_for_release(work) ? &execution->release_waiter : &execution->waiter;
    if (*waiter)
        return *waiter;
    struct waiter_options options = execution->options->waiter;
    options.mask = execution->plan->mask;
    if (is_for_release(work)) {
        options.labels = OWNERSHIP_SELECTOR;
        options.legacy = execution->options->wait == WAIT_LEGACY;
        options.started_jobs = !execution->options->wait_for_jobs;
    }
    return *waiter = waiter_new(execution->cluster->client, execution->reporter, &options);
}

void work_await(struct work *work, struct await await, continuation *next)
{
    struct execution *execution = work->execution;
    work->next = next;
    work->awaited = NULL;
    work->given_up = execution->interrupted && !work->step->survives_signal;
    if (work->given_up) {
        work_wake(work);
        return;
    }
    await.ref = sighting_of(execution, work->step->resource)->ref;
    work->awaited = waiter_add(waiter_for(work), &await);
    vector_push(execution->arena, &execution->waits, work);
}

static bool work_reached_goal(const struct work *work)
{
    return !work->given_up && work->awaited->state == AWAITED_DONE;
}

static void take_failures(struct execution *execution, struct waiter *waiter)
{
    for (;;) {
        cleanup_error struct error *failure = NULL;
        const struct awaited *failed = waiter_take_failure(waiter, &failure);
        if (!failed)
            return;
        vector_each(work, &execution->waits) {
            if ((*work)->awaited == failed && !(*work)->error)
                (*work)->error = steal_pointer(&failure);
        }
    }
}

static bool is_over(const struct work *work)
{
    /* What is ready may fall back while others are not. */
    if (is_for_release(work) && work->awaited->state == AWAITED_DONE)
        return waiter_pending(work->execution->release_waiter) == 0;
    return work->awaited->state != AWAITED_PENDING;
}

void waits_close(struct execution *execution)
{
    waiter_free(steal_pointer(&execution->waiter));
    waiter_free(steal_pointer(&execution->release_waiter));
}

int64_t waits_advance(struct execution *execution)
{
    struct waiter *waiters[] = { execution->waiter, execution->release_waiter };
    int64_t deadline = NEVER;
    for (size_t i = 0; i < ARRAY_LENGTH(waiters) && execution->waits.count; i++) {
        if (!waiters[i])
            continue;
        int64_t due = waiter_advance(waiters[i]);
        deadline = MIN(deadline, due);
        take_failures(execution, waiters[i]);
    }

    size_t kept = 0;
    vector_each(each, &execution->waits) {
        struct work *work = *each;
        if (is_over(work)) {
            work_wake(work);
            continue;
        }
        execution->waits.items[kept++] = work;
        if (work->step->action == ACTION_RUN && work->has_created && work->state == STEP_STARTED &&
            work->awaited->succeeded)
            hook_let_go_on(work);
    }
    execution->waits.count = kept;
    return deadline;
}

void waits_give_up(struct execution *execution, bool even_tasks)
{
    size_t kept = 0;
    vector_each(each, &execution->waits) {
        struct work *work = *each;
        if (!even_tasks && work->step->action == ACTION_RUN && resource_is_task(work->step->resource)) {
            execution->waits.items[kept++] = work;
        } else {
            work->given_up = true;
            work_wake(work);
        }
    }
    execution->waits.count = kept;
}

/* Gone */

static void gone(struct work *work)
{
    if (work_reached_goal(work))
        resource_set_live(sighting_of(work->execution, work->step->resource), NULL);
    work_go_on(work, &work->after_part);
}

void work_await_gone(struct work *work, int64_t timeout, continuation *next)
{
    json_object *live = sighting_of(work->execution, work->step->resource)->live;
    if (!object_is_being_deleted(live)) {
        next(work);
        return;
    }
    work->after_part = next;
    work_await(work, (struct await){ .goal = AWAIT_GONE, live, .timeout = timeout, .advice = work->step->note }, gone);
}

bool work_is_still_there(struct work *work)
{
    return object_is_being_deleted(sighting_of(work->execution, work->step->resource)->live);
}

static void finish_gone(struct work *work)
{
    (work_is_still_there(work) ? work_fail : work_succeed)(work);
}

void run_await_gone(struct work *work)
{
    const struct operation_options *options = work->execution->options;
    const struct resource *resource = work->step->resource;
    work_await_gone(work, resource_timeout(resource, resource->hook ? options->hook_timeout : options->timeout),
                    finish_gone);
}

/* Ready */

static void report_hold(const struct work *work, const char *message)
{
    const struct resource *resource = work->step->resource;
    if (resource->ref.type)
        reporter_emit(work->execution->reporter, &(struct event){ EVENT_HELD, resource->ref, .message = message });
}

static void report_holds(struct work *work)
{
    vector_each(dependent, &work->dependents) {
        struct work *held = dependent->work;
        const struct resource *resource = held->step->resource;
        if (held->is_held || (resource && resource->needs.count == 0))
            continue;
        held->is_held = true;
        if (!resource) {
            report_holds(held);
            continue;
        }
        struct strings labels = { 0 };
        vector_each(need, &resource->needs)
            vector_push(work->execution->arena, &labels, (*need)->label);
        report_hold(held, strings_join(work->execution->arena, &labels, ", "));
    }
}

void work_end_hold(struct work *work)
{
    if (work->is_held && work->step->resource)
        report_hold(work, NULL);
    work->is_held = false;
}

static void finish_ready(struct work *work)
{
    work->execution->discovery_is_stale |= resource_is_definition(work->step->resource);
    (work_reached_goal(work) ? work_succeed : work_fail)(work);
}

void run_await(struct work *work)
{
    const struct step *step = work->step;
    struct resource *sighting = sighting_of(work->execution, step->resource);
    struct await await = {
        .goal = AWAIT_READY,
        .timeout = resource_timeout(step->resource, work->execution->options->timeout),
        .once = !is_for_release(work),
        .missing = step->await.missing,
    };
    /* The reply was not asked for where the manifest says all that matters. What a need was seen as before the plan
     * began proves nothing now. */
    if (sighting->presence == PRESENCE_WRITTEN)
        await.object = step->resource->object;
    else if (is_for_release(work) || (step->after.count && step->after.items[0].step->resource == step->resource))
        await.object = sighting->live;
    work_await(work, await, finish_ready);
    if (is_for_release(work) && sighting->live) { /* the waiter has it, and will soon have a newer one */
        resource_set_live(sighting, NULL);
        sighting->presence = PRESENCE_WRITTEN;
    }
    if (step->await.kind == AWAIT_KIND_NEED && work->awaited && work->awaited->state == AWAITED_PENDING)
        report_holds(work);
}
