/* duration.h: lengths of time in Go's notation, such as 1h30m or 250ms. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

int duration_parse(int64_t *nanoseconds, struct text text, struct error **error);
void duration_format(struct buffer *out, int64_t nanoseconds);

/* For a person, rounded to what matters: 80ms, 2.4s, 37s, 5m, 3m05s, 2h10m, 3d4h. */
struct duration_label {
    char text[32];
};
struct duration_label duration_label(int64_t milliseconds);
