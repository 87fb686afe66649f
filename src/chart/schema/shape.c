/* Says in JSON Schema what each shape of argument allows. Helm's messages show how a rule is put, and not only what it
 * allows, which is why some shapes are put in a roundabout way. */
#include "chart/schema/standard.h"

/* A shape of zero, SHAPE_ANY, asks for nothing. */
struct description {
    const char *type, *format, *pattern;
    enum schema_shape base;      /* what this one narrows */
    enum schema_shape items;     /* of an array */
    enum schema_shape keys;      /* of an object */
    enum schema_shape values;    /* likewise */
    enum schema_shape either[2]; /* alternatives */
    enum schema_shape wrapped;   /* in an allOf */
    bool filled, unique;         /* an array */
    void (*finish)(struct map *schema, enum schema_draft draft);
};

static void allow_schemas(struct map *schema, enum schema_draft draft)
{
    if (draft >= DRAFT_2020)
        map_set(schema, TEXT("$dynamicRef"), value_cstring("#meta"));
    else
        map_set(schema, draft == DRAFT_2019 ? TEXT("$recursiveRef") : TEXT("$ref"), value_cstring("#"));
}

static void allow_from_zero(struct map *schema, UNUSED enum schema_draft draft)
{
    map_set(schema, TEXT("minimum"), value_int64(0));
}

static void allow_above_zero(struct map *schema, enum schema_draft draft)
{
    if (draft == DRAFT_4)
        allow_from_zero(schema, draft);
    map_set(schema, TEXT("exclusiveMinimum"), draft == DRAFT_4 ? value_bool(true) : value_int64(0));
}

static void allow_type_names(struct map *schema, UNUSED enum schema_draft draft)
{
    static const char *const names[] = { "array", "boolean", "integer", "null", "number", "object", "string" };
    struct list *list = list_new(schema->arena, ARRAY_LENGTH(names));
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        list_push(schema->arena, list, value_cstring(names[i]));
    map_set(schema, TEXT("enum"), value_list(list));
}

#define NO_FRAGMENT "^[^#]*#?$"

static const struct description descriptions[] = {
    [SHAPE_ANY] = { 0 },
    [SHAPE_BOOLEAN] = { "boolean" },
    [SHAPE_NUMBER] = { "number" },
    [SHAPE_POSITIVE] = { "number", .finish = allow_above_zero },
    [SHAPE_COUNT] = { "integer", .finish = allow_from_zero },
    [SHAPE_LEAST_COUNT] = { .wrapped = SHAPE_COUNT },
    [SHAPE_STRING] = { "string" },
    [SHAPE_URI] = { "string", "uri" },
    [SHAPE_URI_REFERENCE] = { "string", "uri-reference" },
    [SHAPE_BASE_URI_2019] = { "string", "uri-reference", NO_FRAGMENT },
    [SHAPE_BASE_URI] = { .pattern = NO_FRAGMENT, .base = SHAPE_URI_REFERENCE },
    [SHAPE_ANCHOR_2019] = { "string", .pattern = "^[A-Za-z][-A-Za-z0-9.:_]*$" },
    [SHAPE_ANCHOR] = { "string", .pattern = "^[A-Za-z_][-A-Za-z0-9._]*$" },
    [SHAPE_LIST] = { "array" },
    [SHAPE_CHOICES] = { "array", .filled = true, .unique = true },
    [SHAPE_NAMES] = { "array", .items = SHAPE_STRING, .unique = true },
    [SHAPE_SOME_NAMES] = { "array", .items = SHAPE_STRING, .filled = true, .unique = true },
    [SHAPE_NAMES_MAP] = { "object", .values = SHAPE_NAMES },
    [SHAPE_TYPE] = { .finish = allow_type_names },
    [SHAPE_TYPE_LIST] = { "array", .items = SHAPE_TYPE, .filled = true, .unique = true },
    [SHAPE_TYPES] = { .either = { SHAPE_TYPE, SHAPE_TYPE_LIST } },
    [SHAPE_VOCABULARIES] = { "object", .keys = SHAPE_URI, .values = SHAPE_BOOLEAN },
    [SHAPE_PATTERN] = { "string", "regex" },
    [SHAPE_REFERENCE] = { "string", "uri-reference" },
    [SHAPE_SCHEMA] = { .finish = allow_schemas },
    [SHAPE_SCHEMA_LIST] = { "array", .items = SHAPE_SCHEMA, .filled = true },
    [SHAPE_SCHEMA_OR_LIST] = { .either = { SHAPE_SCHEMA, SHAPE_SCHEMA_LIST } },
    [SHAPE_SCHEMA_OR_BOOLEAN] = { .either = { SHAPE_BOOLEAN, SHAPE_SCHEMA } },
    [SHAPE_SCHEMA_OR_NAMES] = { .either = { SHAPE_SCHEMA, SHAPE_NAMES } },
    [SHAPE_SCHEMA_MAP] = { "object", .values = SHAPE_SCHEMA },
    [SHAPE_DEPENDENCIES] = { "object", .values = SHAPE_SCHEMA_OR_NAMES },
    [SHAPE_PATTERN_MAP] = { "object", .keys = SHAPE_PATTERN, .values = SHAPE_SCHEMA },
};

