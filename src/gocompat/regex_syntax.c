/* Nothing of the pattern is passed through: every piece is parsed and written anew, so that no construct which only
 * pcre2 knows can reach it. */
#include "gocompat/regex_syntax.h"

#include "base/utf8.h"
#include "gocompat/unicode.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MAX_REPEAT = 1000, MAX_CODE_POINT = 0x10FFFF };

/* In the order of FLAG_LETTERS. */
enum flags { IGNORE_CASE = 1 << 0, MULTILINE = 1 << 1, DOT_TAKES_NEWLINE = 1 << 2, UNGREEDY = 1 << 3 };
#define FLAG_LETTERS "imsU"

struct group {
    size_t start; /* in the output */
    unsigned outer_flags;
    int64_t copies; /* the most that nested counted repeats multiply any one of its parts */
};

/* What a repetition operator would apply to. It ends where the output ends. */
struct operand {
    enum { OPERAND_NONE, OPERAND_SINGLE, OPERAND_NEEDS_GROUP } shape;
    size_t start;
    int64_t copies;
};

struct translator {
    struct text pattern, rest;
    struct buffer *out;
    struct arena *arena;
    struct strings *group_names;
    VECTOR(struct group) open; /* the first stands for the whole pattern */
    enum regex_form form;
    unsigned flags;
    struct operand operand;
    const char *repeat_start, *repeat_end; /* of the latest repetition operator */
};

struct spelling {
    const char *go, *pcre2;
};

/* Each is written as the inside of a class. Go's \s leaves out the vertical tab. */
static const struct spelling set_escapes[] = {
    { "\\d", "\\d" },
    { "\\D", "\\D" },
    { "\\w", "\\w" },
    { "\\W", "\\W" },
    { "\\s", "\\t\\n\\f\\r " },
    { "\\S", "\\x00-\\x08\\x0b\\x0e-\\x1f!-\\x{10ffff}" },
    { 0 },
};

static const struct spelling assertions[] = {
    { "\\A", "\\A" }, { "\\z", "\\z" }, { "\\b", "\\b" }, { "\\B", "\\B" }, { 0 },
};

/* Go ignores case, spaces, hyphens and underscores in these names. */
static const struct spelling property_aliases[] = {
    { "any", "Any" },
    { "ascii", "ASCII" },
    { "letter", "L" },
    { "lc", "L&" },
    { "casedletter", "L&" },
    { "uppercaseletter", "Lu" },
    { "lowercaseletter", "Ll" },
    { "mark", "M" },
    { "number", "N" },
    { "decimalnumber", "Nd" },
    { "digit", "Nd" },
    { "punctuation", "P" },
    { "punct", "P" },
    { "symbol", "S" },
    { "separator", "Z" },
    { "other", "C" },
    { "control", "Cc" },
    { 0 },
};

static const char *const posix_classes[] = { "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph",
                                             "lower", "print", "punct", "space", "upper", "word",  "xdigit" };

static bool take(struct translator *translator, const char *prefix)
{
    return text_take(&translator->rest, text_of(prefix));
}

static const char *take_spelling(struct translator *translator, const struct spelling *spellings)
{
    while (spellings->go && !take(translator, spellings->go))
        spellings++;
    return spellings->pcre2;
}

static int peek(const struct translator *translator)
{
    return translator->rest.length ? (unsigned char)translator->rest.data[0] : -1;
}

/* 0 at the end of the pattern. */
static uint32_t take_any(struct translator *translator)
{
    return translator->rest.length ? utf8_next(&translator->rest) : 0;
}

/* Complains of all that was read since `start`. */
static int reject(const struct translator *translator, const char *problem, const char *start, struct error **error)
{
    return regex_syntax_error(error, problem, (struct text){ start, translator->rest.data - start });
}

static bool take_hex(uint32_t *out, struct translator *translator)
{
    *out = 0;
    if (!take(translator, "{")) {
        if (!translator->rest.length)
            return false;
        int high = ascii_digit_value(take_any(translator), 16);
        int low = ascii_digit_value(take_any(translator), 16);
        *out = high * 16 + low;
        return high >= 0 && low >= 0;
    }
    for (bool empty = true;; empty = false) {
        if (take(translator, "}"))
            return !empty;
        int digit = ascii_digit_value(take_any(translator), 16);
        *out = *out * 16 + digit;
        if (digit < 0 || *out > MAX_CODE_POINT)
            return false;
    }
}

