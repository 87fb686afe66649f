#include "cli/output/drift_print.h"

#include "base/diff.h"

struct page {
    struct arena *arena;
    bool color;
    struct buffer out;
};

static void add(struct page *page, enum style style, const char *text)
{
    style_add(&page->out, page->color ? style : STYLE_PLAIN, text_of(text));
}

static void end_line(struct page *page)
{
    buffer_add_byte(&page->out, '\n');
}

static void add_value(struct page *page, char sign, json_object *value)
{
    if (!value)
        return;
    add(page, sign == '-' ? STYLE_BAD : STYLE_GOOD,
        arena_printf(page->arena, "    %c %.*s", sign, TEXT_ARG(object_to_json(value))));
    end_line(page);
}

/* A file in a ConfigMap is shown by its lines. Returns whether they differ. */
static bool add_lines(struct page *page, struct text expected, struct text actual)
{
    cleanup_buffer struct buffer diff = { 0 };
    if (text_contains_byte(expected, '\n') && text_contains_byte(actual, '\n'))
        diff_unified(&diff, expected, actual);
    for (struct text rest = buffer_text(&diff), line; rest.length && text_split(&line, &rest, '\n');) {
        enum style style = line.data[0] == '-' ? STYLE_BAD : line.data[0] == '+' ? STYLE_GOOD : STYLE_PLAIN;
        add(page, style, arena_printf(page->arena, "    %.*s", TEXT_ARG(line)));
        end_line(page);
    }
    return diff.length > 0;
}

static void add_field(struct page *page, const struct drift_field *field)
{
    add(page, STYLE_PLAIN, arena_printf(page->arena, "  %s %s", field->path, drift_change_name(field->change)));
    if (field->manager)
        add(page, STYLE_PLAIN, arena_printf(page->arena, " by %s", field->manager));
    if (field->time)
        add(page, STYLE_DIM, arena_printf(page->arena, " at %s", field->time));
    end_line(page);
    if (!add_lines(page, object_text(field->expected), object_text(field->actual))) {
        add_value(page, '-', field->expected);
        add_value(page, '+', field->actual);
    }
}

static void print_page(struct page *page, const struct audit *audit, const struct revision *revision)
{
    vector_each(finding, &audit->findings) {
        const char *namespace = finding->resource->ref.namespace;
        add(page, STYLE_BOLD, resource_label(finding->resource).text);
        if (namespace && !string_equal(namespace, revision->namespace))
            add(page, STYLE_PLAIN, arena_printf(page->arena, " in %s", namespace));
        if (finding->state != AUDIT_CHANGED)
            add(page, STYLE_BAD, arena_printf(page->arena, " is %s", audit_state_name(finding->state)));
        end_line(page);
        vector_each(field, &finding->fields)
            add_field(page, field);
        end_line(page);
    }
    size_t count = audit->findings.count;
    add(page, STYLE_BOLD,
        count ? arena_printf(page->arena, "Drift in %zu of %zu", count, audit->compared)
              : arena_printf(page->arena, "No drift in %zu", audit->compared));
    add(page, STYLE_BOLD,
        arena_printf(page->arena, " object%s of %s, revision %d.", plural_ending(audit->compared), revision->name,
                     revision->number));
    end_line(page);
    print_text(buffer_finish(&page->out, page->arena));
}

static void set_string(struct map *map, const char *key, const char *string)
{
    if (string)
        map_set(map, text_of(key), value_cstring(string));
}

static struct value field_to_value(struct arena *arena, const struct drift_field *field)
{
    struct map *map = map_new_ordered(arena);
    set_string(map, "path", field->path);
    set_string(map, "change", drift_change_name(field->change));
    if (field->expected)
        map_set(map, TEXT("expected"), object_to_value(arena, field->expected));
    if (field->actual)
        map_set(map, TEXT("actual"), object_to_value(arena, field->actual));
    set_string(map, "manager", field->manager);
    set_string(map, "time", field->time);
    return value_map(map);
}

static struct value finding_to_value(struct arena *arena, const struct audit_finding *finding)
{
    const struct resource *resource = finding->resource;
    struct list *fields = list_new(arena, finding->fields.count);
    vector_each(field, &finding->fields)
        list_push(arena, fields, field_to_value(arena, field));
    struct map *map = map_new_ordered(arena);
    set_string(map, "apiVersion", object_get_string(resource->object, "apiVersion", ""));
    set_string(map, "kind", object_kind(resource->object));
    set_string(map, "namespace", resource->ref.namespace);
    set_string(map, "name", resource->ref.name);
    set_string(map, "state", audit_state_name(finding->state));
    map_set(map, TEXT("fields"), value_list(fields));
    return value_map(map);
}

static struct value to_value(struct arena *arena, const struct audit *audit, const struct revision *revision)
{
    struct list *objects = list_new(arena, audit->findings.count);
    vector_each(finding, &audit->findings)
        list_push(arena, objects, finding_to_value(arena, finding));
    struct map *map = map_new_ordered(arena);
    set_string(map, "name", revision->name);
    set_string(map, "namespace", revision->namespace);
    map_set(map, TEXT("revision"), value_int(revision->number));
    map_set(map, TEXT("drift"), value_bool(audit->findings.count > 0));
    map_set(map, TEXT("compared"), value_int((int64_t)audit->compared));
    map_set(map, TEXT("objects"), value_list(objects));
    return value_map(map);
}

int drift_print(const struct audit *audit, const struct revision *revision, enum output_format format, bool color,
                struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    if (format != OUTPUT_TABLE)
        return print_value(to_value(arena, audit, revision), format, error);
    print_page(&(struct page){ arena, color }, audit, revision);
    return 0;
}
