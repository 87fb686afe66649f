/* Go's builtin functions, apart from the comparisons. Its `slice` is missing because the library's replaces it. */
#include "base/encoding.h"
#include "base/utf8.h"
#include "gocompat/unicode.h"
#include "template/format.h"
#include "template/interpreter.h"

#include <inttypes.h>

enum printer { PRINT, PRINT_LINE, PRINT_FORMATTED };
enum escaper { ESCAPE_HTML, ESCAPE_JAVASCRIPT, ESCAPE_QUERY };

/* The most bytes that an escaper writes for one. */
#define ESCAPE_GROWTH 6

static int builtin_not(struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    *result = value_bool(!value_is_true(call->arguments[0]));
    return 0;
}

/* No value that a chart can reach is a function. */
static int builtin_call(UNUSED struct value *result, const struct template_call *call, struct error **error)
{
    struct value callee = call->arguments[0];
    const struct term *term = call->terms;
    if (callee.kind == VALUE_NIL)
        return error_set(error, "call of nil");

    cleanup_buffer struct buffer name = { 0 };
    if (term)
        syntax_describe(&name, term->node.kind == NODE_GROUP && !term->fields ? &term->group->node : &term->node);
    else if (callee.kind == VALUE_STRING)
        buffer_add(&name, value_text(callee));
    else
        buffer_printf(&name, "<%s Value>", value_type_name(callee));
    return error_set(error, "non-function %s of type %s", buffer_string(&name), value_type_name(callee));
}

static int builtin_len(struct value *result, const struct template_call *call, struct error **error)
{
    struct value value = call->arguments[0];
    switch (value.kind) {
    case VALUE_STRING:
    case VALUE_BYTES:
        *result = value_int(value.length);
        return 0;
    case VALUE_LIST:
        *result = value_int((int64_t)value.list->count);
        return 0;
    case VALUE_MAP:
        *result = value_int(value.map->count);
        return 0;
    case VALUE_NIL:
        return error_set(error, "%s",
                         call->last_is_boxed ? "len of nil pointer"
                                             : "reflect: call of reflect.Value.Type on zero Value");
    default:
        return error_set(error, "len of type %s", pointee_type_name(value));
    }
}

static int index_map(struct value *item, struct value key, struct error **error)
{
    if (key.kind == VALUE_NIL)
        return error_set(error, "value is nil; should be of type string");
    if (key.kind != VALUE_STRING)
        return error_set(error, "value has type %s; should be string", value_type_name(key));
    const struct value *found = map_find(item->map, value_text(key));
    *item = found ? *found : item->map->type->zero;
    return 0;
}

static int index_sequence(struct value *item, struct value index, struct error **error)
{
    index = value_underlying(index);
    if (index.kind == VALUE_NIL)
        return error_set(error, "cannot index slice/array with nil");
    if (index.kind != VALUE_INT)
        return error_set(error, "cannot index slice/array with type %s", value_type_name(index));

    /* Go's own check is off by one, and leaves the last case to reflect. */
    uint64_t position = (uint64_t)index.integer, count = item->kind == VALUE_LIST ? item->list->count : item->length;
    if (position > count)
        return error_set(error, "index out of range: %" PRId64, index.integer);
    if (position == count)
        return error_set(error, "reflect: %s index out of range", item->kind == VALUE_STRING ? "string" : "slice");
    *item = item->kind == VALUE_LIST ? item->list->items[position] : value_byte((uint8_t)item->data[position]);
    return 0;
}

static int index_once(struct value *item, struct value index, struct error **error)
{
    switch (item->kind) {
    case VALUE_MAP:
        return index_map(item, index, error);
    case VALUE_LIST:
    case VALUE_STRING:
    case VALUE_BYTES:
        return index_sequence(item, index, error);
    case VALUE_NIL:
        return error_set(error, "index of nil pointer");
    default:
        return error_set(error, "can't index item of type %s", pointee_type_name(*item));
    }
}

static int builtin_index(struct value *result, const struct template_call *call, struct error **error)
{
    *result = call->arguments[0];
    if (result->kind == VALUE_NIL)
        return error_set(error, "index of untyped nil");
    for (size_t i = 1; i < call->count; i++) {
        if (index_once(result, call->arguments[i], error) < 0)
            return -1;
    }
    return 0;
}

/* Refuses strings too long to be joined, `growth` times over, before they are. */
static int reserve_for_strings(const struct template_call *call, size_t growth, struct error **error)
{
    uint64_t total = 0;
    for (size_t i = 0; i < call->count; i++)
        total += value_text(call->arguments[i]).length;
    return call_reserve(call, total, growth, error);
}

/* Moves the end of set->output, which serves as scratch space, into the arena. */
static int take_output(struct value *result, const struct template_call *call, size_t start, struct error **error)
{
    struct buffer *out = &call->set->output;
    struct text text = text_from(buffer_text(out), start);
    if (call_reserve(call, 1, 1, error) < 0) /* the output is counted already, with its copy */
        return -1;
    if (!call_extend_argument(result, call, text))
        *result = value_string(arena_text(call->arena, text));
    out->length = start;
    return 0;
}

