/* summary.h: prints a revision as Helm prints it. */
#pragma once

#include "cli/output/print.h"
#include "gocompat/time_layout.h"
#include "release/store/record.h"

/* What the table form shows besides the heading, the tests and the notes. */
struct summary_parts {
    bool chart, values, manifest;
    bool no_notes, color;
    const char *unfinished; /* what a run has left undone; may be NULL */
    struct text resources;
};

/* The table form is the block that starts with NAME; the others are the record. */
int summary_print(const struct revision *revision, enum output_format format, const struct summary_parts *parts,
                  struct arena *arena, struct error **error);

/* One "LABEL: value" line, made harmless. */
void summary_print_field(const char *label, struct text value);
void summary_print_hooks(const struct revision *revision);
/* Byte for byte as Helm, except that a terminal gets no control characters. */
void summary_print_notes(struct text notes);

/* The user's values over the defaults that the record has. */
int summary_computed_values(struct map **out, struct arena *arena, const struct revision *revision,
                            struct error **error);

/* A stored time, in the local zone if it has that zone's offset; and the same in one of Go's layouts. */
#define LAYOUT_ANSIC "Mon Jan _2 15:04:05 2006"
#define LAYOUT_RFC3339 "2006-01-02T15:04:05Z07:00"
#define LAYOUT_GO "2006-01-02 15:04:05.999999999 -0700 MST"
struct zoned_time summary_zoned_time(struct arena *arena, struct timestamp time);
const char *summary_time(struct arena *arena, struct timestamp time, const char *layout);

enum style summary_status_style(enum revision_status status);

/* "NAME-VERSION" */
const char *summary_chart(struct arena *arena, const struct revision *revision);
