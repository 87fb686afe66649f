#include "value/yaml_dialect.h"

#include "base/utf8.h"

/* The offset, from `start`, of the next backslash that would escape a ' or a /. */
static size_t find_backslash(struct text text, size_t start)
{
    for (const char *at; start < text.length && (at = memchr(text.data + start, '\\', text.length - start - 1));) {
        if (at[1] == '\'' || at[1] == '/')
            return (size_t)(at - text.data);
        start = (size_t)(at - text.data) + 2;
    }
    return TEXT_NOT_FOUND;
}

/* The same for a colon between a word and a flow indicator. */
static size_t find_colon(struct text text, size_t start)
{
    for (const char *at; start < text.length && (at = memchr(text.data + start, ':', text.length - start - 1));) {
        start = (size_t)(at - text.data) + 1;
        if (at[1] > ' ' && strchr(",?[]{}", at[1]) && at > text.data && !strchr(" \t\r\n\"',[]{}", at[-1]))
            return start - 1;
    }
    return TEXT_NOT_FOUND;
}

static size_t find_byte_order_mark(struct text text, size_t start)
{
    for (const char *at; start < text.length && (at = memchr(text.data + start, 0xEF, text.length - start));) {
        start = (size_t)(at - text.data) + 1;
        if (at > text.data && text_has_prefix(text_from(text, start - 1), TEXT("\xEF\xBB\xBF")))
            return start - 1;
    }
    return TEXT_NOT_FOUND;
}

/* The stand-ins are U+FDD0 and its successors: this prefix, and a byte that gives the row. */
#define STAND_IN_PREFIX TEXT("\xEF\xB7")
enum { FIRST_STAND_IN = 0x90 };

static const struct {
    const char *original;
    size_t (*find)(struct text text, size_t start);
} hidden[] = {
    { "\\", find_backslash },
    { ":", find_colon },
    { "\xEF\xBB\xBF", find_byte_order_mark },
};

/* What the stand-in at the start of `text` hides; NULL if none is there. */
static const char *original_of(struct text text)
{
    if (text.length <= STAND_IN_PREFIX.length || !text_has_prefix(text, STAND_IN_PREFIX))
        return NULL;
    size_t row = (size_t)((unsigned char)text.data[STAND_IN_PREFIX.length] - FIRST_STAND_IN);
    return row < ARRAY_LENGTH(hidden) ? hidden[row].original : NULL;
}

/* UTF-16 is left as it is, and so is a text that has stand-ins of its own. */
static bool can_disguise(struct text text)
{
    struct text rest = text;
    for (size_t found; (found = text_find(rest, STAND_IN_PREFIX)) != TEXT_NOT_FOUND; rest = text_from(rest, found + 1))
        if (original_of(text_from(rest, found)))
            return false;
    return (unsigned char)text.data[0] < 0xFE;
}

struct text yaml_dialect_prepare(struct yaml_dialect *dialect, struct text text)
{
    for (size_t row = 0; row < ARRAY_LENGTH(hidden); row++) {
        size_t next = hidden[row].find(text, 0), copied = 0;
        if (next == TEXT_NOT_FOUND || (!dialect->disguised.length && !can_disguise(text)))
            continue;
        struct buffer disguised = { 0 };
        for (; next != TEXT_NOT_FOUND; next = hidden[row].find(text, copied)) {
            buffer_add(&disguised, text_slice(text, copied, next));
            buffer_add(&disguised, STAND_IN_PREFIX);
            buffer_add_byte(&disguised, (char)(FIRST_STAND_IN + row));
            copied = next + strlen(hidden[row].original);
        }
        buffer_add(&disguised, text_from(text, copied));
        buffer_free(&dialect->disguised);
        dialect->disguised = disguised;
        text = buffer_text(&disguised);
    }
    return text;
}

void yaml_dialect_free(struct yaml_dialect *dialect)
{
    buffer_free(&dialect->disguised);
    buffer_free(&dialect->closers);
}

/* False if the scalar has the escape that Helm does not know. */
static bool reveal(yaml_event_t *event)
{
    char *value = (char *)event->data.scalar.value;
    size_t length = 0;
    for (struct text rest = { value, event->data.scalar.length }; rest.length;) {
        const char *original = original_of(rest);
        struct text revealed = original ? text_of(original) : text_slice(rest, 0, MAX(utf8_plain_span(rest), 1));
        rest = text_from(rest, original ? STAND_IN_PREFIX.length + 1 : revealed.length);
        bool is_escape = string_equal(original, "\\") && event->data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
        if (is_escape && text_has_prefix(rest, TEXT("/")))
            return false;
        if (!is_escape) {
            memmove(value + length, revealed.data, revealed.length);
            length += revealed.length;
        }
    }
    event->data.scalar.length = length;
    return true;
}

static bool refuse(yaml_parser_t *parser, const yaml_event_t *event, yaml_error_type_t stage, const char *problem)
{
    parser->error = stage;
    parser->problem = problem;
    parser->problem_mark = event->start_mark;
    return false;
}

static bool restore_scalar(const struct yaml_dialect *dialect, yaml_parser_t *parser, yaml_event_t *event)
{
    const yaml_char_t *value = event->data.scalar.value;
    size_t length = event->data.scalar.length;
    if (dialect->closers.length && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && memchr(value, '?', length)) {
        bool in_list = text_has_suffix(buffer_text(&dialect->closers), TEXT("]"));
        return refuse(parser, event, YAML_PARSER_ERROR,
                      in_list ? "did not find expected ',' or ']'" : "did not find expected ',' or '}'");
    }
    if (dialect->disguised.length && memchr(value, STAND_IN_PREFIX.data[0], length) && !reveal(event))
        return refuse(parser, event, YAML_SCANNER_ERROR, "found unknown escape character");
    return true;
}

bool yaml_dialect_restore(struct yaml_dialect *dialect, yaml_parser_t *parser, yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return restore_scalar(dialect, parser, event);
    case YAML_SEQUENCE_START_EVENT:
        if (event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE)
            buffer_add_byte(&dialect->closers, ']');
        return true;
    case YAML_MAPPING_START_EVENT:
        if (event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE)
            buffer_add_byte(&dialect->closers, '}');
        return true;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        dialect->closers.length -= dialect->closers.length > 0;
        return true;
    case YAML_DOCUMENT_START_EVENT: {
        const yaml_version_directive_t *version = event->data.document_start.version_directive;
        return !version || version->minor == 1 ||
               refuse(parser, event, YAML_PARSER_ERROR, "found incompatible YAML document");
    }
    default:
        return true;
    }
}
