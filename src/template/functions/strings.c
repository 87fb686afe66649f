/* Cutting, joining, searching and quoting strings. Lengths and offsets count bytes. */
#include "base/utf8.h"
#include "gocompat/quote.h"
#include "template/format.h"
#include "template/functions/cast.h"
#include "template/functions/family.h"

#include <inttypes.h>

FUNCTION(string_hello)
{
    return give_text(result, TEXT("Hello!"));
}

FUNCTION(string_contains)
{
    return give(result, value_bool(text_find(call_text(call, 1), call_text(call, 0)) != TEXT_NOT_FOUND));
}

FUNCTION(string_has_prefix)
{
    return give(result, value_bool(text_has_prefix(call_text(call, 1), call_text(call, 0))));
}

FUNCTION(string_has_suffix)
{
    return give(result, value_bool(text_has_suffix(call_text(call, 1), call_text(call, 0))));
}

FUNCTION(string_plural)
{
    return give_text(result, call_text(call, call_integer(call, 2) == 1 ? 0 : 1));
}

FUNCTION(string_trim)
{
    return give_text(result, text_trim(call_text(call, 0)));
}

static bool has_code_point(struct text text, uint32_t code_point)
{
    while (text.length)
        if (utf8_next(&text) == code_point)
            return true;
    return false;
}

FUNCTION(string_trim_all)
{
    struct text kept = call_text(call, 1), rest;
    while ((rest = kept).length && has_code_point(call_text(call, 0), utf8_next(&rest)))
        kept = rest;
    while ((rest = kept).length && has_code_point(call_text(call, 0), utf8_previous(&rest)))
        kept = rest;
    return give_text(result, kept);
}

FUNCTION(string_trim_prefix)
{
    struct text text = call_text(call, 1);
    text_take(&text, call_text(call, 0));
    return give_text(result, text);
}

FUNCTION(string_trim_suffix)
{
    struct text text = call_text(call, 1);
    if (text_has_suffix(text, call_text(call, 0)))
        text.length -= call_text(call, 0).length;
    return give_text(result, text);
}

/* A negative count keeps the end. */
FUNCTION(string_truncate)
{
    int64_t count = call_integer(call, 0);
    struct text text = call_text(call, 1);
    int64_t length = (int64_t)text.length;
    return give_text(result,
                     count < 0 ? text_from(text, MAX(length + count, 0)) : text_slice(text, 0, MIN(count, length)));
}

FUNCTION(string_substring)
{
    int64_t start = call_integer(call, 0);
    int64_t end = call_integer(call, 1);
    struct text text = call_text(call, 2);
    int64_t length = (int64_t)text.length;
    /* Sprig mends a bad start or a bad end, but not both. */
    if (start < 0 && end < 0)
        return error_set(error, "runtime error: slice bounds out of range [:%" PRId64 "]", end);
    if (start < 0 && end > length)
        return error_set(error, "runtime error: slice bounds out of range [:%" PRId64 "] with length %" PRId64, end,
                         length);
    if (end < 0 || end > length)
        end = length;
    if (start > end)
        return error_set(error, "runtime error: slice bounds out of range [%" PRId64 ":%" PRId64 "]", start, end);
    return give_text(result, text_slice(text, MAX(start, 0), end));
}

static int check_repeat(const struct template_call *call, int64_t count, size_t size, struct error **error)
{
    return count < 0 ? error_set(error, "strings: negative Repeat count")
                     : call_reserve(call, count, MAX(size, 1), error);
}

FUNCTION(string_repeat)
{
    struct text text = call_text(call, 1);
    int64_t count = text.length ? call_integer(call, 0) : MIN(call_integer(call, 0), 0);
    if (check_repeat(call, count, text.length, error) < 0)
        return -1;
    char *repeated = arena_alloc(call->arena, count * text.length);
    for (int64_t i = 0; i < count; i++)
        memcpy(repeated + i * text.length, text.data, text.length);
    return give_text(result, (struct text){ repeated, count * text.length });
}

/* How often `needle`, which is not empty, occurs without overlapping. */
static size_t count_occurrences(struct text text, struct text needle)
{
    size_t count = 0;
    for (size_t offset; (offset = text_find(text, needle)) != TEXT_NOT_FOUND; count++)
        text = text_from(text, offset + needle.length);
    return count;
}

/* The variant is the number of newlines to start with. Empty lines are indented too. */
FUNCTION(string_indent)
{
    int64_t width = call_integer(call, 0);
    struct text text = call_text(call, 1);
    size_t lines = count_occurrences(text, TEXT("\n")) + 1;
    if (check_repeat(call, width, lines, error) < 0)
        return -1;
    size_t length = call->function->variant + text.length + lines * width;
    /* Each line is written after a newline, and `indent` then skips the first of them. */
    char *end = arena_alloc(call->arena, length + 1);
    for (struct text line; text_split(&line, &text, '\n');) {
        *end++ = '\n';
        memset(end, ' ', width);
        memcpy(end + width, line.data, line.length);
        end += width + line.length;
    }
    return give_text(result, (struct text){ end - length, length });
}

/* Takes what comes before the next separator, and the separator. An empty one lies after each character. */
static struct text take_part(struct text *rest, struct text separator)
{
    struct text part = *rest;
    if (separator.length)
        *rest = text_from(part, text_find(part, separator) + separator.length);
    else
        utf8_next(rest);
    part.length -= rest->length + separator.length;
    return part;
}

