/* A plan as data, for JSON and YAML. */
#include "cli/output/preview_formats.h"

#include "cli/output/summary.h"
#include "value/fields.h"

static struct map *identity_to_value(struct arena *arena, const char *key, const char *what,
                                     const struct resource *resource)
{
    struct map *fields = map_new_ordered(arena);
    fields_put_string(fields, key, what);
    fields_put_string(fields, "apiVersion", object_get_string(resource->object, "apiVersion", ""));
    fields_put_string(fields, "kind", object_kind(resource->object));
    fields_put_string(fields, "namespace", preview_namespace(resource));
    fields_put_string(fields, "name", preview_name(arena, resource));
    return fields;
}

static struct value hook_change_to_value(struct arena *arena, const struct hook_change *change)
{
    struct map *fields = identity_to_value(arena, "change", hook_change_name(change->kind), change->resource);
    fields_put_strings(fields, "events", &change->resource->hook->definition.events);
    fields_put(fields, "diff", value_string(change->diff));
    return value_map(fields);
}

static struct value step_to_value(struct arena *arena, const struct preview_step *step)
{
    const struct resource *resource = step->resource;
    struct map *fields = identity_to_value(arena, "action", preview_action_name(step->action), resource);
    struct strings *needs = arena_make(arena, struct strings);
    *needs = preview_needs(arena, step);
    fields_put_strings(fields, "needs", needs);
    if (resource->hook) {
        struct strings policies = preview_delete_policies(arena, resource);
        map_set(fields, TEXT("weight"), value_int64(resource->hook->definition.weight));
        fields_put_strings(fields, "deletePolicies", &policies);
    }
    fields_put_string(fields, "note", step->note);
    fields_put_string(fields, "error", step->refusal);
    fields_put_string(fields, "destroys", step->destroys);
    fields_put(fields, "diff", value_string(step->diff));
    return value_map(fields);
}

static struct value phase_to_value(struct arena *arena, const struct preview_phase *phase)
{
    struct list *steps = list_new(arena, phase->steps.count);
    vector_each(step, &phase->steps)
        list_push(arena, steps, step_to_value(arena, step));
    struct map *fields = map_new_ordered(arena);
    fields_put_string(fields, "name", phase->phase->name);
    fields_put(fields, "steps", value_list(steps));
    return value_map(fields);
}

static void put_list(struct map *fields, const char *name, const struct strings *strings)
{
    map_set(fields, text_of(name), value_list(list_new(fields->arena, 0)));
    fields_put_strings(fields, name, strings);
}

struct value preview_as_data(struct arena *arena, const struct preview *preview, const struct strings *warnings)
{
    const struct revision *revision = preview->plan->revision;
    struct list *phases = list_new(arena, preview->phases.count);
    vector_each(phase, &preview->phases)
        list_push(arena, phases, phase_to_value(arena, phase));
    struct map *counts = map_new_ordered(arena), *fields = map_new_ordered(arena);
    for (size_t action = 0; action < PREVIEW_ACTIONS; action++)
        map_set(counts, text_of(preview_action_name(action)), value_int((int64_t)preview->counts[action]));

    fields_put_string(fields, "name", revision->name);
    fields_put_string(fields, "namespace", revision->namespace);
    fields_put_string(fields, "operation", operation_name(preview->plan->operation));
    fields_put(fields, "revision", value_int(revision->number));
    fields_put_string(fields, "chart", summary_chart(arena, revision));
    map_set(fields, TEXT("changes"), value_bool(preview_has_changes(preview)));
    struct list *hooks = list_new(arena, preview->hook_changes.count);
    vector_each(change, &preview->hook_changes)
        list_push(arena, hooks, hook_change_to_value(arena, change));
    map_set(fields, TEXT("hooksChanged"), value_bool(hooks->count > 0));
    map_set(fields, TEXT("hooks"), value_list(hooks));
    put_list(fields, "warnings", warnings);
    put_list(fields, "refusals", &preview->check->refusals);
    map_set(fields, TEXT("phases"), value_list(phases));
    map_set(fields, TEXT("counts"), value_map(counts));
    return value_map(fields);
}
