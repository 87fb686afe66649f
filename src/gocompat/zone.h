/* zone.h: time zones from the system's zoneinfo files, read without touching the process's own TZ.
 * A zone lives in the arena that it was loaded into. */
#pragma once

#include "base/arena.h"
#include "base/calendar.h"

struct zone;

/* How clocks are set for some stretch of time. */
struct zone_setting {
    int32_t offset; /* seconds east of UTC */
    bool is_summer;
    const char *abbreviation;
};

extern const struct zone zone_utc;

/* A name such as "Europe/Paris". NULL if the system has no such zone. */
const struct zone *zone_load(struct arena *arena, struct text name);
/* The zone that $TZ or the system names, or else UTC. */
const struct zone *zone_local(struct arena *arena);
const struct zone *zone_fixed(struct arena *arena, struct text name, int32_t offset);
/* From the contents of a TZif file, which are borrowed. NULL if they are malformed. */
const struct zone *zone_read(struct arena *arena, const char *name, struct text contents);

const char *zone_name(const struct zone *zone);
/* Whether it came from zone_local(). */
bool zone_is_local(const struct zone *zone);
struct zone_setting zone_setting_at(const struct zone *zone, int64_t seconds);

/* When the zone's clocks show `wall`, which is counted as if it were UTC. */
int64_t zone_seconds_at_wall(const struct zone *zone, int64_t wall);

/* The offset that an abbreviation such as "CET" has in this zone, if it has one. */
bool zone_find_abbreviation(int32_t *offset, const struct zone *zone, struct text abbreviation, int64_t wall);
