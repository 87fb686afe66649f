#include "release/check/lint.h"

#include "chart/annotations.h"
#include "release/plan/planner.h"

#define MOST_SUGGESTIONS 20

struct linter {
    struct arena *arena;
    struct lint_result *result;
    struct contents contents;
    struct table said;
};

/* A message that starts with the path of a template is about that file. */
static void report(struct linter *linter, enum lint_severity severity, const char *message)
{
    struct arena *arena = linter->arena;
    struct text whole = arena_text(arena, text_of(message)), rest = whole;
    if (table_get(&linter->said, whole))
        return;
    table_set(arena, &linter->said, whole, linter);

    struct lint_finding finding = { severity, "templates/", whole.data };
    if (text_take(&rest, text_of(linter->result->chart->name)) && text_take_byte(&rest, '/')) {
        size_t end = text_find(rest, TEXT(": "));
        if (end != TEXT_NOT_FOUND)
            finding =
                (struct lint_finding){ severity, arena_string(arena, text_slice(rest, 0, end)), rest.data + end + 2 };
    }
    vector_push(arena, &linter->result->findings, finding);
}

static void warn(void *linter, const char *message)
{
    report(linter, LINT_WARNING, message);
}

static void check_annotations(struct linter *linter, const struct resources *resources)
{
    vector_each(each, resources) {
        cleanup_error struct error *failure = NULL;
        if (resource_check_annotations(*each, &(struct warnings){ warn, linter }, &failure) < 0)
            report(linter, LINT_ERROR, failure->message);
    }
}

static bool is_deleted_by_uninstall(const struct need *need)
{
    vector_each(each, &need->members) {
        if (need->kind == NEED_RESOURCES && !(*each)->policy)
            return true;
    }
    return false;
}

static void check_needs(struct linter *linter, const struct resource *needer)
{
    struct arena *arena = linter->arena;
    bool runs_last = needer->hook && strings_contain(&needer->hook->definition.events, "post-delete");
    vector_each(each, &needer->needs) {
        const struct need *need = *each;
        const char *start =
            arena_printf(arena, "%s: %s needs %s", needer->path, resource_label(needer).text, need->label);
        if (runs_last && is_deleted_by_uninstall(need))
            report(linter, LINT_WARNING,
                   arena_printf(arena,
                                "%s, which cannot be met: that is deleted before a post-delete hook runs; make it a "
                                "pre-delete hook",
                                start));
        if (need->kind != NEED_OUTSIDE)
            continue;
        const struct resource *nearest =
            linter->said.count < MOST_SUGGESTIONS ? needs_nearest(&linter->contents, needer, need->label) : NULL;
        report(linter, LINT_INFO,
               arena_printf(arena, "%s, which is not in the release and will be waited for%s%s", start,
                            nearest ? "; the nearest that is in it is " : "",
                            nearest ? resource_label(nearest).text : ""));
    }
}

static void check_order(struct linter *linter, enum operation_kind operation)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_error struct error *failure = NULL;
    const struct plan_input input = {
        .operation = operation,
        .options = &(struct operation_options){ 0 },
        .run = &(struct run){ .id = "lint", .operation = operation },
        .history = &(struct revisions){ 0 },
        .target = linter->contents,
        .progress = &(struct progress){ 0 },
    };
    const struct plan *plan;
    if (plan_build(&plan, arena, &input, &failure) < 0)
        report(linter, LINT_ERROR, failure->message);
}

static bool mentions(const struct rendering *rendering, struct text word)
{
    bool is_there = text_find(rendering->manifest, word) != TEXT_NOT_FOUND;
    vector_each(hook, &rendering->hooks)
        is_there |= text_find(hook->contents, word) != TEXT_NOT_FOUND;
    return is_there;
}

static int read_contents(struct linter *linter, const struct render_options *options, struct error **error)
{
    struct arena *arena = linter->arena;
    const struct rendering *rendering = &linter->result->rendering;
    struct revision *revision = arena_make(arena, struct revision);
    *revision = (struct revision){ options->release_name, options->namespace, 1, .manifest = rendering->manifest };
    vector_each(hook, &rendering->hooks)
        vector_push(arena, &revision->hooks, (struct hook){ *hook });
    struct strings events = { 0 };
    for (const char *const *event = manifest_hook_events; *event; event++)
        vector_push(arena, &events, *event);
    if (contents_parse(&linter->contents, arena, revision, &events, error) < 0)
        return -1;
    contents_assume_addresses(&linter->contents, arena);
    contents_drop_repeats(&linter->contents, &(struct warnings){ warn, linter });
    return 0;
}

void lint_release(struct lint_result *result, struct arena *arena, const struct render_options *options,
                  bool has_parent)
{
    struct linter linter = { arena, result };
    struct contents *contents = &linter.contents;
    cleanup_error struct error *failure = NULL;
    /* A name is missing wherever `required` has only warned, and Helm's lint passes that. */
    if (read_contents(&linter, options, &failure) < 0) {
        if (mentions(&result->rendering, TEXT("hookrun/")))
            warn(&linter, arena_printf(arena, "%s; until then no hookrun/ annotation is checked", failure->message));
        return;
    }
    check_annotations(&linter, &contents->resources);
    check_annotations(&linter, &contents->hooks);
    if (!mentions(&result->rendering, TEXT(NEEDS_ANNOTATION)))
        return;
    if (needs_resolve(contents, arena, has_parent ? NULL : needs_list_subcharts(arena, result->chart), &failure) < 0) {
        report(&linter, LINT_ERROR, failure->message);
        return;
    }
    vector_each(each, &contents->resources)
        check_needs(&linter, *each);
    vector_each(each, &contents->hooks)
        check_needs(&linter, *each);
    for (enum operation_kind operation = OPERATION_INSTALL; operation <= OPERATION_TEST; operation++)
        check_order(&linter, operation);
}
