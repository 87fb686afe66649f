#include "cli/output/preview_print.h"

#include "cli/output/summary.h"
#include "value/fields.h"

#include <inttypes.h>

static const struct {
    enum style style;
    const char *counted;
} looks[PREVIEW_ACTIONS] = {
    [PREVIEW_CREATE] = { STYLE_GOOD, "to create" },   [PREVIEW_UPDATE] = { STYLE_WARNING, "to update" },
    [PREVIEW_DELETE] = { STYLE_BAD, "to delete" },    [PREVIEW_KEEP] = { STYLE_BUSY, "to keep" },
    [PREVIEW_UNCHANGED] = { STYLE_DIM, "unchanged" },
};

struct page {
    struct arena *arena;
    const struct preview *preview;
    bool color;
    struct buffer out;
};

static void add(struct page *page, enum style style, struct text text)
{
    style_add(&page->out, page->color ? style : STYLE_PLAIN, text);
}

static void add_line(struct page *page, enum style style, const char *line)
{
    add(page, style, text_of(line));
    buffer_add_byte(&page->out, '\n');
}

/* NULL for a kind that has none. */
static const char *namespace_of(const struct resource *resource)
{
    return resource->ref.type && !resource->ref.type->namespaced ? NULL : resource->ref.namespace;
}

/* A hook's generated name depends on its run, and so cannot be foretold. */
static const char *name_of(struct arena *arena, const struct resource *resource)
{
    const char *prefix = object_get_string(resource->object, "metadata.generateName", NULL);
    bool is_generated = prefix && !*(resource->hook ? resource->hook->definition.name : resource->ref.name);
    return is_generated ? arena_printf(arena, "%s*", prefix) : resource->ref.name;
}

static const char *label_of(const struct page *page, const struct resource *resource)
{
    const char *namespace = namespace_of(resource);
    bool is_elsewhere = namespace && !string_equal(namespace, page->preview->plan->revision->namespace);
    return arena_printf(page->arena, "%s/%s%s%s", object_kind(resource->object), name_of(page->arena, resource),
                        is_elsewhere ? " in " : "", is_elsewhere ? namespace : "");
}

static struct strings delete_policies_of(struct arena *arena, const struct resource *resource)
{
    static const char *const known[] = { "before-hook-creation", "hook-succeeded", "hook-failed" };
    struct strings policies = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(known); i++) {
        if (hook_has_policy(resource, known[i]))
            vector_push(arena, &policies, known[i]);
    }
    return policies;
}

static struct strings needs_of(struct arena *arena, const struct preview_step *step)
{
    struct strings labels = { 0 };
    vector_each(need, &step->resource->needs) {
        if (step->step->action == ACTION_APPLY || step->step->action == ACTION_RUN)
            vector_push(arena, &labels, (*need)->label);
    }
    return labels;
}

static const char *describe_hook(struct arena *arena, const struct resource *resource)
{
    struct strings policies = delete_policies_of(arena, resource);
    return arena_printf(arena, "weight %" PRId64 "; delete policy %s", resource->hook->definition.weight,
                        policies.count ? strings_join(arena, &policies, ", ") : "none");
}

static const char *remarks_on(struct arena *arena, const struct preview_step *step)
{
    const struct resource *resource = step->resource;
    struct strings remarks = { 0 }, needs = needs_of(arena, step);
    if (step->action == PREVIEW_RUN || step->action == PREVIEW_SKIP)
        vector_push(arena, &remarks, describe_hook(arena, resource));
    if (needs.count)
        vector_push(arena, &remarks, arena_printf(arena, "needs %s", strings_join(arena, &needs, ", ")));
    if (step->note)
        vector_push(arena, &remarks, step->note);
    return remarks.count ? arena_printf(arena, "  (%s)", strings_join(arena, &remarks, "; ")) : "";
}

static void add_step(struct page *page, const struct preview_step *step)
{
    add(page, looks[step->action].style,
        text_of(arena_printf(page->arena, "   %-7s", preview_action_name(step->action))));
    add(page, STYLE_PLAIN, text_of(label_of(page, step->resource)));
    if (step->refusal)
        add(page, STYLE_BAD, TEXT("  (refused)"));
    if (step->destroys)
        add(page, STYLE_BAD, text_of(arena_printf(page->arena, "  DESTROYS DATA: %s", step->destroys)));
    add_line(page, STYLE_DIM, remarks_on(page->arena, step));
}

static void add_phase(struct page *page, const struct preview_phase *shown, size_t number)
{
    const struct phase *phase = shown->phase;
    const char *name = arena_printf(page->arena, "%s%s", phase->name, phase->kind == PHASE_HOOKS ? " hooks" : "");
    add_line(page, STYLE_BOLD,
             phase->follows_failure ? arena_printf(page->arena, "If any of that fails: %s", name)
                                    : arena_printf(page->arena, "%zu. %s", number, name));
    size_t unchanged = 0, awaited = 0;
    bool is_leaving = false;
    vector_each(step, &shown->steps) {
        is_leaving |= step->step->action == ACTION_AWAIT_GONE;
        if (step->action == PREVIEW_UNCHANGED)
            unchanged++;
        else if (phase->kind == PHASE_WAIT && step->step->action != ACTION_SETTLE)
            awaited++;
        else
            add_step(page, step);
    }
    if (unchanged)
        add_line(page, STYLE_DIM,
                 arena_printf(page->arena, "   %zu object%s unchanged", unchanged, plural_ending(unchanged)));
    if (awaited)
        add_line(page, STYLE_DIM,
                 arena_printf(page->arena, "   %zu object%s to %s", awaited, plural_ending(awaited),
                              is_leaving ? "be gone" : "become ready"));
}