static bool is_octal(int character)
{
    return character >= '0' && character <= '7';
}

/* Reads one character, plain or escaped. */
static int take_character(uint32_t *out, struct translator *translator, struct error **error)
{
    static const char control_letters[] = "afnrtv";
    const char *start = translator->rest.data;
    *out = take_any(translator);
    if (*out != '\\')
        return 0;
    if (!translator->rest.length)
        return regex_syntax_error(error, "trailing backslash at end of expression", TEXT(""));

    *out = take_any(translator);
    if (*out < 0x80 && !ascii_is_alphanumeric(*out))
        return 0;
    /* One digit alone would be a backreference. */
    if (*out == '0' || (is_octal(*out) && is_octal(peek(translator)))) {
        *out -= '0';
        for (int digits = 1; digits < 3 && is_octal(peek(translator)); digits++)
            *out = *out * 8 + take_any(translator) - '0';
        return 0;
    }
    const char *control = *out < 0x80 ? strchr(control_letters, *out) : NULL;
    if (control)
        *out = (unsigned char)"\a\f\n\r\t\v"[control - control_letters];
    else if (*out != 'x' || !take_hex(out, translator))
        return reject(translator, "invalid escape sequence", start, error);
    return 0;
}

static void add_character(struct buffer *out, uint32_t code_point)
{
    if (ascii_is_alphanumeric(code_point))
        buffer_add_byte(out, (char)code_point);
    else
        buffer_printf(out, "\\x{%x}", code_point);
}

static bool pcre2_accepts(const char *pattern)
{
    int problem;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_UTF, &problem, &offset, NULL);
    bool accepted = code != NULL;
    pcre2_code_free(code);
    return accepted;
}

/* pcre2's name for a category or script; NULL if there is none. */
static const char *property_name(struct translator *translator, struct text name)
{
    cleanup_buffer struct buffer plain = { 0 };
    for (size_t i = 0; i < name.length; i++) {
        if (ascii_is_letter(name.data[i]))
            buffer_add_byte(&plain, (char)unicode_to_lower(name.data[i]));
        else if (!text_contains_byte(TEXT(" -_"), name.data[i]))
            return NULL;
    }
    for (const struct spelling *alias = property_aliases; alias->go; alias++)
        if (text_is(buffer_text(&plain), alias->go))
            return alias->pcre2;
    const char *found = arena_printf(translator->arena, "%s%s", plain.length > 2 ? "sc=" : "", buffer_string(&plain));
    /* pcre2 does not fold the case of a property. */
    if (translator->flags & IGNORE_CASE && (string_equal(found, "lu") || string_equal(found, "ll")))
        return "L&";
    return pcre2_accepts(arena_printf(translator->arena, "\\p{%s}", found)) ? found : NULL;
}

/* \pL, \p{Greek}, \p{^Greek} and \P{Greek}. */
static int translate_property(struct translator *translator, struct error **error)
{
    const char *start = translator->rest.data;
    bool negated = start[1] == 'P';
    translator->rest = text_from(translator->rest, 2);
    struct text name = translator->rest;
    if (take_any(translator) == '{') {
        size_t close = text_find(name, TEXT("}"));
        translator->rest = text_from(name, close == TEXT_NOT_FOUND ? name.length : close + 1);
        name = close == TEXT_NOT_FOUND ? TEXT("") : text_slice(name, 1, close);
    } else {
        name.length -= translator->rest.length;
    }
    negated ^= text_take(&name, TEXT("^"));
    const char *property = property_name(translator, name);
    if (!property)
        return reject(translator, "invalid character class range", start, error);
    buffer_printf(translator->out, "\\%c{%s}", negated ? 'P' : 'p', property);
    return 0;
}

