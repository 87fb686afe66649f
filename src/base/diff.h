/* diff.h: the lines in which two texts differ. */
#pragma once

#include "base/buffer.h"

/* Adds the hunks of a unified diff, with three lines of context and without file names; nothing if the lines are the
 * same. A missing final newline is no difference. The diff is as short as can be, except that the search for one is
 * bounded: past DIFF_SEARCH_LIMIT edits among lines that both texts have, those lines are all shown as replaced. */
#define DIFF_SEARCH_LIMIT 2000
void diff_unified(struct buffer *out, struct text before, struct text after);
