#include "value/toml.h"

#include "base/memory.h"
#include "value/json.h"
#include "value/number.h"
#include "value/toml_scalar.h"
#include "value/writing.h"

#include <math.h>

struct writer {
    struct buffer *out;
    size_t start; /* of the document in `out` */
    struct arena *scratch;
    struct toml_path path; /* of the current table */
    struct error **error;
};

/* A time stays a struct. Any other struct is a map, a string or a number. */
static struct value view(struct writer *writer, struct value value)
{
    value = writing_native_view(writer->scratch, value);
    return value.kind == VALUE_STRUCT && !writing_is_time(value)
               ? value_map(writing_struct_fields(writer->scratch, value.structure))
               : value;
}

static bool is_nil(struct writer *writer, struct value value)
{
    return json_view(writer->scratch, value).kind == VALUE_NIL;
}

/* Whether the value is a table, or a list of nothing else. These come after the other entries of their table. */
static bool is_section(struct writer *writer, struct value value)
{
    if (value.kind != VALUE_LIST)
        return value.kind == VALUE_MAP;
    for (size_t i = 0; i < value.list->count; i++)
        if (is_nil(writer, value.list->items[i]) || view(writer, value.list->items[i]).kind != VALUE_MAP)
            return false;
    return value.list->count > 0;
}

/* The entries as they are written, and in that order. The caller frees them. */
static struct map_entry *arrange(struct writer *writer, struct map *map)
{
    struct map_entry *entries = xcalloc(map->count, sizeof(*entries));
    size_t count = 0;
    for (int sections = 0; sections <= 1; sections++) {
        for (size_t i = 0; i < map->count; i++) {
            struct map_entry entry = map->type == &value_type_ordered_map ? map->entries[i] : *map_sorted(map)[i];
            entry.value = view(writer, entry.value);
            if (is_section(writer, entry.value) == sections)
                entries[count++] = entry;
        }
    }
    return entries;
}

static void add_float(struct buffer *out, double number)
{
    if (!isfinite(number)) {
        buffer_printf(out, "%s%s", signbit(number) ? "-" : "", isnan(number) ? "nan" : "inf");
        return;
    }
    size_t start = out->length;
    number_format_float(out, number, 'g', -1);
    if (!strpbrk(buffer_string(out) + start, ".e"))
        buffer_add(out, TEXT(".0"));
}

/* A time that was read without a zone is written without one. */
static void add_time(struct writer *writer, struct value time)
{
    enum { DATE_LENGTH = sizeof("2006-01-02") - 1 };
    cleanup_buffer struct buffer shown = { 0 };
    time.structure->type->format(&shown, time);
    struct text text = value_text(json_view(writer->scratch, time));
    if (text_has_suffix(buffer_text(&shown), TEXT("-local")) && text.length > DATE_LENGTH)
        text.length -= text_has_suffix(text, TEXT("Z")) ? strlen("Z") : strlen("+07:00");
    if (text_has_suffix(buffer_text(&shown), TEXT(" date-local")))
        text.length = MIN(text.length, DATE_LENGTH);
    if (text_has_suffix(buffer_text(&shown), TEXT(" time-local")))
        text = text_from(text, MIN(text.length, DATE_LENGTH + 1));
    buffer_add(writer->out, text);
}

static int write_inline(struct writer *writer, struct value value, size_t depth);

static int write_assignment(struct writer *writer, const struct map_entry *entry, size_t depth)
{
    toml_add_key(writer->out, &entry->key, 1);
    buffer_add(writer->out, TEXT(" = "));
    return write_inline(writer, entry->value, depth + 1);
}

static int write_array(struct writer *writer, const struct list *list, size_t depth)
{
    buffer_add_byte(writer->out, '[');
    for (size_t i = 0; i < list->count; i++) {
        if (is_nil(writer, list->items[i]))
            return error_set(writer->error, "toml: cannot encode array with nil element");
        if (i > 0)
            buffer_add(writer->out, TEXT(", "));
        if (write_inline(writer, view(writer, list->items[i]), depth + 1) < 0)
            return -1;
    }
    buffer_add_byte(writer->out, ']');
    return 0;
}