static bool at_set_escape(const struct translator *translator)
{
    struct text rest = translator->rest;
    return rest.length >= 2 && rest.data[0] == '\\' && text_contains_byte(TEXT("dDsSwWpP"), rest.data[1]);
}

static int translate_set_escape(struct translator *translator, struct error **error)
{
    const char *set = take_spelling(translator, set_escapes);
    if (!set)
        return translate_property(translator, error);
    buffer_add_string(translator->out, set);
    return 0;
}

/* The [:name:] that comes next, or an empty text. */
static struct text next_posix_class(struct text rest)
{
    size_t length = text_has_prefix(rest, TEXT("[:")) ? text_find(text_from(rest, 2), TEXT(":]")) : TEXT_NOT_FOUND;
    return text_slice(rest, 0, length == TEXT_NOT_FOUND ? 0 : length + 4);
}

static int translate_posix_class(struct translator *translator, struct text class, struct error **error)
{
    struct text name = text_slice(class, 2, class.length - 2);
    text_take(&name, TEXT("^"));
    translator->rest = text_from(translator->rest, class.length);
    for (size_t i = 0; i < ARRAY_LENGTH(posix_classes); i++) {
        if (text_is(name, posix_classes[i])) {
            buffer_add(translator->out, class);
            return 0;
        }
    }
    return regex_syntax_error(error, "invalid character class range", class);
}

static int translate_class_item(struct translator *translator, struct error **error)
{
    struct text posix_class = next_posix_class(translator->rest);
    if (posix_class.length)
        return translate_posix_class(translator, posix_class, error);
    if (at_set_escape(translator))
        return translate_set_escape(translator, error);

    const char *start = translator->rest.data;
    uint32_t low, high;
    if (take_character(&low, translator, error) < 0)
        return -1;
    add_character(translator->out, low);
    if (translator->rest.length < 2 || translator->rest.data[1] == ']' || !take(translator, "-"))
        return 0;
    if (take_character(&high, translator, error) < 0)
        return -1;
    if (high < low)
        return reject(translator, "invalid character class range", start, error);
    buffer_add_byte(translator->out, '-');
    add_character(translator->out, high);
    return 0;
}

static int translate_class(struct translator *translator, struct error **error)
{
    const char *start = translator->rest.data;
    take_any(translator);
    buffer_add_string(translator->out, take(translator, "^") ? "[^" : "[");
    do {
        if (!translator->rest.length)
            return reject(translator, "missing closing ]", start, error);
        if (translate_class_item(translator, error) < 0)
            return -1;
    } while (!take(translator, "]"));
    buffer_add_byte(translator->out, ']');
    return 0;
}

static void add_checkpoint(struct translator *translator)
{
    if (translator->form == REGEX_WITH_CHECKPOINTS)
        buffer_add(translator->out, TEXT("(?C'')"));
}

/* Starts something that matches one character. */
static void begin_single(struct translator *translator)
{
    buffer_add_string(translator->out, translator->flags & IGNORE_CASE ? "(?i)" : "(?-i)");
    translator->operand = (struct operand){ OPERAND_SINGLE, translator->out->length, 1 };
    add_checkpoint(translator);
}

static int translate_single(struct translator *translator, struct error **error)
{
    begin_single(translator);
    if (peek(translator) == '[')
        return translate_class(translator, error);
    if (take(translator, ".")) {
        buffer_add_string(translator->out, translator->flags & DOT_TAKES_NEWLINE ? "[\\d\\D]" : "[^\\n]");
    } else if (at_set_escape(translator)) {
        buffer_add_byte(translator->out, '[');
        if (translate_set_escape(translator, error) < 0)
            return -1;
        buffer_add_byte(translator->out, ']');
    } else {
        uint32_t code_point;
        if (take_character(&code_point, translator, error) < 0)
            return -1;
        add_character(translator->out, code_point);
    }
    return 0;
}

/* What follows \Q. */
static void translate_quoted(struct translator *translator)
{
    while (translator->rest.length && !take(translator, "\\E")) {
        begin_single(translator);
        add_character(translator->out, take_any(translator));
    }
}

