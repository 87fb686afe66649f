/* markdown.h: puts any bytes into GitHub's or GitLab's Markdown so that they stay text. Control characters and invalid
 * UTF-8 are written as escapes, as on the terminal. */
#pragma once

#include "base/buffer.h"

/* Words on one line: in a paragraph, a heading or a table's cell, or between HTML tags such as <summary>. */
void markdown_add_text(struct buffer *out, struct text text);

/* The same in a fixed-width font, where an @name or a #1 alerts nobody. Not for use between HTML tags. */
void markdown_add_code(struct buffer *out, struct text text);

/* Whole lines, in a fence that nothing in them can close. *out must be at the start of a line, and is so afterwards.
 * `language`, such as "diff", may be "". */
void markdown_add_block(struct buffer *out, const char *language, struct text text);
