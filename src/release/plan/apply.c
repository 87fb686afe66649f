/* Plans the writing of ordinary objects, and the wait for them. */
#include "release/plan/builder.h"

#include "release/objects/ownership.h"

/* What the earlier revisions had of one object. */
struct past {
    json_object *previous; /* in the first of them that has it */
    struct kube_versions versions;
};

static void index_past(struct builder *builder, const struct resources *resources, bool are_hooks)
{
    vector_each(each, resources) {
        if (!roster_find(&builder->roster, (*each)->key))
            continue;
        struct past *past = table_get(&builder->past, text_of((*each)->key));
        if (!past) {
            past = arena_make(builder->scratch, struct past);
            table_set(builder->scratch, &builder->past, text_of((*each)->key), past);
        }
        json_object *object = (*each)->object;
        if (are_hooks) { /* as it was sent, so that our marks go too */
            object = object_keep(builder->arena, object_copy(object));
            hook_mark(object, "", builder->plan->revision);
        }
        past->previous = past->previous ? past->previous : object;
        if (past->versions.count || past->previous != object) {
            if (past->versions.count == 0)
                vector_push(builder->arena, &past->versions, past->previous);
            vector_push(builder->arena, &past->versions, object);
        }
    }
}

static void index_past_hooks(struct builder *builder, const struct resources *hooks)
{
    vector_each(each, hooks) {
        if (resource_is_task(*each))
            continue;
        struct kube_versions *versions = table_get(&builder->past_hooks, text_of((*each)->key));
        if (!versions) {
            versions = arena_make(builder->scratch, struct kube_versions);
            table_set(builder->scratch, &builder->past_hooks, text_of((*each)->key), versions);
        }
        vector_push(builder->arena, versions, (*each)->object);
    }
}

struct kube_versions earlier_hook_versions(const struct builder *builder, const struct resource *hook)
{
    const struct kube_versions *versions = table_get(&builder->past_hooks, text_of(hook->key));
    return versions ? *versions : (struct kube_versions){ 0 };
}

void index_objects(struct builder *builder)
{
    const struct plan_input *input = builder->input;
    roster_add(&builder->roster, builder->scratch, &input->target.resources);
    if (!operation_deploys(input->operation))
        return;
    vector_each(contents, &input->earlier)
        index_past(builder, &contents->resources, false);
    vector_each(contents, &input->earlier) {
        index_past(builder, &contents->hooks, true);
        index_past_hooks(builder, &contents->hooks);
    }
    vector_each(each, &input->target.resources) {
        json_object *scaled = object_get_map((*each)->object, "spec.scaleTargetRef");
        if (!scaled)
            continue;
        const char *key = resource_key(builder->scratch, group_of(object_get_string(scaled, "apiVersion", "apps/v1")),
                                       object_get_string(scaled, "kind", "Deployment"), (*each)->ref.namespace,
                                       object_get_string(scaled, "name", ""));
        table_set(builder->scratch, &builder->scaled, text_of(key), *each);
    }
}

/* One object */

static enum kube_apply_method apply_method(const struct plan_input *input)
{
    if (revision_is_server_side(input->target.revision))
        return KUBE_SERVER_SIDE;
    return input->options->force_replace ? KUBE_REPLACE : KUBE_CLIENT_SIDE;
}

/* An object that exists, has no past and was not adopted was made by the run that this one resumes. */
bool is_brought_into_being(const struct builder *builder, const struct resource *resource)
{
    const struct plan_input *input = builder->input;
    bool has_past = input->operation == OPERATION_UPGRADE && table_get(&builder->past, text_of(resource->key));
    return !resource->live || (input->operation != OPERATION_ROLLBACK && !has_past &&
                               !ownership_was_adopted(resource->live, input->target.revision));
}

/* A Job that was a hook has run as that, and would pass for the resource without running. */
static bool is_spent_hook(const struct resource *resource)
{
    return resource_is_task(resource) && hook_is_declared(resource->live) && !hook_is_running(resource->live) &&
           !object_annotation(resource->live, RESOURCE_POLICY);
}

