#include "value/toml_scalar.h"

#include "base/utf8.h"
#include "gocompat/quote.h"
#include "value/number.h"

#include <math.h>

#define BARE_KEY_CHARACTERS ASCII_LETTERS ASCII_DIGITS "_-"

/* The escapes that are a backslash and one letter, and the bytes that they stand for. */
static const char escape_letters[] = "btnfr\"\\", escaped_bytes[] = "\b\t\n\f\r\"\\";

static bool is_one_of(char character, const char *characters)
{
    return text_contains_byte(text_of(characters), character);
}

static size_t span(struct text text, const char *characters)
{
    return text_take_span(&text, text_of(characters)).length;
}

static struct text take_bytes(struct toml_input *input, size_t count)
{
    struct text taken = text_slice(input->rest, 0, count);
    input->rest = text_from(input->rest, count);
    return taken;
}

bool toml_take(struct toml_input *input, const char *expected)
{
    return text_take(&input->rest, text_of(expected));
}

struct text toml_take_any(struct toml_input *input, const char *characters)
{
    return text_take_span(&input->rest, text_of(characters));
}

const char *toml_next_quoted(const struct toml_input *input)
{
    struct text rest = input->rest;
    return quote_character(input->arena, rest.length ? utf8_next(&rest) : 0);
}

int toml_fail(const struct toml_input *input, const char *format, ...)
{
    size_t line = utf8_position(input->text, input->text.length - input->rest.length).line;
    cleanup_buffer struct buffer key = { 0 }, message = { 0 };
    for (size_t i = 0; i < input->path.count; i++)
        buffer_printf(&key, "%s%.*s", i ? "." : "", TEXT_ARG(input->path.items[i]));

    buffer_printf(&message, "toml: line %zu", line);
    if (key.length)
        buffer_printf(&message, " (last key %s)", quote_text(input->arena, buffer_text(&key)));
    buffer_add(&message, TEXT(": "));
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    return error_set(input->error, "%s", buffer_string(&message));
}

/* Starts at the letter of \x, \u or \U. `string` is the start of the string, which Helm's message shows. */
static int read_code_point(struct buffer *out, struct toml_input *input, const char *string)
{
    char letter = take_bytes(input, 1).data[0];
    size_t wanted = letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
    struct text digits = take_bytes(input, MIN(span(input->rest, ASCII_DIGITS "abcdefABCDEF"), wanted));
    if (digits.length < wanted) {
        struct text seen = { string, (size_t)(input->rest.data - string) + (input->rest.length > 0) };
        return toml_fail(input, "expected %s hexadecimal digits after '\\%c', but got %s instead",
                         wanted == 2   ? "two"
                         : wanted == 4 ? "four"
                                       : "eight",
                         letter, quote_text(input->arena, seen));
    }
    uint64_t code_point;
    number_parse_uint(&code_point, digits, 16);
    if (!utf8_can_encode(code_point))
        return toml_fail(input, "Escaped character '\\u%.*s' is not valid UTF-8.", TEXT_ARG(digits));
    utf8_add(out, (uint32_t)code_point);
    return 0;
}

/* Starts after the backslash. */
static int read_escape(struct buffer *out, struct toml_input *input, const char *string, bool multiline)
{
    char letter = toml_peek(input);
    struct text after_blanks = text_from(input->rest, span(input->rest, " \t\r"));
    if (is_one_of(letter, "xuU"))
        return read_code_point(out, input, string);
    if (multiline && text_has_prefix(after_blanks, TEXT("\n")))
        toml_take_any(input, " \t\r\n");
    else if (toml_take(input, "e"))
        buffer_add_byte(out, 0x1B);
    else if (is_one_of(letter, escape_letters))
        buffer_add_byte(out, escaped_bytes[strchr(escape_letters, take_bytes(input, 1).data[0]) - escape_letters]);
    else
        return toml_fail(input, "invalid escape in string '\\%.*s'", (int)MIN(input->rest.length, 1), input->rest.data);
    return 0;
}

