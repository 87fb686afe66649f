#include "cli/output/print.h"

#include "base/file.h"
#include "base/utf8.h"
#include "value/json.h"
#include "value/yaml.h"

#include <errno.h>
#include <unistd.h>

/* Why standard output stopped taking writes, or 0. Like the stream itself, it belongs to the whole process. */
static int output_errno;

const char *const output_formats[] = { "table", "json", "yaml", NULL };

void print_text(struct text text)
{
    if (!output_errno && file_write_all(STDOUT_FILENO, text) < 0)
        output_errno = errno;
}

void print_format(const char *format, ...)
{
    cleanup_buffer struct buffer message = { 0 }, printable = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    utf8_add_printable(&printable, buffer_text(&message));
    print_text(buffer_text(&printable));
}

int print_finish(struct error **error)
{
    /* A reader that left, such as head(1), has all that it wanted. */
    if (!output_errno || output_errno == EPIPE)
        return 0;
    errno = output_errno;
    return error_set_errno(error, "writing to standard output");
}

/* One write, so that lines from several threads or processes do not mix. */
static void write_line(const char *prefix, struct text message)
{
    cleanup_buffer struct buffer line = { 0 };
    buffer_add_string(&line, prefix);
    utf8_add_printable(&line, message);
    buffer_add_byte(&line, '\n');
    file_write_all(STDERR_FILENO, buffer_text(&line));
}

PRINTF_LIKE(2, 0) static void format_line(const char *prefix, const char *format, va_list arguments)
{
    cleanup_buffer struct buffer message = { 0 };
    buffer_vprintf(&message, format, arguments);
    write_line(prefix, buffer_text(&message));
}

void print_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_line("", format, arguments);
    va_end(arguments);
}

void print_note_text(struct text text)
{
    write_line("", text);
}

void print_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_line("Warning: ", format, arguments);
    va_end(arguments);
}

void print_failure(const struct error *error)
{
    write_line("Error: ", text_of(error->message));
}

static void forward_warning(UNUSED void *context, const char *message)
{
    print_warning("%s", message);
}

const struct warnings print_warnings = { forward_warning };

int print_value(struct value value, enum output_format format, struct error **error)
{
    cleanup_buffer struct buffer out = { 0 };
    if (format == OUTPUT_JSON) {
        if (json_write(&out, value, 0, error) < 0)
            return -1;
        buffer_add_byte(&out, '\n');
    } else if (yaml_write(&out, value, YAML_PLAIN, error) < 0) {
        return -1;
    }
    print_text(buffer_text(&out));
    return 0;
}

/* The cell as it is shown: on one line, harmless, and no wider than `max_width`. */
static struct text tidy_cell(struct arena *arena, const char *cell, size_t max_width)
{
    const struct text ellipsis = TEXT("...");
    cleanup_buffer struct buffer out = { 0 };
    utf8_add_printable_line(&out, text_of(cell));
    if (max_width && utf8_count(buffer_text(&out)) > max_width) {
        struct text rest = buffer_text(&out);
        for (size_t width = ellipsis.length; width < max_width; width++)
            utf8_next(&rest);
        out.length -= rest.length;
        buffer_add(&out, ellipsis);
    }
    return buffer_finish(&out, arena);
}

static void print_cells(const struct strings *cells, const enum style *styles, size_t columns, size_t max_width,
                        bool pad_last)
{
    cleanup_arena struct arena *arena = arena_new();
    struct text *shown = arena_calloc(arena, cells->count, sizeof *shown);
    size_t *widths = arena_calloc(arena, columns, sizeof *widths);
    for (size_t i = 0; i < cells->count; i++) {
        shown[i] = tidy_cell(arena, cells->items[i], max_width);
        widths[i % columns] = MAX(widths[i % columns], utf8_count(shown[i]));
    }

    cleanup_buffer struct buffer out = { 0 };
    for (size_t i = 0; i < cells->count; i++) {
        style_add(&out, styles ? styles[i] : STYLE_PLAIN, shown[i]);
        if (pad_last || (i + 1) % columns)
            buffer_add_repeated(&out, ' ', widths[i % columns] - utf8_count(shown[i]));
        buffer_add_byte(&out, (i + 1) % columns ? '\t' : '\n');
    }
    print_text(buffer_text(&out));
}

void print_table(const struct strings *cells, size_t columns, size_t max_width)
{
    print_cells(cells, NULL, columns, max_width, true);
}

void print_styled_table(const struct strings *cells, const enum style *styles, size_t columns)
{
    print_cells(cells, styles, columns, 0, true);
}

void print_ragged_table(const struct strings *cells, size_t columns)
{
    print_cells(cells, NULL, columns, 0, false);
}
