/* json.h: JSON in and out, as Go's encoding/json reads and writes it, error messages included. */
#pragma once

#include "value/value.h"

enum json_read_flags {
    JSON_KEEP_ORDER = 1 << 0,    /* objects are ordered maps, so that they are written back as they came */
    JSON_KEEP_INTEGERS = 1 << 1, /* whole numbers that fit are int64; otherwise every number is a float64 */
};

/* The result lives in `arena`, and may point into `text`. */
int json_read(struct value *out, struct arena *arena, struct text text, unsigned flags, struct error **error);

enum json_write_flags {
    JSON_INDENT = 1 << 0,   /* two spaces a level */
    JSON_RAW_HTML = 1 << 1, /* leave <, > and & unescaped */
};

/* Keys are sorted, except in structs and ordered maps. Bytes become base64. No newline is added. */
int json_write(struct buffer *out, struct value value, unsigned flags, struct error **error);