static const char *take_assertion(struct translator *translator)
{
    if (take(translator, "^"))
        return translator->flags & MULTILINE ? "(?<![^\\n])" : "\\A";
    if (take(translator, "$"))
        return translator->flags & MULTILINE ? "(?![^\\n])" : "\\z";
    return take_spelling(translator, assertions);
}

static struct group *innermost_group(struct translator *translator)
{
    return &translator->open.items[translator->open.count - 1];
}

/* A NULL name makes a group that does not capture. */
static void open_group(struct translator *translator, const char *name)
{
    vector_push(translator->arena, &translator->open, (struct group){ translator->out->length, translator->flags, 1 });
    if (name)
        vector_push(translator->arena, translator->group_names, name);
    buffer_add_string(translator->out, name ? "(" : "(?:");
    translator->operand.shape = OPERAND_NONE;
}

static int close_group(struct translator *translator, struct error **error)
{
    if (translator->open.count == 1)
        return regex_syntax_error(error, "unexpected )", translator->pattern);
    struct group group = translator->open.items[--translator->open.count];
    buffer_add_byte(translator->out, ')');
    add_checkpoint(translator);
    translator->flags = group.outer_flags;
    translator->operand = (struct operand){ translator->form == REGEX_PLAIN ? OPERAND_SINGLE : OPERAND_NEEDS_GROUP,
                                            group.start, group.copies };
    innermost_group(translator)->copies = MAX(innermost_group(translator)->copies, group.copies);
    return 0;
}

static int open_named_group(struct translator *translator, const char *start, struct error **error)
{
    size_t length = text_find(translator->rest, TEXT(">"));
    bool valid = length != TEXT_NOT_FOUND && length > 0;
    struct text name = text_slice(translator->rest, 0, valid ? length : 0);
    translator->rest = text_from(translator->rest, length == TEXT_NOT_FOUND ? translator->rest.length : length + 1);
    for (size_t i = 0; i < name.length; i++)
        valid &= ascii_is_alphanumeric(name.data[i]) || name.data[i] == '_';
    if (!valid)
        return reject(translator, "invalid named capture", start, error);
    open_group(translator, arena_string(translator->arena, name));
    return 0;
}

/* What follows "(?": a name, or flags for a group or for the rest of this one. */
static int translate_extension(struct translator *translator, const char *start, struct error **error)
{
    struct text after = translator->rest;
    if ((text_take(&after, TEXT("P<")) || text_take(&after, TEXT("<"))) && after.length) {
        translator->rest = after;
        return open_named_group(translator, start, error);
    }
    unsigned named[2] = { 0 }; /* to set, and to clear */
    bool clearing = false;
    for (;;) {
        uint32_t letter = take_any(translator);
        size_t bit =
            letter < 0x80 ? text_find(TEXT(FLAG_LETTERS), (struct text){ &(char){ letter }, 1 }) : TEXT_NOT_FOUND;
        if (bit != TEXT_NOT_FOUND) {
            named[clearing] |= 1U << bit;
        } else if (letter == '-' && !clearing) {
            clearing = true;
        } else if ((letter == ':' || letter == ')') && (!clearing || named[1])) {
            if (letter == ':')
                open_group(translator, NULL);
            translator->flags = (translator->flags | named[0]) & ~named[1];
            return 0;
        } else {
            return reject(translator, "invalid or unsupported Perl syntax", start, error);
        }
    }
}

struct repeat {
    int64_t least, most; /* -1 for no most */
};

static bool take_count(int64_t *out, struct text *rest)
{
    struct text digits = text_take_digits(rest);
    if (!text_to_integer(out, digits))
        *out = INT64_MAX;
    return digits.length == 1 || (digits.length > 1 && digits.data[0] != '0');
}

/* A brace that starts no well-formed count is an ordinary character. */
static bool take_repeat(struct repeat *out, struct translator *translator)
{
    int sign = peek(translator);
    *out = (struct repeat){ sign == '+', sign == '?' ? 1 : -1 };
    if (take(translator, "*") || take(translator, "+") || take(translator, "?"))
        return true;
    struct text rest = translator->rest;
    if (!text_take(&rest, TEXT("{")) || !take_count(&out->least, &rest))
        return false;
    if (!text_take(&rest, TEXT(",")))
        out->most = out->least;
    else if (!text_has_prefix(rest, TEXT("}")) && !take_count(&out->most, &rest))
        return false;
    if (!text_take(&rest, TEXT("}")))
        return false;
    translator->rest = rest;
    return true;
}

