/* Plans the deleting of ordinary objects, and of the hooks that are left over. */
#include "release/plan/builder.h"

static bool is_custom(const struct resource *resource)
{
    return !group_is_built_in(object_group(resource->object)) &&
           !string_equal(object_kind(resource->object), "APIService");
}

/* The release's objects that would go with a Namespace or a CRD. */
static struct resources contents_of(const struct builder *builder, const struct resource *resource)
{
    const struct plan_input *input = builder->input;
    const struct resources *lists[] = { &input->target.resources, &input->obsolete, &input->target.hooks };
    bool is_namespace = object_is(resource->object, "", "Namespace");
    struct resources contents = { 0 };
    if (!is_namespace && !resource_is_definition(resource))
        return contents;
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        vector_each(each, lists[i]) {
            if (is_namespace ? string_equal((*each)->ref.namespace, resource->ref.name)
                             : resource_is_instance_of(*each, resource))
                vector_push(builder->arena, &contents, *each);
        }
    }
    return contents;
}

/* Deletes them kind by kind. One that cannot be deleted does not stop the others. */
static void plan_deleting(struct builder *builder, const struct resources *resources, struct removal how)
{
    if (resources->count == 0)
        return;
    plan_reading(builder, resources);
    struct steps all = { 0 };
    size_t first_of_kind = 0;
    vector_each(each, resources) {
        const struct resource *resource = *each;
        if (all.count && !string_equal(object_kind(resource->object), object_kind(each[-1]->object))) {
            append_join(builder, object_kind(each[-1]->object),
                        &(struct steps){ all.items + first_of_kind, all.count - first_of_kind }, AFTER_END);
            first_of_kind = all.count;
        }
        struct step *step = add_step(builder, ACTION_DELETE, resource, NULL);
        add_edge(builder, step, builder->cursor, AFTER_SUCCESS);
        step->survives_signal = builder->phase->follows_failure;
        step->removal = how;
        step->removal.resource = resource;
        step->removal.claimant = how.claimant ? how.claimant : resource->claimant;
        step->removal.contents = contents_of(builder, resource);
        /* A run that undoes another cannot be refused. */
        step->removal.spares_data =
            builder->options->protect_data && (builder->input->run->undoes || builder->phase->follows_failure);
        vector_push(builder->scratch, &all, step);
    }
    builder->phase->size += all.count;
    append_join(builder, "done", &all, AFTER_SUCCESS);
}

static void await_gone(struct builder *builder, const struct resources *resources, const char *note)
{
    struct steps steps = { 0 };
    vector_each(each, resources) {
        struct step *step = add_step(builder, ACTION_AWAIT_GONE, *each, NULL);
        add_edge(builder, step, builder->cursor, AFTER_SUCCESS);
        step->note = note;
        step->survives_signal = builder->phase->follows_failure;
        vector_push(builder->scratch, &steps, step);
    }
    if (steps.count)
        append_join(builder, "gone", &steps, AFTER_SUCCESS);
}

void plan_awaiting_gone(struct builder *builder, const char *phase, const struct resources *resources, const char *note)
{
    begin_phase(builder, phase, PHASE_WAIT);
    builder->phase->size = resources->count;
    await_gone(builder, resources, note);
}

/* The reverse of needs */

/* How long the longest chain of needs is that starts at each object and stays among those being deleted. */
struct depths {
    struct arena *arena;
    struct roster roster;
    struct table known; /* by key, and by the id of a need */
};

static size_t depth_of(struct depths *depths, const struct resource *resource);

static size_t *remember_depth(struct depths *depths, const char *key)
{
    size_t *depth = arena_make(depths->arena, size_t);
    table_set(depths->arena, &depths->known, text_of(key), depth);
    return depth;
}

/* The least depth of what needs it. */
static size_t depth_above(struct depths *depths, const struct need *need)
{
    const char *id = arena_printf(depths->arena, "above %s", need->id);
    size_t *depth = table_get(&depths->known, text_of(id));
    if (depth)
        return *depth;
    depth = remember_depth(depths, id);
    vector_each(each, &need->members) {
        size_t above = roster_find(&depths->roster, (*each)->key) ? depth_of(depths, *each) + 1 : 0;
        *depth = MAX(*depth, above);
    }
    return *depth;
}

