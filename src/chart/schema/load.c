#include "chart/schema/load.h"

#include "chart/schema/pointer.h"
#include "chart/schema/standard.h"
#include "chart/schema/visit.h"
#include "gocompat/quote.h"
#include "gocompat/uri.h"

/* A library of its own keeps the standard metaschemas safe from a schema that claims one of their identifiers. */
static int check_against_metaschema(struct schema_library *library, const struct schema *schema, struct error **error)
{
    if (!library->standard) {
        library->standard = arena_make(library->arena, struct schema_library);
        library->standard->arena = library->arena;
    }
    const char *uri = schema_metaschema_uri(schema->resource->dialect.draft);
    const struct schema *metaschema;
    struct schema_run run = { .arena = library->arena, .exempt = &library->foreign, .assert_formats = true };
    cleanup_buffer struct buffer report = { 0 };
    if (schema_load(&metaschema, library->standard, uri, error) < 0 ||
        schema_validate(&report, &run, metaschema, schema->source, error) < 0)
        return -1;
    if (!report.length)
        return 0;
    return error_set(error, "\"%s#%s\" is not valid against metaschema: jsonschema validation failed with '%s#'\n%.*s",
                     schema->resource->document, schema_pointer(library->arena, schema), uri,
                     TEXT_ARG(text_trim_end(buffer_text(&report))));
}

/* Checks a schema that was just built, and those in it that are of another draft. */
static int check_new(struct schema_library *library, struct schema *schema, struct error **error)
{
    if (!schema_is_standard(schema->resource->document))
        vector_push(library->arena, &library->unchecked, schema);
    while (library->unchecked.count)
        if (check_against_metaschema(library, library->unchecked.items[--library->unchecked.count], error) < 0)
            return -1;
    return 0;
}

static int find_root(struct schema **out, struct schema_library *library, const char *uri, struct error **error)
{
    const struct schema_resource *resource = table_get(&library->resources, text_of(uri));
    if (resource) {
        *out = resource->root;
        return 0;
    }
    struct value source;
    if (schema_read_document(&source, library, uri, error) < 0 ||
        schema_build_document(out, library, source, uri, error) < 0)
        return -1;
    return check_new(library, *out, error);
}

static const struct value *step_into(struct value value, struct text step)
{
    int64_t index;
    if (value.kind == VALUE_LIST && text_to_integer(&index, step) && index >= 0 && (size_t)index < value.list->count)
        return &value.list->items[index];
    return value.kind == VALUE_MAP ? map_find(value.map, step) : NULL;
}

/* A pointer may lead to a place where no keyword put a schema. What is there is built and checked now. */
static int follow_pointer(struct schema **schema, struct schema_library *library, struct text pointer,
                          struct error **error)
{
    struct arena *arena = library->arena;
    const struct schema *root = *schema;
    const struct value *value = &root->source;
    cleanup_buffer struct buffer beyond = { 0 }; /* the steps since the last known schema */
    for (struct text rest = text_from(pointer, 1), step; text_split(&step, &rest, '/');) {
        step = pointer_unescape(arena, step);
        value = step_into(*value, step);
        if (!value)
            return error_set(error, "json-pointer in \"%s#%s%.*s\" not found", root->resource->document,
                             schema_pointer(arena, root), TEXT_ARG(pointer));
        pointer_add(&beyond, step);
        struct schema *known = value->kind == VALUE_MAP ? table_get(&library->schemas, schema_address(value)) : NULL;
        if (known) {
            *schema = known;
            beyond.length = 0;
        }
    }
    if (!beyond.length)
        return 0;
    if (schema_build(schema, library, *value, *schema, buffer_finish(&beyond, arena).data, error) < 0)
        return -1;
    return check_new(library, *schema, error);
}

static int resolve(struct schema **out, struct schema_library *library, const char *base, struct text reference,
                   struct error **error)
{
    struct text fragment = uri_decode(library->arena, uri_split(reference).fragment);
    if (find_root(out, library, uri_resolve(library->arena, base, reference), error) < 0)
        return -1;
    if (!fragment.length)
        return 0;
    if (fragment.data[0] == '/')
        return follow_pointer(out, library, fragment, error);
    const struct schema_resource *resource = (*out)->resource;
    *out = table_get(&resource->anchors, fragment);
    if (!*out)
        return error_set(error, "anchor in \"%s#%s\" not found in schema \"%s\"", resource->uri, fragment.data,
                         resource->document);
    return 0;
}

static int link_reference(struct schema_rule *rule, struct schema_library *library, const struct schema *schema,
                          struct error **error)
{
    if (rule->argument.kind != VALUE_STRING)
        return error_set(error, "%s at \"%s#%s\" is not a string", rule->keyword->name, schema->resource->document,
                         schema_pointer(library->arena, schema));
    rule->schemas = arena_make(library->arena, struct schema *);
    rule->count = 1;
    return resolve(rule->schemas, library, schema->resource->uri, value_text(rule->argument), error);
}

static int compile_patterns(struct schema_rule *rule, struct arena *arena, const struct schema *schema,
                            struct error **error)
{
    bool in_keys = rule->keyword->shape == SHAPE_PATTERN_MAP;
    size_t count = in_keys ? rule->count : 1;
    rule->patterns = arena_calloc(arena, count, sizeof(*rule->patterns));
    for (size_t i = 0; i < count; i++) {
        struct text pattern = in_keys ? rule->argument.map->entries[i].key : value_text(rule->argument);
        if (regex_compile(&rule->patterns[i], arena, pattern, error) < 0)
            return error_wrap(error, "invalid regex %s at \"%s#%s/%s\"", quote_text(arena, pattern),
                              schema->resource->document, schema_pointer(arena, schema), rule->keyword->name);
    }
    return 0;
}

static void enqueue(struct schema_library *library, struct schema *schema)
{
    if (!schema->linked)
        vector_push(library->arena, &library->unlinked, schema);
    schema->linked = true;
}

/* Only what can be reached is linked, so that, as in Helm, a broken reference in an unused definition does no harm. */
static int link_schema(struct schema_library *library, struct schema *schema, struct error **error)
{
    enqueue(library, schema->resource->root);
    vector_each(rule, &schema->rules) {
        enum schema_shape shape = rule->keyword->shape;
        if (shape == SHAPE_REFERENCE && link_reference(rule, library, schema, error) < 0)
            return -1;
        if ((shape == SHAPE_PATTERN || shape == SHAPE_PATTERN_MAP) &&
            compile_patterns(rule, library->arena, schema, error) < 0)
            return -1;
        for (size_t i = 0; i < rule->count; i++)
            enqueue(library, rule->schemas[i]);
    }
    vector_each(target, &schema->resource->dynamic_targets)
        enqueue(library, *target);
    return 0;
}

int schema_load(const struct schema **out, struct schema_library *library, const char *uri, struct error **error)
{
    struct schema *root;
    if (find_root(&root, library, uri, error) < 0)
        return -1;
    enqueue(library, root);
    while (library->unlinked.count)
        if (link_schema(library, library->unlinked.items[--library->unlinked.count], error) < 0)
            return -1;
    *out = root;
    return 0;
}
