/* Changing the case of words, and fitting them into a width. */
#include "base/utf8.h"
#include "gocompat/unicode.h"
#include "template/functions/family.h"

enum recasing { UPPER, LOWER, TITLE, UNTITLE, SWAP };

static bool ends_word(uint32_t code_point)
{
    return code_point < 0x80 ? !ascii_is_alphanumeric(code_point) && code_point != '_' : utf8_is_space(code_point);
}

static uint32_t recase(enum recasing recasing, uint32_t previous, uint32_t code_point)
{
    switch (recasing) {
    case UPPER:
        return unicode_to_upper(code_point);
    case LOWER:
        return unicode_to_lower(code_point);
    case TITLE:
        return ends_word(previous) ? unicode_to_title(code_point) : code_point;
    case UNTITLE:
        return utf8_is_space(previous) ? unicode_to_lower(code_point) : code_point;
    case SWAP:
        break;
    }
    enum unicode_class class = unicode_class(code_point);
    if (class == UNICODE_LOWER)
        return utf8_is_space(previous) ? unicode_to_title(code_point) : unicode_to_upper(code_point);
    return class == UNICODE_UPPER || class == UNICODE_TITLE ? unicode_to_lower(code_point) : code_point;
}

FUNCTION(word_recase)
{
    cleanup_buffer struct buffer out = { 0 };
    uint32_t previous = ' ';
    for (struct text rest = call_text(call, 0); rest.length;) {
        uint32_t code_point = utf8_next(&rest);
        utf8_add(&out, recase(call->function->variant, previous, code_point));
        previous = code_point;
    }
    return give_buffer(result, call, &out);
}

/* Here and in `initials`, Sprig takes each byte for a Latin-1 character, which garbles all that is not ASCII. */
FUNCTION(word_remove_spaces)
{
    struct text text = call_text(call, 0);
    cleanup_buffer struct buffer out = { 0 };
    bool any_space = false;
    for (size_t i = 0; i < text.length; i++) {
        if (utf8_is_space((uint8_t)text.data[i]))
            any_space = true;
        else
            utf8_add(&out, (uint8_t)text.data[i]);
    }
    return any_space ? give_buffer(result, call, &out) : give_text(result, text);
}

FUNCTION(word_initials)
{
    struct text text = call_text(call, 0);
    cleanup_buffer struct buffer out = { 0 };
    for (size_t i = 0; i < text.length; i++)
        if (!utf8_is_space((uint8_t)text.data[i]) && (i == 0 || utf8_is_space((uint8_t)text.data[i - 1])))
            utf8_add(&out, (uint8_t)text.data[i]);
    return give_buffer(result, call, &out);
}

static bool is_connector(uint32_t code_point)
{
    return code_point == '-' || code_point == '_' || utf8_is_space(code_point);
}

/* Drops the connector before each word but the first, raises its first letter, and lowers the capitals that follow a
 * first letter which was one already. */
FUNCTION(word_camel_case)
{
    cleanup_buffer struct buffer out = { 0 };
    uint32_t previous = ' ';
    size_t previous_start = 0;
    bool seen_word = false, in_capitals = false;
    for (struct text rest = call_text(call, 0); rest.length;) {
        uint32_t code_point = utf8_next(&rest);
        bool starts_word = is_connector(previous) && !is_connector(code_point);
        if (starts_word && seen_word)
            out.length = previous_start;
        seen_word |= starts_word;
        in_capitals = (starts_word || in_capitals) && unicode_is_upper(code_point);
        previous = code_point;
        previous_start = out.length;
        utf8_add(&out, starts_word   ? unicode_to_upper(code_point)
                       : in_capitals ? unicode_to_lower(code_point)
                                     : code_point);
    }
    /* Sprig writes the last character twice if there is no word at all. */
    if (!seen_word && out.length)
        utf8_add(&out, previous);
    return give_buffer(result, call, &out);
}

enum word_kind { WORD_END, WORD_CONNECTOR, WORD_PUNCTUATION, WORD_CAPITAL, WORD_SMALL, WORD_NUMBER, WORD_OTHER };

struct word {
    enum word_kind kind;
    struct text text;
};

static bool is_ideograph(uint32_t code_point)
{
    return (code_point >= 0x3400 && code_point <= 0x4D85) || (code_point >= 0x4E00 && code_point <= 0x9FCC) ||
           (code_point >= 0x20000 && code_point <= 0x2B81D);
}

/* Takes one character, and gives the kind of word that it would start. A bad byte goes with the character after it. */
static enum word_kind take_character(struct text *rest)
{
    if (!rest->length)
        return WORD_END;
    uint32_t code_point = utf8_next(rest);
    while (code_point == UTF8_REPLACEMENT && rest->length)
        code_point = utf8_next(rest);
    if (is_connector(code_point))
        return WORD_CONNECTOR;
    switch (unicode_class(code_point)) {
    case UNICODE_UPPER:
        return WORD_CAPITAL;
    case UNICODE_PUNCTUATION:
        return WORD_PUNCTUATION;
    case UNICODE_DIGIT:
    case UNICODE_OTHER_NUMBER:
        return WORD_NUMBER;
    default:
        return unicode_is_letter(code_point) && !is_ideograph(code_point) ? WORD_SMALL : WORD_OTHER;
    }
}

static enum word_kind peek_character(struct text rest)
{
    return take_character(&rest);
}

