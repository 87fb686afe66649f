/* utf8.h: code points in and out of UTF-8, and text made safe to show. */
#pragma once

#include "base/buffer.h"

#define UTF8_REPLACEMENT 0xFFFD

/* Takes one code point off the front of a text that is not empty. As in Go, a bad byte is UTF8_REPLACEMENT and is
 * one byte long. */
uint32_t utf8_next(struct text *rest);
/* The same from its end. */
uint32_t utf8_previous(struct text *rest);
void utf8_add(struct buffer *out, uint32_t code_point);
size_t utf8_count(struct text text);
/* The start of `text` that is at most `limit` bytes long and does not end inside a character. */
struct text utf8_cut(struct text text, size_t limit);
bool utf8_is_valid(struct text text);
/* False for surrogates and for numbers past the last code point. */
bool utf8_can_encode(uint64_t number);
bool utf8_is_space(uint32_t code_point);

/* How many of the first bytes are ASCII from `lowest` to the tilde. It looks at eight at a time. */
static inline size_t utf8_ascii_span(struct text text, char lowest)
{
    const uint64_t ones = UINT64_MAX / 0xFF;
    size_t length = 0;
    for (uint64_t word; length + sizeof(word) <= text.length; length += sizeof(word)) {
        memcpy(&word, text.data + length, sizeof(word));
        if ((word | (word - ones * (uint8_t)lowest) | (word + ones)) & ones * 0x80)
            break;
    }
    while (length < text.length && text.data[length] >= lowest && text.data[length] <= '~')
        length++;
    return length;
}

/* The same for all that is printable. */
static inline size_t utf8_plain_span(struct text text)
{
    return utf8_ascii_span(text, ' ');
}

/* Where the byte at `offset` stands, in lines and characters that count from 1. */
struct utf8_position {
    size_t line, column;
};
struct utf8_position utf8_position(struct text text, size_t offset);

/* Adds `text` with control characters, bad bytes and direction overrides written as escapes, so that it cannot
 * steer a terminal. Tabs and newlines pass. */
void utf8_add_printable(struct buffer *out, struct text text);
/* The same with a blank for each tab and newline. */
void utf8_add_printable_line(struct buffer *out, struct text text);

/* The contents of a file as editors save it, as plain UTF-8: a byte order mark is dropped, and UTF-16 that starts
 * with one is converted. Other text is returned as it is. */
struct text utf8_from_file(struct arena *arena, struct text contents);
