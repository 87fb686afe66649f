/* style.h: the colours of the terminal. */
#pragma once

#include "base/buffer.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_BAD, STYLE_WARNING, STYLE_BUSY };

/* Adds `text`, with its own control characters made harmless. */
void style_add(struct buffer *out, enum style style, struct text text);