static int print_arguments(struct buffer *out, const struct template_call *call, bool as_line, struct error **error)
{
    const struct value *arguments = call->arguments;
    for (size_t i = 0; i < call->count; i++) {
        if (i > 0 && (as_line || (arguments[i - 1].kind != VALUE_STRING && arguments[i].kind != VALUE_STRING)))
            buffer_add_byte(out, ' ');
        if (format_value(out, arguments[i], error) < 0)
            return -1;
    }
    if (as_line)
        buffer_add_byte(out, '\n');
    return 0;
}

static int builtin_print(struct value *result, const struct template_call *call, struct error **error)
{
    struct buffer *out = &call->set->output;
    size_t start = out->length;
    if (reserve_for_strings(call, 2, error) < 0)
        return -1;
    int status = call->function->variant == PRINT_FORMATTED
                     ? format_printf(out, call_text(call, 0), call->arguments + 1, call->count - 1, error)
                     : print_arguments(out, call, call->function->variant == PRINT_LINE, error);
    return status < 0 ? -1 : take_output(result, call, start, error);
}

static void escape_html(struct buffer *out, struct text text)
{
    static const char *const entities[] = {
        ['\0'] = "\xEF\xBF\xBD", ['"'] = "&#34;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;",
    };
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte < ARRAY_LENGTH(entities) && entities[byte])
            buffer_add_string(out, entities[byte]);
        else
            buffer_add_byte(out, (char)byte);
    }
}

static void escape_javascript(struct buffer *out, struct text text)
{
    while (text.length) {
        struct text start = text;
        uint32_t code_point = utf8_next(&text);
        if (code_point < 0x80 ? code_point < ' ' || strchr("<>&=", (int)code_point)
                              : !unicode_is_printable(code_point)) {
            buffer_printf(out, "\\u%04X", code_point);
            continue;
        }
        if (code_point == '\\' || code_point == '\'' || code_point == '"')
            buffer_add_byte(out, '\\');
        buffer_add(out, text_slice(start, 0, start.length - text.length));
    }
}

static void escape_query(struct buffer *out, struct text text)
{
    for (struct text word; text_split(&word, &text, ' '); buffer_add_byte(out, '+'))
        url_encode(out, word);
    out->length--;
}

/* The escapers join their arguments as `print` does, but show each as an action would. */
static int builtin_escape(struct value *result, const struct template_call *call, struct error **error)
{
    static void (*const escapers[])(struct buffer *, struct text) = {
        [ESCAPE_HTML] = escape_html,
        [ESCAPE_JAVASCRIPT] = escape_javascript,
        [ESCAPE_QUERY] = escape_query,
    };
    cleanup_buffer struct buffer joined = { 0 };
    bool follows_string = true;
    if (reserve_for_strings(call, ESCAPE_GROWTH, error) < 0)
        return -1;
    for (size_t i = 0; i < call->count; i++) {
        struct value value = call->arguments[i].kind == VALUE_NIL ? value_cstring(NO_VALUE) : call->arguments[i];
        if (!follows_string && value.kind != VALUE_STRING)
            buffer_add_byte(&joined, ' ');
        if (format_pointee(&joined, value, error) < 0)
            return -1;
        follows_string = value.kind == VALUE_STRING;
    }
    if (call_reserve(call, joined.length, ESCAPE_GROWTH, error) < 0)
        return -1;

    size_t start = call->set->output.length;
    escapers[call->function->variant](&call->set->output, buffer_text(&joined));
    return take_output(result, call, start, error);
}

const struct template_function builtin_functions[] = {
    { "and", NULL, { ARG_ANY, ARG_ANY | ARG_REST }, BUILTIN_AND },
    { "call", builtin_call, { ARG_ANY, ARG_ANY | ARG_REST } },
    { "html", builtin_escape, { ARG_ANY | ARG_REST }, ESCAPE_HTML },
    { "index", builtin_index, { ARG_ANY, ARG_ANY | ARG_REST } },
    { "js", builtin_escape, { ARG_ANY | ARG_REST }, ESCAPE_JAVASCRIPT },
    { "len", builtin_len, { ARG_ANY } },
    { "not", builtin_not, { ARG_ANY } },
    { "or", NULL, { ARG_ANY, ARG_ANY | ARG_REST }, BUILTIN_OR },
    { "print", builtin_print, { ARG_ANY | ARG_REST }, PRINT },
    { "printf", builtin_print, { ARG_STRING, ARG_ANY | ARG_REST }, PRINT_FORMATTED },
    { "println", builtin_print, { ARG_ANY | ARG_REST }, PRINT_LINE },
    { "urlquery", builtin_escape, { ARG_ANY | ARG_REST }, ESCAPE_QUERY },
    { 0 },
};
