#include "ready/cel/lexer.h"

#include "base/utf8.h"
#include "value/number.h"

#include <ctype.h>

void cel_locate_error(const struct cel_lexer *lexer, size_t offset, struct error **error)
{
    struct utf8_position position = utf8_position(lexer->source, offset);
    error_prepend(error, "line %zu, column %zu", position.line, position.column);
}

static struct text rest(const struct cel_lexer *lexer)
{
    return text_from(lexer->source, lexer->position);
}

/* 0 past the end. */
static unsigned char peek(const struct cel_lexer *lexer, size_t ahead)
{
    return ahead < rest(lexer).length ? (unsigned char)rest(lexer).data[ahead] : 0;
}

static bool skip(struct cel_lexer *lexer, struct text expected)
{
    if (!text_has_prefix(rest(lexer), expected))
        return false;
    lexer->position += expected.length;
    return true;
}

static void skip_while(struct cel_lexer *lexer, int (*belongs)(int))
{
    while (belongs(peek(lexer, 0)))
        lexer->position++;
}

static int is_name_byte(int byte)
{
    return byte == '_' || (byte < 0x80 && isalnum(byte));
}

static int is_within_line(int byte)
{
    return byte != '\n' && byte != 0;
}

static struct text token_so_far(const struct cel_lexer *lexer)
{
    return text_slice(lexer->source, lexer->token.offset, lexer->position);
}

/* Whether a fraction or an exponent followed the digits. */
static bool skip_float_tail(struct cel_lexer *lexer)
{
    size_t start = lexer->position;
    if (peek(lexer, 0) == '.' && isdigit(peek(lexer, 1))) {
        lexer->position++;
        skip_while(lexer, isdigit);
    }
    size_t sign = peek(lexer, 1) == '+' || peek(lexer, 1) == '-';
    if (tolower(peek(lexer, 0)) == 'e' && isdigit(peek(lexer, 1 + sign))) {
        lexer->position += 1 + sign;
        skip_while(lexer, isdigit);
    }
    return lexer->position > start;
}

static int read_number(struct cel_lexer *lexer, struct error **error)
{
    struct value *value = &lexer->token.value;
    bool is_hexadecimal = skip(lexer, TEXT("0x"));
    skip_while(lexer, is_hexadecimal ? isxdigit : isdigit);

    enum number_result result;
    if (!is_hexadecimal && skip_float_tail(lexer)) {
        *value = value_float(0);
        result = number_parse_float(&value->real, token_so_far(lexer));
    } else {
        *value = value_int64(0);
        result = number_parse_int(&value->integer, token_so_far(lexer), is_hexadecimal ? 0 : 10);
        /* Numbers of any type compare by their value, so an unsigned one needs no type of its own. */
        lexer->position += tolower(peek(lexer, 0)) == 'u';
    }
    if (result == NUMBER_OK && !is_name_byte(peek(lexer, 0)))
        return 0;
    skip_while(lexer, is_name_byte);
    return cel_error_at(lexer, lexer->token.offset, error, "%.*s is %s", TEXT_ARG(token_so_far(lexer)),
                        result == NUMBER_OUT_OF_RANGE ? "too large" : "not a number");
}

/* What follows a backslash. */
static bool read_escape(struct buffer *out, struct cel_lexer *lexer)
{
    static const char letters[] = "abfnrtv\\'\"`?", meanings[] = "\a\b\f\n\r\t\v\\'\"`?";
    unsigned char first = peek(lexer, 0);
    const char *letter = first ? strchr(letters, first) : NULL;
    if (letter) {
        buffer_add_byte(out, meanings[letter - letters]);
        lexer->position++;
        return true;
    }

    bool is_octal = isdigit(first);
    size_t digits = is_octal ? 3 : tolower(first) == 'x' ? 2 : first == 'u' ? 4 : first == 'U' ? 8 : 0;
    size_t start = is_octal ? 0 : 1, end = start + digits;
    uint64_t code_point = 0;
    if (end > rest(lexer).length ||
        number_parse_uint(&code_point, text_slice(rest(lexer), start, end), is_octal ? 8 : 16) != NUMBER_OK ||
        code_point > 0x10FFFF)
        return false;
    utf8_add(out, (uint32_t)code_point);
    lexer->position += end;
    return true;
}

