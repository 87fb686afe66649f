/* times.h: Go's time.Time and time.Duration as values, with their methods. All of it lives in the caller's arena. */
#pragma once

#include "gocompat/time_layout.h"
#include "template/function.h"

#define NANOSECONDS_PER_SECOND INT64_C(1000000000)
/* 0001-01-01, the time that is zero to Go. */
#define ZERO_TIME_SECONDS INT64_C(-62135596800)

extern const struct value_type time_type;

struct value time_value(struct arena *arena, struct zoned_time time);
/* A toml_time_maker. */
struct value time_from_timestamp(struct arena *arena, struct timestamp time, const char *zone);

static inline struct zoned_time time_of(struct value value)
{
    return *(const struct zoned_time *)value.structure->data;
}

struct zoned_time time_after(struct zoned_time time, int64_t nanoseconds);
/* `later` less `earlier` in nanoseconds, or the nearest number that fits. */
int64_t time_between(struct zoned_time earlier, struct zoned_time later);

/* The zone of that name, loaded once for a set. "Local" is the user's, and one that is unknown is UTC. */
const struct zone *call_zone(const struct template_call *call, struct text name);

struct value duration_value(struct arena *arena, int64_t nanoseconds);
/* A time.Duration, or an integer that stands for one. */
int duration_argument(int64_t *out, struct value argument, struct error **error);
/* To the nearest multiple of `unit`, halves away from zero. */
int64_t duration_round(int64_t nanoseconds, int64_t unit);
