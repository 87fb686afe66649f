/* writing.h: what the JSON, YAML and TOML writers have in common. Private to them. */
#pragma once

#include "value/value.h"

/* To be called before each value, with the number of lists and maps around it. A map may hold itself, and a few
 * lists that share their items may stand for more text than any memory holds. */
int writing_check_limits(const struct buffer *out, size_t depth, struct error **error);

/* Adds nil, a bool or an integer, which the formats spell alike. */
void writing_add_literal(struct buffer *out, struct value value);

/* What stands for `value` in the libraries that do not go through JSON: bytes are a list of numbers, and a struct that
 * has a form as text or as a number takes it. Times and other structs stay as they are. */
struct value writing_native_view(struct arena *arena, struct value value);
bool writing_is_time(struct value value);

/* The exported fields of a struct by their Go names, for libraries that ignore JSON names. The map is ordered. */
struct map *writing_struct_fields(struct arena *arena, const struct value_struct *structure);
