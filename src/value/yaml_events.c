#include "value/yaml_events.h"

#include "base/memory.h"
#include "base/utf8.h"

#define HELM_CONTEXT "error converting YAML to JSON: "

/* How many characters `text` has; 0 if it starts with a byte order mark, or has any that YAML does not allow. */
static size_t count_allowed(struct text text)
{
    if (text_has_prefix(text, TEXT("\xEF\xBB\xBF")))
        return 0;
    size_t count = text.length;
    while ((text = text_from(text, utf8_plain_span(text))).length) {
        const size_t before = text.length;
        const uint32_t character = utf8_next(&text);
        bool is_space = character == '\n' || character == '\t' || character == '\r' || character == 0x85;
        if (!is_space && (character < 0xA0 || (character >= UTF8_REPLACEMENT && character <= 0xFFFF)))
            return 0;
        count -= before - text.length - 1;
    }
    return count;
}

/* libyaml spends a third of its time on decoding UTF-8 and encoding it again, into the buffer that it scans. A text
 * that would come out the same is put there at once, and the input marked as ended. Any other takes the usual way. */
static void fill_buffer(yaml_parser_t *parser, struct text text)
{
    enum { LOOKAHEAD = 4 };
    const size_t characters = count_allowed(text), size = text.length + LOOKAHEAD;
    if (!characters)
        return;
    yaml_char_t *start = xrealloc(parser->buffer.start, size);
    memory_will_fill(start, size);
    memcpy(start, text.data, text.length);
    memset(start + text.length, 0, LOOKAHEAD);
    parser->buffer.start = parser->buffer.pointer = start;
    parser->buffer.last = start + text.length + 1;
    parser->buffer.end = start + size;
    parser->unread = characters + 1;
    parser->encoding = YAML_UTF8_ENCODING;
    parser->eof = true;
}

void yaml_events_open(struct yaml_events *events, const struct yaml_options *options, FILE *file, struct text text)
{
    static const struct yaml_options defaults;
    *events = (struct yaml_events){ .options = options ? options : &defaults };
    events->text = yaml_dialect_prepare(&events->dialect, text.data ? text : TEXT(""));
    must_allocate(yaml_parser_initialize(&events->parser) ? events : NULL);
    if (file) {
        yaml_parser_set_input_file(&events->parser, file);
        return;
    }
    yaml_parser_set_input_string(&events->parser, (const unsigned char *)events->text.data, events->text.length);
    fill_buffer(&events->parser, events->text);
}

void yaml_events_close(struct yaml_events *events)
{
    yaml_event_delete(&events->event);
    yaml_parser_delete(&events->parser);
    yaml_dialect_free(&events->dialect);
}

static size_t line_number(const struct yaml_events *events, yaml_mark_t mark)
{
    return events->options->lines_before + mark.line + 1;
}

int yaml_events_fail(const struct yaml_events *events, yaml_mark_t mark, const char *origin, const char *problem,
                     struct error **error)
{
    if (!events->options->name)
        return error_set(error, HELM_CONTEXT "%s%s", origin, problem);
    return error_set(error, "%s:%zu:%zu: %s", events->options->name, line_number(events, mark), mark.column + 1,
                     problem);
}

/* Helm names no line when it is the first, and counts lines from 0 unless the scanner found the problem. */
static int fail_as_helm(const yaml_parser_t *parser, struct error **error)
{
    size_t line = parser->context_mark.line;
    if (parser->problem_mark.line)
        line = parser->problem_mark.line + (parser->error == YAML_SCANNER_ERROR);
    if (!line)
        return error_set(error, HELM_CONTEXT "yaml: %s", parser->problem);
    return error_set(error, HELM_CONTEXT "yaml: line %zu: %s", line, parser->problem);
}

static struct text line_at(struct text text, size_t number)
{
    struct text line = TEXT("");
    for (size_t i = 0; i <= number; i++)
        if (!text_split(&line, &text, '\n'))
            return TEXT("");
    return line;
}

