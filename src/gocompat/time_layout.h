/* time_layout.h: times written and read by Go's layouts, which show how Mon Jan 2 15:04:05 MST 2006 would look. */
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "gocompat/zone.h"

struct zoned_time {
    int64_t seconds; /* since 1970 */
    int32_t nanoseconds;
    const struct zone *zone;
};

/* With the offset that its zone has at that time. */
struct timestamp zoned_time_stamp(struct zoned_time time);

void time_layout_format(struct buffer *out, struct text layout, struct zoned_time time);

/* A time that names no zone is in `local`. Errors are worded as Go's. */
int time_layout_parse(struct zoned_time *out, struct arena *arena, struct text layout, struct text text,
                      const struct zone *local, struct error **error);
