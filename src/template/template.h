/* template.h: Go's template language: a set of named templates, each parsed once and run any number of times.
 * Knows nothing of charts: the functions that need one, such as `lookup`, come from the caller.
 * A missing key gives the zero of the map's elements, as under Go's missingkey=zero. */
#pragma once

#include "template/function.h"

/* The most memory that one set may use, for its output and everything that its templates build. */
#define TEMPLATE_MEMORY_LIMIT VALUE_MEMORY_LIMIT

/* The most loop turns that one set may run, so that no template runs for ever. A template call counts as several. */
#define TEMPLATE_STEP_LIMIT 100000000
#define TEMPLATE_CALL_STEPS 10

struct template_options {
    const struct template_function *functions; /* the caller's own, which win over the library's; may be NULL */
    void *context;                             /* what those functions find in call->context */
    size_t memory_limit, step_limit;           /* 0 for the limits above */
};

/* The set, and all that is parsed into it or made by running it, lives in `arena`. */
struct template_set *template_set_new(struct arena *arena, const struct template_options *options);

/* Adds the template `name` and those that it defines; a later definition replaces an earlier one.
 * `name` and `source` are borrowed for the life of the set. */
int template_parse(struct template_set *set, const char *name, struct text source, struct error **error);

struct template_source {
    const char *name;
    struct text text;
};

/* As template_parse() on each in turn, but the processors share the work. */
int template_parse_all(struct template_set *set, const struct template_source *sources, size_t count,
                       struct error **error);

/* Adds the output of template `name` to *out, without "<no value>". Errors are worded as Helm words them, with the
 * file, line and column of each step in the chain of includes. */
int template_execute(struct buffer *out, struct template_set *set, const char *name, struct value data,
                     struct error **error);