static void add_phases(struct page *page)
{
    for (size_t i = 0; i < page->preview->phases.count; i++)
        add_phase(page, &page->preview->phases.items[i], i + 1);
}

static enum style style_of_line(struct text line)
{
    switch (line.length ? line.data[0] : ' ') {
    case '+':
        return STYLE_GOOD;
    case '-':
        return STYLE_BAD;
    case '@':
        return STYLE_BUSY;
    default:
        return STYLE_PLAIN;
    }
}

static void add_diff(struct page *page, const char *what, const struct resource *resource, struct text diff)
{
    buffer_add_byte(&page->out, '\n');
    add_line(page, STYLE_BOLD, arena_printf(page->arena, "==> %s %s", what, label_of(page, resource)));
    for (struct text rest = diff, line; rest.length && text_split(&line, &rest, '\n');) {
        add(page, style_of_line(line), line);
        buffer_add_byte(&page->out, '\n');
    }
}

static void add_counts(struct page *page)
{
    const size_t *counts = page->preview->counts;
    struct strings parts = { 0 };
    for (size_t action = 0; action < PREVIEW_ACTIONS; action++) {
        if (looks[action].counted && (counts[action] || action != PREVIEW_KEEP))
            vector_push(page->arena, &parts,
                        arena_printf(page->arena, "%zu %s", counts[action], looks[action].counted));
    }
    size_t hooks = page->preview->plan->base ? page->preview->hook_changes.count : 0;
    const char *heading = preview_has_changes(page->preview) ? "Plan" : hooks ? "Only hooks change" : "No changes";
    buffer_add_byte(&page->out, '\n');
    if (hooks)
        add_line(page, STYLE_BOLD, arena_printf(page->arena, "Hooks: %zu new, changed or gone.", hooks));
    add_line(page, STYLE_BOLD,
             arena_printf(page->arena, "%s: %s; %zu hook%s to run.", heading, strings_join(page->arena, &parts, ", "),
                          counts[PREVIEW_RUN], plural_ending(counts[PREVIEW_RUN])));
}

static void print_page(struct page *page)
{
    const struct preview *preview = page->preview;
    const struct revision *revision = preview->plan->revision;
    add_line(page, STYLE_PLAIN,
             arena_printf(page->arena, "Would %s %s in namespace %s: revision %d, chart %s\n",
                          operation_name(preview->plan->operation), revision->name, revision->namespace,
                          revision->number, summary_chart(page->arena, revision)));
    add_phases(page);
    vector_each(phase, &preview->phases) {
        vector_each(step, &phase->steps) {
            if (step->diff.length)
                add_diff(page, preview_action_name(step->action), step->resource, step->diff);
        }
    }
    vector_each(change, &preview->hook_changes)
        add_diff(page, arena_printf(page->arena, "hook %s:", hook_change_name(change->kind)), change->resource,
                 change->diff);
    add_counts(page);
    print_text(buffer_finish(&page->out, page->arena));
}

void preview_print_steps(const struct operation *operation)
{
    struct preview preview;
    struct page page = { operation->arena, &preview };
    preview_make(&preview, operation->arena, operation->plan, &operation->check, false, NULL);
    add_phases(&page);
    struct text steps = text_trim_end(buffer_finish(&page.out, page.arena));
    print_note("Would %s %s:\n%.*s", operation->plan->operation == OPERATION_ROLLBACK ? "roll back" : "uninstall",
               operation->name, TEXT_ARG(steps));
}

static struct map *identity_to_value(struct arena *arena, const char *key, const char *what,
                                     const struct resource *resource)
{
    struct map *fields = map_new_ordered(arena);
    fields_put_string(fields, key, what);
    fields_put_string(fields, "apiVersion", object_get_string(resource->object, "apiVersion", ""));
    fields_put_string(fields, "kind", object_kind(resource->object));
    fields_put_string(fields, "namespace", namespace_of(resource));
    fields_put_string(fields, "name", name_of(arena, resource));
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
    *needs = needs_of(arena, step);
    fields_put_strings(fields, "needs", needs);
    if (resource->hook) {
        struct strings policies = delete_policies_of(arena, resource);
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

static struct value to_value(struct arena *arena, const struct preview *preview)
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
    fields_put_strings(fields, "warnings", &preview->check->warnings);
    map_set(fields, TEXT("phases"), value_list(phases));
    map_set(fields, TEXT("counts"), value_map(counts));
    return value_map(fields);
}

int preview_print(const struct preview *preview, enum output_format format, bool color, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    if (format != OUTPUT_TABLE)
        return print_value(to_value(arena, preview), format, error);
    print_page(&(struct page){ arena, preview, color });
    return 0;
}
