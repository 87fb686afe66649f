/* regex.h: regular expressions with Go's syntax, meaning and error messages, run by pcre2.
 *
 * A regex lives in the arena that it was compiled into, and serves one search at a time. The searches in a subject take
 * time in proportion to its length, as in Go. One fails if it needs too much memory, as when a group is repeated over
 * megabytes. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct regex;

/* The error reads "error parsing regexp: PROBLEM: `PART`". */
int regex_compile(struct regex **out, struct arena *arena, struct text pattern, struct error **error);

/* Whether the pattern matches anywhere in `subject`. */
int regex_matches(bool *out, struct regex *regex, struct text subject, struct error **error);

/* A walk over the matches in a text, from left to right. Set `regex` and `subject`, and zero the rest. */
struct regex_scan {
    struct regex *regex;
    struct text subject;
    bool found;        /* false once there are no more */
    size_t start, end; /* of the match */
    size_t position;   /* private */
};

/* Moves to the next match. As in Go, an empty match right after another match does not count. */
int regex_next(struct regex_scan *scan, struct error **error);

/* Adds `replacement`, with $1, ${1}, $name and ${name} standing for the groups of the current match and $$ for $.
 * Stops expanding once *out is longer than `limit`. */
void regex_expand(struct buffer *out, const struct regex_scan *scan, struct text replacement, size_t limit);

/* Adds a pattern that matches exactly `text`. */
void regex_quote(struct buffer *out, struct text text);
