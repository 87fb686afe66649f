#include "value/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static struct number_decimal round_to_digits(double number, int count)
{
    char printed[32];
    snprintf(printed, sizeof(printed), "%.*e", count - 1, number);
    struct number_decimal decimal = { 0 };
    const char *at = printed;
    for (; *at != 'e'; at++)
        if (*at != '.')
            decimal.digits = decimal.digits * 10 + (uint64_t)(*at - '0');
    decimal.exponent = (int)strtol(at + 1, NULL, 10) - (count - 1);
    return decimal;
}

static bool reads_back(struct number_decimal decimal, double number, bool single)
{
    char printed[40];
    snprintf(printed, sizeof(printed), "%llue%d", (unsigned long long)decimal.digits, decimal.exponent);
    return (single ? strtof(printed, NULL) : strtod(printed, NULL)) == number;
}

static struct number_decimal shortest_decimal(double number, bool single)
{
    if (number < (single ? 0x1p24 : 0x1p53) && number == floor(number))
        return (struct number_decimal){ (uint64_t)number, 0 };

    /* A normal double keeps any DBL_DIG digits, so shorter forms show up there as trailing zeros. */
    for (int count = single || number < DBL_MIN ? 1 : DBL_DIG;; count++) {
        struct number_decimal decimal = round_to_digits(number, count);
        if (reads_back(decimal, number, single))
            return decimal;
        /* At a power of two the gap above is twice the gap below, and the farther neighbour may still do. */
        decimal.digits++;
        if (reads_back(decimal, number, single))
            return decimal;
    }
}

struct number_decimal number_to_decimal(double number)
{
    return shortest_decimal(fabs(number), false);
}

static void add_scientific(struct buffer *out, struct text digits, int point, char letter)
{
    buffer_add_byte(out, digits.data[0]);
    if (digits.length > 1) {
        buffer_add_byte(out, '.');
        buffer_add(out, text_from(digits, 1));
    }
    buffer_printf(out, "%c%+03d", letter, point - 1);
}

static void add_positional(struct buffer *out, struct text digits, int point)
{
    if (point <= 0) {
        buffer_add(out, TEXT("0."));
        buffer_add_repeated(out, '0', (size_t)-point);
        buffer_add(out, digits);
    } else if ((size_t)point < digits.length) {
        buffer_add(out, text_slice(digits, 0, (size_t)point));
        buffer_add_byte(out, '.');
        buffer_add(out, text_from(digits, (size_t)point));
    } else {
        buffer_add(out, digits);
        buffer_add_repeated(out, '0', (size_t)point - digits.length);
    }
}

enum { UINT64_DIGITS = 20 };

static struct text spell(char storage[static UINT64_DIGITS], uint64_t number)
{
    size_t start = UINT64_DIGITS;
    do
        storage[--start] = (char)('0' + number % 10);
    while (number /= 10);
    return (struct text){ storage + start, UINT64_DIGITS - start };
}

static void add_shortest(struct buffer *out, double number, char format, bool single)
{
    if (signbit(number))
        buffer_add_byte(out, '-');
    struct number_decimal decimal = shortest_decimal(fabs(number), single);
    char storage[UINT64_DIGITS];
    struct text digits = spell(storage, decimal.digits);
    int point = (int)digits.length + decimal.exponent;
    while (digits.length > 1 && digits.data[digits.length - 1] == '0')
        digits.length--;

    bool general = format == 'g' || format == 'G';
    if (format == 'f' || (general && point > -4 && point <= 6))
        add_positional(out, digits, point);
    else
        add_scientific(out, digits, point, format == 'E' || format == 'G' ? 'E' : 'e');
}

void number_format_float(struct buffer *out, double number, char format, int precision)
{
    if (isnan(number))
        buffer_add(out, TEXT("NaN"));
    else if (isinf(number))
        buffer_add_string(out, number < 0 ? "-Inf" : "+Inf");
    else if (precision < 0)
        add_shortest(out, number, format, false);
    else
        buffer_printf(out, (const char[]){ '%', '.', '*', format, '\0' }, precision, number);
}

void number_format_float32(struct buffer *out, float number)
{
    if (isfinite(number))
        add_shortest(out, number, 'g', true);
    else
        number_format_float(out, number, 'g', -1);
}

void number_format_uint(struct buffer *out, uint64_t number)
{
    char storage[UINT64_DIGITS];
    buffer_add(out, spell(storage, number));
}

