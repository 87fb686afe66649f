#include "template/trace.h"

#include "gocompat/quote.h"

/* How many steps from each end of a chain TRACE_LIMIT shows. */
#define LIMIT_STEPS_SHOWN ((size_t)4)

static void add_position(struct buffer *out, const struct trace_step *step)
{
    struct text source = step->template->source;
    buffer_printf(out, "%s:%zu:%zu", step->template->file, syntax_line(source, step->node->offset),
                  syntax_column(source, step->node->offset));
}

static void add_activity(struct buffer *out, const struct trace_step *step)
{
    buffer_add_string(out, "executing ");
    quote_add(out, step->template->name, '"');
    buffer_add_string(out, " at <");
    syntax_describe(out, step->node);
    buffer_add_string(out, ">:");
}

static void write_one_line(struct buffer *out, const struct trace *trace)
{
    for (size_t i = trace->steps.count; i-- > 0;) {
        const struct trace_step *step = &trace->steps.items[i];
        if (step->template) {
            buffer_add_string(out, "template: ");
            add_position(out, step);
            buffer_add_string(out, ": ");
            add_activity(out, step);
            buffer_add_byte(out, ' ');
        }
        buffer_add_string(out, step->message);
        if (i > 0)
            buffer_add_byte(out, ' ');
    }
}

static bool steps_equal(const struct trace_step *a, const struct trace_step *b)
{
    return a->node == b->node && string_equal(a->message, b->message);
}

static void write_steps(struct buffer *out, const struct trace *trace)
{
    size_t count = trace->steps.count;
    for (size_t i = count; i-- > 0;) {
        const struct trace_step *step = &trace->steps.items[i];
        if (trace->style == TRACE_LIMIT && i >= LIMIT_STEPS_SHOWN && count - i > LIMIT_STEPS_SHOWN) {
            if (i == LIMIT_STEPS_SHOWN)
                buffer_printf(out, "(%zu more steps)\n", count - 2 * LIMIT_STEPS_SHOWN);
            continue;
        }
        if (i + 1 < count && steps_equal(step, step + 1))
            continue;
        if (step->template) {
            add_position(out, step);
            buffer_add_string(out, "\n  ");
            add_activity(out, step);
            buffer_add_string(out, "\n    ");
        }
        buffer_printf(out, "%s\n", step->message);
    }
    out->length = text_trim_end(buffer_text(out)).length;
}

static void write_refusal(struct buffer *out, const struct trace *trace)
{
    buffer_add_string(out, "execution error at (");
    add_position(out, &trace->steps.items[trace->steps.count - 1]);
    buffer_printf(out, "): %s", trace->steps.items[0].message);
}

int trace_report(const struct trace *trace, struct error **error)
{
    cleanup_buffer struct buffer message = { 0 };
    if (trace->style == TRACE_REFUSAL)
        write_refusal(&message, trace);
    else if (trace->style == TRACE_ONE_LINE)
        write_one_line(&message, trace);
    else
        write_steps(&message, trace);
    return error_set(error, "%s", buffer_string(&message));
}
