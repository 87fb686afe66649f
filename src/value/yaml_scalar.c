#include "value/yaml_scalar.h"

#include "base/clock.h"
#include "value/number.h"
#include "value/writing.h"
#include "value/yaml.h"

#include <math.h>

#define WORD(spelling, ...)                 \
    {                                       \
        { spelling, sizeof(spelling) - 1 }, \
        {                                   \
            __VA_ARGS__                     \
        }                                   \
    }
#define WORDS(lower, title, upper, ...) WORD(lower, __VA_ARGS__), WORD(title, __VA_ARGS__), WORD(upper, __VA_ARGS__)

static const struct word {
    struct text spelling;
    struct value meaning;
} words[] = {
    WORDS("true", "True", "TRUE", VALUE_BOOL, .boolean = true),
    WORDS("false", "False", "FALSE", VALUE_BOOL, .boolean = false),
    WORDS("null", "Null", "NULL", VALUE_NIL),
    WORDS("yes", "Yes", "YES", VALUE_BOOL, .boolean = true),
    WORDS("no", "No", "NO", VALUE_BOOL, .boolean = false),
    WORDS("on", "On", "ON", VALUE_BOOL, .boolean = true),
    WORDS("off", "Off", "OFF", VALUE_BOOL, .boolean = false),
    WORD("y", VALUE_BOOL, .boolean = true),
    WORD("Y", VALUE_BOOL, .boolean = true),
    WORD("n", VALUE_BOOL, .boolean = false),
    WORD("N", VALUE_BOOL, .boolean = false),
    WORD("~", VALUE_NIL),
    WORDS(".nan", ".NaN", ".NAN", VALUE_FLOAT, .real = NAN),
    WORDS(".inf", ".Inf", ".INF", VALUE_FLOAT, .real = INFINITY),
    WORDS("+.inf", "+.Inf", "+.INF", VALUE_FLOAT, .real = INFINITY),
    WORDS("-.inf", "-.Inf", "-.INF", VALUE_FLOAT, .real = -INFINITY),
};

/* Spares most scalars the walk through the table. */
static bool may_be_word(struct text text)
{
    return text.length <= strlen("false") && strchr("tTfFnNyYoO~.+-", text.data[0]) &&
           (text.length == 1 || strchr("rRaAuUeEoOnNfFiI.", text.data[1]));
}

static bool is_made_of(struct text text, struct text characters)
{
    text_take_span(&text, characters);
    return !text.length;
}

static bool read_number(struct value *out, struct text text)
{
    *out = value_int64(0);
    if (number_parse_int(&out->integer, text, 0) == NUMBER_OK)
        return true;
    /* Helm's reader also takes a sign after the prefix of a binary number. */
    if (text_has_prefix(text, TEXT("0b")) && number_parse_int(&out->integer, text_from(text, 2), 2) == NUMBER_OK)
        return true;
    uint64_t large;
    if (number_parse_uint(&large, text, 0) == NUMBER_OK) {
        *out = (struct value){ .kind = VALUE_INT, .int_type = GO_UINT64, .integer = (int64_t)large };
        return true;
    }
    *out = value_float(0);
    return is_made_of(text, TEXT("0123456789.eE+-")) && number_parse_float(&out->real, text) == NUMBER_OK;
}

static bool read_number_with_underscores(struct value *out, struct text text)
{
    if (!memchr(text.data, '_', text.length))
        return read_number(out, text);
    cleanup_buffer struct buffer plain = { 0 };
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] != '_')
            buffer_add_byte(&plain, text.data[i]);
    return read_number(out, buffer_text(&plain));
}

struct value yaml_resolve(struct text text)
{
    if (!text.length)
        return VALUE_NONE;
    char first = text.data[0];
    if (may_be_word(text))
        for (const struct word *word = words; word < words + ARRAY_LENGTH(words); word++)
            if (word->spelling.data[0] == first && text_equal(word->spelling, text))
                return word->meaning;