static size_t depth_of(struct depths *depths, const struct resource *resource)
{
    size_t *depth = table_get(&depths->known, text_of(resource->key));
    if (depth)
        return *depth;
    depth = remember_depth(depths, resource->key);
    struct resources preconditions = { 0 }, support = { 0 };
    roster_add_preconditions(&preconditions, depths->arena, &depths->roster, resource);
    /* A claim or a volume lingers while it is in use, so its users cannot go later. */
    roster_add_support(&support, depths->arena, &depths->roster, resource->object, resource->ref.namespace);
    vector_each(each, &support) {
        if (resource_holds_data(*each))
            vector_push(depths->arena, &preconditions, *each);
    }
    vector_each(each, &preconditions) {
        size_t level = depth_of(depths, *each);
        *depth = MAX(*depth, level);
    }
    vector_each(need, &resource->needs) {
        size_t above = (*need)->kind == NEED_RESOURCES ? depth_above(depths, *need) : 0;
        *depth = MAX(*depth, above);
    }
    return *depth;
}

struct waves {
    struct resources *items;
    size_t count, capacity;
};

/* The objects by depth. There is always a first wave, of those that need none of the others. */
static struct waves waves_of(struct builder *builder, const struct resources *resources)
{
    struct depths depths = { builder->scratch };
    struct waves waves = { 0 };
    bool has_needs = false;
    vector_each(each, resources)
        has_needs |= (*each)->needs.count > 0;
    if (has_needs)
        roster_add(&depths.roster, builder->scratch, resources);
    vector_push(builder->scratch, &waves, (struct resources){ 0 });
    vector_each(each, resources) {
        size_t depth = has_needs ? depth_of(&depths, *each) : 0;
        while (waves.count <= depth)
            vector_push(builder->scratch, &waves, (struct resources){ 0 });
        vector_push(builder->arena, &waves.items[depth], *each);
    }
    return waves;
}

/* Deletes what needs others, each wave with its pods before the next. Returns what is left. */
static struct resources plan_deleting_needers(struct builder *builder, const struct resources *resources,
                                              struct removal how)
{
    struct waves waves = waves_of(builder, resources);
    how.propagation = string_equal(builder->options->propagation, "Orphan") ? NULL : "Foreground";
    for (size_t depth = waves.count; depth-- > 1;) {
        plan_deleting(builder, &waves.items[depth], how);
        await_gone(builder, &waves.items[depth], NULL);
    }
    return waves.items[0];
}

/* Upgrade and rollback */

/* The keys of the obsolete objects that the pods of the workloads which stay may still refer to. */
static struct table find_used(struct builder *builder)
{
    const struct plan_input *input = builder->input;
    struct roster obsolete = { 0 };
    struct resources used = { 0 };
    struct table keys = { 0 };
    roster_add(&obsolete, builder->scratch, &input->obsolete);
    vector_each(contents, &input->earlier) {
        vector_each(each, &contents->resources) {
            const struct resource *staying = roster_find(&builder->roster, (*each)->key);
            if (!staying || !object_pod_template(staying->live))
                continue;
            roster_add_support(&used, builder->scratch, &obsolete, (*each)->object, staying->ref.namespace);
            roster_add_support(&used, builder->scratch, &obsolete, staying->live, staying->ref.namespace);
        }
    }
    for (size_t i = 0; i < used.count; i++) {
        struct resource *resource = used.items[i];
        if (table_get(&keys, text_of(resource->key)))
            continue;
        table_set(builder->scratch, &keys, text_of(resource->key), resource);
        roster_add_support(&used, builder->scratch, &obsolete, resource->object, resource->ref.namespace);
    }
    return keys;
}

void plan_pruning(struct builder *builder, bool in_use)
{
    struct table used = { 0 };
    struct resources chosen = { 0 };
    if (builder->options->wait != WAIT_HOOKS_ONLY && builder->input->obsolete.count)
        used = find_used(builder);
    vector_each(each, &builder->input->obsolete) {
        if ((*each)->presence != PRESENCE_UNREADABLE && (table_get(&used, text_of((*each)->key)) != NULL) == in_use)
            vector_push(builder->arena, &chosen, *each);
    }
    begin_phase(builder, in_use ? "prune-replaced" : "prune", PHASE_OBJECTS);
    struct removal how = { .reason = REMOVAL_PRUNE };
    struct resources rest = plan_deleting_needers(builder, &chosen, how);
    plan_deleting(builder, &rest, how);
}

void plan_cleanup(struct builder *builder)
{
    struct resources created = { 0 };
    vector_each(each, &builder->input->target.resources) {
        if (is_brought_into_being(builder, *each))
            vector_push(builder->arena, &created, *each);
    }
    begin_phase(builder, "cleanup", PHASE_OBJECTS);
    struct removal how = { .reason = REMOVAL_PRUNE };
    struct resources rest = plan_deleting_needers(builder, &created, how);
    plan_deleting(builder, &rest, how);
}

