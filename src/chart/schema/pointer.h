/* pointer.h: JSON pointers, which name a place in a schema or in the values. Private to the schema checker. */
#pragma once

#include "base/buffer.h"

/* Adds a slash and one step. */
void pointer_add(struct buffer *out, struct text step);

/* The key that one step stands for. */
struct text pointer_unescape(struct arena *arena, struct text step);
