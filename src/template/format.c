/* Walks a value, printing each scalar in it under one verb. */
#include "template/format.h"

#include "base/utf8.h"
#include "template/literal.h"
#include "template/template.h"
#include "template/verb.h"

/* A printed value is copied at least once, so half of the render's memory is the most that it can take. */
#define OUTPUT_LIMIT (TEMPLATE_MEMORY_LIMIT / 2)

struct printer {
    struct buffer *out;
    struct verb verb;
    size_t depth;
    bool is_complaining; /* inside %!verb(...), where String methods are not used */
    struct error **error;
};

static int print(struct printer *printer, struct value value);

static void add(const struct printer *printer, const char *text)
{
    buffer_add_string(printer->out, text);
}

/* %!verb(type=value). The flags and the width still apply to the value. */
static int complain(const struct printer *printer, struct value value)
{
    add(printer, "%!");
    utf8_add(printer->out, printer->verb.letter);
    if (value.kind == VALUE_NIL) {
        add(printer, "(<nil>)");
        return 0;
    }
    struct printer plain = *printer;
    plain.verb.letter = 'v';
    plain.is_complaining = true;
    buffer_printf(printer->out, "(%s=", value_type_name(value));
    if (print(&plain, value) < 0)
        return -1;
    add(printer, ")");
    return 0;
}

static int print_element(struct printer *printer, struct value element)
{
    if (element.kind == VALUE_NIL) {
        add(printer, printer->verb.go_syntax ? "interface {}(nil)" : "<nil>");
        return 0;
    }
    if (printer->depth >= MAX_DEPTH)
        return error_set(printer->error, "the value nests more than %d levels deep, or contains itself", MAX_DEPTH);
    printer->depth++;
    int result = print(printer, element);
    printer->depth--;
    return result;
}

static void add_separator(const struct printer *printer, size_t index)
{
    if (index > 0)
        add(printer, printer->verb.go_syntax ? ", " : " ");
}

/* False if that was all, as for a nil list or map under %#v. */
static bool open_container(const struct printer *printer, const char *type, bool is_nil, const char *bracket)
{
    if (!printer->verb.go_syntax) {
        add(printer, bracket);
        return true;
    }
    add(printer, type);
    add(printer, is_nil ? "(nil)" : "{");
    return !is_nil;
}

static int close_container(const struct printer *printer)
{
    add(printer, printer->verb.go_syntax ? "}" : "]");
    return 0;
}

static int print_list(struct printer *printer, const struct list *list)
{
    if (!open_container(printer, list->type->name, list->is_nil, "["))
        return 0;
    for (size_t i = 0; i < list->count; i++) {
        add_separator(printer, i);
        if (print_element(printer, list->items[i]) < 0)
            return -1;
    }
    return close_container(printer);
}

static int print_map(struct printer *printer, struct map *map, const struct value_type *type)
{
    if (!open_container(printer, type->name, map->is_nil, "map["))
        return 0;
    const struct map_entry *const *entries = map_sorted(map);
    for (size_t i = 0; i < map->count; i++) {
        add_separator(printer, i);
        if (print(printer, value_string(entries[i]->key)) < 0)
            return -1;
        add(printer, ":");
        if (print_element(printer, entries[i]->value) < 0)
            return -1;
    }
    return close_container(printer);
}

static bool is_plain_verb(const struct verb *verb)
{
    return verb->letter == 'v' && !verb->go_syntax && !verb->space && !verb->width && !verb->has_precision;
}

/* A chart that prints its context prints every byte of its files like this. */
static void add_decimal_bytes(struct buffer *out, struct text bytes)
{
    char *const start = buffer_reserve(out, bytes.length * strlen("255 ")), *end = start;
    for (size_t i = 0; i < bytes.length; i++) {
        const unsigned byte = (unsigned char)bytes.data[i];
        *end = (char)('0' + byte / 100);
        end += byte >= 100;
        *end = (char)('0' + byte / 10 % 10);
        end += byte >= 10;
        *end++ = (char)('0' + byte % 10);
        *end++ = ' ';
    }
    out->length += (size_t)(end - start) - (bytes.length > 0);
}

static int print_bytes(struct printer *printer, struct text bytes)
{
    if (printer->verb.letter != 'v' && verb_print_string(printer->out, &printer->verb, bytes))
        return 0;
    open_container(printer, printer->depth ? "[]uint8" : "[]byte", false, "[");
    if (is_plain_verb(&printer->verb)) {
        add_decimal_bytes(printer->out, bytes);
        return close_container(printer);
    }
    for (size_t i = 0; i < bytes.length; i++) {
        add_separator(printer, i);
        if (print(printer, value_byte((uint8_t)bytes.data[i])) < 0)
            return -1;
    }
    return close_container(printer);
}