static struct step *plan_recreation(struct builder *builder, const struct resource *resource)
{
    struct step *step = add_step(builder, ACTION_DELETE, resource, NULL);
    step->removal = (struct removal){ resource, REMOVAL_RECREATE, "Foreground" };
    if (recreation_keeps_pods(resource)) {
        step->removal.propagation = "Orphan";
        step->note = "it is recreated; its pods and claims stay, and nothing is down";
    } else if (resource_is_task(resource)) {
        step->note = "it is recreated; its pods are stopped, and it runs again";
    } else if (object_pod_template(resource->object)) {
        step->note = "it is recreated; its pods are down until the new ones are ready";
    } else {
        step->removal.propagation = "Background";
        step->note = object_is(resource->object, "", "Service")
                         ? "it is recreated; it is down for that moment, and its addresses may change"
                         : "it is recreated, and is missing for that moment";
    }
    return step;
}

/* A manifest that leaves the replicas to others would start again at one, and so stop the pods that were kept. */
static const struct resource *with_live_replicas(struct arena *arena, const struct resource *resource)
{
    json_object *replicas = object_get(resource->live, "spec.replicas");
    if (object_get(resource->object, "spec.replicas") || json_object_get_int64(replicas) <= 1)
        return resource;
    struct resource *copy = resource_renamed(arena, resource, resource->ref.name);
    resource_set_live(copy, resource->live);
    object_set(copy->object, "spec.replicas", object_copy(replicas));
    return copy;
}

/* Returns the step that applies it, after all of `earlier`. */
static struct step *plan_write_of(struct builder *builder, const struct resource *resource, const struct steps *earlier)
{
    const struct plan_input *input = builder->input;
    bool is_recreated = table_get(&input->recreated, text_of(resource->key)) || is_spent_hook(resource);
    if (is_recreated)
        resource = with_live_replicas(builder->arena, resource);
    struct step *deletion = is_recreated ? plan_recreation(builder, resource) : NULL;
    struct step *step = add_step(builder, ACTION_APPLY, resource, NULL);
    add_edge(builder, step, deletion, AFTER_SUCCESS);
    vector_each(each, earlier)
        add_edge(builder, deletion ? deletion : step, *each, AFTER_SUCCESS);

    const struct past *past = table_get(&builder->past, text_of(resource->key));
    step->apply.method = apply_method(input);
    step->apply.previous = past ? past->previous : NULL;
    step->apply.others = past ? past->versions : (struct kube_versions){ 0 };
    /* A new round is there to take back what others changed. */
    step->apply.force_conflicts = input->options->force_conflicts || input->run->round > 0;
    step->apply.autoscaled = table_get(&builder->scaled, text_of(resource->key)) != NULL;
    step->apply.is_recreated = is_recreated;
    table_set(builder->scratch, &builder->applied, text_of(resource->key), step);
    note_definition(builder, step);
    return step;
}

/* Many objects */

struct batch {
    struct builder *builder;
    struct table held;  /* by key: a struct hold */
    struct steps steps; /* all that apply */
};

/* An object that stands aside from the order of kinds, because it needs something. */
struct hold {
    struct resource *resource;
    const struct step *gate; /* the end of the kinds before its own */
};

/* Kinds are ordered by name alone, so a custom resource called Service or Role stands before its own CRD. */
static struct resources definitions_first(struct arena *arena, const struct resources *resources)
{
    size_t definitions_end = 0;
    for (size_t i = 0; i < resources->count; i++) {
        if (resource_is_definition(resources->items[i]))
            definitions_end = i + 1;
    }
    struct resources ordered = { 0 }, deferred = { 0 };
    for (size_t i = 0; i < resources->count; i++) {
        struct resource *resource = resources->items[i];
        vector_push(arena, resource->awaits_definition && i < definitions_end ? &deferred : &ordered, resource);
    }
    vector_each(each, &deferred)
        vector_push(arena, &ordered, *each);
    return ordered;
}