/* Where some drafts ask for more or less than the shape says. */
static const struct {
    enum schema_shape shape, instead;
    struct schema_drafts drafts;
} changed_shapes[] = {
    { SHAPE_NAMES, SHAPE_SOME_NAMES, { .dropped = DRAFT_6 } },
    { SHAPE_URI, SHAPE_STRING, { .dropped = DRAFT_6 } },
    { SHAPE_REFERENCE, SHAPE_STRING, { .dropped = DRAFT_6 } },
    { SHAPE_PATTERN_MAP, SHAPE_SCHEMA_MAP, { .dropped = DRAFT_7 } },
    { SHAPE_BASE_URI, SHAPE_URI_REFERENCE, { .dropped = DRAFT_2019 } },
    { SHAPE_BASE_URI, SHAPE_BASE_URI_2019, { DRAFT_2019, DRAFT_2020 } },
    { SHAPE_ANCHOR, SHAPE_ANCHOR_2019, { DRAFT_2019, DRAFT_2020 } },
    { SHAPE_SCHEMA_OR_BOOLEAN, SHAPE_SCHEMA, { DRAFT_6 } },
    { SHAPE_CHOICES, SHAPE_LIST, { DRAFT_2019 } },
    { SHAPE_SCHEMA_OR_LIST, SHAPE_SCHEMA, { DRAFT_2020 } },
    { SHAPE_LEAST_COUNT, SHAPE_COUNT, { DRAFT_2019 } },
};

/* The names under which the drafts offer shapes for other schemas to refer to. */
static const struct named_shape {
    const char *name;
    enum schema_shape shape;
    enum schema_vocabulary vocabulary;
    struct schema_drafts drafts;
} named_shapes[] = {
    { "anchorString", SHAPE_ANCHOR, VOCABULARY_CORE, { DRAFT_2020 } },
    { "nonNegativeInteger", SHAPE_COUNT, VOCABULARY_VALIDATION, { DRAFT_6 } },
    { "nonNegativeIntegerDefault0", SHAPE_LEAST_COUNT, VOCABULARY_VALIDATION, { DRAFT_6 } },
    { "positiveInteger", SHAPE_COUNT, VOCABULARY_VALIDATION, { .dropped = DRAFT_6 } },
    { "positiveIntegerDefault0", SHAPE_LEAST_COUNT, VOCABULARY_VALIDATION, { .dropped = DRAFT_6 } },
    { "schemaArray", SHAPE_SCHEMA_LIST, VOCABULARY_APPLICATOR },
    { "simpleTypes", SHAPE_TYPE, VOCABULARY_VALIDATION },
    { "stringArray", SHAPE_NAMES, VOCABULARY_VALIDATION },
    { "uriReferenceString", SHAPE_URI_REFERENCE, VOCABULARY_CORE, { DRAFT_2020 } },
    { "uriString", SHAPE_URI, VOCABULARY_CORE, { DRAFT_2020 } },
    { 0 },
};

static enum schema_shape shape_in(enum schema_draft draft, enum schema_shape shape)
{
    for (size_t i = 0; i < ARRAY_LENGTH(changed_shapes); i++)
        if (changed_shapes[i].shape == shape && schema_draft_has(draft, changed_shapes[i].drafts))
            return changed_shapes[i].instead;
    return shape;
}

