#include "release/wait/log_filter.h"

#include "base/utf8.h"

#define LONGEST_LINE (16 * KIB)

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static void pass_on(struct log_filter *filter, struct text masked)
{
    cleanup_buffer struct buffer printable = { 0 };
    do {
        size_t length = MIN(masked.length, LONGEST_LINE);
        for (int back = 0; back < 3 && length < masked.length && continues_character(masked.data[length]); back++)
            length--;
        printable.length = 0;
        utf8_add_printable(&printable, text_slice(masked, 0, length));
        filter->line(buffer_text(&printable), filter->context);
        masked = text_from(masked, length);
    } while (masked.length);
}

void log_filter_add(struct log_filter *filter, struct text piece, bool partial)
{
    cleanup_buffer struct buffer masked = { 0 };
    buffer_add(&filter->unfinished, piece);
    struct text text = buffer_text(&filter->unfinished);
    if (!partial) {
        if (text_has_suffix(text, TEXT("\r")))
            text.length--;
        mask_apply(&masked, filter->mask, text);
        filter->unfinished.length = 0;
        pass_on(filter, buffer_text(&masked));
    } else if (text.length >= LONGEST_LINE) {
        buffer_consume(&filter->unfinished, mask_apply_start(&masked, filter->mask, text));
        if (masked.length)
            pass_on(filter, buffer_text(&masked));
    }
}

void log_filter_finish(struct log_filter *filter)
{
    if (filter->unfinished.length)
        log_filter_add(filter, TEXT(""), false);
    buffer_free(&filter->unfinished);
}