/* What the server would refuse without an object that is held is held with it. */
static struct resources held_preconditions(const struct batch *batch, const struct resource *resource)
{
    struct resources all = { 0 }, held = { 0 };
    if (batch->held.count)
        roster_add_preconditions(&all, batch->builder->scratch, &batch->builder->roster, resource);
    vector_each(each, &all) {
        if (table_get(&batch->held, text_of((*each)->key)))
            vector_push(batch->builder->scratch, &held, *each);
    }
    return held;
}

static void plan_held(struct batch *batch, const struct hold *hold);

static void plan_those_held(struct batch *batch, const struct resources *resources)
{
    vector_each(each, resources) {
        const struct hold *hold = table_get(&batch->held, text_of((*each)->key));
        if (hold && !table_get(&batch->builder->applied, text_of((*each)->key)))
            plan_held(batch, hold);
    }
}

static void plan_held(struct batch *batch, const struct hold *hold)
{
    struct builder *builder = batch->builder;
    const struct resource *resource = hold->resource;
    struct resources preconditions = held_preconditions(batch, resource);
    plan_those_held(batch, &preconditions);
    vector_each(need, &resource->needs) {
        if ((*need)->kind == NEED_RESOURCES && !table_get(&builder->awaits, text_of((*need)->id)))
            plan_those_held(batch, &(*need)->members);
    }

    struct steps earlier = { 0 };
    vector_push(builder->scratch, &earlier, hold->gate);
    vector_each(each, &preconditions)
        vector_push(builder->scratch, &earlier, table_get(&builder->applied, text_of((*each)->key)));
    await_needs(&earlier, builder, resource);
    vector_push(builder->scratch, &batch->steps, plan_write_of(builder, resource, &earlier));
}

/* As in Helm, an object that cannot be changed does not stop later kinds. One that cannot be created does, except in a
 * plain install. */
static const struct step *end_kind(struct builder *builder, const struct step *gate, const struct steps *kind)
{
    const struct plan_input *input = builder->input;
    bool keeps_going = input->operation == OPERATION_INSTALL && !input->run->adopted;
    struct step *join = add_step(builder, ACTION_JOIN, NULL, object_kind(kind->items[0]->resource->object));
    add_edge(builder, join, gate, AFTER_SUCCESS);
    vector_each(each, kind)
        add_edge(builder, join, *each, keeps_going || (*each)->resource->live ? AFTER_END : AFTER_SUCCESS);
    return join;
}

struct steps plan_applying(struct builder *builder, const struct resources *resources)
{
    struct batch batch = { builder };
    struct resources ordered = definitions_first(builder->scratch, resources), held = { 0 };
    struct steps kind = { 0 }, earlier = { 0 };
    const struct step *gate = builder->cursor;
    vector_each(each, &ordered) {
        struct resource *resource = *each;
        if (kind.count && !string_equal(object_kind(resource->object), object_kind(kind.items[0]->resource->object))) {
            gate = end_kind(builder, gate, &kind);
            kind.count = 0;
        }
        if (resource->needs.count || held_preconditions(&batch, resource).count) {
            struct hold *hold = arena_make(builder->scratch, struct hold);
            *hold = (struct hold){ resource, gate };
            table_set(builder->scratch, &batch.held, text_of(resource->key), hold);
            vector_push(builder->scratch, &held, resource);
            continue;
        }
        earlier.count = 0;
        vector_push(builder->scratch, &earlier, gate);
        await_needs(&earlier, builder, resource);
        const struct step *step = plan_write_of(builder, resource, &earlier);
        vector_push(builder->scratch, &kind, step);
        vector_push(builder->scratch, &batch.steps, step);
    }
    plan_those_held(&batch, &held);
    return batch.steps;
}

/* Phases */

