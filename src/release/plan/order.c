/* Turns needs into steps and edges. */
#include "release/plan/builder.h"

/* Each missing object is compared with the whole release, so among thousands only the first get a suggestion. */
#define MOST_NAMES_COMPARED 50000

static const struct step *step_for(const struct table *steps, const struct resource *resource)
{
    return table_get(steps, text_of(resource->key));
}

/* The step after which an object is ready, planned when it is first asked for. `write` may be NULL. */
static const struct step *await_object(struct builder *builder, const struct resource *resource,
                                       const struct step *write, enum await_kind kind)
{
    const struct step *known = step_for(&builder->awaits, resource);
    if (known)
        return known;
    struct step *step = add_step(builder, ACTION_AWAIT, resource, NULL);
    step->await.kind = kind;
    add_edge(builder, step, write && write->phase == builder->phase ? write : builder->cursor, AFTER_SUCCESS);
    table_set(builder->scratch, &builder->awaits, text_of(resource->key), step);
    return step;
}

static const struct step *await_hook(struct builder *builder, const struct step *run, enum await_kind kind)
{
    bool is_discarded = run->phase != builder->phase && !resource_is_task(run->resource) &&
                        hook_has_policy(run->resource, "hook-succeeded");
    if (run->action == ACTION_RUN && !run->hook.awaited && !is_discarded)
        return await_object(builder, run->resource, run, kind);
    return run->phase == builder->phase ? run : NULL;
}

static void refuse_order(struct builder *builder, const struct resource *needer, struct resource *hook)
{
    if (builder->error)
        return;
    struct resources backward = { 0 }, chain = { 0 };
    vector_push(builder->scratch, &backward, hook);
    for (const struct resource *link = needer; link;
         link = link->hook ? NULL : table_get(&builder->pullers, text_of(link->key)))
        vector_push(builder->scratch, &backward, (struct resource *)link);
    while (backward.count)
        vector_push(builder->scratch, &chain, backward.items[--backward.count]);
    error_set(&builder->error,
              NEEDS_ANNOTATION " goes against the order of hooks: %s runs only later; give it an earlier event or a "
                               "lower weight, or take the need out:",
              resource_label(hook).text);
    needs_describe_chain(&chain, &builder->error);
}

static const struct step *await_outside(struct builder *builder, const struct resource *needer, const struct need *need)
{
    const struct contents *target = &builder->input->target;
    const struct resource *resource = need->members.items[0], *nearest = NULL;
    const struct step *known = step_for(&builder->awaits, resource);
    if (known)
        return known;
    if (!resource->live && builder->names_compared < MOST_NAMES_COMPARED) {
        nearest = needs_nearest(target, needer, need->label);
        builder->names_compared += target->resources.count + target->hooks.count;
    }
    struct step *step = (struct step *)await_object(builder, resource, NULL, AWAIT_KIND_NEED);
    step->await.missing =
        arena_printf(builder->arena, "it does not exist, and is not in this release%s%s%s",
                     nearest ? "; did you mean " : "", nearest ? resource_label(nearest).text : "", nearest ? "?" : "");
    return step;
}

static const struct step *await_members(struct builder *builder, const struct need *need)
{
    const struct step *known = table_get(&builder->awaits, text_of(need->id));
    if (known)
        return known;
    struct steps awaits = { 0 };
    vector_each(each, &need->members) {
        const struct step *write = step_for(&builder->applied, *each);
        bool has_expired = !write && (*each)->presence == PRESENCE_ABSENT && hook_has_ttl((*each)->object);
        if (!has_expired)
            vector_push(builder->scratch, &awaits, await_object(builder, *each, write, AWAIT_KIND_NEED));
    }
    if (awaits.count <= 1)
        return awaits.count ? awaits.items[0] : NULL;
    struct step *join = add_step(builder, ACTION_JOIN, NULL, need->id);
    vector_each(each, &awaits)
        add_edge(builder, join, *each, AFTER_SUCCESS);
    table_set(builder->scratch, &builder->awaits, text_of(need->id), join);
    return join;
}

