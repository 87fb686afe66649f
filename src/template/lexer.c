#include "template/lexer.h"

#include "base/utf8.h"
#include "gocompat/quote.h"
#include "gocompat/unicode.h"

#define END_OF_SOURCE (-1)

static const struct {
    const char *word;
    enum token_kind kind;
} keywords[] = {
    { "end", TOKEN_END },       { "if", TOKEN_IF },       { "with", TOKEN_WITH },
    { "else", TOKEN_ELSE },     { "range", TOKEN_RANGE }, { "template", TOKEN_TEMPLATE },
    { "define", TOKEN_DEFINE }, { "true", TOKEN_BOOL },   { "false", TOKEN_BOOL },
    { "nil", TOKEN_NIL },       { "break", TOKEN_BREAK }, { "continue", TOKEN_CONTINUE },
    { "block", TOKEN_BLOCK },
};

static int byte_at(const struct lexer *lexer, size_t position)
{
    return position < lexer->source.length ? (unsigned char)lexer->source.data[position] : END_OF_SOURCE;
}

static int peek(const struct lexer *lexer, size_t ahead)
{
    return byte_at(lexer, lexer->position + ahead);
}

static struct text remainder_of(const struct lexer *lexer)
{
    return text_from(lexer->source, lexer->position);
}

