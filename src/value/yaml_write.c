#include "value/yaml.h"

#include "base/encoding.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "gocompat/unicode.h"
#include "value/json.h"
#include "value/number.h"
#include "value/writing.h"
#include "value/yaml_scalar.h"
#include "value/yaml_string.h"

struct writer {
    struct yaml_output output;
    struct arena *scratch;
    size_t depth;
    struct error **error;
};

/* The digits at the start of a text: what they are worth, wrapping as Go does, and how many they are. */
struct digit_run {
    int64_t worth;
    size_t length;
};

static struct digit_run read_digit_run(struct text rest, bool follows_digits)
{
    uint64_t worth = follows_digits;
    size_t length = 0;
    for (uint32_t character; rest.length && unicode_is_digit(character = utf8_next(&rest)); length++)
        worth = worth * 10 + (character - '0');
    return (struct digit_run){ (int64_t)worth, length };
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Helm sorts keys "naturally": a9 before a10, and letters after all else. In toYamlPretty, letters come first when
 * they follow a digit. */
static int compare_naturally(struct text a, struct text b, bool pretty)
{
    bool after_digit = false, in_number = false; /* in a number, a zero is no longer a leading one */
    while (a.length && b.length) {
        struct text a_here = a, b_here = b;
        uint32_t x = utf8_next(&a), y = utf8_next(&b);
        if (x == y) {
            after_digit = unicode_is_digit(x);
            in_number = after_digit && (in_number || x != '0');
            continue;
        }
        bool x_is_letter = unicode_is_letter(x), y_is_letter = unicode_is_letter(y);
        if (x_is_letter != y_is_letter)
            return x_is_letter == (pretty && after_digit) ? -1 : 1;
        in_number &= x == '0' || y == '0';
        struct digit_run m = read_digit_run(a_here, in_number), n = read_digit_run(b_here, in_number);
        return m.worth != n.worth     ? COMPARE(m.worth, n.worth)
               : m.length != n.length ? COMPARE(m.length, n.length)
                                      : COMPARE(x, y);
    }
    return COMPARE(a.length, b.length);
}

static int compare_plain(const void *a, const void *b)
{
    return compare_naturally(((const struct map_entry *)a)->key, ((const struct map_entry *)b)->key, false);
}

static int compare_pretty(const void *a, const void *b)
{
    return compare_naturally(((const struct map_entry *)a)->key, ((const struct map_entry *)b)->key, true);
}

static bool is_ascii_without_delete(struct text text)
{
    size_t i = 0;
    while ((i += utf8_plain_span(text_from(text, i))) < text.length && (unsigned char)text.data[i] < 0x7F)
        i++;
    return i == text.length;
}

/* Helm's toYaml writes JSON, reads that as YAML, and writes it again. So a string is changed as that would change it:
 * bad bytes are replaced, U+0085 is folded like a line break, and what JSON leaves bare but YAML forbids is refused. */
static int pass_through_json(struct text *string, struct writer *writer)
{
    if (writer->output.pretty || is_ascii_without_delete(*string))
        return 0;
    cleanup_buffer struct buffer json = { 0 };
    struct value reread;
    if (json_write(&json, value_string(*string), 0, writer->error) < 0 ||
        yaml_read(&reread, writer->scratch, buffer_text(&json), NULL, NULL) < 0)
        return error_set(writer->error, "yaml: control characters are not allowed");
    *string = value_text(reread);
    return 0;
}

/* toYamlPretty's way with a string that is not UTF-8. */
static void add_binary(struct writer *writer, struct text bytes, size_t indent)
{
    enum { LINE_LENGTH = 70 };
    cleanup_buffer struct buffer encoded = { 0 }, lines = { 0 };
    base64_encode(&encoded, bytes);
    for (size_t start = 0; start < encoded.length; start += LINE_LENGTH) {
        buffer_add(&lines, text_slice(buffer_text(&encoded), start, MIN(start + LINE_LENGTH, encoded.length)));
        if (encoded.length >= LINE_LENGTH)
            buffer_add_byte(&lines, '\n');
    }
    buffer_add(writer->output.buffer, TEXT("!!binary "));
    if (encoded.length >= LINE_LENGTH)
        yaml_add_string(&writer->output, buffer_text(&lines), indent);
    else
        buffer_add(writer->output.buffer, buffer_text(&lines));
}

static int write_string(struct writer *writer, struct text string, size_t indent)
{
    if (pass_through_json(&string, writer) < 0)
        return -1;
    if (writer->output.pretty && !utf8_is_valid(string))
        add_binary(writer, string, indent);
    else
        yaml_add_string(&writer->output, string, indent);
    return 0;
}

/* Through JSON, a whole float that fits 64 bits comes back as an integer: 1e+06 is written 1000000. */
static int write_float(struct writer *writer, double number)
{
    struct buffer *out = writer->output.buffer;
    struct value reread = value_float(number);
    if (!writer->output.pretty) {
        if (json_check_float(number, writer->error) < 0)
            return -1;
        size_t start = out->length;
        json_write_float(out, number);
        reread = yaml_resolve(text_from(buffer_text(out), start));
        out->length = start;
    }
    if (reread.kind == VALUE_INT)
        writing_add_literal(out, reread);
    else
        yaml_add_float(out, number, false);
    return 0;
}

/* Marks a map whose keys are the fields of a struct, and stay in their order. */
static const struct value_type struct_fields_type;

static struct value lower_case_fields(struct arena *arena, const struct value_struct *structure)
{
    struct map *fields = writing_struct_fields(arena, structure), *map = map_new(arena);
    map->type = &struct_fields_type;
    map_each(field, fields)
        map_set(map, text_of(arena_lower(arena, field->key)), field->value);
    return value_map(map);
}

/* toYamlPretty does not go through JSON, and sees Go's own types. */
static struct value pretty_view(struct arena *arena, struct value value)
{
    value = writing_native_view(arena, value);
    return value.kind == VALUE_STRUCT && !writing_is_time(value) ? lower_case_fields(arena, value.structure) : value;
}

static int write_scalar(struct writer *writer, struct value value, size_t indent)
{
    switch (value.kind) {
    case VALUE_STRING:
        return write_string(writer, value_text(value), indent);
    case VALUE_FLOAT:
        return write_float(writer, value.real);
    case VALUE_LIST:
        buffer_add(writer->output.buffer, TEXT("[]"));
        return 0;
    case VALUE_MAP:
        buffer_add(writer->output.buffer, TEXT("{}"));
        return 0;
    case VALUE_STRUCT: /* a time, which is the one struct that pretty_view() leaves */
        buffer_add(writer->output.buffer, value_text(json_view(writer->scratch, value)));
        return 0;
    default:
        writing_add_literal(writer->output.buffer, value);
        return 0;
    }
}

/* What stands before a node on its line. */
enum place { AT_ROOT, AFTER_KEY, AFTER_INDICATOR };

static int write_node(struct writer *writer, struct value value, enum place place, size_t indent);

static int write_items(struct writer *writer, const struct list *list, size_t indent)
{
    for (size_t i = 0; i < list->count; i++) {
        if (i > 0)
            yaml_start_line(&writer->output, indent);
        buffer_add_byte(writer->output.buffer, '-');
        if (write_node(writer, list->items[i], AFTER_INDICATOR, indent + YAML_INDENT) < 0)
            return -1;
    }
    return 0;
}

static int write_entry(struct writer *writer, const struct map_entry *entry, size_t indent)
{
    struct yaml_output *output = &writer->output;
    bool is_simple = (!output->pretty || utf8_is_valid(entry->key)) && yaml_add_simple_key(output, entry->key);
    if (!is_simple) {
        buffer_add_byte(output->buffer, '?');
        if (write_node(writer, value_string(entry->key), AFTER_INDICATOR, indent + YAML_INDENT) < 0)
            return -1;
        yaml_start_line(output, indent);
    }
    buffer_add_byte(output->buffer, ':');
    return write_node(writer, entry->value, is_simple ? AFTER_KEY : AFTER_INDICATOR, indent + YAML_INDENT);
}

static int write_entries(struct writer *writer, const struct map *map, size_t indent)
{
    cleanup_free struct map_entry *entries = xmalloc(map->count * sizeof(*entries));
    for (size_t i = 0; i < map->count; i++) {
        entries[i] = map->entries[i];
        if (pass_through_json(&entries[i].key, writer) < 0)
            return -1;
    }
    if (map->type != &struct_fields_type)
        sort_stable(entries, map->count, sizeof(*entries), writer->output.pretty ? compare_pretty : compare_plain);
    for (size_t i = 0; i < map->count; i++) {
        if (i > 0)
            yaml_start_line(&writer->output, indent);
        if (write_entry(writer, &entries[i], indent) < 0)
            return -1;
    }
    return 0;
}

/* `indent` is for the lines of the node itself. */
static int write_node(struct writer *writer, struct value value, enum place place, size_t indent)
{
    struct yaml_output *output = &writer->output;
    if (writing_check_limits(output->buffer, writer->depth, writer->error) < 0)
        return -1;
    value = (output->pretty ? pretty_view : json_view)(writer->scratch, value);
    bool has_items = value.kind == VALUE_LIST && value.list->count;
    bool has_entries = value.kind == VALUE_MAP && value.map->count;

    if (place == AFTER_KEY && has_items && !output->pretty)
        indent -= YAML_INDENT;
    if (place == AFTER_KEY && (has_items || has_entries))
        yaml_start_line(output, indent);
    else if (place != AT_ROOT)
        buffer_add_byte(output->buffer, ' ');
    if (!has_items && !has_entries)
        return write_scalar(writer, value, MAX(indent, YAML_INDENT));

    writer->depth++;
    int result = has_items ? write_items(writer, value.list, indent) : write_entries(writer, value.map, indent);
    writer->depth--;
    return result;
}

int yaml_write(struct buffer *out, struct value value, enum yaml_style style, struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    size_t start = out->length;
    struct writer writer = {
        .output = { .buffer = out, .line_start = start, .pretty = style == YAML_PRETTY },
        .scratch = scratch,
        .error = error,
    };
    if (write_node(&writer, value, AT_ROOT, 0) < 0) {
        out->length = start;
        return -1;
    }
    yaml_start_line(&writer.output, 0);
    return 0;
}
