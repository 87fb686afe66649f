#include "scaffold/hook_needs.h"

#include "base/buffer.h"
#include "chart/annotations.h"

struct need {
    struct text written;
    struct text outline; /* with a letter for each {{ ... }} */
};

/* Takes an entry off the front of *rest, up to a comma that is outside of any action. */
static struct need take_need(struct text *rest, struct arena *arena)
{
    cleanup_buffer struct buffer outline = { 0 };
    const struct text start = *rest;
    while (rest->length && *rest->data != ',') {
        size_t end = text_has_prefix(*rest, TEXT("{{")) ? text_find(*rest, TEXT("}}")) : TEXT_NOT_FOUND;
        buffer_add_byte(&outline, end == TEXT_NOT_FOUND ? *rest->data : 'x');
        *rest = text_from(*rest, end == TEXT_NOT_FOUND ? 1 : end + strlen("}}"));
    }
    return (struct need){ text_trim(text_slice(start, 0, start.length - rest->length)),
                          text_trim(buffer_finish(&outline, arena)) };
}

static void add_once(struct strings *names, struct arena *arena, struct text name)
{
    const char *copy = arena_string(arena, name);
    if (name.length && !strings_contain(names, copy))
        vector_push(arena, names, copy);
}

static void add_subchart_names(struct strings *names, struct arena *arena, const struct chart *chart)
{
    struct value dependencies = map_get(chart->metadata, "dependencies");
    for (size_t i = 0; dependencies.kind == VALUE_LIST && i < dependencies.list->count; i++) {
        add_once(names, arena, value_text(value_at(dependencies.list->items[i], "name")));
        add_once(names, arena, value_text(value_at(dependencies.list->items[i], "alias")));
    }
    vector_each(subchart, &chart->subcharts) {
        add_once(names, arena, text_of((*subchart)->name));
        add_subchart_names(names, arena, *subchart);
    }
}

/* Only a warning, since the dependency may be the next thing that the user adds. */
static void check_subchart(struct text name, struct arena *arena, const struct chart *chart,
                           const struct warnings *warnings)
{
    struct strings names = { 0 };
    add_subchart_names(&names, arena, chart);
    if (!strings_contain(&names, arena_string(arena, name)))
        warnings_add(warnings, "%s has no subchart called %.*s (it has %s): add it to the dependencies in Chart.yaml",
                     chart->name, TEXT_ARG(name), names.count ? strings_join(arena, &names, ", ") : "none");
}

int hook_needs_write(struct text *template, struct arena *arena, const struct strings *needs, const struct chart *chart,
                     const struct warnings *warnings, struct error **error)
{
    if (!needs->count)
        return 0;
    struct strings entries = { 0 };
    struct text rest = text_of(strings_join(arena, needs, ","));
    do {
        struct need need = take_need(&rest, arena);
        struct need_entry entry;
        cleanup_error struct error *fault = NULL;
        if (annotation_read_need(&entry, need.outline, &fault) < 0)
            return error_set_code(error, ERROR_USAGE, "a hook cannot need \"%.*s\": %s", TEXT_ARG(need.written),
                                  fault->message);
        if (entry.subchart.length && text_equal(need.outline, need.written))
            check_subchart(entry.subchart, arena, chart, warnings);
        vector_push(arena, &entries, arena_string(arena, need.written));
    } while (text_take_byte(&rest, ','));

    const char *annotated = arena_printf(arena,
                                         "\n  annotations:\n"
                                         "    # hookrun starts these first, and waits until they are ready.\n"
                                         "    hookrun/needs: \"%s\"\n",
                                         strings_join(arena, &entries, ","));
    cleanup_buffer struct buffer edited = { 0 };
    buffer_add_replacing(&edited, *template, TEXT("\n  annotations:\n"), text_of(annotated));
    *template = buffer_finish(&edited, arena);
    return 0;
}
