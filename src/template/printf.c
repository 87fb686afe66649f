/* Reads a format string: %[flags][[index]width][.[index]precision][[index]]verb. */
#include "base/utf8.h"
#include "template/format.h"
#include "template/verb.h"

/* Go takes a larger width or precision for a mistake. */
#define LARGEST_NUMBER 1000000

struct scanner {
    struct buffer *out;
    struct text rest;
    const struct value *arguments;
    size_t count, next;
    bool uses_indexes;  /* so unused arguments are no mistake */
    bool follows_index; /* in this directive */
    bool has_bad_index;
};

/* A number that is far too large swallows the rest of the text. */
static bool read_number(size_t *out, struct text *rest)
{
    size_t length = 0;
    for (*out = 0; length < rest->length && ascii_is_digit(rest->data[length]); length++) {
        if (*out > LARGEST_NUMBER) {
            *rest = text_from(*rest, rest->length);
            *out = 0;
            return false;
        }
        *out = *out * 10 + (size_t)(rest->data[length] - '0');
    }
    *rest = text_from(*rest, length);
    return length > 0;
}

static void read_flags(struct verb *verb, struct scanner *scanner)
{
    for (;;) {
        if (text_take_byte(&scanner->rest, '-'))
            verb->left = true;
        else if (text_take_byte(&scanner->rest, '0'))
            verb->zero = true;
        else if (text_take_byte(&scanner->rest, '+'))
            verb->plus = true;
        else if (text_take_byte(&scanner->rest, ' '))
            verb->space = true;
        else if (text_take_byte(&scanner->rest, '#'))
            verb->sharp = true;
        else
            return;
    }
}

/* Reads "[n]", if it is next. */
static void read_index(struct scanner *scanner)
{
    scanner->follows_index = false;
    if (!text_take_byte(&scanner->rest, '['))
        return;
    scanner->uses_indexes = true;

    size_t close = scanner->rest.length >= 2 ? text_find(scanner->rest, TEXT("]")) : TEXT_NOT_FOUND, index = 0;
    if (close != TEXT_NOT_FOUND) {
        struct text digits = text_slice(scanner->rest, 0, close);
        scanner->rest = text_from(scanner->rest, close + 1);
        scanner->follows_index = read_number(&index, &digits) && !digits.length;
    }
    if (scanner->follows_index && index >= 1 && index <= scanner->count)
        scanner->next = index - 1;
    else
        scanner->has_bad_index = true;
}

/* Takes the argument that a "*" stands for. */
static bool take_number(int64_t *out, struct scanner *scanner)
{
    scanner->follows_index = false;
    if (scanner->next >= scanner->count)
        return false;
    struct value value = value_underlying(scanner->arguments[scanner->next++]);
    if (value.kind != VALUE_INT)
        return false;
    *out = value.integer;
    return *out <= LARGEST_NUMBER && *out >= (value.int_type == GO_UINT64 ? 0 : -LARGEST_NUMBER);
}

static void read_width(struct verb *verb, struct scanner *scanner)
{
    int64_t width;
    read_index(scanner);
    if (!text_take_byte(&scanner->rest, '*')) {
        if (read_number(&verb->width, &scanner->rest) && scanner->follows_index)
            scanner->has_bad_index = true;
    } else if (take_number(&width, scanner)) {
        verb->width = (size_t)(width < 0 ? -width : width);
        verb->left |= width < 0;
    } else {
        buffer_add_string(scanner->out, "%!(BADWIDTH)");
    }
}

static void read_precision(struct verb *verb, struct scanner *scanner)
{
    int64_t precision;
    if (scanner->rest.length < 2 || !text_take_byte(&scanner->rest, '.'))
        return;
    scanner->has_bad_index |= scanner->follows_index;
    read_index(scanner);
    if (!text_take_byte(&scanner->rest, '*')) {
        read_number(&verb->precision, &scanner->rest);
        verb->has_precision = true;
    } else if (take_number(&precision, scanner) && precision >= 0) {
        verb->precision = (size_t)precision;
        verb->has_precision = true;
    } else {
        buffer_add_string(scanner->out, "%!(BADPREC)");
    }
}

/* False if the text ends before the verb's letter. */
static bool read_verb(struct verb *verb, struct scanner *scanner)
{
    scanner->has_bad_index = false;
    read_flags(verb, scanner);
    read_width(verb, scanner);
    read_precision(verb, scanner);
    if (!scanner->follows_index)
        read_index(scanner);
    if (!scanner->rest.length)
        return false;

    verb->letter = utf8_next(&scanner->rest);
    if (verb->letter == 'v' || verb->letter == 'w') {
        verb->go_syntax = verb->sharp;
        verb->field_names = verb->plus;
        verb->sharp = verb->plus = false;
    }
    return true;
}

static int print_directive(struct scanner *scanner, struct error **error)
{
    struct verb verb = { 0 };
    if (!read_verb(&verb, scanner)) {
        buffer_add_string(scanner->out, "%!(NOVERB)");
    } else if (verb.letter == '%') {
        buffer_add_byte(scanner->out, '%');
    } else if (scanner->has_bad_index || scanner->next >= scanner->count) {
        buffer_add_string(scanner->out, "%!");
        utf8_add(scanner->out, verb.letter);
        buffer_add_string(scanner->out, scanner->has_bad_index ? "(BADINDEX)" : "(MISSING)");
    } else {
        return verb_print(scanner->out, &verb, scanner->arguments[scanner->next++], error);
    }
    return 0;
}

static int print_unused(struct buffer *out, const struct value *arguments, size_t count, struct error **error)
{
    for (size_t i = 0; i < count; i++) {
        buffer_add_string(out, i == 0 ? "%!(EXTRA " : ", ");
        if (arguments[i].kind != VALUE_NIL)
            buffer_printf(out, "%s=", value_type_name(arguments[i]));
        if (format_value(out, arguments[i], error) < 0)
            return -1;
    }
    buffer_add_byte(out, ')');
    return 0;
}

int format_printf(struct buffer *out, struct text format, const struct value *arguments, size_t count,
                  struct error **error)
{
    struct scanner scanner = { .out = out, .rest = format, .arguments = arguments, .count = count };
    for (const char *percent; scanner.rest.length && (percent = memchr(scanner.rest.data, '%', scanner.rest.length));) {
        size_t plain = (size_t)(percent - scanner.rest.data);
        buffer_add(out, text_slice(scanner.rest, 0, plain));
        scanner.rest = text_from(scanner.rest, plain + 1);
        if (print_directive(&scanner, error) < 0)
            return -1;
    }
    buffer_add(out, scanner.rest);
    if (scanner.uses_indexes || scanner.next >= count)
        return 0;
    return print_unused(out, arguments + scanner.next, count - scanner.next, error);
}
