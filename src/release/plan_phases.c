#include "release/plan_phases.h"

#include "release/objects/ownership.h"

void plan_add_phase(const struct planner *planner, const struct phase *phase)
{
    if (phase->steps.count == 0)
        return;
    struct phase added = *phase;
    /* Hooks take time, and may change any object. A first server-side apply is the same whatever they did. */
    bool blind = planner->plan->operation == OPERATION_INSTALL && phase->method == KUBE_SERVER_SIDE &&
                 !planner->plan->release->run.adopted;
    bool depends_on_live = phase->kind == PHASE_REMOVE || (phase->kind == PHASE_APPLY && !blind);
    vector_each(before, &planner->plan->phases)
        added.rereads |= depends_on_live && (before->kind == PHASE_HOOKS || before->kind == PHASE_SETTLE);
    vector_push(planner->arena, &planner->plan->phases, added);
}

static void add_steps(const struct planner *planner, struct phase *phase, const struct resources *resources)
{
    vector_each(each, resources)
        vector_push(planner->arena, &phase->steps, (struct step){ *each });
}

/* A run of objects of one kind goes out together. An object that comes twice must not race with itself. */
static void set_barriers(const struct planner *planner, struct phase *phase)
{
    struct table seen = { 0 };
    const char *kind = NULL;
    vector_each(step, &phase->steps) {
        struct resource *resource = step->resource;
        step->barrier = !string_equal(object_kind(resource->object), kind) || table_get(&seen, text_of(resource->key));
        kind = object_kind(resource->object);
        table_set(planner->arena, &seen, text_of(resource->key), resource);
    }
}

void plan_settle(const struct planner *planner)
{
    struct phase phase = { PHASE_SETTLE, "earlier-hooks" };
    add_steps(planner, &phase, &planner->input->leftovers);
    plan_add_phase(planner, &phase);
}

static int64_t weight_of(const struct step *step)
{
    return step->resource->hook->definition.weight;
}

static int compare_tasks_last(const void *a, const void *b)
{
    const struct step *first = a, *second = b;
    if (weight_of(first) != weight_of(second))
        return weight_of(first) < weight_of(second) ? -1 : 1;
    return resource_is_task(first->resource) - resource_is_task(second->resource);
}

static bool is_filtered_out(const struct operation_options *options, const struct hook *hook)
{
    return strings_contain(&options->skipped_tests, hook->definition.name) ||
           (options->only_tests.count && !strings_contain(&options->only_tests, hook->definition.name));
}

void plan_hooks(const struct planner *planner, const char *event, bool tolerant)
{
    const struct plan_input *input = planner->input;
    const struct operation_options *options = input->options;
    if (options->no_hooks)
        return;

    struct phase phase = { PHASE_HOOKS, event, .rereads = true, .tolerant = tolerant };
    /* Helm applies delete hooks on the server side, whatever it did with the rest. */
    bool server_side = revision_is_server_side(input->target.release) || input->operation == OPERATION_UNINSTALL;
    phase.method = server_side ? KUBE_SERVER_SIDE : KUBE_CLIENT_SIDE;

    struct hook_calls calls = hook_calls_for(planner->arena, &input->target, event, input->run_id);
    vector_each(call, &calls) {
        if (is_filtered_out(options, call->resource->hook))
            continue;
        bool awaited = resource_is_awaited(call->resource) &&
                       (options->hook_wait == HOOK_WAIT_ALL || resource_is_task(call->resource));
        struct step step = { call->resource,
                             .hook = { call->stamp, awaited, progress_find(input->progress, call->stamp) } };
        vector_push(planner->arena, &phase.steps, step);
    }
    if (options->hook_parallelism > 1)
        vector_sort(&phase.steps, compare_tasks_last);
    for (size_t i = 0; i < phase.steps.count; i++)
        phase.steps.items[i].barrier =
            i == 0 || weight_of(&phase.steps.items[i]) != weight_of(&phase.steps.items[i - 1]);
    plan_add_phase(planner, &phase);
}

void plan_crds(const struct planner *planner)
{
    const struct plan_input *input = planner->input;
    bool updates = input->options->upgrade_crds || revision_is_server_side(input->target.release);
    struct phase phase = {
        PHASE_APPLY,
        "crds",
        .method = updates ? KUBE_SERVER_SIDE : KUBE_CLIENT_SIDE,
        .force_conflicts = input->options->force_conflicts,
        .migrate = input->options->upgrade_crds,
        .establishes = true,
    };
    vector_each(each, &input->crds) {
        if (updates || !(*each)->live)
            vector_push(planner->arena, &phase.steps, (struct step){ *each });
    }
    set_barriers(planner, &phase);
    plan_add_phase(planner, &phase);
}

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

static enum kube_apply_method apply_method(const struct plan_input *input)
{
    if (revision_is_server_side(input->target.release))
        return KUBE_SERVER_SIDE;
    return input->options->force_replace ? KUBE_REPLACE : KUBE_CLIENT_SIDE;
}

/* An object that exists, has no past and was not adopted was made by the run that this one continues. */
static bool is_new(const struct plan_input *input, const struct resource *resource, bool has_past)
{
    if (!resource->live)
        return true;
    return input->operation != OPERATION_ROLLBACK && !has_past &&
           !ownership_was_adopted(resource->live, input->target.release);
}

static bool has_reached_last_hooks(const struct plan_input *input)
{
    vector_each(result, input->progress) {
        if (string_equal(result->event, hook_event_after(input->operation)))
            return true;
    }
    return false;
}

