/* Plans the hooks of one event: weight by weight, each Job or Pod to its end, and then their delete policies. */
#include "release/plan/builder.h"

#include "release/objects/once.h"

struct event_plan {
    struct builder *builder;
    enum kube_apply_method method;
    struct table calls;      /* by key */
    struct steps runs;       /* one for each hook so far */
    struct steps weight;     /* those of the present weight that the cursor does not stand for */
    const struct step *last; /* the last of that weight, while it may be running */
    struct steps others;     /* what else the phase must wait for */
};

void plan_settling(struct builder *builder)
{
    struct steps steps = { 0 };
    begin_phase(builder, "earlier-hooks", PHASE_WAIT);
    vector_each(each, &builder->input->unsettled) {
        struct step *step = add_step(builder, ACTION_SETTLE, *each, NULL);
        add_edge(builder, step, builder->cursor, AFTER_SUCCESS);
        if (object_annotation((*each)->live, HOOK_HELD_TTL)) {
            const struct step *settled = step;
            step = add_step(builder, ACTION_RESTORE_TTL, *each, NULL);
            add_edge(builder, step, settled, AFTER_SUCCESS);
        }
        vector_push(builder->arena, &steps, step);
        builder->phase->size++;
    }
    if (steps.count) {
        append_join(builder, "done", &steps, AFTER_SUCCESS);
        builder->may_be_stale = true;
    }
}

/* Order */

static int64_t weight_of(const struct resource *hook)
{
    return hook->hook->definition.weight;
}

static int compare_tasks_last(const void *a, const void *b)
{
    const struct resource *first = ((const struct hook_call *)a)->resource;
    const struct resource *second = ((const struct hook_call *)b)->resource;
    if (weight_of(first) != weight_of(second))
        return weight_of(first) < weight_of(second) ? -1 : 1;
    return resource_is_task(first) - resource_is_task(second);
}

static bool is_filtered_out(const struct operation_options *options, const struct hook *hook)
{
    return strings_contain(&options->skipped_tests, hook->definition.name) ||
           (options->only_tests.count && !strings_contain(&options->only_tests, hook->definition.name));
}

static struct hook_calls calls_for(const struct builder *builder, const char *event)
{
    if (builder->options->no_hooks)
        return (struct hook_calls){ 0 };
    struct hook_calls calls = hook_calls_for(builder->arena, &builder->input->target, event, builder->input->run);
    size_t kept = 0;
    vector_each(call, &calls) {
        if (!is_filtered_out(builder->options, call->resource->hook))
            calls.items[kept++] = *call;
    }
    calls.count = kept;
    if (builder->options->hook_parallelism > 1)
        vector_sort(&calls, compare_tasks_last);
    return calls;
}

bool has_hooks(const struct builder *builder, const char *event)
{
    return calls_for(builder, event).count > 0;
}

void expect_hooks(struct builder *builder, const char *event)
{
    struct hook_calls calls = calls_for(builder, event);
    vector_each(call, &calls)
        table_set(builder->scratch, &builder->due, text_of(call->resource->key), call->resource);
}

/* One hook */

static struct step *add_hook_step(const struct event_plan *event, enum action action, const struct hook_call *call,
                                  bool awaited)
{
    struct step *step = add_step(event->builder, action, call->resource, NULL);
    step->hook.stamp = call->stamp;
    step->hook.method = event->method;
    step->hook.awaited = awaited;
    return step;
}

static bool may_overlap(const struct builder *builder, const struct step *run)
{
    return !resource_is_task(run->resource) || builder->options->hook_parallelism > 1;
}

/* Hooks of one weight are created one after the other, and a Job or Pod runs alone unless the user allows more. */
static void place_in_weight(const struct event_plan *event, struct step *step)
{
    add_edge(event->builder, step, event->builder->cursor, AFTER_SUCCESS);
    add_edge(event->builder, step, event->last, AFTER_START);
}