/* Starts after the opening `delimiter`, which is one quote or three of either kind. */
static int read_string(struct text *out, struct toml_input *input, const char *delimiter)
{
    bool multiline = delimiter[1], literal = delimiter[0] == '\'';
    const char *start = input->rest.data, *other_quote = literal ? "\"" : "'";
    if (multiline && !toml_take(input, "\n"))
        toml_take(input, "\r\n");

    cleanup_buffer struct buffer string = { 0 };
    while (!toml_take(input, delimiter)) {
        if (!input->rest.length)
            return toml_fail(input, "unexpected EOF; expected %s%s%s", other_quote, delimiter, other_quote);
        if (!multiline && is_one_of(toml_peek(input), "\r\n"))
            return toml_fail(input, "strings cannot contain newlines");
        if (literal || !toml_take(input, "\\"))
            buffer_add(&string, take_bytes(input, 1));
        else if (read_escape(&string, input, start, multiline) < 0)
            return -1;
    }
    /* Up to two quotes may stand right before the closing three. */
    struct text quotes = multiline ? toml_take_any(input, delimiter) : TEXT("");
    if (quotes.length > 2)
        return toml_fail(input, "unexpected %s%s%s%s", other_quote, delimiter, delimiter, other_quote);
    buffer_add(&string, quotes);
    *out = buffer_finish(&string, input->arena);
    return 0;
}

int toml_read_name(struct text *out, struct toml_input *input)
{
    if (toml_take(input, "\""))
        return read_string(out, input, "\"");
    if (toml_take(input, "'"))
        return read_string(out, input, "'");
    *out = toml_take_any(input, BARE_KEY_CHARACTERS);
    if (!out->length)
        out->data = NULL;
    return 0;
}

/* Spells any of TOML's dates and times as RFC 3339, with a Z where it has no zone. Returns the zone's name. */
static const char *complete_time(struct buffer *out, struct text word)
{
    bool has_date = word.length >= 10 && word.data[4] == '-';
    buffer_add(out, has_date ? text_slice(word, 0, 10) : TEXT("0000-01-01"));
    if (has_date && word.length == 10) {
        buffer_add(out, TEXT("T00:00:00Z"));
        return "date-local";
    }
    buffer_add_byte(out, !has_date || is_one_of(word.data[10], "t ") ? 'T' : word.data[10]);
    struct text rest = text_from(word, has_date ? 11 : 0);
    size_t clock_length = span(rest, ASCII_DIGITS ":.");
    buffer_add(out, text_slice(rest, 0, clock_length));
    if (clock_length == strlen("00:00"))
        buffer_add(out, TEXT(":00"));

    struct text zone = text_from(rest, clock_length);
    bool is_utc = text_equal_ignoring_case(zone, TEXT("Z"));
    buffer_add(out, is_utc || !zone.length ? TEXT("Z") : zone);
    if (!has_date)
        return zone.length ? NULL : "time-local";
    return is_utc ? "UTC" : zone.length ? "" : "datetime-local";
}

static int read_time(struct value *out, struct toml_input *input)
{
    struct text word = toml_take_any(input, ASCII_DIGITS "-+:.TtZz ");
    word = text_trim_end(word);
    cleanup_buffer struct buffer complete = { 0 };
    const char *zone = complete_time(&complete, word);
    struct timestamp time;
    if (!zone || !timestamp_parse(&time, buffer_text(&complete)))
        return toml_fail(input, "invalid datetime: %s", quote_text(input->arena, word));

    if (text_has_suffix(text_of(zone), TEXT("-local"))) {
        time.offset = timestamp_now().offset;
        time.seconds -= time.offset;
    }
    *out = input->make_time(input->arena, time, zone);
    return 0;
}

static bool underscores_are_between_digits(struct text word, int base)
{
    for (size_t i = 0; i < word.length; i++)
        if (word.data[i] == '_' && (i == 0 || i + 1 == word.length || ascii_digit_value(word.data[i - 1], base) < 0 ||
                                    ascii_digit_value(word.data[i + 1], base) < 0))
            return false;
    return true;
}

/* What TOML forbids in a number, though Go's syntax allows it; NULL if nothing. */
static const char *number_fault(struct text word, int base)
{
    struct text digits = text_from(word, span(word, "+-"));
    size_t point = text_find(word, TEXT("."));
    if (!underscores_are_between_digits(word, base))
        return "underscores must be surrounded by digits";
    if (base == 10 && digits.length > 1 && digits.data[0] == '0' && is_one_of(digits.data[1], ASCII_DIGITS "_"))
        return "cannot have leading zeroes";
    if (point != TEXT_NOT_FOUND && !span(text_from(word, point + 1), ASCII_DIGITS))
        return "'.' must be followed by one or more digits";
    return NULL;
}

static int convert_number(struct value *out, struct toml_input *input, struct text word, int base, bool is_float)
{
    const char *fault = number_fault(word, base);
    if (fault)
        return toml_fail(input, "Invalid %s %s: %s", is_float ? "float" : "integer", quote_text(input->arena, word),
                         fault);
    *out = is_float ? value_float(0) : value_int64(0);
    enum number_result result =
        is_float ? number_parse_float(&out->real, word) : number_parse_int(&out->integer, word, 0);
    if (result == NUMBER_OUT_OF_RANGE)
        return toml_fail(input, "%.*s is out of range for %s", TEXT_ARG(word), value_type_name(*out));
    if (result == NUMBER_MALFORMED)
        return toml_fail(input, "Invalid float value: %s", quote_text(input->arena, word));
    return 0;
}