void plan_apply(const struct planner *planner)
{
    const struct plan_input *input = planner->input;
    const struct revision *revision = input->target.release;
    const struct contents *base = input->earlier.count ? &input->earlier.items[0] : NULL;
    struct phase phase = {
        PHASE_APPLY,
        "apply",
        .method = apply_method(input),
        .force_conflicts = input->options->force_conflicts,
        .migrate = input->operation != OPERATION_UPGRADE || !base || !revision_is_server_side(base->release),
        .keeps_going = input->operation == OPERATION_INSTALL && !revision->run.adopted,
    };

    struct table previous = { 0 };
    for (size_t i = input->earlier.count; i-- > 0;)
        contents_index(&previous, planner->arena, &input->earlier.items[i].resources);

    bool was_applied = has_reached_last_hooks(input);
    struct resources ordered = definitions_first(planner->arena, &input->target.resources);
    vector_each(each, &ordered) {
        const struct resource *before = table_get(&previous, text_of((*each)->key));
        struct step step = { *each, .apply = { before ? before->object : NULL,
                                               is_new(input, *each, before && input->operation == OPERATION_UPGRADE),
                                               .is_done = was_applied && (*each)->live } };
        vector_push(planner->arena, &phase.steps, step);
        table_set(planner->arena, &previous, text_of((*each)->key), *each);
    }
    set_barriers(planner, &phase);
    plan_add_phase(planner, &phase);
}

const char *plan_policy(const struct phase *phase, const struct resource *resource)
{
    if (phase->policy == POLICY_IGNORED)
        return NULL;
    return phase->policy == POLICY_LIVE ? object_annotation(resource->live, RESOURCE_POLICY) : resource->policy;
}

enum fate plan_fate(const struct plan *plan, const struct phase *phase, const struct step *step)
{
    const struct resource *resource = step->resource;
    if (plan_policy(phase, resource))
        return FATE_KEPT;
    if (!resource->live)
        return FATE_ABSENT;
    /* An unmarked object that only a failed revision names may never have been ours. */
    enum owner owner = ownership_of(resource->live, plan->release);
    if (owner == OWNER_OTHER_RELEASE || (owner == OWNER_NOBODY && !resource->was_applied))
        return FATE_FOREIGN;
    return resource->claimant && ownership_was_adopted(resource->live, resource->claimant) ? FATE_ADOPTED : FATE_DELETE;
}

static void add_removals(const struct planner *planner, struct phase phase, const struct resources *resources)
{
    add_steps(planner, &phase, resources);
    vector_each(step, &phase.steps)
        step->fate = plan_fate(planner->plan, &phase, step);
    set_barriers(planner, &phase);
    plan_add_phase(planner, &phase);
}

void plan_prune(const struct planner *planner)
{
    add_removals(planner, (struct phase){ PHASE_REMOVE, "prune", .policy = POLICY_LIVE }, &planner->input->obsolete);
}

void plan_await(const struct planner *planner)
{
    if (planner->input->options->wait == WAIT_HOOKS_ONLY)
        return;
    struct phase phase = { PHASE_AWAIT, "wait" };
    vector_each(each, &planner->input->target.resources) {
        if (resource_is_awaited(*each))
            vector_push(planner->arena, &phase.steps, (struct step){ *each });
    }
    plan_add_phase(planner, &phase);
}

static bool is_custom(const struct resource *resource)
{
    return !group_is_built_in(object_group(resource->object)) &&
           !string_equal(object_kind(resource->object), "APIService");
}

static int compare_for_uninstall(const void *a, const void *b)
{
    return manifest_compare_uninstall(object_kind((*(struct resource *const *)a)->object),
                                      object_kind((*(struct resource *const *)b)->object));
}

static void add_await_gone(const struct planner *planner, const char *name, const struct resources *resources,
                           bool tolerant)
{
    struct phase phase = { PHASE_AWAIT_GONE, name, .tolerant = tolerant };
    add_steps(planner, &phase, resources);
    plan_add_phase(planner, &phase);
}

void plan_delete(const struct planner *planner)
{
    struct resources instances = { 0 }, others = { 0 }, awaited = { 0 };
    bool may_have_operator = false;
    vector_each(each, &planner->input->target.resources) {
        if (resource_is_namespace(*each, planner->plan->release->namespace))
            continue;
        vector_push(planner->arena, is_custom(*each) ? &instances : &others, *each);
        may_have_operator |= !is_custom(*each) && (resource_is_definition(*each) || resource_pod_spec(*each));
        vector_push(planner->arena, &awaited, *each);
    }
    vector_sort(&instances, compare_for_uninstall);
    vector_sort(&others, compare_for_uninstall);

    /* An instance with a finalizer can go only while its operator still runs. */
    add_removals(planner, (struct phase){ PHASE_REMOVE, "delete-instances", .policy = POLICY_STORED }, &instances);
    if (may_have_operator)
        add_await_gone(planner, "wait-instances", &instances, false);
    add_removals(planner, (struct phase){ PHASE_REMOVE, "delete", .policy = POLICY_STORED }, &others);
    if (planner->input->options->wait != WAIT_HOOKS_ONLY)
        add_await_gone(planner, "wait", &awaited, true);
}

static struct resources own_namespace(const struct planner *planner)
{
    vector_each(each, &planner->input->target.resources) {
        if (resource_is_namespace(*each, planner->plan->release->namespace))
            return (struct resources){ each, 1 };
    }
    return (struct resources){ 0 };
}

void plan_delete_namespace(const struct planner *planner)
{
    struct resources namespace = own_namespace(planner);
    add_removals(planner, (struct phase){ PHASE_REMOVE, "delete-namespace", .policy = POLICY_STORED }, &namespace);
}

void plan_await_namespace(const struct planner *planner)
{
    struct resources namespace = own_namespace(planner);
    if (planner->input->options->wait != WAIT_HOOKS_ONLY)
        add_await_gone(planner, "wait-namespace", &namespace, true);
}
