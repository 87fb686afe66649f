/* format.h: the "format" keyword of JSON Schema. Private to the schema checker. */
#pragma once

#include "base/arena.h"

/* Why `text` is not of that format, in Helm's words. NULL if it is, or if Helm does not know the format. */
const char *schema_format_fault(struct arena *arena, struct text format, struct text text);
