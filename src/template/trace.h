/* trace.h: a failed run, gathered step by step as it unwinds, and the words that Helm gives it. */
#pragma once

#include "base/vector.h"
#include "template/syntax.h"

/* Helm words a failure in one of three ways, by what caused it. A later style here overrules an earlier one. */
enum trace_style {
    TRACE_STEPS,    /* the interpreter objected: three lines for each step */
    TRACE_ONE_LINE, /* a function failed, or `tpl` is on the way */
    TRACE_LIMIT,    /* one of our limits was reached: as TRACE_STEPS, with the middle of a long chain left out */
    TRACE_REFUSAL,  /* `required` or `fail`: the outermost position and the chart's own words */
};

struct trace_step {
    const struct definition *template; /* NULL for a message with no position */
    const struct node *node;
    const char *message;
};

/* A zeroed trace is empty. The steps live in the arena that they were pushed with. */
struct trace {
    enum trace_style style;
    VECTOR(struct trace_step) steps; /* innermost first */
};

static inline void trace_raise_style(struct trace *trace, enum trace_style style)
{
    trace->style = MAX(trace->style, style);
}

/* Sets *error from a trace that is not empty, and returns -1. */
int trace_report(const struct trace *trace, struct error **error);
