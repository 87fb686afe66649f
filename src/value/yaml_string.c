#include "value/yaml_string.h"

#include "base/utf8.h"
#include "value/yaml_scalar.h"

enum { FOLD_COLUMN = 80, LONGEST_SIMPLE_KEY = 128, BYTE_ORDER_MARK = 0xFEFF };

/* What a string contains that rules out one way of writing it or another. */
struct traits {
    bool syntax; /* unquoted, some of it would be read as YAML's own */
    bool newline, line_break, space_before_break, space_after_break;
    bool tab, unprintable;
};

static bool is_break(uint32_t character)
{
    return character == '\n' || character == '\r' || character == 0x85 || character == 0x2028 || character == 0x2029;
}

/* Helm escapes everything beyond U+FFFD, emoji included. */
static bool is_printable(uint32_t character)
{
    return character == '\n' || (character >= ' ' && character <= '~') ||
           (character >= 0xA0 && character <= 0xFFFD && character != BYTE_ORDER_MARK);
}

static bool starts_with_space(struct text text)
{
    return text.length && text.data[0] == ' ';
}

static bool ends_with_space(struct text text)
{
    return text_has_suffix(text, TEXT(" "));
}

static bool starts_like_syntax(struct text string)
{
    if (!string.length || strchr(" #,[]{}&*!|>'\"%@`", string.data[0]))
        return true;
    if (string.data[0] == '-' || string.data[0] == '?')
        return string.length == 1 || string.data[1] == ' ' || text_has_prefix(string, TEXT("---"));
    return text_has_prefix(string, TEXT("..."));
}

static struct traits examine(struct text string)
{
    struct traits traits = { .syntax = starts_like_syntax(string) };
    uint32_t previous = 0;
    for (struct text rest = string; rest.length;) {
        uint32_t character;
        const size_t ordinary = utf8_ascii_span(rest, '$'); /* no blank, and no "#" */
        if (ordinary) {
            character = (unsigned char)rest.data[ordinary - 1];
            rest = text_from(rest, ordinary);
        } else if (is_break(character = utf8_next(&rest))) {
            traits.line_break = true;
            traits.newline |= character == '\n';
            traits.space_before_break |= previous == ' ';
            traits.unprintable |= !is_printable(character);
        } else {
            traits.syntax |= (previous == ':' && character == ' ') || (previous == ' ' && character == '#');
            traits.space_after_break |= character == ' ' && is_break(previous);
            traits.tab |= character == '\t';
            traits.unprintable |= character != '\t' && !is_printable(character);
        }
        previous = character;
    }
    traits.syntax |= previous == ':' || previous == ' ';
    return traits;
}

void yaml_start_line(struct yaml_output *output, size_t indent)
{
    if (output->buffer->length > output->line_start)
        buffer_add_byte(output->buffer, '\n');
    output->line_start = output->buffer->length;
    buffer_add_repeated(output->buffer, ' ', indent);
}

static bool is_past_margin(const struct yaml_output *output)
{
    struct text line = text_from(buffer_text(output->buffer), output->line_start);
    return line.length > FOLD_COLUMN && utf8_count(line) > FOLD_COLUMN;
}

/* Adds a character as it is. Indentation comes before the first of each line, so that empty lines stay empty. */
static void add_verbatim(struct yaml_output *output, uint32_t character, size_t indent)
{
    if (!is_break(character) && output->buffer->length == output->line_start)
        buffer_add_repeated(output->buffer, ' ', indent);
    utf8_add(output->buffer, character);
    if (is_break(character))
        output->line_start = output->buffer->length;
}

static void add_plain(struct yaml_output *output, struct text string, size_t indent, bool may_fold)
{
    if (!may_fold || output->buffer->length - output->line_start + string.length <= FOLD_COLUMN) {
        buffer_add(output->buffer, string);
        return;
    }
    for (struct text rest = string, word; text_split(&word, &rest, ' ');) {
        buffer_add(output->buffer, word);
        if (!rest.length)
            break;
        if (word.length && !starts_with_space(rest) && is_past_margin(output))
            yaml_start_line(output, indent);
        else
            buffer_add_byte(output->buffer, ' ');
    }
}

static void add_single_quoted(struct yaml_output *output, struct text string, size_t indent, bool may_fold)
{
    buffer_add_byte(output->buffer, '\'');
    uint32_t previous = ' ';
    for (struct text rest = string; rest.length;) {
        uint32_t character = utf8_next(&rest);
        if (may_fold && character == ' ' && previous != ' ' && rest.length && !starts_with_space(rest) &&
            is_past_margin(output))
            yaml_start_line(output, indent);
        else
            add_verbatim(output, character, indent);
        if (character == '\'')
            buffer_add_byte(output->buffer, '\'');
        previous = character;
    }
    buffer_add_byte(output->buffer, '\'');
}

