/* regex_syntax.h: checks a pattern by Go's rules and rewrites it as one that means the same to pcre2.
 * Private to regex.c. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

/* A checkpoint is a callout. There is one before each character or assertion, and one after each group. */
enum regex_form { REGEX_PLAIN, REGEX_WITH_CHECKPOINTS };

/* Adds the rewritten pattern, which has no named groups, and the name of each capturing group, "" if it has none. */
int regex_translate(struct buffer *out, struct strings *group_names, struct arena *arena, struct text pattern,
                    enum regex_form form, struct error **error);

/* Words a complaint about `part` of a pattern, and gives -1. */
static inline int regex_syntax_error(struct error **error, const char *problem, struct text part)
{
    return error_set(error, "error parsing regexp: %s: `%.*s`", problem, TEXT_ARG(part));
}
