/* diff.h: the lines in which two texts differ. */
#pragma once

#include "base/buffer.h"

struct diff_row {
    char sign; /* '-', '+', or a blank for a line that both texts have */
    struct text text;
    size_t passed[2]; /* how many lines of each text come before it */
};

struct diff_rows {
    struct diff_row *items;
    size_t count, capacity;
};

/* Every line of both texts, to which the rows point. A missing final newline is no difference. The edits are as few as
 * can be, except that the search for them is bounded: past DIFF_SEARCH_LIMIT edits among lines that both texts have,
 * those lines are all shown as replaced. */
#define DIFF_SEARCH_LIMIT 2000
struct diff_rows diff_lines(struct arena *arena, struct text before, struct text after);

/* Adds those edits as the hunks of a unified diff, with three lines of context and without file names. */
void diff_unified(struct buffer *out, struct text before, struct text after);
