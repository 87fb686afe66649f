#include "template/literal.h"

#include "base/utf8.h"
#include "gocompat/quote.h"
#include "value/number.h"

#include <math.h>

const struct value_type literal_type_complex = {
    .name = "complex128",
    .kind = "complex128",
    .fields = (const struct value_field[]){ { .name = "(real)" }, { .name = "(imaginary)" }, { 0 } },
};

/* One character of a literal. \x and octal escapes stand for a byte, not a code point. */
struct character {
    uint32_t value;
    bool is_byte;
};

static bool read_digits(struct character *out, struct text *rest, size_t count, int base, bool is_byte)
{
    uint64_t number;
    if (rest->length < count || number_parse_uint(&number, text_slice(*rest, 0, count), base) != NUMBER_OK)
        return false;
    *rest = text_from(*rest, count);
    *out = (struct character){ (uint32_t)number, is_byte };
    return is_byte ? number <= 0xFF : utf8_can_encode(number);
}

static bool read_character(struct character *out, struct text *rest, char quote)
{
    *out = (struct character){ .value = utf8_next(rest) };
    if (out->value != '\\')
        return true;
    if (!rest->length)
        return false;

    char letter = rest->data[0];
    if (ascii_digit_value(letter, 8) >= 0)
        return read_digits(out, rest, 3, 8, true);
    *rest = text_from(*rest, 1);
    if (letter == 'x')
        return read_digits(out, rest, 2, 16, true);
    if (letter == 'u' || letter == 'U')
        return read_digits(out, rest, letter == 'u' ? 4 : 8, 16, false);

    static const char control_letters[] = "abtnvfr";
    const char *control = letter ? strchr(control_letters, letter) : NULL;
    out->value = (uint32_t)(control ? '\a' + (control - control_letters) : letter);
    return control || letter == '\\' || letter == quote;
}

static int unquote_string(struct text *out, struct arena *arena, struct text literal, struct error **error)
{
    struct text rest = text_slice(literal, 1, literal.length - 1);
    bool is_raw = literal.data[0] == '`';
    if (!memchr(rest.data, is_raw ? '\r' : '\\', rest.length) && (is_raw || utf8_is_valid(rest))) {
        *out = rest;
        return 0;
    }

    cleanup_buffer struct buffer bytes = { 0 };
    if (is_raw) {
        for (struct text part; text_split(&part, &rest, '\r');)
            buffer_add(&bytes, part);
    }
    while (!is_raw && rest.length) {
        struct character character;
        if (!read_character(&character, &rest, '"'))
            return error_set(error, "invalid syntax");
        if (character.is_byte)
            buffer_add_byte(&bytes, (char)character.value);
        else
            utf8_add(&bytes, character.value);
    }
    *out = buffer_finish(&bytes, arena);
    return 0;
}

static int unquote_character(uint32_t *out, struct text literal, struct error **error)
{
    struct text rest = text_slice(literal, 1, literal.length - 1);
    struct character character;
    if (!rest.length || !read_character(&character, &rest, '\''))
        return error_set(error, "invalid syntax");
    if (rest.length)
        return error_set(error, "malformed character constant: %.*s", TEXT_ARG(literal));
    *out = character.value;
    return 0;
}

static bool contains_any(struct text text, const char *bytes)
{
    for (; *bytes; bytes++) {
        if (memchr(text.data, *bytes, text.length))
            return true;
    }
    return false;
}

/* Reads "2i" or "1+2i", given without the "i". */
static bool read_complex(struct value *out, struct arena *arena, struct text text)
{
    size_t split = text.length;
    while (split > 0 && !(strchr("+-", text.data[split]) && !strchr("eEpP", text.data[split - 1])))
        split--;

    double real = 0, imaginary;
    if ((split && number_parse_float(&real, text_slice(text, 0, split)) != NUMBER_OK) ||
        number_parse_float(&imaginary, text_from(text, split)) != NUMBER_OK)
        return false;
    *out = value_struct_new(arena, &literal_type_complex, NULL);
    out->structure->fields[0] = value_float(real);
    out->structure->fields[1] = value_float(imaginary);
    return true;
}

static int read_number(struct value *out, struct arena *arena, struct text text, struct error **error)
{
    if (text_has_suffix(text, TEXT("i")) && read_complex(out, arena, text_slice(text, 0, text.length - 1)))
        return 0;

    /* Go spares only unsigned hexadecimal from this test, so -0x1e is a float. */
    bool is_hexadecimal = text_has_prefix(text, TEXT("0x")) || text_has_prefix(text, TEXT("0X"));
    bool looks_real = contains_any(text, is_hexadecimal ? "pP" : ".eEpP");

    int64_t integer;
    uint64_t large;
    double real;
    if (number_parse_int(&integer, text, 0) == NUMBER_OK)
        *out = looks_real ? value_float((double)integer) : value_int(integer);
    else if (number_parse_uint(&large, text, 0) == NUMBER_OK)
        *out = (struct value){ .kind = VALUE_INT, .int_type = GO_UINT64, .integer = (int64_t)large };
    else if (number_parse_float(&real, text) != NUMBER_OK)
        return error_set(error, "illegal number syntax: %s", quote_text(arena, text));
    else if (!looks_real)
        return error_set(error, "integer overflow: %s", quote_text(arena, text));
    else
        *out = value_float(real);
    return 0;
}

int literal_read(struct value *out, struct arena *arena, const struct token *token, struct error **error)
{
    struct text string;
    uint32_t character;
    switch (token->kind) {
    case TOKEN_STRING:
        if (unquote_string(&string, arena, token->text, error) < 0)
            return -1;
        *out = value_string(string);
        return 0;
    case TOKEN_CHARACTER:
        if (unquote_character(&character, token->text, error) < 0)
            return -1;
        *out = value_int(character);
        return 0;
    case TOKEN_BOOL:
        *out = value_bool(text_is(token->text, "true"));
        return 0;
    default:
        return read_number(out, arena, token->text, error);
    }
}

bool literal_to_float(double *out, struct value literal)
{
    if (value_is_complex(literal) && literal.structure->fields[1].real == 0)
        literal = literal.structure->fields[0];
    if (literal.kind == VALUE_FLOAT)
        *out = literal.real;
    else if (literal.kind == VALUE_INT)
        *out = literal.int_type == GO_UINT64 ? (double)(uint64_t)literal.integer : (double)literal.integer;
    else
        return false;
    return true;
}

bool literal_to_int(int64_t *out, struct value literal)
{
    if (literal.kind == VALUE_INT) {
        *out = literal.integer;
        return literal.int_type != GO_UINT64;
    }
    double real;
    if (!literal_to_float(&real, literal) || real != trunc(real) || real < -0x1p63 || real >= 0x1p63)
        return false;
    *out = (int64_t)real;
    return true;
}

bool literal_to_uint(uint64_t *out, struct value literal)
{
    if (literal.kind == VALUE_INT) {
        *out = (uint64_t)literal.integer;
        return literal.int_type == GO_UINT64 || literal.integer >= 0;
    }
    double real;
    if (!literal_to_float(&real, literal) || real != trunc(real) || real < 0 || real >= 0x1p64)
        return false;
    *out = (uint64_t)real;
    return true;
}