/* As in Helm, a comma is left dangling when the last entry is nil. */
static int write_inline_table(struct writer *writer, struct map *map, size_t depth)
{
    cleanup_free struct map_entry *entries = arrange(writer, map);
    buffer_add_byte(writer->out, '{');
    for (size_t i = 0; i < map->count; i++) {
        if (is_nil(writer, entries[i].value))
            continue;
        if (write_assignment(writer, &entries[i], depth) < 0)
            return -1;
        if (i + 1 < map->count)
            buffer_add(writer->out, TEXT(", "));
    }
    buffer_add_byte(writer->out, '}');
    return 0;
}

static int write_inline(struct writer *writer, struct value value, size_t depth)
{
    if (writing_check_limits(writer->out, depth, writer->error) < 0)
        return -1;
    if (value.kind == VALUE_LIST)
        return write_array(writer, value.list, depth);
    if (value.kind == VALUE_MAP)
        return write_inline_table(writer, value.map, depth);
    if (value.kind == VALUE_STRING)
        toml_add_string(writer->out, value_text(value));
    else if (value.kind == VALUE_FLOAT)
        add_float(writer->out, value.real);
    else if (value.kind == VALUE_STRUCT)
        add_time(writer, value);
    else
        writing_add_literal(writer->out, value);
    return 0;
}

static int write_entries(struct writer *writer, struct map *map);

static int write_table(struct writer *writer, struct map *map, bool in_array)
{
    if (writing_check_limits(writer->out, writer->path.count, writer->error) < 0)
        return -1;
    if ((in_array || writer->path.count == 1) && writer->out->length > writer->start)
        buffer_add_byte(writer->out, '\n');
    buffer_add_repeated(writer->out, ' ', 2 * (writer->path.count - 1));
    buffer_add_string(writer->out, in_array ? "[[" : "[");
    toml_add_key(writer->out, writer->path.items, writer->path.count);
    buffer_add_string(writer->out, in_array ? "]]\n" : "]\n");
    return write_entries(writer, map);
}

static int write_section(struct writer *writer, const struct map_entry *entry)
{
    bool is_array = entry->value.kind == VALUE_LIST;
    const struct value *tables = is_array ? entry->value.list->items : &entry->value;
    vector_push(writer->scratch, &writer->path, entry->key);
    for (size_t i = 0; i < (is_array ? entry->value.list->count : 1); i++)
        if (write_table(writer, view(writer, tables[i]).map, is_array) < 0)
            return -1;
    writer->path.count--;
    return 0;
}

static int write_line(struct writer *writer, const struct map_entry *entry)
{
    buffer_add_repeated(writer->out, ' ', 2 * writer->path.count);
    if (write_assignment(writer, entry, writer->path.count) < 0)
        return -1;
    buffer_add_byte(writer->out, '\n');
    return 0;
}

static int write_entries(struct writer *writer, struct map *map)
{
    cleanup_free struct map_entry *entries = arrange(writer, map);
    for (const struct map_entry *entry = entries; entry < entries + map->count; entry++)
        if (!is_nil(writer, entry->value) &&
            (is_section(writer, entry->value) ? write_section : write_line)(writer, entry) < 0)
            return -1;
    return 0;
}

int toml_write(struct buffer *out, struct value value, struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct writer writer = { .out = out, .start = out->length, .scratch = scratch, .error = error };
    value = view(&writer, value);
    if (value.kind == VALUE_NIL || (value.kind == VALUE_LIST && is_section(&writer, value)))
        return error_set(error, "toml: top-level values must be Go maps or structs");
    if ((value.kind == VALUE_MAP ? write_entries(&writer, value.map) : write_inline(&writer, value, 0)) == 0)
        return 0;
    out->length = writer.start;
    return -1;
}