static void end_weight(struct event_plan *event)
{
    if (event->weight.count)
        append_join(event->builder, "weight", &event->weight, AFTER_SUCCESS);
    event->weight.count = 0;
    event->last = NULL;
}

/* A Job or Pod that finished in some earlier run is in nobody's way, so it can go as the hook before it starts. */
static bool can_clear_early(const struct event_plan *event, const struct resource *hook)
{
    return event->runs.count && resource_is_task(hook) && hook_is_declared(hook->live) &&
           !hook_is_running(hook->live) && !table_get(&event->builder->hooks, text_of(hook->key));
}

/* Orders the clearing of a hook's name, and the run that follows it. */
static void place_hook(const struct event_plan *event, struct step *clear, struct step *run, const struct steps *needed)
{
    struct builder *builder = event->builder;
    add_edge(builder, run, clear, AFTER_SUCCESS);
    if (needed->count == 0 && can_clear_early(event, run->resource)) {
        vector_each(edge, &event->runs.items[event->runs.count - 1]->after)
            add_edge(builder, clear, edge->step, edge->condition);
        place_in_weight(event, run);
        return;
    }
    place_in_weight(event, clear);
    add_edge(builder, clear, table_get(&builder->hooks, text_of(run->resource->key)), AFTER_END);
    vector_each(each, needed)
        add_edge(builder, clear, *each, AFTER_SUCCESS);
}

/* The record says that there is a journal once there is one, so that its loss can be told from an early kill. */
static void plan_journal(struct event_plan *event, const struct step *run)
{
    struct builder *builder = event->builder;
    const struct plan_input *input = builder->input;
    if (builder->journal_is_planned || input->run->journaled || input->operation == OPERATION_TEST ||
        builder->phase->follows_failure)
        return;
    builder->journal_is_planned = true;
    struct step *step = add_step(builder, ACTION_SAVE, NULL, "journaled");
    step->record.revision = input->target.revision;
    step->record.status = input->target.revision->status;
    step->record.kind = SAVE_JOURNALED;
    add_edge(builder, step, run, AFTER_START);
    vector_push(builder->arena, &event->others, step);
}

static const struct step *plan_run(struct event_plan *event, const struct hook_call *call)
{
    struct builder *builder = event->builder;
    const struct resource *hook = call->resource;
    struct resources pulled = pulled_forward(builder, hook);
    if (pulled.count) {
        end_weight(event);
        plan_reading(builder, &pulled);
        struct steps applies = plan_applying(builder, &pulled);
        append_join(builder, "pulled-forward", &applies, AFTER_SUCCESS);
    }
    builder->pullers = (struct table){ 0 };
    struct steps needed = { 0 };
    await_needs(&needed, builder, hook);

    bool is_task = resource_is_task(hook);
    bool awaited = resource_is_awaited(hook) && (builder->options->hook_wait == HOOK_WAIT_ALL || is_task);
    const struct resource *obstacle = awaited && !is_task ? obstacle_to(builder, hook) : NULL;
    struct step *clear = add_hook_step(event, ACTION_CLEAR, call, awaited && !obstacle);
    struct step *run = add_hook_step(event, ACTION_RUN, call, awaited && !obstacle);
    place_hook(event, clear, run, &needed);
    run->hook.earlier = earlier_hook_versions(builder, hook);
    if (obstacle)
        run->note = arena_printf(builder->arena, "not waited for: it cannot be ready before %s, which comes later",
                                 resource_label(obstacle).text);
    if (is_task)
        plan_journal(event, run);
    builder->may_be_stale = true;
    return run;
}

