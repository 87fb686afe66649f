#include "template/verb.h"

#include "base/utf8.h"
#include "gocompat/quote.h"
#include "gocompat/unicode.h"
#include "value/number.h"

#include <inttypes.h>
#include <math.h>

#define DEFAULT_PRECISION 6
#define FRACTION_BITS 52
#define SMALLEST_EXPONENT (-1074)

static const char lower_digits[] = "0123456789abcdef", upper_digits[] = "0123456789ABCDEF";

static bool is_one_of(uint32_t letter, const char *letters)
{
    return letter > 0 && letter < 0x80 && strchr(letters, (int)letter);
}

static void insert_repeated(struct buffer *out, size_t position, char byte, size_t count)
{
    buffer_reserve(out, count);
    memmove(out->data + position + count, out->data + position, out->length - position);
    memset(out->data + position, byte, count);
    out->length += count;
}

/* Zeros go after the first `sign_length` bytes. */
static void pad_with(struct buffer *out, const struct verb *verb, size_t start, bool zeros, size_t sign_length)
{
    size_t length = verb->width ? utf8_count(text_from(buffer_text(out), start)) : 0;
    if (length >= verb->width)
        return;
    if (verb->left)
        buffer_add_repeated(out, ' ', verb->width - length);
    else
        insert_repeated(out, zeros ? start + sign_length : start, zeros ? '0' : ' ', verb->width - length);
}

void verb_pad(struct buffer *out, const struct verb *verb, size_t start)
{
    pad_with(out, verb, start, verb->zero, 0);
}

bool verb_print_bool(struct buffer *out, const struct verb *verb, bool boolean)
{
    if (verb->letter != 'v' && verb->letter != 't')
        return false;
    size_t start = out->length;
    buffer_add_string(out, boolean ? "true" : "false");
    verb_pad(out, verb, start);
    return true;
}

static size_t add_sign(struct buffer *out, const struct verb *verb, bool is_negative)
{
    if (!is_negative && !verb->plus && !verb->space)
        return 0;
    buffer_add_string(out, is_negative ? "-" : verb->plus ? "+" : " ");
    return 1;
}

static void add_digits(struct buffer *out, uint64_t number, unsigned base, const char *alphabet, size_t at_least)
{
    char digits[64];
    size_t count = 0;
    do
        digits[sizeof(digits) - ++count] = alphabet[number % base];
    while (number /= base);
    if (at_least > count)
        buffer_add_repeated(out, '0', at_least - count);
    buffer_add(out, (struct text){ digits + sizeof(digits) - count, count });
}

/* Unlike C, Go does not count a prefix such as 0x towards a width that is filled with zeros. */
static void add_number(struct buffer *out, const struct verb *verb, uint64_t magnitude, bool is_negative, unsigned base)
{
    if (verb->has_precision && verb->precision == 0 && magnitude == 0)
        return;
    size_t sign_length = add_sign(out, verb, is_negative), at_least = verb->precision;
    if (!verb->has_precision && verb->zero && !verb->left && verb->width)
        at_least = verb->width - sign_length;

    if (verb->letter == 'O')
        buffer_add_string(out, "0o");
    if (verb->sharp && (base == 2 || base == 16))
        buffer_printf(out, "0%c", (char)verb->letter);
    size_t start = out->length;
    add_digits(out, magnitude, base, verb->letter == 'X' ? upper_digits : lower_digits, at_least);
    if (verb->sharp && base == 8 && out->data[start] != '0')
        insert_repeated(out, start, '0', 1);
}

static void add_code_point_name(struct buffer *out, const struct verb *verb, uint64_t number)
{
    buffer_add_string(out, "U+");
    add_digits(out, number, 16, upper_digits, MAX(verb->precision, 4));
    if (verb->sharp && utf8_can_encode(number) && unicode_is_printable((uint32_t)number)) {
        buffer_add_string(out, " '");
        utf8_add(out, (uint32_t)number);
        buffer_add_byte(out, '\'');
    }
}