void plan_leftovers(struct builder *builder)
{
    const struct plan_input *input = builder->input;
    struct resources resources = { 0 };
    vector_each(removal, &input->leftovers)
        vector_push(builder->arena, &resources, (struct resource *)removal->resource);
    if (resources.count == 0)
        return;
    if (builder->options->prune_hooks) {
        struct steps steps = { 0 };
        begin_phase(builder, "prune-hooks", PHASE_OBJECTS);
        plan_reading(builder, &resources);
        vector_each(removal, &input->leftovers) {
            struct step *step = add_step(builder, ACTION_DELETE, removal->resource, NULL);
            add_edge(builder, step, builder->cursor, AFTER_SUCCESS);
            step->removal = *removal;
            vector_push(builder->scratch, &steps, step);
        }
        builder->phase->size = steps.count;
        append_join(builder, "done", &steps, AFTER_SUCCESS);
    }
    begin_phase(builder, "leftovers", PHASE_UNSEEN);
    struct step *step = append_step(builder, ACTION_LIST_LEFTOVERS, NULL, "list");
    step->leftovers.items = input->leftovers.items;
    step->leftovers.count = input->leftovers.count;
    step->survives_signal = true;
}

/* Uninstall */

static int compare_for_uninstall(const void *a, const void *b)
{
    const struct resource *first = *(struct resource *const *)a, *second = *(struct resource *const *)b;
    if (is_custom(first) != is_custom(second))
        return is_custom(first) ? -1 : 1;
    return manifest_compare_uninstall(object_kind(first->object), object_kind(second->object));
}

static struct resources all_objects(const struct builder *builder, bool own_namespace)
{
    const struct resources *lists[] = { &builder->input->target.resources, &builder->input->obsolete };
    struct resources chosen = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        vector_each(each, lists[i]) {
            if ((*each)->presence != PRESENCE_UNREADABLE &&
                resource_is_namespace(*each, builder->plan->revision->namespace) == own_namespace)
                vector_push(builder->arena, &chosen, *each);
        }
    }
    return chosen;
}

static void delete_instances(struct builder *builder, const struct resources *instances, bool may_have_operator,
                             struct removal how)
{
    begin_phase(builder, "delete-instances", PHASE_OBJECTS);
    plan_deleting(builder, instances, how);
    /* An instance with a finalizer can go only while its operator still runs. */
    if (may_have_operator)
        plan_awaiting_gone(builder, "wait-instances", instances,
                           "the rest of the release is left in place, since its operator may still be needed; run the "
                           "same command again to go on");
}

struct resources plan_deletion(struct builder *builder)
{
    struct removal how = { .reason = REMOVAL_UNINSTALL, .claimant = builder->input->undone };
    struct resources all = all_objects(builder, false), instances = { 0 }, others = { 0 };
    struct table needed = { 0 };
    bool may_have_operator = false;
    builder->objects_are_gone = true;
    vector_sort(&all, compare_for_uninstall);
    vector_each(each, &all) {
        may_have_operator |= !is_custom(*each) && (resource_is_definition(*each) || resource_pod_spec(*each));
        vector_each(need, &(*each)->needs) {
            for (size_t i = 0; !table_get(&needed, text_of((*need)->id)) && i < (*need)->members.count; i++)
                table_set(builder->scratch, &needed, text_of((*need)->members.items[i]->key), *each);
            table_set(builder->scratch, &needed, text_of((*need)->id), *each);
        }
    }

    /* Instances go before all else, unless something needs them. */
    vector_each(each, &all)
        vector_push(builder->arena,
                    is_custom(*each) && !table_get(&needed, text_of((*each)->key)) ? &instances : &others, *each);
    delete_instances(builder, &instances, may_have_operator, how);
    begin_phase(builder, "delete-dependents", PHASE_OBJECTS);
    struct resources rest = plan_deleting_needers(builder, &others, how);

    size_t count = 0;
    while (count < rest.count && is_custom(rest.items[count]))
        count++;
    delete_instances(builder, &(struct resources){ rest.items, count }, may_have_operator, how);
    begin_phase(builder, "delete", PHASE_OBJECTS);
    if (count < rest.count)
        plan_deleting(builder, &(struct resources){ rest.items + count, rest.count - count }, how);
    return all;
}

struct resources plan_namespace_deletion(struct builder *builder)
{
    struct resources namespace = all_objects(builder, true);
    begin_phase(builder, "delete-namespace", PHASE_OBJECTS);
    plan_deleting(builder, &namespace,
                  (struct removal){ .reason = REMOVAL_UNINSTALL, .claimant = builder->input->undone });
    return namespace;
}
