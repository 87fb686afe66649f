#include "value/fields.h"

#include "value/yaml.h"

static bool is_empty(struct value value)
{
    switch (value.kind) {
    case VALUE_NIL:
        return true;
    case VALUE_INT:
        return value.integer == 0;
    case VALUE_STRING:
        return value.length == 0;
    case VALUE_LIST:
        return value.list->count == 0;
    case VALUE_MAP:
        return !value.map || value.map->count == 0;
    default:
        return false;
    }
}

void fields_put(struct map *fields, const char *name, struct value value)
{
    if (!is_empty(value))
        map_set(fields, text_of(name), value);
}

void fields_put_string(struct map *fields, const char *name, const char *string)
{
    fields_put(fields, name, value_cstring(string));
}

void fields_put_strings(struct map *fields, const char *name, const struct strings *strings)
{
    struct list *list = list_new(fields->arena, strings->count);
    vector_each(string, strings)
        list_push(fields->arena, list, value_cstring(*string));
    fields_put(fields, name, value_list(list));
}

void fields_put_time(struct map *fields, const char *name, struct timestamp time)
{
    if (!time.set)
        return;
    struct buffer text = { 0 };
    timestamp_format(&text, time);
    fields_put(fields, name, value_string(buffer_finish(&text, fields->arena)));
}

static const char *const demands[] = {
    [VALUE_BOOL] = "must be true or false",
    [VALUE_INT] = "must be a whole number",
    [VALUE_STRING] = "must be a string; put it in quotes",
    [VALUE_LIST] = "must be a list",
    [VALUE_MAP] = "must be a map",
};

static void reject(struct fields_reader *reader, const char *name, const char *problem)
{
    if (!reader->malformed) {
        reader->malformed = name;
        reader->problem = problem;
    }
}

static struct value field(struct fields_reader *reader, const struct map *fields, const char *name,
                          enum value_kind kind)
{
    struct value value = map_get(fields, name);
    if (value.kind == kind || value.kind == VALUE_NIL)
        return value;
    if (kind == VALUE_STRING && reader->takes_scalars)
        return value_string(yaml_scalar_text(reader->arena, value));
    reject(reader, name, demands[kind]);
    return VALUE_NONE;
}

static const struct list *list_of(struct fields_reader *reader, const struct map *fields, const char *name,
                                  enum value_kind kind)
{
    static const struct list empty = { &value_type_list };
    struct value value = field(reader, fields, name, VALUE_LIST);
    if (value.kind == VALUE_NIL)
        return &empty;
    vector_each(item, value.list) {
        if (item->kind != kind) {
            size_t number = (size_t)(item - value.list->items) + 1;
            reject(reader, name, arena_printf(reader->arena, "item %zu %s", number, demands[kind]));
            return &empty;
        }
    }
    return value.list;
}

struct text fields_text(struct fields_reader *reader, const struct map *fields, const char *name)
{
    return value_text(field(reader, fields, name, VALUE_STRING));
}

const char *fields_string(struct fields_reader *reader, const struct map *fields, const char *name)
{
    return arena_string(reader->arena, fields_text(reader, fields, name));
}

const char *fields_given_string(struct fields_reader *reader, const struct map *fields, const char *name)
{
    const char *string = fields_string(reader, fields, name);
    return *string ? string : NULL;
}

bool fields_bool(struct fields_reader *reader, const struct map *fields, const char *name)
{
    struct value value = field(reader, fields, name, VALUE_BOOL);
    return value.kind == VALUE_BOOL && value.boolean;
}

int64_t fields_int(struct fields_reader *reader, const struct map *fields, const char *name)
{
    struct value value = field(reader, fields, name, VALUE_INT);
    return value.kind == VALUE_INT ? value.integer : 0;
}

struct strings fields_strings(struct fields_reader *reader, const struct map *fields, const char *name)
{
    struct strings strings = { 0 };
    const struct list *list = list_of(reader, fields, name, VALUE_STRING);
    vector_each(item, list)
        vector_push(reader->arena, &strings, arena_string(reader->arena, value_text(*item)));
    return strings;
}

struct timestamp fields_time(struct fields_reader *reader, const struct map *fields, const char *name)
{
    struct timestamp time = { 0 };
    struct text text = fields_text(reader, fields, name);
    if (text.length && !text_is(text, "0001-01-01T00:00:00Z") && !timestamp_parse(&time, text))
        reject(reader, name, "must be a time");
    return time;
}

struct map *fields_map(struct fields_reader *reader, const struct map *fields, const char *name)
{
    struct value value = field(reader, fields, name, VALUE_MAP);
    return value.kind == VALUE_MAP ? value.map : NULL;
}

const struct list *fields_maps(struct fields_reader *reader, const struct map *fields, const char *name)
{
    return list_of(reader, fields, name, VALUE_MAP);
}

int fields_check(const struct fields_reader *reader, struct error **error)
{
    if (reader->malformed)
        return error_set(error, "its field \"%s\" is malformed: %s", reader->malformed, reader->problem);
    return 0;
}
