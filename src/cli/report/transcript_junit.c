/* The JUnit XML of test --junit. Whenever the command has failed, so has one of the cases. */
#include "cli/report/transcript.h"

#include "base/utf8.h"

struct suite {
    const struct transcript *transcript;
    const char *name;
    struct buffer *cases;
    size_t tests, failures, errors, skipped;
};

static void add_escaped(struct buffer *out, struct text text)
{
    cleanup_buffer struct buffer printable = { 0 };
    utf8_add_printable(&printable, text);
    for (struct text rest = buffer_text(&printable); rest.length;) {
        uint32_t code_point = utf8_next(&rest);
        if (code_point == 0xFFFE || code_point == 0xFFFF) /* XML has no way to hold these */
            buffer_printf(out, "\\u%04x", code_point);
        else if (code_point == '<' || code_point == '>' || code_point == '&' || code_point == '"')
            buffer_printf(out, "&#%u;", code_point);
        else
            utf8_add(out, code_point);
    }
}

static void add_attribute(struct buffer *out, const char *name, struct text value)
{
    buffer_printf(out, " %s=\"", name);
    add_escaped(out, value);
    buffer_add_byte(out, '"');
}

static void add_time(struct buffer *out, int64_t milliseconds)
{
    buffer_printf(out, " time=\"%.3f\"", (double)milliseconds / 1000);
}

static void open_case(struct suite *suite, const char *name, int64_t milliseconds)
{
    suite->tests++;
    buffer_add_string(suite->cases, "    <testcase");
    add_attribute(suite->cases, "name", text_of(name));
    add_attribute(suite->cases, "classname", text_of(suite->name));
    add_time(suite->cases, milliseconds);
    buffer_add_string(suite->cases, ">\n");
}

static void close_case(struct suite *suite)
{
    buffer_add_string(suite->cases, "    </testcase>\n");
}

static void add_problem(struct suite *suite, const char *element)
{
    struct text failure = text_of(suite->transcript->failure), rest = failure, first_line;
    text_split(&first_line, &rest, '\n');
    buffer_printf(suite->cases, "      <%s", element);
    add_attribute(suite->cases, "message", first_line);
    buffer_add_byte(suite->cases, '>');
    add_escaped(suite->cases, failure);
    buffer_printf(suite->cases, "</%s>\n", element);
}

static void add_hook(struct suite *suite, const struct transcript_hook *hook)
{
    const struct span span = hook->item->span;
    open_case(suite, hook->item->label, span_length(span, suite->transcript->finished));
    suite->failures += span.state == SPAN_FAILED;
    suite->errors += span.state == SPAN_RUNNING;
    if (span.state != SPAN_DONE)
        add_problem(suite, span.state == SPAN_FAILED ? "failure" : "error");
    if (hook->log.length) {
        buffer_printf(suite->cases, "      <system-out>%s", hook->log_is_cut ? "(earlier lines are left out)\n" : "");
        add_escaped(suite->cases, buffer_text(&hook->log));
        buffer_add_string(suite->cases, "</system-out>\n");
    }
    close_case(suite);
}

static bool was_started(const struct transcript *transcript, const char *test)
{
    vector_each(operation, &transcript->operations) {
        vector_each(hook, &operation->hooks) {
            const char *label = (*hook)->item->label; /* may go on with its namespace */
            if (text_is((struct text){ label, strcspn(label, " ") }, test))
                return true;
        }
    }
    return false;
}

static void add_cases(struct suite *suite)
{
    const struct transcript *transcript = suite->transcript;
    vector_each(operation, &transcript->operations) {
        vector_each(hook, &operation->hooks)
            add_hook(suite, *hook);
    }
    vector_each(test, &transcript->tests) {
        if (was_started(transcript, *test))
            continue;
        suite->skipped++;
        open_case(suite, *test, 0);
        buffer_add_string(suite->cases, "      <skipped/>\n");
        close_case(suite);
    }
    if (transcript->failure && !suite->failures && !suite->errors) {
        suite->errors++;
        open_case(suite, "hookrun test", 0);
        add_problem(suite, "error");
        close_case(suite);
    }
}

static void add_totals(struct buffer *out, const char *start, const struct suite *suite)
{
    buffer_add_string(out, start);
    add_attribute(out, "name", text_of(suite->name));
    buffer_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\"", suite->tests, suite->failures,
                  suite->errors, suite->skipped);
    add_time(out, suite->transcript->finished - suite->transcript->timeline->started);
    buffer_add_string(out, ">\n");
}

void transcript_add_junit(struct buffer *out, const struct transcript *transcript)
{
    cleanup_buffer struct buffer cases = { 0 };
    const char *name = transcript->operations.count ? transcript->operations.items[0].release : "hookrun";
    struct suite suite = { transcript, name, &cases };
    add_cases(&suite);

    buffer_add_string(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    add_totals(out, "<testsuites", &suite);
    add_totals(out, "  <testsuite", &suite);
    buffer_add(out, buffer_text(&cases));
    buffer_add_string(out, "  </testsuite>\n</testsuites>\n");
}
