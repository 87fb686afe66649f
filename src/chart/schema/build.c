#include "chart/schema/load.h"

#include "chart/schema/pointer.h"
#include "chart/schema/visit.h"
#include "gocompat/quote.h"
#include "gocompat/uri.h"

const struct schema_rule *schema_find_rule(const struct schema *schema, const char *keyword)
{
    vector_each(rule, &schema->rules)
        if (strcmp(rule->keyword->name, keyword) == 0)
            return rule;
    return NULL;
}

const char *schema_pointer(struct arena *arena, const struct schema *schema)
{
    return schema->parent ? arena_printf(arena, "%s%s", schema_pointer(arena, schema->parent), schema->step) : "";
}

static int fail_duplicate(struct arena *arena, const char *what, struct text name, const struct schema *first,
                          const struct schema *second, struct error **error)
{
    return error_set(error, "duplicate %s %s in \"%s\" at \"%s\" and \"%s\"", what, quote_text(arena, name),
                     second->resource->document, schema_pointer(arena, first), schema_pointer(arena, second));
}

/* Before 2019-09, whatever stands beside a $ref is ignored. */
static bool is_bare_reference(struct value source, enum schema_draft draft)
{
    return draft < DRAFT_2019 && source.kind == VALUE_MAP && map_find(source.map, TEXT("$ref"));
}

static struct text identifier_of(struct value source, enum schema_draft draft)
{
    if (source.kind != VALUE_MAP || is_bare_reference(source, draft))
        return TEXT("");
    return value_text(map_get(source.map, draft == DRAFT_4 ? "id" : "$id"));
}

/* Makes `schema` the root of a resource, which is `around` but for its URI. */
static int add_resource(struct schema_library *library, struct schema *schema, struct schema_resource around,
                        struct error **error)
{
    struct schema_resource *resource = schema->resource = arena_make(library->arena, struct schema_resource);
    *resource = (struct schema_resource){ .document = around.document, .dialect = around.dialect, .root = schema };
    resource->uri = uri_resolve(library->arena, around.uri, identifier_of(schema->source, around.dialect.draft));
    const struct schema_resource *other = table_get(&library->resources, text_of(resource->uri));
    if (other && other->document == resource->document)
        return fail_duplicate(library->arena, "id", text_of(resource->uri), other->root, schema, error);
    if (!other)
        table_set(library->arena, &library->resources, text_of(resource->uri), resource);
    return 0;
}

/* A schema inside another starts a resource if it has an identifier, and only then may it be of another draft. */
static int find_resource(struct schema_library *library, struct schema *schema, struct error **error)
{
    struct schema_resource around = *schema->resource;
    if (schema_read_dialect(&around.dialect, library, schema->source, error) < 0)
        return -1;
    struct text identifier = identifier_of(schema->source, around.dialect.draft);
    if (!identifier.length || identifier.data[0] == '#')
        return 0;
    if (around.dialect.draft != schema->resource->dialect.draft) {
        table_set(library->arena, &library->foreign, schema_address(&schema->source), schema);
        vector_push(library->arena, &library->unchecked, schema);
    }
    return add_resource(library, schema, around, error);
}

static int add_anchor(struct arena *arena, struct schema *schema, struct text name, struct error **error)
{
    if (!name.length || name.data[0] == '/')
        return 0;
    const struct schema *other = table_get(&schema->resource->anchors, name);
    if (other && other != schema)
        return fail_duplicate(arena, "anchor", name, other, schema, error);
    table_set(arena, &schema->resource->anchors, name, schema);
    return 0;
}

static void add_dynamic_anchor(struct arena *arena, struct schema *schema, struct text name)
{
    table_set(arena, &schema->resource->dynamic_anchors, name, schema);
    vector_push(arena, &schema->resource->dynamic_targets, schema);
}

static int add_anchors(struct arena *arena, struct schema *schema, struct error **error)
{
    const struct map *source = schema->source.map;
    enum schema_draft draft = schema->resource->dialect.draft;
    if (draft < DRAFT_2019) {
        struct text fragment = uri_split(identifier_of(schema->source, draft)).fragment;
        return fragment.length ? add_anchor(arena, schema, uri_decode(arena, fragment), error) : 0;
    }
    if (schema == schema->resource->root && value_equal(map_get(source, "$recursiveAnchor"), value_bool(true)))
        add_dynamic_anchor(arena, schema, TEXT(""));
    struct text dynamic = draft >= DRAFT_2020 ? value_text(map_get(source, "$dynamicAnchor")) : TEXT("");
    if (dynamic.length)
        add_dynamic_anchor(arena, schema, dynamic);
    if (add_anchor(arena, schema, dynamic, error) < 0)
        return -1;
    return add_anchor(arena, schema, value_text(map_get(source, "$anchor")), error);
}

