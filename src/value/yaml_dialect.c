#include "value/yaml_dialect.h"

#define HIDDEN_BACKSLASH TEXT("\xEF\xB7\x90") /* U+FDD0 */
#define HIDDEN_COLON TEXT("\xEF\xB7\x91")     /* U+FDD1 */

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
        if (at[1] > ' ' && strchr(",]}", at[1]) && at > text.data && !strchr(" \t\r\n\"',[]{}", at[-1]))
            return start - 1;
    }
    return TEXT_NOT_FOUND;
}

static bool can_disguise(struct text text)
{
    bool is_utf16 = (unsigned char)text.data[0] >= 0xFE;
    return !is_utf16 && text_find(text, HIDDEN_BACKSLASH) == TEXT_NOT_FOUND &&
           text_find(text, HIDDEN_COLON) == TEXT_NOT_FOUND;
}

struct text yaml_dialect_prepare(struct yaml_dialect *dialect, struct text text)
{
    size_t backslash = find_backslash(text, 0), colon = find_colon(text, 0), copied = 0;
    if (MIN(backslash, colon) == TEXT_NOT_FOUND || !can_disguise(text))
        return text;
    for (size_t next; (next = MIN(backslash, colon)) != TEXT_NOT_FOUND;) {
        buffer_add(&dialect->disguised, text_slice(text, copied, next));
        buffer_add(&dialect->disguised, next == colon ? HIDDEN_COLON : HIDDEN_BACKSLASH);
        copied = next + 1;
        if (next == colon)
            colon = find_colon(text, copied);
        else
            backslash = find_backslash(text, copied);
    }
    buffer_add(&dialect->disguised, text_from(text, copied));
    return buffer_text(&dialect->disguised);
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
        size_t width = HIDDEN_COLON.length;
        if (text_has_prefix(rest, HIDDEN_COLON)) {
            value[length++] = ':';
        } else if (!text_has_prefix(rest, HIDDEN_BACKSLASH)) {
            value[length++] = rest.data[0];
            width = 1;
        } else if (event->data.scalar.style != YAML_DOUBLE_QUOTED_SCALAR_STYLE) {
            value[length++] = '\\';
        } else if (text_has_prefix(text_from(rest, width), TEXT("/"))) {
            return false;
        }
        rest = text_from(rest, width);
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
    if (dialect->disguised.length && memchr(value, HIDDEN_COLON.data[0], length) && !reveal(event))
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