/* A string in single, double or tripled quotes, or a name in backquotes. */
static int read_quoted(struct cel_lexer *lexer, bool is_raw, struct error **error)
{
    bool is_long = peek(lexer, 1) == peek(lexer, 0) && peek(lexer, 2) == peek(lexer, 0);
    struct text quote = text_slice(rest(lexer), 0, is_long ? 3 : 1);
    cleanup_buffer struct buffer contents = { 0 };

    lexer->position += quote.length;
    while (!skip(lexer, quote)) {
        if (rest(lexer).length == 0 || (peek(lexer, 0) == '\n' && !is_long))
            return cel_error_at(lexer, lexer->token.offset, error, "the quote is never closed");
        char byte = lexer->source.data[lexer->position++];
        if (byte != '\\' || is_raw)
            buffer_add_byte(&contents, byte);
        else if (!read_escape(&contents, lexer))
            return cel_error_at(lexer, lexer->position - 1, error, "unknown escape; write \\\\ for a backslash");
    }
    lexer->token.value = value_string(buffer_finish(&contents, lexer->arena));
    return 0;
}

static void read_word(struct cel_lexer *lexer)
{
    struct cel_token *token = &lexer->token;
    skip_while(lexer, is_name_byte);
    struct text word = token_so_far(lexer);

    if (text_is(word, "true") || text_is(word, "false")) {
        token->value = value_bool(text_is(word, "true"));
    } else if (text_is(word, "in")) {
        token->type = CEL_TOKEN_SYMBOL;
    } else if (!text_is(word, "null")) {
        token->type = CEL_TOKEN_NAME;
        token->value = value_string(arena_text(lexer->arena, word));
    }
}

static int read_symbol(struct cel_lexer *lexer, struct error **error)
{
    static const char *const symbols[] = {
        "==", "!=", "<=", ">=", "&&", "||", "<", ">", "!", "+", "-", "*",
        "/",  "%",  "?",  ":",  ".",  ",",  "(", ")", "[", "]", "{", "}",
    };
    lexer->token.type = CEL_TOKEN_SYMBOL;
    for (size_t i = 0; i < ARRAY_LENGTH(symbols); i++)
        if (skip(lexer, text_of(symbols[i])))
            return 0;

    int byte = peek(lexer, 0);
    if (byte == '=' || byte == '&' || byte == '|')
        return cel_error_at(lexer, lexer->position, error, "unexpected %c; write %c%c", byte, byte, byte);
    if (byte < 0x80 && isgraph(byte))
        return cel_error_at(lexer, lexer->position, error, "unexpected %c", byte);
    struct text character = rest(lexer);
    return cel_error_at(lexer, lexer->position, error, "unexpected character U+%04X", (unsigned)utf8_next(&character));
}

static bool is_quote(int byte)
{
    return byte == '"' || byte == '\'';
}

static int read_token(struct cel_lexer *lexer, struct error **error)
{
    int first = peek(lexer, 0);
    if (rest(lexer).length == 0) {
        lexer->token.type = CEL_TOKEN_END;
        return 0;
    }
    if (isdigit(first) || (first == '.' && isdigit(peek(lexer, 1))))
        return read_number(lexer, error);
    if (is_quote(first))
        return read_quoted(lexer, false, error);
    if (tolower(first) == 'r' && is_quote(peek(lexer, 1))) {
        lexer->position++;
        return read_quoted(lexer, true, error);
    }
    if (first == '`') {
        lexer->token.type = CEL_TOKEN_NAME;
        return read_quoted(lexer, true, error);
    }
    if (!is_name_byte(first))
        return read_symbol(lexer, error);
    read_word(lexer);
    return 0;
}

int cel_lexer_next(struct cel_lexer *lexer, struct error **error)
{
    skip_while(lexer, isspace);
    while (skip(lexer, TEXT("//"))) {
        skip_while(lexer, is_within_line);
        skip_while(lexer, isspace);
    }
    lexer->token = (struct cel_token){ .type = CEL_TOKEN_LITERAL, .offset = lexer->position };
    if (read_token(lexer, error) < 0)
        return -1;
    lexer->token.text = token_so_far(lexer);
    return 0;
}