static bool is_indented_with_tab(struct text line)
{
    size_t indent = line.length - text_trim_start(line).length;
    return indent && memchr(line.data, '\t', indent);
}

/* What pasting from a web page or a chat leaves behind. Such a line is often sound, and the next one is refused. */
static const char *advice_on_pasting(struct text text, size_t number)
{
    if (text_has_prefix(line_at(text, number), TEXT("```")))
        return "remove the ``` lines of Markdown";
    for (size_t i = number - (number > 0); i <= number; i++)
        if (text_find(line_at(text, i), TEXT("\xC2\xA0")) != TEXT_NOT_FOUND)
            return "replace the no-break spaces (U+00A0) on this line or the one above by plain ones";
    return NULL;
}

static const char *advice_for(const struct yaml_events *events)
{
    static const struct {
        const char *problem, *advice;
    } table[] = {
        { "found a tab character", "indent with spaces, not tabs" },
        { "mapping values are not allowed", "check the indentation, and quote a value that contains \": \"" },
        { "found character that cannot start any token", "quote a value that starts with @, ` or %" },
        { "found unknown escape character", "double the backslash, or use single quotes" },
        { "found unexpected end of stream", "a quote is not closed" },
        { "could not find expected ':'", "a key needs a colon and a space after it" },
        { "did not find expected key", "check the indentation and the quotes" },
        { "did not find expected '-' indicator", "check the indentation" },
        { "did not find expected ','", "close the bracket, and quote a value that contains ? [ ] { or }" },
        { "did not find expected <document start>", "check the indentation, and remove any {} or %YAML line above" },
        { "incompatible YAML", "remove the %YAML line" },
        { "UTF-8", "save the file as UTF-8" },
        { "control characters", "save the file as UTF-8 text" },
    };
    if (events->parser.error == YAML_SCANNER_ERROR &&
        is_indented_with_tab(line_at(events->text, events->parser.problem_mark.line)))
        return table[0].advice;
    const char *advice = advice_on_pasting(events->text, events->parser.problem_mark.line);
    for (size_t i = 0; i < ARRAY_LENGTH(table) && !advice; i++)
        if (strstr(events->parser.problem, table[i].problem))
            advice = table[i].advice;
    return advice;
}

/* Bad bytes are found before there are lines, so libyaml gives only their offset. */
static yaml_mark_t mark_at_offset(struct text text, size_t offset)
{
    struct utf8_position position = utf8_position(text, offset);
    return (yaml_mark_t){ .line = position.line - 1, .column = position.column - 1 };
}

static int fail_with_advice(const struct yaml_events *events, struct error **error)
{
    const yaml_parser_t *parser = &events->parser;
    if (parser->error != YAML_READER_ERROR)
        yaml_events_fail(events, parser->problem_mark, "", parser->problem, error);
    else if (events->text.length)
        yaml_events_fail(events, mark_at_offset(events->text, parser->problem_offset), "", parser->problem, error);
    else
        error_record(error, ERROR_FAILED, "%s: at byte %zu: %s", events->options->name, parser->problem_offset,
                     parser->problem);

    if (parser->context && parser->context_mark.line != parser->problem_mark.line)
        error_append(error, " %s that starts on line %zu", parser->context, line_number(events, parser->context_mark));
    const char *advice = advice_for(events);
    return advice ? error_add(error, "; %s", advice) : -1;
}

int yaml_events_next(struct yaml_events *events, struct error **error)
{
    yaml_event_delete(&events->event);
    if (yaml_parser_parse(&events->parser, &events->event) &&
        yaml_dialect_restore(&events->dialect, &events->parser, &events->event))
        return 0;
    must_allocate(events->parser.error == YAML_MEMORY_ERROR ? NULL : events);
    return events->options->name ? fail_with_advice(events, error) : fail_as_helm(&events->parser, error);
}