/* A word is a run of one kind, or a capital and small letters: "HTTPServer" is "HTTP" and "Server". */
static struct word take_word(struct text *rest)
{
    struct word word = { .text = *rest };
    word.kind = take_character(rest);
    enum word_kind run = word.kind == WORD_CAPITAL && peek_character(*rest) == WORD_SMALL ? WORD_SMALL : word.kind;
    for (struct text ahead = *rest; ahead.length; *rest = ahead) {
        /* Hyphens and underscores count as punctuation when they follow some. */
        bool continues = run == WORD_PUNCTUATION && (ahead.data[0] == '-' || ahead.data[0] == '_');
        if ((take_character(&ahead) != run && !continues) ||
            (run == WORD_CAPITAL && peek_character(ahead) == WORD_SMALL))
            break;
    }
    word.text.length -= rest->length;
    return word;
}

static void add_lowered(struct buffer *out, struct word word, char connector)
{
    if (word.kind != WORD_CAPITAL && word.kind != WORD_CONNECTOR) {
        buffer_add(out, word.text);
        return;
    }
    while (word.text.length) {
        uint32_t code_point = utf8_next(&word.text);
        if (is_connector(code_point))
            buffer_add_byte(out, connector);
        else
            utf8_add(out, unicode_is_upper(code_point) ? unicode_to_lower(code_point) : code_point);
    }
}

/* The variant is the connector. A number joins the word before it, unless small letters follow: "Bld4Floor" gives
 * "bld4_floor", and "HTTP2xx" "http_2xx". */
FUNCTION(word_connect)
{
    char connector = (char)call->function->variant;
    cleanup_buffer struct buffer out = { 0 };
    struct text rest = call_text(call, 0);
    enum word_kind previous = WORD_END;
    bool after_number = false;
    for (struct word word; (word = take_word(&rest)).kind != WORD_END; previous = word.kind) {
        bool joins = word.kind == WORD_NUMBER ? after_number || peek_character(rest) != WORD_SMALL
                                              : after_number && word.kind == WORD_SMALL;
        if (!joins && previous > WORD_PUNCTUATION && word.kind > WORD_PUNCTUATION)
            buffer_add_byte(&out, connector);
        add_lowered(&out, word, connector);
        after_number = word.kind == WORD_NUMBER || joins;
    }
    return give_buffer(result, call, &out);
}

#define ELLIPSIS TEXT("...")

static void add_abbreviated(struct buffer *out, struct text text, size_t width)
{
    buffer_add(out, text.length <= width ? text : text_slice(text, 0, width - ELLIPSIS.length));
    if (text.length > width)
        buffer_add(out, ELLIPSIS);
}

/* `abbrevboth` takes an offset first, and cuts the start too if more than four bytes of it would go. */
FUNCTION(word_abbreviate)
{
    int64_t offset = call->count == 3 ? call_integer(call, 0) : 0;
    int64_t width = call_integer(call, call->count - 2);
    struct text text = call_text(call, call->count - 1);
    if (width < (offset > 0 ? 7 : 4) || (int64_t)text.length <= width)
        return give_text(result, text);

    cleanup_buffer struct buffer out = { 0 };
    offset = MIN(offset, (int64_t)(text.length - width + ELLIPSIS.length));
    if (offset > 4) {
        buffer_add(&out, ELLIPSIS);
        text = text_from(text, offset);
    }
    add_abbreviated(&out, text, width - out.length);
    return give_buffer(result, call, &out);
}

/* The offset of the last space that leaves a line of at most `width`, or TEXT_NOT_FOUND. */
static size_t last_space_within(struct text text, size_t width)
{
    for (size_t i = width; i > 0; i--)
        if (text.data[i] == ' ')
            return i;
    return TEXT_NOT_FOUND;
}

/* `wrapWith` names the line break, and also breaks words that are too long. */
FUNCTION(word_wrap)
{
    bool breaks_words = call->count == 3;
    size_t width = MAX(call_integer(call, 0), 1);
    struct text line_break = breaks_words && call_text(call, 1).length ? call_text(call, 1) : TEXT("\n");
    struct text rest = call_text(call, call->count - 1);
    cleanup_buffer struct buffer out = { 0 };
    while (rest.length > width) {
        if (text_take(&rest, TEXT(" ")))
            continue;
        size_t length = last_space_within(rest, width);
        if (length == TEXT_NOT_FOUND)
            length = breaks_words ? width : text_find(rest, TEXT(" "));
        if (length == TEXT_NOT_FOUND)
            break;
        buffer_add(&out, text_slice(rest, 0, length));
        buffer_add(&out, line_break);
        rest = text_from(rest, length);
        text_take(&rest, TEXT(" "));
        if (call_reserve(call, out.length, 1, error) < 0)
            return -1;
    }
    buffer_add(&out, rest);
    return give_buffer(result, call, &out);
}

const struct template_function template_word_functions[] = {
    { "abbrev", word_abbreviate, { ARG_INT, ARG_STRING } },
    { "abbrevboth", word_abbreviate, { ARG_INT, ARG_INT, ARG_STRING } },
    { "camelcase", word_camel_case, { ARG_STRING } },
    { "initials", word_initials, { ARG_STRING } },
    { "kebabcase", word_connect, { ARG_STRING }, '-' },
    { "lower", word_recase, { ARG_STRING }, LOWER },
    { "nospace", word_remove_spaces, { ARG_STRING } },
    { "snakecase", word_connect, { ARG_STRING }, '_' },
    { "swapcase", word_recase, { ARG_STRING }, SWAP },
    { "title", word_recase, { ARG_STRING }, TITLE },
    { "untitle", word_recase, { ARG_STRING }, UNTITLE },
    { "upper", word_recase, { ARG_STRING }, UPPER },
    { "wrap", word_wrap, { ARG_INT, ARG_STRING } },
    { "wrapWith", word_wrap, { ARG_INT, ARG_STRING, ARG_STRING } },
    { 0 },
};
