/* quote.h: text in quotes, as Go's %q prints it. */
#pragma once

#include "base/buffer.h"

/* Adds `text` between two `mark`s. The mark, backslashes, bad bytes and what is not printable are escaped. */
void quote_add(struct buffer *out, struct text text, char mark);

/* The same, owned by `arena`: a text in double quotes, and one character in single quotes. */
const char *quote_text(struct arena *arena, struct text text);
const char *quote_character(struct arena *arena, uint32_t code_point);