static const struct step *plan_hook(struct event_plan *event, const struct hook_call *call)
{
    struct builder *builder = event->builder;
    const struct plan_input *input = builder->input;
    const struct resource *hook = call->resource;
    const struct step_result *result =
        progress_find(input->progress, hook_run_id(builder->scratch, input->run, call->event),
                      next_id(builder, ACTION_RUN, hook), call->stamp);
    const char *name = hook_given_name(hook);
    bool has_run_once = once_is_done(builder->once, hook) && !hook_has_stamp(hook->live, call->stamp);
    vector_each(wanted, &builder->options->rerun_hooks)
        has_run_once &= !hook_is_called(hook, *wanted);
    builder->once = once_after(builder->scratch, builder->once, hook, true);
    if (result ? !step_result_is_final(result) : !has_run_once)
        return plan_run(event, call);

    struct step *step = add_hook_step(event, result ? ACTION_REUSE : ACTION_SKIP, call, resource_is_awaited(hook));
    step->hook.result = result;
    if (!result)
        step->note = arena_printf(builder->arena,
                                  "it has succeeded with this " ONCE_ANNOTATION "; --rerun-hook %s runs it", name);
    else
        step->note = step_result_describe(builder->arena, result, input->now);
    place_in_weight(event, step);
    return step;
}

static void add_hook(struct event_plan *event, const struct hook_call *call)
{
    struct builder *builder = event->builder;
    if (event->runs.count && weight_of(event->runs.items[event->runs.count - 1]->resource) != weight_of(call->resource))
        end_weight(event);
    const struct step *run = plan_hook(event, call);
    vector_push(builder->arena, &event->runs, run);
    table_set(builder->scratch, &builder->hooks, text_of(call->resource->key), (void *)run);
    note_definition(builder, run);
    builder->phase->size++;
    if (may_overlap(builder, run)) {
        vector_push(builder->arena, &event->weight, run);
        event->last = run;
    } else {
        builder->cursor = run;
        event->last = NULL;
    }
}

struct taken_call {
    struct hook_call call;
    struct resources needed;
    size_t next; /* in `needed` */
};

/* A call is blanked once it is taken. */
static struct taken_call take_call(struct event_plan *event, struct hook_call *call)
{
    struct taken_call taken = { *call, needed_hooks(event->builder, call->resource) };
    call->stamp = NULL;
    return taken;
}

/* Adds a hook, and before it those of its weight that it needs. The chain may be too long to recurse along. */
static void add_with_needed(struct event_plan *event, struct hook_call *first)
{
    VECTOR(struct taken_call) chain = { 0 };
    vector_push(event->builder->arena, &chain, take_call(event, first));
    while (chain.count) {
        struct taken_call *last = &chain.items[chain.count - 1];
        if (last->next == last->needed.count) {
            add_hook(event, &last->call);
            chain.count--;
            continue;
        }
        struct hook_call *other = table_get(&event->calls, text_of(last->needed.items[last->next++]->key));
        if (other && other->stamp && weight_of(other->resource) == weight_of(last->call.resource))
            vector_push(event->builder->arena, &chain, take_call(event, other));
    }
}

/* Delete policies */

static struct step *add_after_run(const struct event_plan *event, enum action action, const struct step *run,
                                  const struct step *stored, enum condition condition)
{
    struct step *step = add_step(event->builder, action, run->resource, NULL);
    step->hook = run->hook;
    step->hook.run = run;
    step->hook.after_failure = condition == AFTER_FAILURE;
    add_edge(event->builder, step, stored, AFTER_SUCCESS);
    add_edge(event->builder, step, condition == AFTER_END ? NULL : run, condition);
    return step;
}

