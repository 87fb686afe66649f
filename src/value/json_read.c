#include "value/json.h"

#include "base/utf8.h"
#include "gocompat/quote.h"
#include "value/json_string.h"
#include "value/number.h"

struct reader {
    struct arena *arena;
    struct text rest;
    unsigned flags;
    int depth;
    struct text too_large; /* the first number that no float64 holds; Go reports it only if the syntax is sound */
    struct error **error;
};

/* The end of the input looks like a space, as it does to Go, whose messages show it. */
static char peek(const struct reader *reader)
{
    return reader->rest.length ? reader->rest.data[0] : ' ';
}

static void advance(struct reader *reader, size_t count)
{
    reader->rest = text_from(reader->rest, count);
}

static bool take(struct reader *reader, char byte)
{
    bool found = peek(reader) == byte;
    advance(reader, found);
    return found;
}

static void skip_space(struct reader *reader)
{
    for (char byte;
         reader->rest.length && ((byte = peek(reader)) == ' ' || byte == '\n' || byte == '\t' || byte == '\r');)
        advance(reader, 1);
}

static int fail_character(struct reader *reader, const char *where)
{
    return error_set(reader->error, "invalid character %s %s",
                     quote_character(reader->arena, (unsigned char)peek(reader)), where);
}

/* For the places where a space would have been in order. */
static int fail_unexpected(struct reader *reader, const char *where)
{
    return reader->rest.length ? fail_character(reader, where)
                               : error_set(reader->error, "unexpected end of JSON input");
}

static int read_word(struct value *out, struct reader *reader, const char *word, struct value meaning)
{
    for (const char *letter = word; *letter; letter++)
        if (!take(reader, *letter))
            return fail_character(reader, arena_printf(reader->arena, "in literal %s (expecting '%c')", word, *letter));
    *out = meaning;
    return 0;
}

static bool take_digits(struct reader *reader)
{
    size_t before = reader->rest.length;
    while (ascii_is_digit(peek(reader)))
        advance(reader, 1);
    return reader->rest.length < before;
}

static int read_number(struct value *out, struct reader *reader)
{
    struct text number = reader->rest;
    take(reader, '-');
    if (!take(reader, '0') && !take_digits(reader))
        return fail_character(reader, "in numeric literal");
    if (take(reader, '.') && !take_digits(reader))
        return fail_character(reader, "after decimal point in numeric literal");
    if (take(reader, 'e') || take(reader, 'E')) {
        if (!take(reader, '+'))
            take(reader, '-');
        if (!take_digits(reader))
            return fail_character(reader, "in exponent of numeric literal");
    }
    number.length -= reader->rest.length;

    *out = value_int64(0);
    if (reader->flags & JSON_KEEP_INTEGERS && number_parse_int(&out->integer, number, 10) == NUMBER_OK)
        return 0;
    *out = value_float(0);
    if (number_parse_float(&out->real, number) != NUMBER_OK && !reader->too_large.length)
        reader->too_large = number;
    return 0;
}

static int read_code_unit(uint32_t *out, struct reader *reader)
{
    *out = 0;
    for (int i = 0; i < 4; i++, advance(reader, 1)) {
        int digit = ascii_digit_value(peek(reader), 16);
        if (digit < 0)
            return fail_character(reader, "in \\u hexadecimal character escape");
        *out = *out << 4 | (uint32_t)digit;
    }
    return 0;
}

/* Joins a surrogate to the other half of its pair, if that comes next. */
static uint32_t complete_surrogate(struct reader *reader, uint32_t high)
{
    uint64_t low;
    if (high >= 0xDC00 || reader->rest.length < 6 || !text_has_prefix(reader->rest, TEXT("\\u")) ||
        number_parse_uint(&low, text_slice(reader->rest, 2, 6), 16) != NUMBER_OK || low < 0xDC00 || low > 0xDFFF)
        return UTF8_REPLACEMENT;
    advance(reader, 6);
    return 0x10000 + ((high - 0xD800) << 10) + ((uint32_t)low - 0xDC00);
}

static int read_escape(struct buffer *out, struct reader *reader)
{
    if (take(reader, 'u')) {
        uint32_t unit;
        if (read_code_unit(&unit, reader) < 0)
            return -1;
        utf8_add(out, unit >= 0xD800 && unit <= 0xDFFF ? complete_surrogate(reader, unit) : unit);
        return 0;
    }
    for (size_t i = 0; json_escape_letters[i]; i++) {
        if (take(reader, json_escape_letters[i])) {
            buffer_add_byte(out, json_escaped_bytes[i]);
            return 0;
        }
    }
    return fail_character(reader, "in string escape code");
}

static struct text take_plain(struct reader *reader)
{
    struct text plain = text_slice(reader->rest, 0, json_plain_span(reader->rest, false));
    advance(reader, plain.length);
    return plain;
}

