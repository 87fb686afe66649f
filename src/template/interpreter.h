/* interpreter.h: the state of a set of templates as it runs, shared by the files that run it.
 * A function here that fails returns -1 and leaves the reason in set->trace. */
#pragma once

#include "template/parser.h"
#include "template/template.h"
#include "template/trace.h"

/* What Go prints for nil, and Helm then removes. */
#define NO_VALUE "<no value>"

/* A value as the interpreter holds it. Go tells a value from an interface{} that holds it, which is what an element
 * of most maps and lists is, until it has passed through a pipeline. It matters most for nil: `.a.b` fails if there
 * is no "a", because .a is then a boxed nil, but `(.a).b` is nil. */
struct operand {
    struct value value;
    bool is_boxed;
};

struct slot {
    struct operand operand;
    bool is_set;
};

/* The templates that a running `tpl` defines, which hide those further out. */
struct overlay {
    const struct parsed_file *file;
    const struct overlay *outer;
};

struct template_set {
    struct arena *arena;
    struct template_options options;
    struct table functions;  /* name to struct template_function */
    struct table templates;  /* name to struct definition */
    struct table snippets;   /* source given to `tpl`, to struct parsed_file */
    struct table caches;     /* for call_cache */
    struct table extensible; /* for call_extend_argument */

    /* Three stacks on the heap. Each user takes off what it put on, and holds indexes, since they move. */
    struct buffer output;
    VECTOR(struct slot) slots;
    VECTOR(struct value) values; /* arguments, and the entries of maps being ranged over */

    const struct definition *template; /* the one running */
    size_t frame;                      /* where its slots start */
    const struct node *at;             /* what it last looked at, which an error blames */
    const struct overlay *overlay;
    size_t depth;         /* how many templates are running */
    uintptr_t stack_base; /* of the C stack */
    size_t stack_budget;
    size_t steps; /* towards TEMPLATE_STEP_LIMIT */
    struct trace trace;
};

/* Go's builtins, and Helm's functions that run templates or end the run. Each ends with a zeroed row. */
extern const struct template_function builtin_functions[], comparison_functions[], control_functions[];

/* The `variant` of the two builtins that have no body, because they choose which arguments to evaluate. */
enum { BUILTIN_AND, BUILTIN_OR };

/* template.c */

const struct definition *set_find_template(const struct template_set *set, struct text name);

/* Both add a step at set->at to the trace. The second is for one of our own limits. */
#define set_fail(set, ...) (set_record(set, TRACE_STEPS, __VA_ARGS__), error_result())
#define set_fail_limit(set, ...) (set_record(set, TRACE_LIMIT, __VA_ARGS__), error_result())
__attribute__((cold)) void set_record(struct template_set *set, enum trace_style style, const char *format, ...)
    PRINTF_LIKE(3, 4);

int set_check_memory(struct template_set *set);

/* Counts a loop turn or a template call, and checks the memory too. */
int set_take_steps(struct template_set *set, size_t count);

/* Whether one more template may not be entered. Helm lets MAX_DEPTH includes follow the first. */
static inline bool set_is_too_deep(const struct template_set *set)
{
    return set->depth > MAX_DEPTH + 1;
}

/* Nesting and includes are limited one by one, but they multiply, so the recursion also watches the stack itself. */
static inline int set_check_stack(struct template_set *set)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (MAX(here, set->stack_base) - MIN(here, set->stack_base) > set->stack_budget)
        return set_fail_limit(set, "includes and the actions inside them nest too deeply");
    return 0;
}

/* Adds `text` without any NO_VALUE in it. */
void add_without_no_value(struct buffer *out, struct text text);

/* execute.c */

/* Adds the template's output to set->output. */
int execute_template(struct template_set *set, const struct definition *template, struct value data);

/* evaluate.c */

int evaluate_pipeline(struct value *out, struct template_set *set, const struct operand *dot,
                      const struct pipeline *pipeline);

/* The value of a term that is given no arguments. */
int evaluate_term(struct operand *out, struct template_set *set, const struct operand *dot, const struct term *term);

/* See `finish` in struct value_type. */
int finish_struct(struct template_set *set, struct value value);

/* Declares or assigns the pipeline's target number `index`. */
int store_target(struct template_set *set, const struct pipeline *pipeline, size_t index, struct operand operand);

/* An element of a list or map of the given type. */
static inline struct operand operand_element(const struct value_type *container, struct value element)
{
    return (struct operand){ element, container->zero.kind == VALUE_NIL };
}

/* call.c */

/* A function or method as a template calls it. */
struct call_site {
    const struct node *node;   /* blamed if the body fails */
    const struct term *terms;  /* the arguments written after it */
    const struct value *piped; /* the last argument, from the stage before; NULL in the first stage */
};

/* `self` is NULL unless `function` is a method. */
int call_function(struct value *out, struct template_set *set, const struct operand *dot,
                  const struct template_function *function, const struct value *self, const struct call_site *site);
