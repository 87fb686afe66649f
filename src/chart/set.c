#include "chart/set.h"

#include "value/json.h"

#define MAX_KEY_DEPTH 30
#define MAX_INDEX 65536
#define END (-1)

struct parser {
    struct arena *arena;
    struct text rest;
    enum set_syntax syntax;
    const struct set_reader *reader;
    size_t padding; /* list items made only to reach an index */
};

/* Takes text up to one of `stops` that is not escaped. Returns that byte, which is taken too, or END. */
static int take_until(struct text *out, struct parser *parser, const char *stops)
{
    cleanup_buffer struct buffer text = { 0 };
    int stop = END;
    while (stop == END) {
        bool is_escaped = parser->syntax != SET_LITERAL && text_take(&parser->rest, TEXT("\\"));
        if (!parser->rest.length)
            break;
        char byte = parser->rest.data[0];
        parser->rest = text_from(parser->rest, 1);
        if (!is_escaped && byte && strchr(stops, byte))
            stop = (unsigned char)byte;
        else
            buffer_add_byte(&text, byte);
    }
    *out = buffer_finish(&text, parser->arena);
    return stop;
}

/* A leading zero keeps a number a string, as for a file mode or a postcode. */
static struct value typed_value(struct text text)
{
    int64_t integer;
    if (text_equal_ignoring_case(text, TEXT("true")) || text_equal_ignoring_case(text, TEXT("false")))
        return value_bool(text.length == strlen("true"));
    if (text_equal_ignoring_case(text, TEXT("null")))
        return VALUE_NONE;
    if (text_to_integer(&integer, text) && (text.data[0] != '0' || text.length == 1))
        return value_int64(integer);
    return value_string(text);
}

static int scalar_value(struct value *out, struct parser *parser, struct text text, struct error **error)
{
    if (parser->syntax == SET_FILE &&
        parser->reader->read(&text, parser->arena, text.data, parser->reader->context, error) < 0)
        return -1;
    *out = parser->syntax == SET_TYPED ? typed_value(text) : value_string(text);
    return 0;
}

static int parse_list(struct value *out, struct parser *parser, struct error **error)
{
    *out = value_list(list_new(parser->arena, 0));
    for (int stop = ','; stop == ',';) {
        struct text text;
        struct value item;
        if ((stop = take_until(&text, parser, ",}")) == END)
            return error_set(error, "list must terminate with '}'");
        if (scalar_value(&item, parser, text, error) < 0)
            return -1;
        list_push(parser->arena, out->list, item);
    }
    text_take(&parser->rest, TEXT(","));
    return 0;
}

static int parse_json(struct value *out, struct parser *parser, struct error **error)
{
    struct text rest = text_trim_start(parser->rest);
    struct text json = arena_text(parser->arena, text_slice(rest, 0, text_value_length(rest, ", ")));
    parser->rest = text_trim_start(text_from(rest, json.length));
    text_take(&parser->rest, TEXT(","));
    *out = VALUE_NONE;
    return json.length ? json_read(out, parser->arena, json, 0, error) : 0;
}

static int parse_value(struct value *out, struct parser *parser, struct error **error)
{
    if (parser->syntax == SET_JSON)
        return parse_json(out, parser, error);
    *out = value_cstring("");
    if (!parser->rest.length)
        return 0;
    if (parser->syntax != SET_LITERAL && text_take(&parser->rest, TEXT("{")))
        return parse_list(out, parser, error);
    struct text text;
    take_until(&text, parser, parser->syntax == SET_LITERAL ? "" : ",");
    return scalar_value(out, parser, text, error);
}

static int parse_key(struct map *map, struct parser *parser, int depth, struct error **error);
static int parse_index(struct list *list, struct parser *parser, int depth, struct error **error);

/* Carries on from a key or an index that was followed by `stop`. *slot is what that held, unless it `is_new`. */
static int parse_rest(struct value *slot, bool is_new, int stop, struct parser *parser, int depth, struct error **error)
{
    if (stop == '=')
        return parse_value(slot, parser, error);
    if (depth >= MAX_KEY_DEPTH)
        return error_set(error, "value name nested level is greater than maximum supported nested level of %d",
                         MAX_KEY_DEPTH);
    if (is_new)
        *slot = stop == '.' ? value_map(map_new(parser->arena)) : value_list(list_new(parser->arena, 0));
    if (slot->kind != (stop == '.' ? VALUE_MAP : VALUE_LIST))
        return error_set(error, "unable to parse key: interface conversion: interface {} is %s, not %s",
                         slot->kind == VALUE_NIL ? "nil" : value_type_name(*slot),
                         (stop == '.' ? value_type_map : value_type_list).name);
    if (stop == '.')
        return parse_key(slot->map, parser, depth + 1, error);
    return parse_index(slot->list, parser, depth + 1, error);
}

static int take_index(size_t *out, struct parser *parser, struct error **error)
{
    struct text digits;
    int64_t index;
    if (take_until(&digits, parser, "]") == END)
        return error_set(error, "error parsing index: a [ is not closed");
    if (!text_to_integer(&index, digits))
        return error_set(error, "error parsing index: strconv.Atoi: parsing \"%s\": invalid syntax", digits.data);
    if (index < 0)
        return error_set(error, "negative %s index not allowed", digits.data);
    if (index > MAX_INDEX)
        return error_set(error, "index of %s is greater than maximum supported index of %d", digits.data, MAX_INDEX);
    *out = (size_t)index;
    return 0;
}

static int parse_index(struct list *list, struct parser *parser, int depth, struct error **error)
{
    size_t index;
    if (take_index(&index, parser, error) < 0)
        return -1;
    struct text extra;
    int stop = take_until(&extra, parser, "[.=");
    if (extra.length)
        return error_set(error, "unexpected data at end of array index: \"%s\"", extra.data);
    if (stop == END)
        return 0;

    struct value item = index < list->count ? list->items[index] : VALUE_NONE;
    bool is_new = stop == '.' ? item.kind != VALUE_MAP : item.kind == VALUE_NIL;
    if (parse_rest(&item, is_new, stop, parser, depth, error) < 0)
        return -1;
    for (; list->count <= index; parser->padding++)
        list_push(parser->arena, list, VALUE_NONE);
    if (parser->padding > 16 * MAX_INDEX)
        return error_set(error, "the list indexes skip more than %d items in all", 16 * MAX_INDEX);
    list->items[index] = item;
    return 0;
}

static int parse_key(struct map *map, struct parser *parser, int depth, struct error **error)
{
    struct text key;
    int stop = take_until(&key, parser, parser->syntax == SET_LITERAL ? "=[." : "=[.,");
    if (stop == END)
        return key.length ? error_set(error, "key \"%s\" has no value", key.data) : 0;
    if (stop == ',')
        return error_set(error, "key \"%s\" has no value (cannot end with ,)", key.data);

    const struct value *existing = map_find(map, key);
    struct value value = existing ? *existing : VALUE_NONE;
    const bool is_unfinished = stop == '.' && !parser->rest.length;
    if (parse_rest(&value, !existing, stop, parser, depth, error) < 0)
        return -1;
    if (stop == '.' && value.map->count == 0)
        return is_unfinished ? 0 : error_set(error, "key map \"%s\" has no value", key.data);
    if (key.length)
        map_set(map, key, value);
    return 0;
}

int set_apply(struct map *values, struct text assignments, enum set_syntax syntax, const struct set_reader *reader,
              struct error **error)
{
    struct parser parser = { values->arena, assignments, syntax, reader };
    while (parser.rest.length)
        if (parse_key(values, &parser, 0, error) < 0)
            return -1;
    return 0;
}
