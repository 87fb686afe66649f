#include "cli/output/preview_print.h"

#include "cli/output/preview_formats.h"

const char *const preview_formats[] = { "table", "json", "yaml", "markdown", "dot", "mermaid", NULL };

const char *preview_namespace(const struct resource *resource)
{
    return resource->ref.type && !resource->ref.type->namespaced ? NULL : resource->ref.namespace;
}

const char *preview_label(struct arena *arena, const struct preview *preview, const struct resource *resource)
{
    const char *namespace = preview_namespace(resource);
    bool is_elsewhere = namespace && !string_equal(namespace, preview->plan->revision->namespace);
    return arena_printf(arena, "%s/%s%s%s", object_kind(resource->object), preview_name(arena, resource),
                        is_elsewhere ? " in " : "", is_elsewhere ? namespace : "");
}

struct strings preview_delete_policies(struct arena *arena, const struct resource *resource)
{
    static const char *const known[] = { "before-hook-creation", "hook-succeeded", "hook-failed" };
    struct strings policies = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(known); i++) {
        if (hook_has_policy(resource, known[i]))
            vector_push(arena, &policies, known[i]);
    }
    return policies;
}

struct strings preview_needs(struct arena *arena, const struct preview_step *step)
{
    struct strings labels = { 0 };
    vector_each(need, &step->resource->needs) {
        if (step->step->action == ACTION_APPLY || step->step->action == ACTION_RUN)
            vector_push(arena, &labels, (*need)->label);
    }
    return labels;
}

int preview_print(const struct preview *preview, const struct strings *warnings, enum preview_format format, bool color,
                  struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    switch (format) {
    case PREVIEW_AS_TEXT:
        print_text(preview_as_text(arena, preview, color));
        return 0;
    case PREVIEW_AS_MARKDOWN:
        print_text(preview_as_markdown(arena, preview, warnings));
        return 0;
    case PREVIEW_AS_DOT:
        print_text(preview_as_dot(arena, preview));
        return 0;
    case PREVIEW_AS_MERMAID:
        print_text(preview_as_mermaid(arena, preview));
        return 0;
    default:
        return print_value(preview_as_data(arena, preview, warnings), (enum output_format)format, error);
    }
}

void preview_print_steps(const struct operation *operation)
{
    struct preview preview;
    preview_make(&preview, operation->arena, operation->plan, &operation->check, false, NULL);
    struct text steps = text_trim_end(preview_steps_as_text(operation->arena, &preview));
    print_note("Would %s %s:\n%.*s", operation->plan->operation == OPERATION_ROLLBACK ? "roll back" : "uninstall",
               operation->name, TEXT_ARG(steps));
}