    struct value number = value_float(0);
    if (first == '.' && number_parse_float(&number.real, text) == NUMBER_OK)
        return number;
    if ((ascii_is_digit(first) || first == '-' || first == '+') && read_number_with_underscores(&number, text))
        return number;
    return value_string(text);
}

static bool take(struct text *rest, const char *choices)
{
    bool found = rest->length && text_contains_byte(text_of(choices), rest->data[0]);
    *rest = text_from(*rest, found);
    return found;
}

/* Takes a number of `fewest` to `most` digits; -1 if there is none. */
static int take_field(struct text *rest, size_t fewest, size_t most)
{
    int field = 0;
    size_t length = 0;
    for (; length < MIN(most, rest->length) && ascii_is_digit(rest->data[length]); length++)
        field = field * 10 + (rest->data[length] - '0');
    *rest = text_from(*rest, length);
    return length < fewest ? -1 : field;
}

static bool take_between(struct text *rest, size_t fewest_digits, int low, int high)
{
    int field = take_field(rest, fewest_digits, 2);
    return field >= low && field <= high;
}

static bool take_date(struct text *rest)
{
    int year = take_field(rest, 4, 4);
    int month = year >= 0 && take(rest, "-") ? take_field(rest, 1, 2) : -1;
    return month >= 0 && take(rest, "-") && date_exists(year, month, take_field(rest, 1, 2));
}

static bool take_time(struct text *rest)
{
    if (!(take_between(rest, 1, 0, 23) && take(rest, ":") && take_between(rest, 1, 0, 59) && take(rest, ":") &&
          take_between(rest, 1, 0, 59)))
        return false;
    if (rest->length > 1 && ascii_is_digit(rest->data[1]) && take(rest, ".,"))
        text_take_digits(rest);
    return true;
}

static bool take_zone(struct text *rest)
{
    return take(rest, "Z") ||
           (take(rest, "+-") && take_between(rest, 2, 0, 24) && take(rest, ":") && take_between(rest, 2, 0, 60));
}

bool yaml_is_timestamp(struct text text)
{
    if (!take_date(&text))
        return false;
    if (take(&text, "Tt"))
        return take_time(&text) && take_zone(&text) && !text.length;
    if (!text_take_span(&text, TEXT(" ")).length)
        return !text.length;
    return take_time(&text) && !text.length;
}

/* Such as 1:30 or 190:20:30.15, which Helm reads as text but other readers take for numbers. */
static bool is_sexagesimal(struct text text)
{
    take(&text, "+-");
    if (!take(&text, ASCII_DIGITS))
        return false;
    text_take_span(&text, TEXT("0123456789_"));
    if (!text_has_prefix(text, TEXT(":")))
        return false;
    while (take(&text, ":"))
        if (!take_between(&text, 1, 0, 59))
            return false;
    return !text.length || (take(&text, ".") && is_made_of(text, TEXT("0123456789_")));
}

bool yaml_is_ambiguous(struct text text)
{
    if (yaml_resolve(text).kind != VALUE_STRING)
        return true;
    return text.data[0] <= '9' && (yaml_is_timestamp(text) || is_sexagesimal(text));
}

void yaml_add_float(struct buffer *out, double number, bool single)
{
    if (single)
        number = (float)number;
    if (isnan(number))
        buffer_add(out, TEXT(".nan"));
    else if (isinf(number))
        buffer_add(out, number < 0 ? TEXT("-.inf") : TEXT(".inf"));
    else if (single)
        number_format_float32(out, (float)number);
    else
        number_format_float(out, number, 'g', -1);
}

struct text yaml_scalar_text(struct arena *arena, struct value scalar)
{
    cleanup_buffer struct buffer text = { 0 };
    if (scalar.kind == VALUE_FLOAT)
        yaml_add_float(&text, scalar.real, true);
    else if (scalar.kind == VALUE_BOOL || scalar.kind == VALUE_INT)
        writing_add_literal(&text, scalar);
    else
        return value_text(scalar);
    return buffer_finish(&text, arena);
}