/* The + flag: what is printable but not ASCII is escaped too. */
static void add_in_quotes(struct buffer *out, const struct verb *verb, struct text text, char mark)
{
    if (!verb->plus) {
        quote_add(out, text, mark);
        return;
    }
    cleanup_buffer struct buffer quoted = { 0 };
    quote_add(&quoted, text, mark);
    for (struct text rest = buffer_text(&quoted); rest.length;) {
        uint32_t code_point = utf8_next(&rest);
        if (code_point < 0x80)
            buffer_add_byte(out, (char)code_point);
        else
            buffer_printf(out, code_point <= 0xFFFF ? "\\u%04x" : "\\U%08x", code_point);
    }
}

static void print_character(struct buffer *out, const struct verb *verb, uint64_t number)
{
    size_t start = out->length;
    cleanup_buffer struct buffer character = { 0 };
    utf8_add(&character, utf8_can_encode(number) ? (uint32_t)number : UTF8_REPLACEMENT);
    if (verb->letter == 'c')
        buffer_add(out, buffer_text(&character));
    else
        add_in_quotes(out, verb, buffer_text(&character), '\'');
    verb_pad(out, verb, start);
}

bool verb_print_integer(struct buffer *out, const struct verb *verb, struct value integer)
{
    bool is_signed = integer.int_type == GO_INT || integer.int_type == GO_INT64;
    bool is_negative = is_signed && integer.integer < 0;
    uint64_t bits = (uint64_t)integer.integer, magnitude = is_negative ? -bits : bits;
    size_t start = out->length;
    switch (verb->letter) {
    case 'v':
    case 'd':
        if (verb->go_syntax && !is_signed) {
            struct verb hexadecimal = *verb;
            hexadecimal.letter = 'x';
            hexadecimal.sharp = true;
            return verb_print_integer(out, &hexadecimal, integer);
        }
        add_number(out, verb, magnitude, is_negative, 10);
        break;
    case 'b':
        add_number(out, verb, magnitude, is_negative, 2);
        break;
    case 'o':
    case 'O':
        add_number(out, verb, magnitude, is_negative, 8);
        break;
    case 'x':
    case 'X':
        add_number(out, verb, magnitude, is_negative, 16);
        break;
    case 'U':
        add_code_point_name(out, verb, bits);
        break;
    case 'c':
    case 'q':
        print_character(out, verb, bits);
        return true;
    default:
        return false;
    }
    pad_with(out, verb, start, false, 0);
    return true;
}

/* %b: a whole number and a power of two. */
static void add_binary_float(struct buffer *out, double magnitude)
{
    int exponent = magnitude == 0 ? SMALLEST_EXPONENT : MAX(ilogb(magnitude) - FRACTION_BITS, SMALLEST_EXPONENT);
    buffer_printf(out, "%" PRIu64 "p%+d", (uint64_t)ldexp(magnitude, -exponent), exponent);
}

/* %x: like C's %a, but the leading digit is always 1 and the exponent has two digits. */
static void add_hexadecimal_float(struct buffer *out, double magnitude, bool is_upper, int precision)
{
    int exponent = magnitude == 0 ? 0 : ilogb(magnitude);
    int digits = precision < 0 ? FRACTION_BITS / 4 : MIN(precision, FRACTION_BITS / 4);
    uint64_t mantissa = (uint64_t)nearbyint(ldexp(magnitude, 4 * digits - exponent));
    if (mantissa >> (4 * digits) > 1) {
        mantissa >>= 1;
        exponent++;
    }
    for (; precision < 0 && digits > 0 && mantissa % 16 == 0; digits--)
        mantissa /= 16;

    buffer_add_string(out, is_upper ? "0X" : "0x");
    size_t start = out->length;
    add_digits(out, mantissa, 16, is_upper ? upper_digits : lower_digits, (size_t)digits + 1);
    if (digits > 0)
        insert_repeated(out, start + 1, '.', 1);
    if (precision > digits)
        buffer_add_repeated(out, '0', (size_t)(precision - digits));
    buffer_printf(out, "%c%+03d", is_upper ? 'P' : 'p', exponent);
}

