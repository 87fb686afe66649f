#include "kube/schema.h"

#include "base/file.h"
#include "value/json.h"

/* The fields of each named type are made first and filled later, since types refer to each other in circles. */
struct reader {
    struct arena *arena;
    struct table types; /* of struct table, by the type's name */
};

static struct value first_item(struct value list)
{
    return list.kind == VALUE_LIST && list.list->count ? list.list->items[0] : VALUE_NONE;
}

/* A property names its type directly, in an allOf so that it can have a description, or as that of its items. */
static const struct table *fields_of(const struct reader *reader, struct value property)
{
    struct value items = value_at(property, "items"), wrapped = first_item(value_at(property, "allOf"));
    if (items.kind == VALUE_MAP)
        return fields_of(reader, items);
    struct text reference = value_text(value_at(wrapped.kind == VALUE_MAP ? wrapped : property, "$ref"));
    return reference.length ? table_get(&reader->types, path_base(reference)) : NULL;
}

static struct kube_schema *read_property(const struct reader *reader, struct value property)
{
    struct kube_schema *schema = arena_make(reader->arena, struct kube_schema);
    struct text key = value_text(value_at(property, "x-kubernetes-patch-merge-key"));
    schema->fields = fields_of(reader, property);
    schema->merge_key = key.length ? arena_string(reader->arena, key) : NULL;

    struct text strategies = value_text(value_at(property, "x-kubernetes-patch-strategy"));
    for (struct text strategy; text_split(&strategy, &strategies, ',');) {
        schema->merges |= text_is(strategy, "merge");
        schema->retains_keys |= text_is(strategy, "retainKeys");
        schema->replaces |= text_is(strategy, "replace");
    }
    return schema;
}

static void read_type(struct table *kinds, const struct reader *reader, struct table *fields, struct value type)
{
    struct arena *arena = reader->arena;
    struct value properties = value_at(type, "properties");
    if (properties.kind != VALUE_MAP)
        return;
    map_each(property, properties.map)
        table_set(arena, fields, arena_text(arena, property->key), read_property(reader, property->value));

    struct text kind = value_text(value_at(first_item(value_at(type, "x-kubernetes-group-version-kind")), "kind"));
    if (kind.length) {
        struct kube_schema *schema = arena_make(arena, struct kube_schema);
        schema->fields = fields;
        table_set(arena, kinds, arena_text(arena, kind), schema);
    }
}

int kube_schema_read(struct table *out, struct arena *arena, struct text json, struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct value document;
    if (json_read(&document, scratch, json, 0, error) < 0)
        return -1;
    struct value types = value_at(document, "components.schemas");
    if (types.kind != VALUE_MAP)
        return error_set(error, "it has no components.schemas");

    struct reader reader = { .arena = arena };
    map_each(type, types.map)
        table_set(scratch, &reader.types, type->key, arena_make(arena, struct table));
    map_each(type, types.map)
        read_type(out, &reader, table_get(&reader.types, type->key), type->value);
    return 0;
}

const struct kube_schema *kube_schema_field(const struct kube_schema *schema, const char *name)
{
    static const struct kube_schema plain;
    const struct kube_schema *field = schema && schema->fields ? table_get(schema->fields, text_of(name)) : NULL;
    return field ? field : &plain;
}
