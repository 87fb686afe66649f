#include "wait/log_filter.h"

#include "base/utf8.h"

#define LONGEST_LINE (16 * KIB)

static void pass_on(struct log_filter *filter, struct text line)
{
    cleanup_buffer struct buffer printable = { 0 };
    if (utf8_plain_span(line) < line.length) {
        utf8_add_printable(&printable, line);
        line = buffer_text(&printable);
    }
    filter->line(line, filter->context);
}

void log_filter_add(struct log_filter *filter, struct text piece, bool partial)
{
    buffer_add(&filter->raw, piece);
    struct text raw = buffer_text(&filter->raw);
    if (partial) {
        buffer_consume(&filter->raw, mask_apply_start(&filter->masked, filter->mask, raw));
    } else {
        raw.length -= text_has_suffix(raw, TEXT("\r"));
        mask_apply(&filter->masked, filter->mask, raw);
        filter->raw.length = 0;
    }

    while (filter->masked.length > LONGEST_LINE) {
        struct text start = utf8_cut(buffer_text(&filter->masked), LONGEST_LINE);
        pass_on(filter, start);
        buffer_consume(&filter->masked, start.length);
    }
    if (!partial) {
        pass_on(filter, buffer_text(&filter->masked));
        filter->masked.length = 0;
    }
}

void log_filter_finish(struct log_filter *filter)
{
    if (filter->raw.length || filter->masked.length)
        log_filter_add(filter, TEXT(""), false);
    buffer_free(&filter->raw);
    buffer_free(&filter->masked);
}
