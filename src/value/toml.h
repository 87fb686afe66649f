/* toml.h: TOML in and out, as Helm's fromToml and toToml read and write it: version 1.1, with Helm's messages. */
#pragma once

#include "base/clock.h"
#include "value/value.h"

/* Makes a time.Time. `zone` is "UTC" for a Z, "" for an offset in figures, and "datetime-local", "date-local" or
 * "time-local" for a value without either. toml_write() knows those three by the end of the time's String(). */
typedef struct value toml_time_maker(struct arena *arena, struct timestamp time, const char *zone);

/* The result lives in `arena`, and may point into `text`. */
int toml_read(struct map **out, struct arena *arena, struct text text, toml_time_maker *make_time,
              struct error **error);

/* Adds nothing on failure. */
int toml_write(struct buffer *out, struct value value, struct error **error);
