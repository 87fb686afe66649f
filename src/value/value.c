#include "value/value.h"

#define EMPTY_STRING                     \
    {                                    \
        .kind = VALUE_STRING, .data = "" \
    }

const struct value_type value_type_list = { "[]interface {}", "slice" };
const struct value_type value_type_string_list = { "[]string", "slice", .zero = EMPTY_STRING };
const struct value_type value_type_int_list = { "[]int", "slice", .zero = { .kind = VALUE_INT } };
const struct value_type value_type_map = { "map[string]interface {}", "map" };
const struct value_type value_type_string_map = { "map[string]string", "map", .zero = EMPTY_STRING };
const struct value_type value_type_ordered_map = { "map[string]interface {}", "map" };

size_t value_field_count(const struct value_type *type)
{
    size_t count = 0;
    while (type->fields && type->fields[count].name)
        count++;
    return count;
}

struct value value_struct_new(struct arena *arena, const struct value_type *type, void *data)
{
    struct value_struct *structure =
        arena_calloc(arena, 1, sizeof *structure + value_field_count(type) * sizeof(struct value));
    structure->type = type;
    structure->data = data;
    return (struct value){ .kind = VALUE_STRUCT, .structure = structure };
}

const struct value_type *value_type_of(struct value value)
{
    switch (value.kind) {
    case VALUE_LIST:
        return value.list->type;
    case VALUE_MAP:
        return value.is_named ? value.map->named_type : value.map->type;
    case VALUE_STRUCT:
        return value.structure->type;
    default:
        return NULL;
    }
}

static struct value_type describe(struct value value)
{
    static const char *const integers[] = {
        [GO_INT] = "int", [GO_INT64] = "int64", [GO_UINT8] = "uint8", [GO_UINT64] = "uint64"
    };
    static const char *const scalars[][2] = {
        [VALUE_NIL] = { "<nil>", "invalid" },     [VALUE_BOOL] = { "bool", "bool" },
        [VALUE_FLOAT] = { "float64", "float64" }, [VALUE_STRING] = { "string", "string" },
        [VALUE_BYTES] = { "[]uint8", "slice" },
    };
    const struct value_type *type = value_type_of(value);
    if (type)
        return *type;
    if (value.kind == VALUE_INT)
        return (struct value_type){ integers[value.int_type], integers[value.int_type] };
    return (struct value_type){ scalars[value.kind][0], scalars[value.kind][1] };
}

const char *value_type_name(struct value value)
{
    return describe(value).name;
}

const char *value_kind_name(struct value value)
{
    return describe(value).kind;
}

int value_check_memory(const struct arena *arena, struct error **error)
{
    if (arena_size(arena) > VALUE_MEMORY_LIMIT)
        return error_set_code(error, ERROR_TOO_LARGE, "the values take more than the limit of %zu MiB",
                              VALUE_MEMORY_LIMIT / MIB);
    return 0;
}

/* Replaces *value by a copy of it. */
static int detach(struct value *value, struct arena *arena, int depth, struct error **error)
{
    if (value->kind != VALUE_LIST && value->kind != VALUE_MAP)
        return 0;
    if (depth > MAX_DEPTH)
        return error_set(error, "a value is nested more than %d levels deep, or holds itself", MAX_DEPTH);
    if (value_check_memory(arena, error) < 0)
        return -1;

    if (value->kind == VALUE_MAP) {
        value->map = map_clone(arena, value->map);
        map_each(entry, value->map) {
            if (detach(&entry->value, arena, depth + 1, error) < 0)
                return -1;
        }
        return 0;
    }

    const struct list *original = value->list;
    value->list = list_new(arena, original->count);
    value->list->type = original->type;
    for (size_t i = 0; i < original->count; i++) {
        list_push(arena, value->list, original->items[i]);
        if (detach(&value->list->items[i], arena, depth + 1, error) < 0)
            return -1;
    }
    value->list->is_nil = original->is_nil;
    return 0;
}

int value_copy(struct value *out, struct arena *arena, struct value value, struct error **error)
{
    if (detach(&value, arena, 0, error) < 0)
        return -1;
    *out = value;
    return 0;
}

struct value value_at(struct value value, const char *path)
{
    for (struct text rest = text_of(path), key; text_split(&key, &rest, '.');) {
        const struct value *next = value.kind == VALUE_MAP ? map_find(value.map, key) : NULL;
        if (!next)
            return VALUE_NONE;
        value = *next;
    }
    return value;
}
