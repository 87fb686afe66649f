#include "chart/shape.h"

#include "base/vector.h"
#include "value/json.h"
#include "value/yaml.h"

/* Where in the document a value is. */
struct place {
    struct arena *arena;
    const struct shape *owner;
    const char *key;
    const struct place *outer;
};

static void add_path(struct buffer *out, const struct place *place)
{
    if (place->key) {
        add_path(out, place->outer);
        buffer_printf(out, ".%s", place->key);
    }
}

static int mismatch(struct value value, const char *go_type, const struct place *place, struct error **error)
{
    cleanup_buffer struct buffer target = { 0 };
    buffer_printf(&target, "%s%s", place->key ? "struct field " : "value", place->key ? place->owner->name : "");
    add_path(&target, place);
    return error_set(error,
                     "error unmarshaling JSON: while decoding JSON: json: cannot unmarshal %s into Go %s of type %s",
                     json_kind_name(value), buffer_string(&target), go_type);
}

/* The result is followed by a NUL. */
static int read_string(struct value *out, struct value value, const struct place *place, struct error **error)
{
    if (value.kind == VALUE_LIST || value.kind == VALUE_MAP)
        return mismatch(value, "string", place, error);
    *out = value_string(arena_text(place->arena, yaml_scalar_text(place->arena, value)));
    return 0;
}

static int read_string_map(struct value *out, struct value value, const struct place *place, struct error **error)
{
    if (value.kind != VALUE_MAP)
        return mismatch(value, "map[string]string", place, error);
    *out = value_map(map_new(place->arena));
    out->map->type = &value_type_string_map;
    map_each(entry, value.map) {
        struct value string;
        if (read_string(&string, entry->value, place, error) < 0)
            return -1;
        map_set(out->map, arena_text(place->arena, entry->key), string);
    }
    return 0;
}

static int read_struct(struct value *out, const struct shape *shape, struct value value, const struct place *place,
                       struct error **error);

static const char *list_go_type(struct arena *arena, const struct shape_field *field)
{
    if (field->shape)
        return arena_printf(arena, "[]*%s", field->shape->go_type);
    return field->type == SHAPE_STRING_LIST ? "[]string" : "[]interface {}";
}

static int read_list(struct value *out, const struct shape_field *field, struct value value, const struct place *place,
                     struct error **error)
{
    if (value.kind != VALUE_LIST)
        return mismatch(value, list_go_type(place->arena, field), place, error);
    *out = value_list(list_new(place->arena, value.list->count));
    vector_each(each, value.list) {
        struct value item = *each;
        if (field->type == SHAPE_STRING_LIST && read_string(&item, *each, place, error) < 0)
            return -1;
        if (field->shape && each->kind != VALUE_NIL && read_struct(&item, field->shape, *each, place, error) < 0)
            return -1;
        list_push(place->arena, out->list, item);
    }
    return 0;
}

static int read_field(struct value *out, const struct shape_field *field, struct value value, const struct place *place,
                      struct error **error)
{
    *out = value;
    if (value.kind == VALUE_NIL)
        return 0;
    switch (field->type) {
    case SHAPE_STRING:
        return read_string(out, value, place, error);
    case SHAPE_BOOL:
        return value.kind == VALUE_BOOL ? 0 : mismatch(value, "bool", place, error);
    case SHAPE_STRING_MAP:
        return read_string_map(out, value, place, error);
    case SHAPE_STRUCT:
        return read_struct(out, field->shape, value, place, error);
    default:
        return read_list(out, field, value, place, error);
    }
}

/* Of keys that differ only in case, the one that sorts last wins. */
static struct value find_ignoring_case(const struct map *map, struct text key)
{
    const struct map_entry *found = NULL;
    map_each(entry, map)
        if (text_equal_ignoring_case(entry->key, key) && (!found || text_compare(entry->key, found->key) > 0))
            found = entry;
    return found ? found->value : VALUE_NONE;
}