void number_format_int(struct buffer *out, int64_t number)
{
    if (number < 0)
        buffer_add_byte(out, '-');
    number_format_uint(out, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

/* Drops a sign, and tells whether it was a minus. */
static bool take_sign(struct text *rest)
{
    return !text_take_byte(rest, '+') && text_take_byte(rest, '-');
}

static bool take_letter(struct text *rest, char lower_case)
{
    bool found = rest->length && (rest->data[0] | 0x20) == lower_case;
    *rest = text_from(*rest, found);
    return found;
}

/* The base that a leading 0b, 0o or 0x names; 0 if there is none. */
static int prefixed_base(struct text text)
{
    if (text.length < 3 || text.data[0] != '0')
        return 0;
    char letter = (char)(text.data[1] | 0x20);
    return letter == 'b' ? 2 : letter == 'o' ? 8 : letter == 'x' ? 16 : 0;
}

/* An underscore may only stand between two digits, or between a base prefix and a digit. */
static bool underscores_separate_digits(struct text text)
{
    int prefix = prefixed_base(text), base = MAX(prefix, 10);
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] != '_')
            continue;
        bool follows = (prefix && i == 2) || (i > 0 && ascii_digit_value(text.data[i - 1], base) >= 0);
        if (!follows || i + 1 == text.length || ascii_digit_value(text.data[i + 1], base) < 0)
            return false;
    }
    return true;
}

enum number_result number_parse_uint(uint64_t *out, struct text text, int base)
{
    *out = 0;
    if (!text.length)
        return NUMBER_MALFORMED;
    bool literal = base == 0;
    size_t start = literal && prefixed_base(text) ? 2 : 0;
    if (literal)
        base = start ? prefixed_base(text) : text.data[0] == '0' ? 8 : 10;

    uint64_t number = 0;
    for (size_t i = start; i < text.length; i++) {
        if (literal && text.data[i] == '_')
            continue;
        int digit = ascii_digit_value(text.data[i], base);
        if (digit < 0)
            return NUMBER_MALFORMED;
        if (__builtin_mul_overflow(number, base, &number) || __builtin_add_overflow(number, digit, &number)) {
            *out = UINT64_MAX;
            return NUMBER_OUT_OF_RANGE;
        }
    }
    if (literal && !underscores_separate_digits(text))
        return NUMBER_MALFORMED;
    *out = number;
    return NUMBER_OK;
}

enum number_result number_parse_int(int64_t *out, struct text text, int base)
{
    bool negative = take_sign(&text);
    uint64_t magnitude, limit = (uint64_t)INT64_MAX + negative;
    enum number_result result = number_parse_uint(&magnitude, text, base);
    if (magnitude > limit) {
        magnitude = limit;
        result = NUMBER_OUT_OF_RANGE;
    }
    *out = (int64_t)(negative ? -magnitude : magnitude);
    return result;
}

/* Drops digits and underscores, and counts the digits. */
static size_t take_digits(struct text *rest, int base)
{
    size_t count = 0;
    for (; rest->length && (rest->data[0] == '_' || ascii_digit_value(rest->data[0], base) >= 0);
         *rest = text_from(*rest, 1))
        count += rest->data[0] != '_';
    return count;
}

static bool is_unsigned_float(struct text text)
{
    bool hex = prefixed_base(text) == 16;
    struct text rest = text_from(text, hex ? 2 : 0);
    size_t digits = take_digits(&rest, hex ? 16 : 10);
    if (text_take_byte(&rest, '.'))
        digits += take_digits(&rest, hex ? 16 : 10);
    if (take_letter(&rest, hex ? 'p' : 'e')) {
        take_sign(&rest);
        if (!take_digits(&rest, 10))
            return false;
    } else if (hex) {
        return false;
    }
    return digits && !rest.length && underscores_separate_digits(text);
}

enum number_result number_parse_float(double *out, struct text text)
{
    *out = 0;
    if (text_equal_ignoring_case(text, TEXT("nan"))) {
        *out = NAN;
        return NUMBER_OK;
    }
    double sign = take_sign(&text) ? -1 : 1;
    uint64_t whole;
    if (number_parse_uint(&whole, text, 10) == NUMBER_OK) {
        *out = sign * (double)whole;
        return NUMBER_OK;
    }
    if (text_equal_ignoring_case(text, TEXT("inf")) || text_equal_ignoring_case(text, TEXT("infinity"))) {
        *out = sign * INFINITY;
        return NUMBER_OK;
    }
    if (!is_unsigned_float(text))
        return NUMBER_MALFORMED;

    cleanup_buffer struct buffer plain = { 0 };
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] != '_')
            buffer_add_byte(&plain, text.data[i]);
    *out = sign * strtod(buffer_string(&plain), NULL);
    return isinf(*out) ? NUMBER_OUT_OF_RANGE : NUMBER_OK;
}
