/* cast.h: the loose conversions that functions apply to arguments of any type. Results live in `arena`. */
#pragma once

#include "value/value.h"

/* What cannot be read as a number is 0. */
int64_t cast_to_integer(struct value value);
double cast_to_float(struct value value);

/* Strings and bytes as they are, and anything else as %v prints it. */
int cast_to_text(struct text *out, struct arena *arena, struct value value, struct error **error);

/* The items of a list, or the bytes of a []byte as uint8. NULL for anything else. */
struct list *cast_to_list(struct arena *arena, struct value value);

/* A []string of a list's items, without the nils, or of a single value. A []string is returned itself. */
int cast_to_strings(struct list **out, struct arena *arena, struct value value, struct error **error);
