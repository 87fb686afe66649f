/* cel.h: the part of the Common Expression Language that readiness rules are written in.
 *
 * An expression is a test of one object, whose top-level fields are its variables. Compiling and running it both take
 * bounded depth and work, whatever the expression and the object. */
#pragma once

#include "base/buffer.h"
#include "value/value.h"

struct cel_node;

/* The expression lives in `arena`, and does not point into `source`. The error reads "line L, column C: problem". */
int cel_compile(const struct cel_node **out, struct arena *arena, struct text source, struct error **error);

/* Reading a field or an element that the object does not have is ERROR_NOT_FOUND. */
int cel_test(bool *out, const struct cel_node *expression, struct value object, struct error **error);

/* Adds the path of the object's field that the test reads last, and so is settled by. Nothing if it reads none. */
void cel_add_last_field(struct buffer *out, const struct cel_node *expression, struct value object);