/* The metaschema that is being written. */
struct scope {
    struct arena *arena;
    enum schema_draft draft;
    unsigned vocabularies;
};

static bool defines(const struct scope *scope, const struct named_shape *named)
{
    return named->vocabulary & scope->vocabularies && schema_draft_has(scope->draft, named->drafts);
}

static const char *definitions_keyword(const struct scope *scope)
{
    return scope->draft < DRAFT_2019 ? "definitions" : "$defs";
}

static struct value spell_out(const struct scope *scope, enum schema_shape shape);

/* By name, if the shape has one here. */
static struct value describe(const struct scope *scope, enum schema_shape shape)
{
    for (const struct named_shape *named = named_shapes; named->name; named++) {
        if (named->shape == shape && defines(scope, named)) {
            struct map *schema = map_new(scope->arena);
            map_set(schema, TEXT("$ref"),
                    value_cstring(arena_printf(scope->arena, "#/%s/%s", definitions_keyword(scope), named->name)));
            return value_map(schema);
        }
    }
    return spell_out(scope, shape);
}

static void set_string(struct map *schema, struct text keyword, const char *string)
{
    if (string)
        map_set(schema, keyword, value_cstring(string));
}

static void set_shape(struct map *schema, struct text keyword, const struct scope *scope, enum schema_shape shape)
{
    if (shape)
        map_set(schema, keyword, describe(scope, shape));
}

static void set_shapes(struct map *schema, struct text keyword, const struct scope *scope,
                       const enum schema_shape *shapes, size_t count)
{
    if (!shapes[0])
        return;
    struct list *list = list_new(scope->arena, count);
    for (size_t i = 0; i < count; i++)
        list_push(scope->arena, list, describe(scope, shapes[i]));
    map_set(schema, keyword, value_list(list));
}

static struct value spell_out(const struct scope *scope, enum schema_shape shape)
{
    const struct description *description = &descriptions[shape_in(scope->draft, shape)];
    struct map *schema = description->base ? describe(scope, description->base).map : map_new(scope->arena);
    set_string(schema, TEXT("type"), description->type);
    set_string(schema, TEXT("format"), description->format);
    set_string(schema, TEXT("pattern"), description->pattern);
    set_shape(schema, TEXT("items"), scope, description->items);
    set_shape(schema, TEXT("propertyNames"), scope, description->keys);
    set_shape(schema, TEXT("additionalProperties"), scope, description->values);
    set_shapes(schema, TEXT("anyOf"), scope, description->either, ARRAY_LENGTH(description->either));
    set_shapes(schema, TEXT("allOf"), scope, &description->wrapped, 1);
    if (description->filled)
        map_set(schema, TEXT("minItems"), value_int64(1));
    if (description->unique)
        map_set(schema, TEXT("uniqueItems"), value_bool(true));
    if (description->finish)
        description->finish(schema, scope->draft);
    return value_map(schema);
}

static bool covers(const struct scope *scope, const struct schema_keyword *keyword)
{
    if (!schema_draft_has(scope->draft, keyword->drafts))
        return false;
    bool is_retired = keyword->retired && scope->draft >= keyword->retired;
    return is_retired ? !scope->vocabularies : (keyword->vocabulary & scope->vocabularies) != 0;
}

void schema_describe_keywords(struct map *metaschema, enum schema_draft draft, unsigned vocabularies)
{
    const struct scope scope = { metaschema->arena, draft, vocabularies };
    struct map *properties = map_new(scope.arena), *definitions = map_new(scope.arena);
    for (const struct schema_keyword *keyword = schema_keywords; keyword->name; keyword++)
        if (covers(&scope, keyword))
            map_set(properties, text_of(keyword->name), describe(&scope, keyword->shape));
    for (const struct named_shape *named = named_shapes; named->name; named++)
        if (defines(&scope, named))
            map_set(definitions, text_of(named->name), spell_out(&scope, named->shape));
    map_set(metaschema, TEXT("properties"), value_map(properties));
    map_set(metaschema, text_of(definitions_keyword(&scope)), value_map(definitions));
}
