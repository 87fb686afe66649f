/* summary.h: prints a revision as Helm prints it. */
#pragma once

#include "cli/print.h"
#include "release/record.h"

/* What the table form shows besides the heading, the tests and the notes. */
struct summary_parts {
    bool chart, values, manifest;
    bool no_notes;
    struct text resources;
};

/* The table form is the block that starts with NAME; the others are the record. */
int summary_print(const struct release *release, enum output_format format, const struct summary_parts *parts,
                  struct arena *arena, struct error **error);

void summary_print_hooks(const struct release *release);

/* The user's values over the defaults that the record has. */
int summary_computed_values(struct map **out, struct arena *arena, const struct release *release, struct error **error);

/* A time in one of Go's layouts, in the local zone if it has that zone's offset. */
#define LAYOUT_ANSIC "Mon Jan _2 15:04:05 2006"
const char *summary_time(struct arena *arena, struct timestamp time, const char *layout);

/* "NAME-VERSION" */
const char *summary_chart(struct arena *arena, const struct release *release);
