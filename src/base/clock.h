/* clock.h: the clocks, and wall-clock times as RFC 3339. */
#pragma once

#include "base/buffer.h"
#include "base/calendar.h"

#include <time.h>

/* Durations, deadlines and the monotonic clock are all in milliseconds. */
#define SECONDS(count) ((int64_t)(count)*1000)
#define NEVER INT64_MAX

/* Steady, and unrelated to the date. */
int64_t clock_monotonic(void);

/* The same, but it runs on while the machine sleeps, as the clocks of other machines do. */
int64_t clock_sleepless(void);

/* The deadline that lies `duration` from now; NEVER stays NEVER. */
int64_t clock_deadline(int64_t duration);

/* A moment, with the UTC offset that it is written in. A zeroed one is unset. */
struct timestamp {
    int64_t seconds; /* since 1970 */
    int32_t nanoseconds;
    int32_t offset; /* seconds east of UTC */
    bool set;
};

/* Both are in the local time zone. */
struct timestamp timestamp_now(void);
struct timestamp timestamp_local(int64_t seconds, int32_t nanoseconds);

bool timestamp_parse(struct timestamp *out, struct text text);

/* RFC 3339 with the fraction's trailing zeros cut. An unset time is Go's zero time, 0001-01-01T00:00:00Z. */
void timestamp_format(struct buffer *out, struct timestamp time);

/* The date and time of day, at the time's own offset. */
struct tm timestamp_parts(struct timestamp time);
