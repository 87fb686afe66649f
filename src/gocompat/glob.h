/* glob.h: matches slash-separated paths against shell patterns, in time proportional to pattern times path. */
#pragma once

#include "base/text.h"

/* Both have *, ?, [a-z] and backslash escapes; * and ? never match a slash. */
enum glob_dialect {
    GLOB_PLAIN,    /* Go's path.Match: [^a-z] negates */
    GLOB_EXTENDED, /* .Files.Glob: [!a-z] negates, ** crosses slashes, and {a,b} offers a choice */
};

bool glob_is_valid(struct text pattern, enum glob_dialect dialect);

/* Whether the whole of `path` matches. A malformed pattern matches nothing. */
bool glob_matches(struct text pattern, enum glob_dialect dialect, struct text path);
