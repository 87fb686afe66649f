#include "source/repo/index_skim.h"

#include "base/memory.h"

#include <ctype.h>

/* Entries are handed over in batches of about this size, however many one chart has. */
#define BATCH_SIZE (64 * KIB)

struct skim {
    FILE *file;
    const struct skim_visitor *visitor;
    struct buffer *batch, *rest;

    /* YAML. An indent is 0 until the first line that has it. */
    bool in_entries, is_wanted;
    size_t chart_indent, entry_indent;

    /* JSON */
    int next; /* the byte that is looked at */
};

static bool hand_over(struct skim *skim, bool is_json)
{
    if (!skim->batch->length)
        return true;
    buffer_add_string(skim->batch, is_json ? "]" : "");
    bool was_read = skim->visitor->entries(buffer_text(skim->batch), is_json, skim->visitor->context);
    skim->batch->length = 0;
    return was_read;
}

/* Splits `key: rest`, where the key is a word that may be in quotes. */
static bool take_yaml_key(struct text *key, struct text *line)
{
    struct text quote = text_take_span(line, TEXT("\"'"));
    *key = text_take_span(line, TEXT("abcdefghijklmnopqrstuvwxyz-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_.+/"));
    if (!key->length || !text_take(line, quote) || !text_take(line, TEXT(":")) ||
        (line->length && !isspace((unsigned char)line->data[0])))
        return false;
    *line = text_trim(*line);
    return true;
}

static bool skim_top_line(struct skim *skim, struct text line)
{
    struct text key, value = line;
    if (text_is(text_trim(line), "---"))
        return !skim->rest->length && !skim->in_entries;
    if (!hand_over(skim, false) || !take_yaml_key(&key, &value))
        return false;
    skim->in_entries = text_is(key, "entries");
    if (!skim->in_entries)
        buffer_add(skim->rest, line);
    return !skim->in_entries || !value.length;
}

static bool skim_chart_line(struct skim *skim, struct text line)
{
    struct text name;
    if (!hand_over(skim, false) || !take_yaml_key(&name, &line) || (line.length && !text_is(line, "[]")))
        return false;
    skim->is_wanted = skim->visitor->chart(name, skim->visitor->context);
    skim->entry_indent = 0;
    return true;
}

static bool skim_yaml_line(struct skim *skim, struct text line)
{
    size_t indent = strspn(line.data, " ");
    struct text words = text_from(line, indent);
    const char first = words.data[0];
    if (first == '\n' || first == '\r' || first == '#' || !words.length) {
        if (skim->batch->length)
            buffer_add(skim->batch, line);
        return true;
    }
    if (indent == 0)
        return skim_top_line(skim, line);
    if (!skim->in_entries) {
        buffer_add(skim->rest, line);
        return true;
    }

    const bool is_item = first == '-' && isspace((unsigned char)words.data[1]);
    if (!skim->chart_indent && !is_item)
        skim->chart_indent = indent;
    if (!skim->chart_indent || indent < skim->chart_indent)
        return false;
    if (indent == skim->chart_indent && !is_item)
        return skim_chart_line(skim, words);
    if (!skim->is_wanted)
        return true;

    if (!skim->entry_indent)
        skim->entry_indent = indent;
    if (is_item && indent == skim->entry_indent && skim->batch->length >= BATCH_SIZE && !hand_over(skim, false))
        return false;
    buffer_add(skim->batch, line);
    return true;
}

static bool skim_yaml(struct skim *skim)
{
    cleanup_free char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, skim->file)) > 0;) {
        if (!skim_yaml_line(skim, (struct text){ line, (size_t)length }))
            return false;
    }
    return hand_over(skim, false);
}

static void skip_space(struct skim *skim)
{
    while (skim->next == ' ' || skim->next == '\n' || skim->next == '\r' || skim->next == '\t')
        skim->next = getc_unlocked(skim->file);
}

static bool take_mark(struct skim *skim, char mark)
{
    if (skim->next != mark)
        return false;
    skim->next = getc_unlocked(skim->file);
    skip_space(skim);
    return true;
}

/* Moves past one value, by its quotes and brackets alone, and adds its text to `copy` unless that is NULL. */
static bool take_json_value(struct skim *skim, struct buffer *copy)
{
    size_t depth = 0;
    bool in_string = false, is_escaped = false;
    int byte = skim->next;
    for (; byte != EOF; byte = getc_unlocked(skim->file)) {
        if (in_string) {
            in_string = is_escaped || byte != '"';
            is_escaped = !is_escaped && byte == '\\';
        } else if (depth == 0 && (byte == ',' || byte == ':' || byte == '}' || byte == ']')) {
            break;
        } else {
            in_string = byte == '"';
            depth += byte == '{' || byte == '[';
            depth -= byte == '}' || byte == ']';
        }
        if (copy)
            buffer_add_byte(copy, (char)byte);
    }
    skim->next = byte;
    return byte != EOF;
}

/* `take_member` moves past the value of each key. */
static bool take_json_object(struct skim *skim, bool (*take_member)(struct skim *skim, struct text key))
{
    cleanup_buffer struct buffer quoted = { 0 };
    if (!take_mark(skim, '{'))
        return false;
    if (take_mark(skim, '}'))
        return true;
    do {
        quoted.length = 0;
        if (!take_json_value(skim, &quoted) || !take_mark(skim, ':'))
            return false;
        struct text key = text_trim(buffer_text(&quoted));
        if (!text_take(&key, TEXT("\"")) || !text_has_suffix(key, TEXT("\"")) || text_contains_byte(key, '\\') ||
            !take_member(skim, text_slice(key, 0, key.length - 1)))
            return false;
    } while (take_mark(skim, ','));
    return take_mark(skim, '}');
}

static bool take_json_chart(struct skim *skim, struct text name)
{
    if (!skim->visitor->chart(name, skim->visitor->context))
        return take_json_value(skim, NULL);
    if (!take_mark(skim, '['))
        return false;
    do {
        buffer_add_byte(skim->batch, skim->batch->length ? ',' : '[');
        if (!take_json_value(skim, skim->batch) || (skim->batch->length >= BATCH_SIZE && !hand_over(skim, true)))
            return false;
    } while (take_mark(skim, ','));
    return take_mark(skim, ']') && hand_over(skim, true);
}

static bool take_json_top_member(struct skim *skim, struct text key)
{
    if (text_is(key, "entries"))
        return take_json_object(skim, take_json_chart);
    buffer_printf(skim->rest, "\n\"%.*s\": ", TEXT_ARG(key));
    return take_json_value(skim, skim->rest);
}

bool index_skim(struct buffer *rest, FILE *file, const struct skim_visitor *visitor)
{
    cleanup_buffer struct buffer batch = { 0 };
    struct skim skim = { file, visitor, &batch, rest, .next = ' ' };
    if (fseek(file, 0, SEEK_SET) < 0)
        return false;
    skip_space(&skim);
    bool is_regular = skim.next == '{' ? take_json_object(&skim, take_json_top_member) && skim.next == EOF
                                       : fseek(file, 0, SEEK_SET) == 0 && skim_yaml(&skim);
    return is_regular && !ferror(file);
}