FUNCTION(string_replace)
{
    struct text old = call_text(call, 0), new = call_text(call, 1), rest = call_text(call, 2);
    size_t count = old.length ? count_occurrences(rest, old) : utf8_count(rest);
    if (old.length && !count)
        return give_text(result, rest);
    if (call_reserve(call, count + 1, new.length + 1, error) < 0)
        return -1;
    cleanup_buffer struct buffer out = { 0 };
    if (!old.length)
        buffer_add(&out, new);
    while (count--) {
        buffer_add(&out, take_part(&rest, old));
        buffer_add(&out, new);
    }
    buffer_add(&out, rest);
    return give_buffer(result, call, &out);
}

/* Cuts the last argument at the first, into at most `most` parts. */
static int split(struct list **out, const struct template_call *call, uint64_t most, struct error **error)
{
    struct text separator = call_text(call, 0), rest = call_text(call, call->count - 1);
    size_t count = separator.length ? count_occurrences(rest, separator) + 1 : utf8_count(rest);
    count = MIN(count, most);
    if (call_new_list(out, call, &value_type_string_list, count, error) < 0)
        return -1;
    for (; count; count--)
        list_push(call->arena, *out, value_string(count > 1 ? take_part(&rest, separator) : rest));
    return 0;
}

FUNCTION(string_split_list)
{
    struct list *parts;
    return split(&parts, call, UINT64_MAX, error) < 0 ? -1 : give(result, value_list(parts));
}

/* The keys are _0, _1 and so on. A negative count is no limit. */
FUNCTION(string_split_to_map)
{
    struct list *parts;
    if (split(&parts, call, call->count == 3 ? (uint64_t)call_integer(call, 1) : UINT64_MAX, error) < 0 ||
        call_reserve(call, parts->count, 4 * sizeof(struct map_entry), error) < 0)
        return -1;
    struct map *map = map_new(call->arena);
    map->type = &value_type_string_map;
    for (size_t i = 0; i < parts->count; i++)
        map_set(map, text_of(arena_printf(call->arena, "_%zu", i)), parts->items[i]);
    return give(result, value_map(map));
}

FUNCTION(string_join)
{
    struct list *parts;
    if (cast_to_strings(&parts, call->arena, call->arguments[1], error) < 0)
        return -1;
    cleanup_buffer struct buffer out = { 0 };
    for (size_t i = 0; i < parts->count; i++) {
        if (i)
            buffer_add(&out, call_text(call, 0));
        buffer_add(&out, value_text(parts->items[i]));
        if (call_reserve(call, out.length, 1, error) < 0)
            return -1;
    }
    return give_buffer(result, call, &out);
}

enum quotes { NO_QUOTES, SINGLE_QUOTES, DOUBLE_QUOTES };

static int add_quoted(struct buffer *out, const struct template_call *call, struct value value, struct error **error)
{
    if (call->function->variant == DOUBLE_QUOTES) {
        struct text text;
        if (cast_to_text(&text, call->arena, value, error) < 0)
            return -1;
        quote_add(out, text, '"');
        return 0;
    }
    size_t marks = call->function->variant == SINGLE_QUOTES;
    buffer_add_repeated(out, '\'', marks);
    if (format_value(out, value, error) < 0)
        return -1;
    buffer_add_repeated(out, '\'', marks);
    return 0;
}

/* The arguments that are not nil, with spaces between them. */
FUNCTION(string_quote)
{
    cleanup_buffer struct buffer out = { 0 };
    for (size_t i = 0, written = 0; i < call->count; i++) {
        if (call->arguments[i].kind == VALUE_NIL)
            continue;
        if (written++)
            buffer_add_byte(&out, ' ');
        if (add_quoted(&out, call, call->arguments[i], error) < 0 || call_reserve(call, out.length, 1, error) < 0)
            return -1;
    }
    return give_buffer(result, call, &out);
}

FUNCTION(string_from_any)
{
    struct text text;
    return cast_to_text(&text, call->arena, call->arguments[0], error) < 0 ? -1 : give_text(result, text);
}

const struct template_function template_string_functions[] = {
    { "cat", string_quote, { ARG_ANY | ARG_REST }, NO_QUOTES },
    { "contains", string_contains, { ARG_STRING, ARG_STRING } },
    { "hasPrefix", string_has_prefix, { ARG_STRING, ARG_STRING } },
    { "hasSuffix", string_has_suffix, { ARG_STRING, ARG_STRING } },
    { "hello", string_hello },
    { "indent", string_indent, { ARG_INT, ARG_STRING }, 0 },
    { "join", string_join, { ARG_STRING, ARG_ANY } },
    { "nindent", string_indent, { ARG_INT, ARG_STRING }, 1 },
    { "plural", string_plural, { ARG_STRING, ARG_STRING, ARG_INT } },
    { "quote", string_quote, { ARG_ANY | ARG_REST }, DOUBLE_QUOTES },
    { "repeat", string_repeat, { ARG_INT, ARG_STRING } },
    { "replace", string_replace, { ARG_STRING, ARG_STRING, ARG_STRING } },
    { "split", string_split_to_map, { ARG_STRING, ARG_STRING } },
    { "splitList", string_split_list, { ARG_STRING, ARG_STRING } },
    { "splitn", string_split_to_map, { ARG_STRING, ARG_INT, ARG_STRING } },
    { "squote", string_quote, { ARG_ANY | ARG_REST }, SINGLE_QUOTES },
    { "substr", string_substring, { ARG_INT, ARG_INT, ARG_STRING } },
    { "toString", string_from_any, { ARG_ANY } },
    { "trim", string_trim, { ARG_STRING } },
    { "trimAll", string_trim_all, { ARG_STRING, ARG_STRING } },
    { "trimPrefix", string_trim_prefix, { ARG_STRING, ARG_STRING } },
    { "trimSuffix", string_trim_suffix, { ARG_STRING, ARG_STRING } },
    { "trimall", string_trim_all, { ARG_STRING, ARG_STRING } },
    { "trunc", string_truncate, { ARG_INT, ARG_STRING } },
    { 0 },
};