/* As in Helm, the last hook goes first. Returns the deletions that success calls for. */
static struct steps plan_tidying(struct event_plan *event, const struct step *stored, struct steps *all)
{
    struct builder *builder = event->builder;
    struct steps deletions = { 0 };
    const struct step *deleted = NULL; /* the last deletion so far */
    for (size_t i = event->runs.count; i-- > 0;) {
        const struct step *run = event->runs.items[i], *before = deleted;
        const struct resource *hook = run->resource;
        /* Deleting a Job that nobody waited for would kill it. */
        bool is_task = resource_is_task(hook), may_delete = run->hook.awaited || !is_task;
        if (run->action == ACTION_SKIP)
            continue;
        static const struct {
            const char *policy;
            enum condition condition;
        } policies[] = { { "hook-failed", AFTER_FAILURE }, { "hook-succeeded", AFTER_SUCCESS } };
        for (size_t p = 0; p < ARRAY_LENGTH(policies); p++) {
            if (!may_delete || !hook_has_policy(hook, policies[p].policy))
                continue;
            struct step *step = add_after_run(event, ACTION_DISCARD, run, stored, policies[p].condition);
            add_edge(builder, step, deleted, AFTER_END);
            vector_push(builder->arena, policies[p].condition == AFTER_SUCCESS ? &deletions : all, step);
            deleted = step;
        }
        const struct step *last = deleted == before ? NULL : deleted;
        if (is_task && run->hook.awaited) {
            struct step *stop = add_after_run(event, ACTION_STOP, run, stored, AFTER_FAILURE);
            add_edge(builder, stop, last, AFTER_END);
            vector_push(builder->arena, all, last = stop);
        }
        if (run->hook.awaited && hook_has_ttl(hook->object)) {
            struct step *restore = add_after_run(event, ACTION_RESTORE_TTL, run, stored, AFTER_END);
            add_edge(builder, restore, last, AFTER_END);
            /* After a signal all is left for the next run to take up, unless this one is about to be undone. */
            restore->survives_signal = builder->options->rollback_on_failure;
            vector_push(builder->arena, all, restore);
        }
    }
    return deletions;
}

static void end_hooks(struct event_plan *event)
{
    struct builder *builder = event->builder;
    end_weight(event);

    /* Delete policies and TTLs destroy the evidence that a hook ran, so its result is stored first. */
    struct step *stored = add_step(builder, ACTION_CHECKPOINT, NULL, "checkpoint");
    add_edge(builder, stored, builder->cursor, AFTER_END);
    add_edge(builder, stored, event->runs.items[0], AFTER_START);
    stored->survives_signal = true;
    vector_push(builder->arena, &event->others, stored);

    struct steps tidying = { 0 }, deletions = plan_tidying(event, stored, &tidying);
    vector_each(each, &deletions) {
        struct step *gone = builder->options->wait == WAIT_HOOKS_ONLY
                                ? NULL
                                : add_step(builder, ACTION_AWAIT_GONE, (*each)->resource, NULL);
        if (gone)
            add_edge(builder, gone, *each, AFTER_SUCCESS);
        vector_push(builder->arena, &event->others, gone ? gone : *each);
    }
    struct step *done = append_join(builder, "done", &event->others, AFTER_SUCCESS);
    vector_each(each, &tidying)
        add_edge(builder, done, *each, AFTER_END);
}

void plan_hooks(struct builder *builder, const char *name)
{
    const struct plan_input *input = builder->input;
    struct hook_calls calls = calls_for(builder, name);
    if (calls.count == 0)
        return;
    begin_phase(builder, name, PHASE_HOOKS);
    struct resources resources = { 0 };
    vector_each(call, &calls)
        vector_push(builder->arena, &resources, call->resource);
    plan_reading(builder, &resources);

    /* Helm applies delete hooks on the server side, whatever it did with the rest. */
    bool server_side = revision_is_server_side(input->target.revision) || input->operation == OPERATION_UNINSTALL;
    struct event_plan event = { builder, server_side ? KUBE_SERVER_SIDE : KUBE_CLIENT_SIDE };
    for (size_t i = calls.count; i-- > 0;)
        table_set(builder->scratch, &event.calls, text_of(calls.items[i].resource->key), &calls.items[i]);
    vector_each(call, &calls) {
        if (call->stamp)
            add_with_needed(&event, call);
    }
    end_hooks(&event);
}