/* The # flag: the number from `start` on gets a decimal point, and zeros until `wanted` digits are significant. */
static void force_decimal_point(struct buffer *out, size_t start, const char *exponent_marks, size_t wanted)
{
    size_t end = start, significant = 0;
    bool has_point = false;
    for (; end < out->length && !strchr(exponent_marks, out->data[end]); end++) {
        if (out->data[end] == '.')
            has_point = true;
        else if (significant || out->data[end] != '0')
            significant++;
    }
    if (!has_point) {
        significant = MAX(significant, 1);
        insert_repeated(out, end++, '.', 1);
    }
    if (wanted > significant)
        insert_repeated(out, end, '0', wanted - significant);
}

static void add_finite_float(struct buffer *out, const struct verb *verb, double magnitude)
{
    char letter = (char)(verb->letter == 'v' ? 'g' : verb->letter == 'F' ? 'f' : verb->letter);
    bool is_hexadecimal = letter == 'x' || letter == 'X';
    int precision = verb->has_precision ? (int)verb->precision : strchr("eEf", letter) ? DEFAULT_PRECISION : -1;
    size_t start = out->length;
    if (letter == 'b')
        add_binary_float(out, magnitude);
    else if (is_hexadecimal)
        add_hexadecimal_float(out, magnitude, letter == 'X', precision);
    else
        number_format_float(out, magnitude, letter, precision);

    if (verb->sharp && letter != 'b') {
        size_t wanted = !strchr("gGx", letter) ? 0 : precision < 0 ? DEFAULT_PRECISION : (size_t)precision;
        force_decimal_point(out, start, is_hexadecimal ? "pP" : "eE", wanted);
    }
}

bool verb_print_float(struct buffer *out, const struct verb *verb, double real)
{
    if (!is_one_of(verb->letter, "vfgeFGEbxX"))
        return false;
    size_t start = out->length, sign_length = add_sign(out, verb, signbit(real) && !isnan(real));
    if (isnan(real))
        buffer_add_string(out, "NaN");
    else if (isinf(real))
        buffer_add_string(out, sign_length ? "Inf" : "+Inf");
    else
        add_finite_float(out, verb, fabs(real));
    pad_with(out, verb, start, verb->zero && isfinite(real), sign_length);
    return true;
}

static void add_hexadecimal_bytes(struct buffer *out, const struct verb *verb, struct text bytes)
{
    size_t count = verb->has_precision ? MIN(verb->precision, bytes.length) : bytes.length;
    for (size_t i = 0; i < count; i++) {
        if (verb->space && i > 0)
            buffer_add_byte(out, ' ');
        if (verb->sharp && (verb->space || i == 0))
            buffer_add_string(out, verb->letter == 'X' ? "0X" : "0x");
        add_digits(out, (unsigned char)bytes.data[i], 16, verb->letter == 'X' ? upper_digits : lower_digits, 2);
    }
}

static struct text truncated(const struct verb *verb, struct text text)
{
    if (!verb->has_precision)
        return text;
    struct text rest = text;
    for (size_t i = 0; i < verb->precision && rest.length; i++)
        utf8_next(&rest);
    return text_slice(text, 0, text.length - rest.length);
}

static bool can_be_raw(struct text text)
{
    for (struct text rest = text; rest.length;) {
        uint32_t code_point = utf8_next(&rest);
        if ((code_point < ' ' && code_point != '\t') || code_point == '`' || code_point == 0x7F || code_point == 0xFEFF)
            return false;
    }
    return utf8_is_valid(text);
}

static void add_quoted(struct buffer *out, const struct verb *verb, struct text text)
{
    if (verb->sharp && can_be_raw(text))
        buffer_printf(out, "`%.*s`", TEXT_ARG(text));
    else
        add_in_quotes(out, verb, text, '"');
}

bool verb_print_string(struct buffer *out, const struct verb *verb, struct text text)
{
    size_t start = out->length;
    if (verb->letter == 'q' || (verb->letter == 'v' && verb->go_syntax))
        add_quoted(out, verb, truncated(verb, text));
    else if (verb->letter == 's' || verb->letter == 'v')
        buffer_add(out, truncated(verb, text));
    else if (verb->letter == 'x' || verb->letter == 'X')
        add_hexadecimal_bytes(out, verb, text);
    else
        return false;
    verb_pad(out, verb, start);
    return true;
}
