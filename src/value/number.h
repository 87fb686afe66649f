/* number.h: numbers to and from text, as Go's strconv does it. */
#pragma once

#include "base/buffer.h"

/* strconv.FormatFloat: `format` is one of e E f g G, and a precision of -1 gives the fewest digits that read back
 * the same. */
void number_format_float(struct buffer *out, double number, char format, int precision);
/* The same for a float32, in format g with the fewest digits. */
void number_format_float32(struct buffer *out, float number);
void number_format_int(struct buffer *out, int64_t number);
void number_format_uint(struct buffer *out, uint64_t number);

/* A number without its sign: `digits` × 10^`exponent`. */
struct number_decimal {
    uint64_t digits;
    int exponent;
};

/* The shortest decimal that reads back as `number`, which has to be finite. */
struct number_decimal number_to_decimal(double number);

enum number_result { NUMBER_OK, NUMBER_MALFORMED, NUMBER_OUT_OF_RANGE };

/* strconv.ParseFloat, ParseInt and ParseUint. Base 0 reads Go's prefixes and underscores. Out of range, *out is the
 * nearest value that fits; malformed, it is 0. */
enum number_result number_parse_float(double *out, struct text text);
enum number_result number_parse_int(int64_t *out, struct text text, int base);
enum number_result number_parse_uint(uint64_t *out, struct text text, int base);