static int print_members(struct printer *printer, struct value value)
{
    const struct value_field *fields = value.structure->type->fields;
    if (printer->verb.go_syntax)
        add(printer, pointee_type_name(value));
    add(printer, "{");
    for (size_t i = 0; fields && fields[i].name; i++) {
        add_separator(printer, i);
        if (printer->verb.go_syntax || printer->verb.field_names)
            buffer_printf(printer->out, "%s:", fields[i].name);
        if (print_element(printer, value.structure->fields[i]) < 0)
            return -1;
    }
    add(printer, "}");
    return 0;
}

static int print_complex(const struct printer *printer, struct value value)
{
    struct verb with_sign = printer->verb;
    with_sign.plus = true;
    add(printer, "(");
    if (!verb_print_float(printer->out, &printer->verb, value.structure->fields[0].real)) {
        printer->out->length--;
        return complain(printer, value);
    }
    verb_print_float(printer->out, &with_sign, value.structure->fields[1].real);
    add(printer, "i)");
    return 0;
}

static bool print_scalar(const struct printer *printer, struct value value)
{
    switch (value.kind) {
    case VALUE_STRING:
        return verb_print_string(printer->out, &printer->verb, value_text(value));
    case VALUE_INT:
        return verb_print_integer(printer->out, &printer->verb, value);
    case VALUE_FLOAT:
        return verb_print_float(printer->out, &printer->verb, value.real);
    case VALUE_BOOL:
        return verb_print_bool(printer->out, &printer->verb, value.boolean);
    default:
        return false;
    }
}

static bool print_with_method(const struct printer *printer, struct value value)
{
    const struct value_type *type = value.structure->type;
    void (*format)(struct buffer *, struct value) = printer->verb.go_syntax ? type->format_go : type->format;
    if (!format || type->methods_need_address || printer->is_complaining)
        return false;
    struct verb unquoted = printer->verb;
    unquoted.go_syntax = false;
    cleanup_buffer struct buffer text = { 0 };
    format(&text, value);
    return verb_print_string(printer->out, &unquoted, buffer_text(&text));
}

static int print_struct(struct printer *printer, struct value value)
{
    const struct value_type *type = value.structure->type;
    if (value_is_complex(value))
        return print_complex(printer, value);
    if (print_with_method(printer, value))
        return 0;
    if (type->underlying)
        return print_scalar(printer, type->underlying(value)) ? 0 : complain(printer, value);
    if (type_is_pointer(type))
        add(printer, "&");
    return print_members(printer, value);
}

static int print(struct printer *printer, struct value value)
{
    if (printer->out->length + value_text(value).length > OUTPUT_LIMIT)
        return error_set(printer->error, "the text would be longer than the limit of %zu MiB", OUTPUT_LIMIT / MIB);
    switch (value.kind) {
    case VALUE_LIST:
        return print_list(printer, value.list);
    case VALUE_MAP:
        return print_map(printer, value.map, value_type_of(value));
    case VALUE_BYTES:
        return print_bytes(printer, value_text(value));
    case VALUE_STRUCT:
        return print_struct(printer, value);
    default:
        return print_scalar(printer, value) ? 0 : complain(printer, value);
    }
}

int verb_print(struct buffer *out, const struct verb *verb, struct value value, struct error **error)
{
    struct printer printer = { .out = out, .verb = *verb, .error = error };
    if (value.kind == VALUE_NIL && (verb->letter == 'v' || verb->letter == 'T')) {
        size_t start = out->length;
        buffer_add_string(out, "<nil>");
        verb_pad(out, verb, start);
        return 0;
    }
    if (verb->letter == 'T') {
        printer.verb.letter = 's';
        return print(&printer, value_cstring(value_type_name(value)));
    }
    /* Go would print the address of a list or map, which means nothing here. */
    if (verb->letter == 'p' || verb->letter == 'w')
        return complain(&printer, value);
    return print(&printer, value);
}

int format_value(struct buffer *out, struct value value, struct error **error)
{
    return verb_print(out, &(struct verb){ .letter = 'v' }, value, error);
}

int format_pointee(struct buffer *out, struct value value, struct error **error)
{
    const struct value_type *type = value.kind == VALUE_STRUCT ? value.structure->type : NULL;
    if (type && type->format && value.is_addressable) {
        type->format(out, value);
        return 0;
    }
    if (!type || type->format || !type_is_pointer(type))
        return format_value(out, value, error);
    return print_members(&(struct printer){ .out = out, .verb.letter = 'v', .error = error }, value);
}
