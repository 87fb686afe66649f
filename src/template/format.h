/* format.h: values as text, as Go's fmt package prints them.
 * Nesting past MAX_DEPTH is an error, and so is a buffer that grows past what a render may use. */
#pragma once

#include "value/value.h"

/* %v. */
int format_value(struct buffer *out, struct value value, struct error **error);

/* How an action prints: as %v, but it looks through a pointer, and finds a String method that needs one. */
int format_pointee(struct buffer *out, struct value value, struct error **error);

/* fmt.Sprintf, with its %!verb(...) complaints. */
int format_printf(struct buffer *out, struct text format, const struct value *arguments, size_t count,
                  struct error **error);

/* A struct stands for a pointer to one if its type is named so. */
static inline bool type_is_pointer(const struct value_type *type)
{
    return type->name[0] == '*';
}

static inline const char *pointee_type_name(struct value value)
{
    const char *name = value_type_name(value);
    return name[0] == '*' ? name + 1 : name;
}
