/* yaml_scalar.h: what an unquoted YAML scalar means. Private to the YAML reader and writer. */
#pragma once

#include "value/value.h"

/* Nil, a bool, an int64, a uint64 that no int64 holds, a float, or else `text` itself as a string. */
struct value yaml_resolve(struct text text);

/* Timestamps are read as strings, but are quoted when written. */
bool yaml_is_timestamp(struct text text);

/* Whether a string has to be quoted so that no YAML 1.1 reader takes it for something else. */
bool yaml_is_ambiguous(struct text text);

/* A float as YAML spells it, in the fewest digits that give the same float64, or with `single` the same float32. */
void yaml_add_float(struct buffer *out, double number, bool single);