/* NULL if there is nothing to wait for. A hook that this operation does not run counts as met. */
static const struct step *await_need(struct builder *builder, const struct resource *needer, const struct need *need)
{
    if (need->kind == NEED_OUTSIDE)
        return await_outside(builder, needer, need);
    /* What has been deleted will not be ready, and what has failed may not be. */
    if (need->kind == NEED_RESOURCES)
        return builder->objects_are_gone ? NULL : await_members(builder, need);

    struct resource *hook = need->members.items[0];
    const struct step *run = step_for(&builder->hooks, hook);
    if (run)
        return await_hook(builder, run, AWAIT_KIND_NEED);
    if (step_for(&builder->due, hook))
        refuse_order(builder, needer, hook);
    return NULL;
}

void note_definition(struct builder *builder, const struct step *write)
{
    json_object *object = write->resource->object;
    if (resource_is_definition(write->resource))
        table_set(builder->scratch, &builder->definitions,
                  text_of(arena_printf(builder->scratch, "%s/%s", object_get_string(object, "spec.group", ""),
                                       object_get_string(object, "spec.names.kind", ""))),
                  (void *)write);
}

static const struct step *definition_of(const struct builder *builder, const struct resource *resource)
{
    return resource->awaits_definition ? table_get(&builder->definitions, resource_group_and_kind(resource)) : NULL;
}

const struct step *await_definition(struct builder *builder, const struct step *write)
{
    return write->resource->hook ? await_hook(builder, write, AWAIT_KIND_DEFINITION)
                                 : await_object(builder, write->resource, write, AWAIT_KIND_DEFINITION);
}

void await_needs(struct steps *out, struct builder *builder, const struct resource *needer)
{
    const struct step *definition = definition_of(builder, needer);
    const struct step *served = definition ? await_definition(builder, definition) : NULL;
    if (served)
        vector_push(builder->scratch, out, served);
    vector_each(need, &needer->needs) {
        const struct step *met = await_need(builder, needer, *need);
        if (met)
            vector_push(builder->scratch, out, met);
    }
}

void await_fleeting_needs(struct steps *out, struct builder *builder, const char *event)
{
    vector_each(hook, &builder->input->target.hooks) {
        if (builder->options->no_hooks || !strings_contain(&(*hook)->hook->definition.events, event))
            continue;
        struct resources jobs = needs_fleeting_jobs(builder->scratch, *hook);
        vector_each(job, &jobs)
            vector_push(builder->scratch, out,
                        await_object(builder, *job, step_for(&builder->applied, *job), AWAIT_KIND_NEED));
    }
}

/* What a hook pulls forward */

struct closure {
    struct builder *builder;
    struct table pullers; /* of resources by key, and of needs by id */
    struct resources open, hooks;
};

static void reach_all(struct closure *closure, const struct resource *puller, const struct resources *resources)
{
    struct builder *builder = closure->builder;
    vector_each(each, resources) {
        if (table_get(&closure->pullers, text_of((*each)->key)) || step_for(&builder->applied, *each))
            continue;
        table_set(builder->scratch, &closure->pullers, text_of((*each)->key), (void *)puller);
        vector_push(builder->scratch, &closure->open, *each);
    }
}

static void reach_needs(struct closure *closure, const struct resource *needer)
{
    struct builder *builder = closure->builder;
    vector_each(each, &needer->needs) {
        const struct need *need = *each;
        if (need->kind == NEED_HOOK)
            vector_push(builder->scratch, &closure->hooks, need->members.items[0]);
        if (need->kind != NEED_RESOURCES || !builder->may_pull_forward ||
            table_get(&closure->pullers, text_of(need->id)) || table_get(&builder->awaits, text_of(need->id)))
            continue;
        reach_all(closure, needer, &need->members);
        table_set(builder->scratch, &closure->pullers, text_of(need->id), (void *)needer);
    }
}

/* A database's password is often a hook. */
static void reach_used_hooks(struct closure *closure, const struct resource *resource)
{
    struct builder *builder = closure->builder;
    struct references references = references_of(builder->scratch, resource->object, resource->ref.namespace);
    vector_each(reference, &references) {
        struct resource *hook = table_get(&builder->due, text_of(reference->key));
        if (hook)
            vector_push(builder->scratch, &closure->hooks, hook);
    }
}