static void store(struct map *fields, const struct shape_field *field, struct value value)
{
    if (!json_is_empty(value) || (field->is_always_written && value.kind != VALUE_NIL))
        map_set(fields, text_of(field->key), value);
    else if (field->is_always_written && field->type == SHAPE_STRING)
        map_set(fields, text_of(field->key), value_cstring(""));
}

static int read_struct(struct value *out, const struct shape *shape, struct value value, const struct place *place,
                       struct error **error)
{
    if (value.kind != VALUE_MAP && value.kind != VALUE_NIL)
        return mismatch(value, shape->go_type, place, error);
    *out = value_map(map_new_ordered(place->arena));
    for (const struct shape_field *field = shape->fields; field->key; field++) {
        struct value member = value.kind == VALUE_MAP ? find_ignoring_case(value.map, text_of(field->key)) : value;
        if (read_field(&member, field, member, &(struct place){ place->arena, shape, field->key, place }, error) < 0)
            return -1;
        store(out->map, field, member);
    }
    return 0;
}

int shape_read(struct map **out, struct arena *arena, const struct shape *shape, struct value document,
               struct error **error)
{
    struct value fields;
    if (read_struct(&fields, shape, document, &(struct place){ .arena = arena }, error) < 0)
        return -1;
    *out = fields.map;
    return 0;
}

const char *shape_find_unknown_key(struct arena *arena, const struct shape *shape, struct value document)
{
    const char *unknown = NULL;
    for (size_t i = 0; document.kind == VALUE_LIST && i < document.list->count && !unknown; i++)
        unknown = shape_find_unknown_key(arena, shape, document.list->items[i]);
    for (size_t i = 0; document.kind == VALUE_MAP && i < document.map->count && !unknown; i++) {
        const struct map_entry *entry = map_sorted(document.map)[i];
        const struct shape_field *field = shape->fields;
        while (field->key && !text_equal_ignoring_case(entry->key, text_of(field->key)))
            field++;
        if (!field->key)
            unknown = arena_string(arena, entry->key);
        else if (field->shape)
            unknown = shape_find_unknown_key(arena, field->shape, entry->value);
    }
    return unknown;
}

struct map *shape_with(struct arena *arena, const struct shape *shape, const struct map *fields, const char *key,
                       struct value value)
{
    struct map *changed = map_new_ordered(arena);
    for (const struct shape_field *field = shape->fields; field->key; field++)
        store(changed, field, string_equal(field->key, key) ? value : map_get(fields, field->key));
    return changed;
}

static struct value expose_string_map(struct arena *arena, struct value value)
{
    struct map *map = value.kind == VALUE_MAP ? map_clone(arena, value.map) : map_new(arena);
    map->type = &value_type_string_map;
    map->is_nil = value.kind != VALUE_MAP;
    return value_map(map);
}

static struct value expose_field(struct arena *arena, const struct shape_field *field, const struct map *fields)
{
    struct value value = map_get(fields, field->key);
    switch (field->type) {
    case SHAPE_STRING:
        return value_string(value_text(value));
    case SHAPE_BOOL:
        return value_bool(value.kind == VALUE_BOOL && value.boolean);
    case SHAPE_STRING_MAP:
        return expose_string_map(arena, value);
    default:
        break;
    }
    struct list *list = list_new(arena, 0);
    vector_each(item, shape_list(fields, field->key))
        list_push(arena, list, field->shape ? value_map(shape_expose(arena, field->shape, item->map)) : *item);
    return value_list(list);
}

struct map *shape_expose(struct arena *arena, const struct shape *shape, const struct map *fields)
{
    struct map *exposed = map_new(arena);
    for (const struct shape_field *field = shape->fields; field->key; field++)
        map_set(exposed, text_of(field->name), expose_field(arena, field, fields));
    return exposed;
}

const char *shape_string(const struct map *fields, const char *key)
{
    return value_text(map_get(fields, key)).data;
}

const struct list *shape_list(const struct map *fields, const char *key)
{
    static const struct list empty = { .type = &value_type_list };
    struct value value = map_get(fields, key);
    return value.kind == VALUE_LIST ? value.list : &empty;
}