static bool is_space(int byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

static bool is_ascii_word_byte(int byte)
{
    return (unsigned)((byte | 0x20) - 'a') < 26 || ascii_is_digit(byte) || byte == '_';
}

static bool accept(struct lexer *lexer, const char *choices)
{
    int byte = peek(lexer, 0);
    bool found = byte > 0 && strchr(choices, byte);
    lexer->position += found;
    return found;
}

static void accept_all(struct lexer *lexer, const char *choices)
{
    while (accept(lexer, choices))
        ;
}

static void skip_space(struct lexer *lexer)
{
    size_t position = lexer->position;
    while (is_space(byte_at(lexer, position)))
        position++;
    lexer->position = position;
}

static bool accept_wide_word_character(struct lexer *lexer)
{
    struct text rest = remainder_of(lexer);
    uint32_t code_point = utf8_next(&rest);
    if (!unicode_is_letter(code_point) && !unicode_is_digit(code_point))
        return false;
    lexer->position = lexer->source.length - rest.length;
    return true;
}

/* Takes one letter, digit or underscore, of any script. */
static inline bool accept_word_character(struct lexer *lexer)
{
    int byte = peek(lexer, 0);
    if (!is_ascii_word_byte(byte))
        return byte >= 0x80 && accept_wide_word_character(lexer);
    lexer->position++;
    return true;
}

static enum token_kind fail(struct token *token, const char *message)
{
    token->text = text_of(message);
    return TOKEN_ERROR;
}

static enum token_kind fail_at_character(struct token *token, const struct lexer *lexer, const char *message)
{
    struct text rest = remainder_of(lexer);
    uint32_t code_point = utf8_next(&rest);
    cleanup_buffer struct buffer text = { 0 };
    buffer_printf(&text, "%s U+%04X", message, code_point);
    if (unicode_is_printable(code_point)) {
        buffer_add_string(&text, " '");
        utf8_add(&text, code_point);
        buffer_add_byte(&text, '\'');
    }
    return fail(token, arena_string(lexer->arena, buffer_text(&text)));
}

static bool at_close(const struct lexer *lexer, size_t ahead)
{
    return peek(lexer, ahead) == '}' && peek(lexer, ahead + 1) == '}';
}

/* Takes "}}", or "-}}" if a space came before, and then the white space that it trims. */
static inline bool accept_close(struct lexer *lexer, bool follows_space)
{
    bool trims = follows_space && peek(lexer, 0) == '-';
    if (!at_close(lexer, trims))
        return false;
    lexer->position += 2 + trims;
    if (trims)
        skip_space(lexer);
    return true;
}

static enum token_kind scan_word(struct token *token, struct lexer *lexer, enum token_kind kind)
{
    do {
        size_t position = lexer->position;
        while (is_ascii_word_byte(byte_at(lexer, position)))
            position++;
        lexer->position = position;
    } while (accept_word_character(lexer));

    int next = peek(lexer, 0);
    if (is_space(next) || next == '.' || next == ')' || next == '(' || next == '|' || next == ',' || next == ':' ||
        next == END_OF_SOURCE || at_close(lexer, 0))
        return kind;
    return fail_at_character(token, lexer, "bad character");
}

static enum token_kind scan_identifier(struct token *token, struct lexer *lexer)
{
    if (scan_word(token, lexer, TOKEN_IDENTIFIER) == TOKEN_ERROR)
        return TOKEN_ERROR;
    struct text word = text_slice(lexer->source, token->offset, lexer->position);
    for (size_t i = 0; i < ARRAY_LENGTH(keywords); i++) {
        if (word.data[0] == keywords[i].word[0] && text_is(word, keywords[i].word))
            return keywords[i].kind;
    }
    return TOKEN_IDENTIFIER;
}

/* Takes what looks like a real or imaginary number. Whether it is one is decided when it is converted. */
static bool accept_number(struct lexer *lexer)
{
    static const char decimal[] = "0123456789_";
    static const struct base {
        const char *prefix, *digits, *exponent;
    } bases[] = {
        { "xX", "0123456789abcdefABCDEF_", "pP" },
        { "oO", "01234567_", "" },
        { "bB", "01_", "" },
    };

    struct base base = { .digits = decimal, .exponent = "eE" };
    accept(lexer, "+-");
    if (accept(lexer, "0")) {
        for (size_t i = 0; i < ARRAY_LENGTH(bases) && !base.prefix; i++) {
            if (accept(lexer, bases[i].prefix))
                base = bases[i];
        }
    }
    accept_all(lexer, base.digits);
    if (accept(lexer, "."))
        accept_all(lexer, base.digits);
    if (accept(lexer, base.exponent)) {
        accept(lexer, "+-");
        accept_all(lexer, decimal);
    }
    accept(lexer, "i");
    return !accept_word_character(lexer);
}

static enum token_kind scan_number(struct token *token, struct lexer *lexer)
{
    bool is_number = accept_number(lexer);
    if (is_number && (peek(lexer, 0) == '+' || peek(lexer, 0) == '-'))
        is_number = accept_number(lexer) && byte_at(lexer, lexer->position - 1) == 'i';
    if (is_number)
        return TOKEN_NUMBER;
    struct text text = text_slice(lexer->source, token->offset, lexer->position);
    return fail(token, arena_printf(lexer->arena, "bad number syntax: %s", quote_text(lexer->arena, text)));
}

/* Moves past the closing quote, if the line has one. */
static bool accept_quoted(struct lexer *lexer, int quote)
{
    for (size_t position = lexer->position;; position++) {
        int byte = byte_at(lexer, position);
        if (byte == quote) {
            lexer->position = position + 1;
            return true;
        }
        if (byte == '\\')
            byte = byte_at(lexer, ++position);
        if (byte == '\n' || byte == END_OF_SOURCE)
            return false;
    }
}

static bool accept_through(struct lexer *lexer, struct text end)
{
    size_t found = text_find(remainder_of(lexer), end);
    if (found == TEXT_NOT_FOUND)
        return false;
    lexer->position += found + end.length;
    return true;
}

static enum token_kind scan_punctuation(struct token *token, struct lexer *lexer)
{
    switch (lexer->source.data[lexer->position++]) {
    case '.':
        if (!accept_word_character(lexer))
            return scan_word(token, lexer, TOKEN_DOT);
        return scan_word(token, lexer, TOKEN_FIELD);
    case '$':
        return scan_word(token, lexer, TOKEN_VARIABLE);
    case '"':
        return accept_quoted(lexer, '"') ? TOKEN_STRING : fail(token, "unterminated quoted string");
    case '\'':
        return accept_quoted(lexer, '\'') ? TOKEN_CHARACTER : fail(token, "unterminated character constant");
    case '`':
        return accept_through(lexer, TEXT("`")) ? TOKEN_STRING : fail(token, "unterminated raw quoted string");
    case '(':
        lexer->open_parentheses++;
        return TOKEN_LEFT_PARENTHESIS;
    case ')':
        return lexer->open_parentheses-- ? TOKEN_RIGHT_PARENTHESIS : fail(token, "unexpected right paren");
    case ':':
        return accept(lexer, "=") ? TOKEN_DECLARE : fail(token, "expected :=");
    case '=':
        return TOKEN_ASSIGN;
    case '|':
        return TOKEN_PIPE;
    case ',':
        return TOKEN_COMMA;
    default:
        return TOKEN_OTHER;
    }
}

static enum token_kind scan_in_action(struct token *token, struct lexer *lexer)
{
    token->follows_space = is_space(peek(lexer, 0));
    skip_space(lexer);
    token->offset = (uint32_t)lexer->position;

    if (accept_close(lexer, token->follows_space)) {
        lexer->in_action = false;
        token->text = TEXT("}}");
        return lexer->open_parentheses ? fail(token, "unclosed left paren") : TOKEN_CLOSE;
    }
    int byte = peek(lexer, 0);
    if (byte == END_OF_SOURCE)
        return fail(token, "unclosed action");
    if (ascii_is_digit(byte) || byte == '-' || byte == '+' ||
        (byte == '.' && (ascii_is_digit(peek(lexer, 1)) || peek(lexer, 1) == END_OF_SOURCE)))
        return scan_number(token, lexer);
    if (accept_word_character(lexer))
        return scan_identifier(token, lexer);
    if (byte > ' ' && byte < 0x7F)
        return scan_punctuation(token, lexer);
    return fail_at_character(token, lexer, "unrecognized character in action:");
}

/* The position of the next "{{", or the end of the source. */
static size_t find_open(const struct lexer *lexer)
{
    const char *start = lexer->source.data, *end = start + lexer->source.length;
    for (const char *at = start + lexer->position; (at = memchr(at, '{', (size_t)(end - at))) && ++at < end;) {
        if (*at == '{')
            return (size_t)(at - 1 - start);
    }
    return lexer->source.length;
}

static const char *skip_comment(struct lexer *lexer)
{
    lexer->position += strlen("/*");
    if (!accept_through(lexer, TEXT("*/")))
        return "unclosed comment";
    bool trims = is_space(peek(lexer, 0)) && peek(lexer, 1) == '-';
    lexer->position += trims;
    return accept_close(lexer, trims) ? NULL : "comment ends before closing delimiter";
}

static enum token_kind scan_outside_action(struct token *token, struct lexer *lexer)
{
    while (lexer->position < lexer->source.length) {
        size_t start = lexer->position, open = find_open(lexer), end = open;
        bool trims = byte_at(lexer, open + 2) == '-' && is_space(byte_at(lexer, open + 3));
        while (trims && end > start && is_space(lexer->source.data[end - 1]))
            end--;
        if (end > start) {
            token->offset = (uint32_t)start;
            token->text = text_slice(lexer->source, start, end);
            lexer->position = open;
            return TOKEN_TEXT;
        }

        token->offset = (uint32_t)open;
        lexer->position = open + (trims ? strlen("{{- ") : strlen("{{"));
        if (peek(lexer, 0) != '/' || peek(lexer, 1) != '*') {
            lexer->in_action = true;
            return TOKEN_OPEN;
        }
        token->offset = (uint32_t)lexer->position;
        const char *problem = skip_comment(lexer);
        if (problem)
            return fail(token, problem);
    }
    token->offset = (uint32_t)lexer->position;
    return TOKEN_EOF;
}

void lexer_next(struct token *out, struct lexer *lexer)
{
    *out = (struct token){ 0 };
    out->kind = lexer->in_action ? scan_in_action(out, lexer) : scan_outside_action(out, lexer);
    if (!out->text.data)
        out->text = text_slice(lexer->source, out->offset, lexer->position);
}

bool lexer_at_dot(const struct lexer *lexer)
{
    return peek(lexer, 0) == '.';
}
