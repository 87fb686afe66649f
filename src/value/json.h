/* json.h: JSON in and out, as Go's encoding/json reads and writes it, error messages included. */
#pragma once

#include "value/value.h"

enum json_read_flags {
    JSON_KEEP_ORDER = 1 << 0,    /* objects are ordered maps, so that they are written back as they came */
    JSON_KEEP_INTEGERS = 1 << 1, /* whole numbers that fit are int64; otherwise every number is a float64 */
};

/* The result lives in `arena`, and may point into `text`. */
int json_read(struct value *out, struct arena *arena, struct text text, unsigned flags, struct error **error);

/* The same for a file that a person wrote: errors start with "NAME:LINE:COLUMN: ". */
int json_read_named(struct value *out, struct arena *arena, struct text text, unsigned flags, const char *name,
                    struct error **error);

/* Fails as Go does when it reads into a map[string]interface{} (VALUE_MAP) or an []interface{} (VALUE_LIST) and finds
 * something else. Nil passes. */
int json_expect(struct value value, enum value_kind kind, struct error **error);

/* What Go's messages call a value that was read: null, bool, number, string, array or object. */
const char *json_kind_name(struct value value);

enum json_write_flags {
    JSON_INDENT = 1 << 0,   /* two spaces a level */
    JSON_RAW_HTML = 1 << 1, /* leave <, > and & unescaped */
};

/* Keys are sorted, except in structs and ordered maps. Bytes become base64. No newline is added, and
 * nothing at all on failure. */
int json_write(struct buffer *out, struct value value, unsigned flags, struct error **error);

/* JSON has no NaN and no infinities: the first refuses them, and the second writes any other float. */
int json_check_float(double number, struct error **error);
void json_write_float(struct buffer *out, double number);

/* Whether Go's omitempty leaves the value out. */
bool json_is_empty(struct value value);

/* What stands for `value` in JSON, one level deep: a struct is an ordered map or whatever its type marshals to, bytes
 * are a string of base64, and a nil list or map is nil. Anything else is itself. */
struct value json_view(struct arena *arena, struct value value);