static struct closure close_over(struct builder *builder, const struct resource *hook)
{
    struct closure closure = { builder };
    reach_needs(&closure, hook);
    for (size_t i = 0; i < closure.open.count; i++) {
        const struct resource *resource = closure.open.items[i];
        struct resources support = { 0 };
        roster_add_preconditions(&support, builder->scratch, &builder->roster, resource);
        roster_add_support(&support, builder->scratch, &builder->roster, resource->object, resource->ref.namespace);
        roster_add_services(&support, builder->scratch, &builder->roster, resource);
        reach_all(&closure, resource, &support);
        reach_needs(&closure, resource);
        reach_used_hooks(&closure, resource);
    }
    return closure;
}

static int compare_places(const void *a, const void *b)
{
    struct resource **first = *(struct resource * *const *)a, **second = *(struct resource * *const *)b;
    return (first > second) - (first < second);
}

struct resources pulled_forward(struct builder *builder, const struct resource *hook)
{
    struct closure closure = close_over(builder, hook);
    if (closure.open.count && builder->places.count == 0) {
        vector_each(each, &builder->input->target.resources)
            table_set(builder->scratch, &builder->places, text_of((*each)->key), (void *)each);
    }
    VECTOR(struct resource **) places = { 0 };
    vector_each(each, &closure.open)
        vector_push(builder->scratch, &places, table_get(&builder->places, text_of((*each)->key)));
    vector_sort(&places, compare_places);
    struct resources ordered = { 0 };
    vector_each(place, &places)
        vector_push(builder->arena, &ordered, **place);
    builder->pullers = closure.pullers;
    return ordered;
}

struct resources needed_hooks(struct builder *builder, const struct resource *hook)
{
    return close_over(builder, hook).hooks;
}

/* What a hook cannot be ready without */

static bool comes_later(const struct builder *builder, const struct resource *hook, const struct resource *resource)
{
    if (resource->live || step_for(&builder->hooks, resource))
        return false;
    if (resource->hook)
        return resource->hook->definition.weight > hook->hook->definition.weight ||
               !strings_contain(&resource->hook->definition.events, builder->phase->name);
    return builder->may_pull_forward && !step_for(&builder->applied, resource);
}

/* A kind that is new to the cluster has no controller but those that the release brings. */
static const struct resource *future_controller(const struct builder *builder, const struct resource *hook)
{
    const struct resource *controller = NULL;
    vector_each(each, &builder->input->target.hooks) {
        if (resource_pod_spec(*each) && step_for(&builder->hooks, *each))
            return NULL;
    }
    vector_each(each, &builder->input->target.resources) {
        if (resource_pod_spec(*each) && !comes_later(builder, hook, *each))
            return NULL;
        controller = !controller && resource_pod_spec(*each) ? *each : controller;
    }
    return controller;
}

const struct resource *obstacle_to(struct builder *builder, const struct resource *hook)
{
    if (ready_on_creation(hook->object, builder->options->waiter.rules))
        return NULL;
    struct references references = references_of(builder->scratch, hook->object, hook->ref.namespace);
    vector_each(reference, &references) {
        const struct resource *named = table_get(&builder->due, text_of(reference->key));
        const struct step *run = table_get(&builder->hooks, text_of(reference->key));
        named = named ? named : roster_find(&builder->roster, reference->key);
        if (reference->kind == REFERENCE_USE || !named)
            continue;
        if (comes_later(builder, hook, named))
            return named;
        if (run && run->action == ACTION_RUN && run->note)
            return obstacle_to(builder, run->resource);
    }

    struct resources volumes = { 0 };
    if (object_is(hook->object, "", "PersistentVolumeClaim"))
        roster_add_support(&volumes, builder->scratch, &builder->roster, hook->object, hook->ref.namespace);
    vector_each(each, &volumes) {
        if (object_is((*each)->object, "", "PersistentVolume") && comes_later(builder, hook, *each))
            return *each;
    }
    const struct step *definition = definition_of(builder, hook);
    return definition && !definition->resource->live ? future_controller(builder, hook) : NULL;
}
