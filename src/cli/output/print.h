/* print.h: the program's standard output and standard error. */
#pragma once

#include "base/vector.h"
#include "cli/output/style.h"
#include "value/value.h"

/* Results, on standard output. A write that fails is remembered, and reported once by print_finish(). */
void print_text(struct text text);                            /* byte for byte */
void print_format(const char *format, ...) PRINTF_LIKE(1, 2); /* with control characters made harmless */
int print_finish(struct error **error);

/* One line on standard error, with control characters made harmless. A write that fails is dropped. */
void print_note(const char *format, ...) PRINTF_LIKE(1, 2);
void print_note_text(struct text text);
void print_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void print_failure(const struct error *error); /* after "Error: " */

/* Sends a module's warnings to print_warning(). */
extern const struct warnings print_warnings;

/* The -o flag. */
enum output_format { OUTPUT_TABLE, OUTPUT_JSON, OUTPUT_YAML };
extern const char *const output_formats[];
#define OUTPUT_FLAG(type, field)                                                                               \
    {                                                                                                          \
        "output", FLAG_CHOICE, offsetof(type, field), "the form of the result", 'o', .choices = output_formats \
    }

/* Prints `value` as JSON on one line, or else as YAML. */
int print_value(struct value value, enum output_format format, struct error **error);

/* Prints `cells`, `columns` to a row, padded and tab-separated as Helm's tables are. Control characters in a cell are
 * made harmless. A `max_width` of 0 cuts nothing. */
void print_table(const struct strings *cells, size_t columns, size_t max_width);
/* The same, uncut, with one of `styles` for each cell. `styles` may be NULL. */
void print_styled_table(const struct strings *cells, const enum style *styles, size_t columns);
/* For a table that ends in sentences: nothing is cut, and the last column is not padded. */
void print_ragged_table(const struct strings *cells, size_t columns);
