/* format.h: values as text, as Go's fmt package prints them. */
#pragma once

#include "value/value.h"

/* %v. Nesting past MAX_DEPTH is an error. */
int format_value(struct buffer *out, struct value value, struct error **error);

/* fmt.Sprintf, with its %!verb(...) complaints. */
int format_printf(struct buffer *out, struct text format, const struct value *arguments, size_t count,
                  struct error **error);

/* %q of a string. */
void format_quoted(struct buffer *out, struct text text);
