#include "value/json.h"

#include "base/encoding.h"
#include "base/utf8.h"
#include "value/json_string.h"
#include "value/number.h"
#include "value/writing.h"

#include <math.h>

struct writer {
    struct buffer *out;
    struct arena *scratch;
    unsigned flags;
    size_t depth;
    struct error **error;
};

bool json_is_empty(struct value value)
{
    switch (value.kind) {
    case VALUE_NIL:
        return true;
    case VALUE_BOOL:
        return !value.boolean;
    case VALUE_INT:
        return value.integer == 0;
    case VALUE_FLOAT:
        return value.real == 0;
    case VALUE_LIST:
        return value.list->count == 0;
    case VALUE_MAP:
        return value.map->count == 0;
    case VALUE_STRUCT:
        return false;
    default:
        return value.length == 0;
    }
}

static struct value view_struct(struct arena *arena, struct value value)
{
    const struct value_type *type = value.structure->type;
    if (type->marshal)
        return json_view(arena, type->marshal(arena, value));
    if (type->underlying)
        return type->underlying(value);

    struct map *map = map_new_ordered(arena);
    for (size_t i = 0; type->fields && type->fields[i].name; i++) {
        const struct value_field *field = &type->fields[i];
        if (field->json_name && !(field->omit_empty && json_is_empty(value.structure->fields[i])))
            map_set(map, text_of(field->json_name), value.structure->fields[i]);
    }
    return value_map(map);
}

static struct value view_bytes(struct arena *arena, struct text bytes)
{
    cleanup_buffer struct buffer encoded = { 0 };
    base64_encode(&encoded, bytes);
    return value_string(buffer_finish(&encoded, arena));
}

struct value json_view(struct arena *arena, struct value value)
{
    switch (value.kind) {
    case VALUE_BYTES:
        return view_bytes(arena, value_text(value));
    case VALUE_LIST:
        return value.list->is_nil && !value.list->count ? VALUE_NONE : value;
    case VALUE_MAP:
        return value.map->is_nil && !value.map->count ? VALUE_NONE : value;
    case VALUE_STRUCT:
        return view_struct(arena, value);
    default:
        return value;
    }
}

void json_write_float(struct buffer *out, double number)
{
    bool scientific = number != 0 && (fabs(number) < 1e-6 || fabs(number) >= 1e21);
    number_format_float(out, number, scientific ? 'e' : 'f', -1);
    /* 1e-07 is written 1e-7. */
    char *end = out->data + out->length;
    if (scientific && memcmp(end - 4, "e-0", 3) == 0) {
        end[-2] = end[-1];
        out->length--;
    }
}

int json_check_float(double number, struct error **error)
{
    if (isfinite(number))
        return 0;
    return error_set(error, "json: unsupported value: %s", isnan(number) ? "NaN" : number < 0 ? "-Inf" : "+Inf");
}

/* Writes the first character of *rest, which json_plain_span() stopped at. */
static void write_character(struct buffer *out, struct text *rest)
{
    size_t before = rest->length;
    uint32_t character = utf8_next(rest);
    bool is_bad_byte = character == UTF8_REPLACEMENT && before - rest->length == 1;
    const char *escaped = character && character < 0x80 ? strchr(json_escaped_bytes, (int)character) : NULL;
    if (escaped) {
        buffer_add_byte(out, '\\');
        buffer_add_byte(out, json_escape_letters[escaped - json_escaped_bytes]);
    } else if (character < 0x80 || character == 0x2028 || character == 0x2029 || is_bad_byte) {
        buffer_printf(out, "\\u%04x", character);
    } else {
        utf8_add(out, character);
    }
}

static void write_string(struct writer *writer, struct text rest)
{
    buffer_add_byte(writer->out, '"');
    while (rest.length) {
        size_t plain = json_plain_span(rest, !(writer->flags & JSON_RAW_HTML));
        buffer_add(writer->out, text_slice(rest, 0, plain));
        rest = text_from(rest, plain);
        if (rest.length)
            write_character(writer->out, &rest);
    }
    buffer_add_byte(writer->out, '"');
}

static void start_line(struct writer *writer)
{
    if (writer->flags & JSON_INDENT) {
        buffer_add_byte(writer->out, '\n');
        buffer_add_repeated(writer->out, ' ', 2 * writer->depth);
    }
}

static int write_value(struct writer *writer, struct value value);

static int write_member(struct writer *writer, struct map *map, size_t index)
{
    const struct map_entry *entry =
        map->type == &value_type_ordered_map ? &map->entries[index] : map_sorted(map)[index];
    write_string(writer, entry->key);
    buffer_add(writer->out, writer->flags & JSON_INDENT ? TEXT(": ") : TEXT(":"));
    return write_value(writer, entry->value);
}

static int write_collection(struct writer *writer, struct value value)
{
    bool is_map = value.kind == VALUE_MAP;
    size_t count = is_map ? value.map->count : value.list->count;
    buffer_add_byte(writer->out, is_map ? '{' : '[');
    writer->depth++;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            buffer_add_byte(writer->out, ',');
        start_line(writer);
        if ((is_map ? write_member(writer, value.map, i) : write_value(writer, value.list->items[i])) < 0)
            return -1;
    }
    writer->depth--;
    if (count)
        start_line(writer);
    buffer_add_byte(writer->out, is_map ? '}' : ']');
    return 0;
}

static int write_value(struct writer *writer, struct value value)
{
    if (writing_check_limits(writer->out, writer->depth, writer->error) < 0)
        return -1;
    value = json_view(writer->scratch, value);
    switch (value.kind) {
    case VALUE_LIST:
    case VALUE_MAP:
        return write_collection(writer, value);
    case VALUE_STRING:
        write_string(writer, value_text(value));
        return 0;
    case VALUE_FLOAT:
        if (json_check_float(value.real, writer->error) < 0)
            return -1;
        json_write_float(writer->out, value.real);
        return 0;
    default:
        writing_add_literal(writer->out, value);
        return 0;
    }
}

int json_write(struct buffer *out, struct value value, unsigned flags, struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    size_t start = out->length;
    if (write_value(&(struct writer){ .out = out, .scratch = scratch, .flags = flags, .error = error }, value) == 0)
        return 0;
    out->length = start;
    return -1;
}