/* Builds the schemas in the argument of a rule. Whatever is not of the keyword's shape, the metaschema refuses. */
static int build_argument(struct schema_rule *rule, struct schema_library *library, const struct schema *parent,
                          struct error **error)
{
    struct value argument = rule->argument;
    enum schema_shape shape = rule->keyword->shape;
    bool named = shape >= SHAPE_SCHEMA_MAP, may_list = shape == SHAPE_SCHEMA_LIST || shape == SHAPE_SCHEMA_OR_LIST;
    bool listed = may_list && argument.kind == VALUE_LIST && argument.list->count;
    rule->count = named ? argument.map->count : listed ? argument.list->count : 1;
    rule->schemas = arena_calloc(library->arena, rule->count, sizeof(*rule->schemas));
    cleanup_buffer struct buffer step = { 0 };
    for (size_t i = 0; i < rule->count; i++) {
        step.length = 0;
        pointer_add(&step, text_of(rule->keyword->name));
        if (named)
            pointer_add(&step, argument.map->entries[i].key);
        else if (listed)
            buffer_printf(&step, "/%zu", i);
        struct value source = named ? argument.map->entries[i].value : listed ? argument.list->items[i] : argument;
        if (schema_build(&rule->schemas[i], library, source, parent, arena_string(library->arena, buffer_text(&step)),
                         error) < 0)
            return -1;
    }
    return 0;
}

static bool is_rule(const struct schema_keyword *keyword)
{
    return keyword->check || keyword->needs;
}

/* NULL unless the entry is a rule or holds schemas. */
static const struct schema_keyword *find_keyword(struct schema_library *library, const struct map_entry *entry,
                                                 enum schema_draft draft)
{
    struct table *keywords = &library->keywords[draft];
    if (!keywords->count)
        for (const struct schema_keyword *keyword = schema_keywords; keyword->name; keyword++)
            if (schema_draft_has(draft, keyword->drafts) && (is_rule(keyword) || keyword->shape >= SHAPE_SCHEMA))
                table_set(library->arena, keywords, text_of(keyword->name), (void *)keyword);
    const struct schema_keyword *keyword = table_get(keywords, entry->key);
    if (!keyword)
        return NULL;
    return keyword->shape < SHAPE_SCHEMA_MAP || entry->value.kind == VALUE_MAP ? keyword : NULL;
}

static bool is_in_force(const struct schema *schema, const struct schema_keyword *keyword)
{
    struct schema_dialect dialect = schema->resource->dialect;
    /* That "const" counts beside a $ref is Helm's own doing. */
    if (is_bare_reference(schema->source, dialect.draft))
        return string_equal(keyword->name, "$ref") || string_equal(keyword->name, "const");
    /* Whether a format is asserted depends on the run too, so its check decides. */
    return is_rule(keyword) && keyword->vocabulary & (dialect.vocabularies | VOCABULARY_FORMAT) &&
           (!keyword->needs || map_find(schema->source.map, text_of(keyword->needs)));
}

static int compare_rules(const void *a, const void *b)
{
    return (int)(((const struct schema_rule *)a)->keyword - ((const struct schema_rule *)b)->keyword);
}

static int build_contents(struct schema *schema, struct schema_library *library, struct error **error)
{
    if (schema->source.kind != VALUE_MAP)
        return 0;
    table_set(library->arena, &library->schemas, schema_address(&schema->source), schema);
    if (add_anchors(library->arena, schema, error) < 0)
        return -1;
    map_each(entry, schema->source.map) {
        struct schema_rule rule = { find_keyword(library, entry, schema->resource->dialect.draft), entry->value };
        if (!rule.keyword)
            continue;
        if (rule.keyword->shape >= SHAPE_SCHEMA && build_argument(&rule, library, schema, error) < 0)
            return -1;
        if (is_in_force(schema, rule.keyword)) {
            vector_push(library->arena, &schema->rules, rule);
            schema->tracks_evaluated |= rule.keyword->vocabulary == VOCABULARY_UNEVALUATED;
        }
    }
    vector_sort(&schema->rules, compare_rules);
    return 0;
}

int schema_build(struct schema **out, struct schema_library *library, struct value source, const struct schema *parent,
                 const char *step, struct error **error)
{
    *out = source.kind == VALUE_MAP ? table_get(&library->schemas, schema_address(&source)) : NULL;
    if (*out)
        return 0;
    *out = arena_make(library->arena, struct schema);
    **out = (struct schema){ .source = source, .resource = parent->resource, .parent = parent, .step = step };
    return find_resource(library, *out, error) < 0 ? -1 : build_contents(*out, library, error);
}

int schema_build_document(struct schema **out, struct schema_library *library, struct value source, const char *url,
                          struct error **error)
{
    struct schema_resource around = { .uri = url, .document = url, .dialect = schema_standard_dialect(DRAFT_2020) };
    *out = arena_make(library->arena, struct schema);
    **out = (struct schema){ .source = source, .step = "" };
    if (schema_read_dialect(&around.dialect, library, source, error) < 0 ||
        add_resource(library, *out, around, error) < 0)
        return -1;
    table_set(library->arena, &library->resources, text_of(url), (*out)->resource);
    return build_contents(*out, library, error);
}