/* Starts after the opening quote. A string that needs no decoding is not copied. */
static int read_string(struct text *out, struct reader *reader)
{
    *out = take_plain(reader);
    if (take(reader, '"'))
        return 0;

    cleanup_buffer struct buffer decoded = { 0 };
    buffer_add(&decoded, *out);
    do {
        if (take(reader, '\\')) {
            if (read_escape(&decoded, reader) < 0)
                return -1;
        } else if ((unsigned char)peek(reader) >= 0x80) {
            utf8_add(&decoded, utf8_next(&reader->rest));
        } else {
            return fail_unexpected(reader, "in string literal");
        }
        buffer_add(&decoded, take_plain(reader));
    } while (!take(reader, '"'));
    *out = buffer_finish(&decoded, reader->arena);
    return 0;
}

static bool take_token(struct reader *reader, char byte)
{
    skip_space(reader);
    return take(reader, byte);
}

static int read_value(struct value *out, struct reader *reader);

static int read_array(struct value *out, struct reader *reader)
{
    *out = value_list(list_new(reader->arena, 0));
    if (take_token(reader, ']'))
        return 0;
    do {
        struct value item;
        if (read_value(&item, reader) < 0)
            return -1;
        list_push(reader->arena, out->list, item);
    } while (take_token(reader, ','));
    return take(reader, ']') ? 0 : fail_unexpected(reader, "after array element");
}

static int read_object(struct value *out, struct reader *reader)
{
    *out = value_map(reader->flags & JSON_KEEP_ORDER ? map_new_ordered(reader->arena) : map_new(reader->arena));
    if (take_token(reader, '}'))
        return 0;
    do {
        struct text key;
        struct value member;
        if (!take_token(reader, '"'))
            return fail_unexpected(reader, "looking for beginning of object key string");
        if (read_string(&key, reader) < 0)
            return -1;
        if (!take_token(reader, ':'))
            return fail_unexpected(reader, "after object key");
        if (read_value(&member, reader) < 0)
            return -1;
        map_set(out->map, key, member);
    } while (take_token(reader, ','));
    return take(reader, '}') ? 0 : fail_unexpected(reader, "after object key:value pair");
}

static int read_nested(struct value *out, struct reader *reader, int (*read_contents)(struct value *, struct reader *))
{
    if (reader->depth == MAX_DEPTH)
        return error_set(reader->error, "JSON is nested more than %d levels deep", MAX_DEPTH);
    advance(reader, 1);
    reader->depth++;
    int result = read_contents(out, reader);
    reader->depth--;
    return result;
}

static int read_value(struct value *out, struct reader *reader)
{
    if (value_check_memory(reader->arena, reader->error) < 0)
        return -1;
    if (take_token(reader, '"')) {
        struct text string;
        if (read_string(&string, reader) < 0)
            return -1;
        *out = value_string(string);
        return 0;
    }
    switch (peek(reader)) {
    case '{':
        return read_nested(out, reader, read_object);
    case '[':
        return read_nested(out, reader, read_array);
    case 't':
        return read_word(out, reader, "true", value_bool(true));
    case 'f':
        return read_word(out, reader, "false", value_bool(false));
    case 'n':
        return read_word(out, reader, "null", VALUE_NONE);
    default:
        if (peek(reader) == '-' || ascii_is_digit(peek(reader)))
            return read_number(out, reader);
        return fail_unexpected(reader, "looking for beginning of value");
    }
}

static int read_document(struct value *out, struct reader *reader)
{
    struct value value;
    if (read_value(&value, reader) < 0)
        return -1;
    skip_space(reader);
    if (reader->rest.length)
        return fail_character(reader, "after top-level value");
    if (reader->too_large.length) {
        reader->rest = reader->too_large;
        return error_set(reader->error, "json: cannot unmarshal number %.*s into Go value of type float64",
                         TEXT_ARG(reader->too_large));
    }
    *out = value;
    return 0;
}

int json_read(struct value *out, struct arena *arena, struct text text, unsigned flags, struct error **error)
{
    return read_document(out, &(struct reader){ .arena = arena, .rest = text, .flags = flags, .error = error });
}

int json_read_named(struct value *out, struct arena *arena, struct text text, unsigned flags, const char *name,
                    struct error **error)
{
    struct reader reader = { .arena = arena, .rest = text, .flags = flags, .error = error };
    if (read_document(out, &reader) == 0)
        return 0;
    struct utf8_position position = utf8_position(text, (size_t)(reader.rest.data - text.data));
    return error_wrap(error, "%s:%zu:%zu", name, position.line, position.column);
}

const char *json_kind_name(struct value value)
{
    static const char *const names[] = {
        [VALUE_NIL] = "null",     [VALUE_BOOL] = "bool",     [VALUE_INT] = "number",
        [VALUE_FLOAT] = "number", [VALUE_STRING] = "string", [VALUE_BYTES] = "string",
        [VALUE_LIST] = "array",   [VALUE_MAP] = "object",    [VALUE_STRUCT] = "object",
    };
    return names[value.kind];
}

int json_expect(struct value value, enum value_kind kind, struct error **error)
{
    if (value.kind == kind || value.kind == VALUE_NIL)
        return 0;
    return error_set(error, "json: cannot unmarshal %s into Go value of type %s", json_kind_name(value),
                     kind == VALUE_MAP ? value_type_map.name : value_type_list.name);
}