static void add_escape(struct buffer *out, uint32_t character)
{
    static const struct {
        uint32_t character;
        char letter;
    } named[] = {
        { '\n', 'n' }, { '"', '"' },  { '\\', '\\' }, { '\t', 't' },   { '\r', 'r' },
        { 0, '0' },    { '\a', 'a' }, { '\b', 'b' },  { '\v', 'v' },   { '\f', 'f' },
        { 0x1B, 'e' }, { 0x85, 'N' }, { 0xA0, '_' },  { 0x2028, 'L' }, { 0x2029, 'P' },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(named); i++) {
        if (named[i].character == character) {
            buffer_add(out, (struct text){ (const char[]){ '\\', named[i].letter }, 2 });
            return;
        }
    }
    buffer_printf(out, character <= 0xFF ? "\\x%02X" : character <= 0xFFFF ? "\\u%04X" : "\\U%08X", character);
}

static void add_double_quoted(struct yaml_output *output, struct text string, size_t indent, bool may_fold)
{
    /* Helm escapes every character of a string that starts with a byte order mark. */
    bool escape_all = text_has_prefix(string, TEXT("\xEF\xBB\xBF"));
    buffer_add_byte(output->buffer, '"');
    uint32_t previous = ' ';
    for (struct text rest = string; rest.length;) {
        uint32_t character = utf8_next(&rest);
        if (escape_all || !is_printable(character) || is_break(character) || character == '"' || character == '\\') {
            add_escape(output->buffer, character);
        } else if (may_fold && character == ' ' && previous != ' ' && rest.length && is_past_margin(output)) {
            yaml_start_line(output, indent);
            if (starts_with_space(rest))
                buffer_add_byte(output->buffer, '\\');
        } else {
            utf8_add(output->buffer, character);
        }
        previous = character;
    }
    buffer_add_byte(output->buffer, '"');
}

/* Drops a line break from the end of *text, if one is there. Only those that a block scalar may hold are looked for. */
static bool drop_final_break(struct text *text)
{
    bool is_separator = text_has_suffix(*text, TEXT("\xE2\x80\xA8")) || text_has_suffix(*text, TEXT("\xE2\x80\xA9"));
    size_t length = is_separator ? 3 : text_has_suffix(*text, TEXT("\n"));
    text->length -= length;
    return length > 0;
}

static void add_block(struct yaml_output *output, struct text string, size_t indent)
{
    buffer_add_byte(output->buffer, '|');
    struct text start = string, end = string;
    if (starts_with_space(string) || is_break(utf8_next(&start)))
        buffer_add_byte(output->buffer, '0' + YAML_INDENT);
    if (!drop_final_break(&end))
        buffer_add_byte(output->buffer, '-');
    else if (!end.length || drop_final_break(&end))
        buffer_add_byte(output->buffer, '+');
    yaml_start_line(output, 0);

    for (struct text rest = string; rest.length;) {
        add_verbatim(output, utf8_next(&rest), indent);
        size_t run = output->buffer->length > output->line_start ? utf8_plain_span(rest) : 0;
        buffer_add(output->buffer, text_slice(rest, 0, run));
        rest = text_from(rest, run);
    }
}

static void add_examined(struct yaml_output *output, struct text string, struct traits traits, size_t indent,
                         bool may_fold)
{
    bool needs_escapes = traits.unprintable || traits.space_before_break;
    if (traits.newline && !needs_escapes && !ends_with_space(string) && (output->pretty || !traits.tab))
        add_block(output, string, indent);
    else if (traits.newline || needs_escapes || traits.tab || traits.space_after_break || yaml_is_ambiguous(string))
        add_double_quoted(output, string, indent, may_fold);
    else if (traits.syntax || traits.line_break)
        add_single_quoted(output, string, indent, may_fold);
    else
        add_plain(output, string, indent, may_fold);
}

void yaml_add_string(struct yaml_output *output, struct text string, size_t indent)
{
    add_examined(output, string, examine(string), indent, !output->pretty);
}

bool yaml_add_simple_key(struct yaml_output *output, struct text key)
{
    struct traits traits = examine(key);
    if (key.length > LONGEST_SIMPLE_KEY || traits.line_break)
        return false;
    add_examined(output, key, traits, 0, false);
    return true;
}