void plan_crds(struct builder *builder)
{
    const struct plan_input *input = builder->input;
    bool updates = builder->options->upgrade_crds || revision_is_server_side(input->target.revision);
    struct steps served = { 0 };
    begin_phase(builder, "crds", PHASE_OBJECTS);
    vector_each(each, &input->crds) {
        if (!updates && (*each)->live)
            continue;
        struct step *step = add_step(builder, ACTION_APPLY, *each, NULL);
        step->apply.method = updates ? KUBE_SERVER_SIDE : KUBE_CLIENT_SIDE;
        step->apply.force_conflicts = builder->options->force_conflicts;
        add_edge(builder, step, builder->cursor, AFTER_SUCCESS);
        /* Two subcharts may bring the same CRD, which must not race with itself. */
        add_edge(builder, step, table_get(&builder->awaits, text_of((*each)->key)), AFTER_SUCCESS);
        note_definition(builder, step);
        vector_push(builder->scratch, &served, step);
        if (resource_is_definition(*each))
            vector_push(builder->scratch, &served, await_definition(builder, step));
        builder->phase->size++;
    }
    if (served.count)
        append_join(builder, "done", &served, AFTER_SUCCESS);
}

void plan_apply_phase(struct builder *builder)
{
    const struct plan_input *input = builder->input;
    struct resources rest = { 0 };
    builder->may_pull_forward = false;
    vector_each(each, &input->target.resources) {
        if (!input->last_hooks_began && !table_get(&builder->applied, text_of((*each)->key)))
            vector_push(builder->arena, &rest, *each);
    }
    if (rest.count == 0)
        return;
    begin_phase(builder, "apply", PHASE_OBJECTS);
    builder->phase->size = rest.count;
    /* A first server-side apply is the same whatever hooks did. */
    if (input->operation != OPERATION_INSTALL || apply_method(input) != KUBE_SERVER_SIDE || input->run->adopted)
        plan_reading(builder, &rest);
    struct steps steps = plan_applying(builder, &rest);
    await_fleeting_needs(&steps, builder, hook_event_after(input->operation));
    struct step *done = append_join(builder, strchr(APPLIED_STEP, '/') + 1, &steps, AFTER_SUCCESS);
    done->is_journaled = has_hooks(builder, hook_event_after(input->operation));
}

static bool was_awaited_as_need(const struct builder *builder, const struct resource *resource)
{
    const struct step *await = table_get(&builder->awaits, text_of(resource->key));
    return await && await->await.kind == AWAIT_KIND_NEED;
}

/* What was written for another's sake may have been so long ago, and how it was then says nothing now. */
static void plan_reading_needed(struct builder *builder)
{
    struct resources needed = { 0 };
    vector_each(each, &builder->input->target.resources) {
        const struct step *write = table_get(&builder->applied, text_of((*each)->key));
        if (((write && write->phase->kind == PHASE_HOOKS) || was_awaited_as_need(builder, *each)) &&
            !ready_on_creation((*each)->object, builder->options->waiter.rules))
            vector_push(builder->arena, &needed, *each);
    }
    builder->may_be_stale |= needed.count > 0;
    plan_reading(builder, &needed);
}

void plan_wait_phase(struct builder *builder)
{
    struct steps steps = { 0 };
    if (builder->options->wait == WAIT_HOOKS_ONLY)
        return;
    begin_phase(builder, "wait", PHASE_WAIT);
    plan_reading_needed(builder);
    vector_each(each, &builder->input->target.resources) {
        bool may_have_expired = was_awaited_as_need(builder, *each) && hook_has_ttl((*each)->object);
        if (!resource_is_awaited(*each) || may_have_expired || (builder->input->last_hooks_began && !(*each)->live))
            continue;
        struct step *step = add_step(builder, ACTION_AWAIT, *each, NULL);
        add_edge(builder, step, builder->cursor, AFTER_SUCCESS);
        vector_push(builder->scratch, &steps, step);
    }
    builder->phase->size = steps.count;
    if (steps.count)
        append_join(builder, "done", &steps, AFTER_SUCCESS);
}