static void enclose_from(struct buffer *out, size_t start)
{
    size_t length = out->length - start;
    buffer_add(out, TEXT("(?:)"));
    memmove(out->data + start + 3, out->data + start, length);
    memcpy(out->data + start, "(?:", 3); /* NOLINT(bugprone-not-null-terminated-result): inside the text */
}

static int translate_repeat(struct translator *translator, struct repeat repeat, const char *start,
                            struct error **error)
{
    struct operand *operand = &translator->operand;
    if (MAX(repeat.least, repeat.most) > MAX_REPEAT || (repeat.most >= 0 && repeat.least > repeat.most))
        return reject(translator, "invalid repeat count", start, error);
    bool lazy = take(translator, "?") != !!(translator->flags & UNGREEDY);
    if (start == translator->repeat_end)
        return reject(translator, "invalid nested repetition operator", translator->repeat_start, error);
    if (operand->shape == OPERAND_NONE)
        return reject(translator, "missing argument to repetition operator", start, error);
    operand->copies *= repeat.most >= 0 ? repeat.most : MAX(repeat.least, 1);
    if (operand->copies > MAX_REPEAT)
        return reject(translator, "invalid repeat count", start, error);
    innermost_group(translator)->copies = MAX(innermost_group(translator)->copies, operand->copies);

    /* Only a repeat that has an end may go round without passing its checkpoint. */
    if (operand->shape == OPERAND_NEEDS_GROUP || (translator->form == REGEX_WITH_CHECKPOINTS && repeat.most < 0))
        enclose_from(translator->out, operand->start);
    buffer_printf(translator->out, "{%d,", (int)repeat.least);
    if (repeat.most >= 0)
        buffer_printf(translator->out, "%d", (int)repeat.most);
    buffer_add_string(translator->out, lazy ? "}?" : "}");
    operand->shape = OPERAND_NEEDS_GROUP;
    translator->repeat_start = start;
    translator->repeat_end = translator->rest.data;
    return 0;
}

static int translate_piece(struct translator *translator, struct error **error)
{
    const char *start = translator->rest.data;
    struct repeat repeat;
    if (take_repeat(&repeat, translator))
        return translate_repeat(translator, repeat, start, error);
    if (take(translator, "(?"))
        return translate_extension(translator, start, error);
    if (take(translator, ")"))
        return close_group(translator, error);

    const char *assertion = take_assertion(translator);
    if (assertion) {
        translator->operand = (struct operand){ OPERAND_NEEDS_GROUP, translator->out->length, 1 };
        add_checkpoint(translator);
        buffer_add_string(translator->out, assertion);
    } else if (take(translator, "(")) {
        open_group(translator, "");
    } else if (take(translator, "|")) {
        translator->operand.shape = OPERAND_NONE;
        buffer_add_byte(translator->out, '|');
    } else if (take(translator, "\\Q")) {
        translate_quoted(translator);
    } else {
        return translate_single(translator, error);
    }
    return 0;
}

static struct text from_first_bad_byte(struct text text)
{
    for (struct text rest = text; rest.length; text = rest)
        if (utf8_next(&rest) == UTF8_REPLACEMENT && text.length - rest.length == 1)
            break;
    return text;
}

int regex_translate(struct buffer *out, struct strings *group_names, struct arena *arena, struct text pattern,
                    enum regex_form form, struct error **error)
{
    if (!utf8_is_valid(pattern))
        return regex_syntax_error(error, "invalid UTF-8", from_first_bad_byte(pattern));
    struct translator translator = { pattern, pattern, out, arena, group_names, .form = form };
    vector_push(arena, &translator.open, (struct group){ 0 });
    while (translator.rest.length)
        if (translate_piece(&translator, error) < 0)
            return -1;
    return translator.open.count == 1 ? 0 : regex_syntax_error(error, "missing closing )", pattern);
}