static int read_number(struct value *out, struct toml_input *input)
{
    static const struct {
        const char *prefix, *digits, *name;
        int base;
    } bases[] = {
        { "0x", ASCII_DIGITS "abcdefABCDEF_", "a hexadecimal", 16 },
        { "0o", "01234567_", "an octal", 8 },
        { "0b", "01_", "a binary", 2 },
    };
    struct text word = input->rest;
    bool has_sign = toml_take(input, "+") || toml_take(input, "-");
    for (size_t i = 0; i < ARRAY_LENGTH(bases); i++) {
        if (!toml_take(input, bases[i].prefix))
            continue;
        if (has_sign)
            return toml_fail(input, "cannot use sign with non-decimal numbers: '%.3s'", word.data);
        if (!toml_take_any(input, bases[i].digits).length)
            return toml_fail(input, "not %s number: '%.*s'", bases[i].name, (int)MIN(word.length, 3), word.data);
        return convert_number(out, input, text_slice(word, 0, word.length - input->rest.length), bases[i].base, false);
    }
    if (toml_peek(input) == '.')
        return toml_fail(input, "floats must start with a digit, not '.'");
    if (!ascii_is_digit(toml_peek(input)))
        return toml_fail(input, "expected a digit but got %s", toml_next_quoted(input));
    toml_take_any(input, ASCII_DIGITS "_");
    bool is_float = is_one_of(toml_peek(input), ".eE");
    if (is_float)
        toml_take_any(input, ASCII_DIGITS "_.eE+-");
    return convert_number(out, input, text_slice(word, 0, word.length - input->rest.length), 10, is_float);
}

int toml_read_scalar(struct value *out, struct toml_input *input)
{
    static const char *const delimiters[] = { "\"\"\"", "'''", "\"", "'" };
    for (size_t i = 0; i < ARRAY_LENGTH(delimiters); i++) {
        struct text string = { 0 };
        if (toml_take(input, delimiters[i])) {
            int result = read_string(&string, input, delimiters[i]);
            *out = value_string(string);
            return result;
        }
    }
    static const struct {
        const char *word;
        struct value meaning;
    } words[] = {
        { "true", { VALUE_BOOL, .boolean = true } },    { "false", { VALUE_BOOL, .boolean = false } },
        { "inf", { VALUE_FLOAT, .real = INFINITY } },   { "+inf", { VALUE_FLOAT, .real = INFINITY } },
        { "-inf", { VALUE_FLOAT, .real = -INFINITY } }, { "nan", { VALUE_FLOAT, .real = NAN } },
        { "+nan", { VALUE_FLOAT, .real = NAN } },       { "-nan", { VALUE_FLOAT, .real = -NAN } },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++) {
        *out = words[i].meaning;
        if (toml_take(input, words[i].word))
            return 0;
    }

    struct text digits = text_slice(input->rest, 0, span(input->rest, ASCII_DIGITS));
    if (digits.length && span(text_from(input->rest, digits.length), "-:"))
        return read_time(out, input);
    if (is_one_of(toml_peek(input), ASCII_DIGITS "+-."))
        return read_number(out, input);
    if (!input->rest.length)
        return toml_fail(input, "unexpected EOF; expected value");
    struct text word = toml_take_any(input, ASCII_LETTERS);
    return toml_fail(input, "expected value but found %s instead",
                     word.length ? quote_text(input->arena, word) : toml_next_quoted(input));
}

void toml_add_string(struct buffer *out, struct text string)
{
    buffer_add_byte(out, '"');
    for (size_t i = 0; i < string.length; i++) {
        char byte = string.data[i];
        if (is_one_of(byte, escaped_bytes))
            buffer_printf(out, "\\%c", escape_letters[strchr(escaped_bytes, byte) - escaped_bytes]);
        else if ((unsigned char)byte < ' ' || byte == 0x7F)
            buffer_printf(out, "\\u%04x", byte);
        else
            buffer_add_byte(out, byte);
    }
    buffer_add_byte(out, '"');
}

void toml_add_key(struct buffer *out, const struct text *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            buffer_add_byte(out, '.');
        if (names[i].length && span(names[i], BARE_KEY_CHARACTERS) == names[i].length)
            buffer_add(out, names[i]);
        else
            toml_add_string(out, names[i]);
    }
}
