/* json_string.h: the scan over string contents that JSON's readers and writer share. Private to them. */
#pragma once

#include "base/text.h"

/* How many leading bytes are ASCII that stands for itself in a JSON string; with `html`, <, > and & do not.
 * Release records are megabytes of base64, so this looks at eight bytes at a time. */
static inline size_t json_plain_span(struct text text, bool html)
{
    const uint64_t ones = UINT64_MAX / 0xFF;
    size_t length = 0;
    for (uint64_t word; length + sizeof(word) <= text.length; length += sizeof(word)) {
        memcpy(&word, text.data + length, sizeof(word));
        /* While all bytes are ASCII, a subtraction sets a top bit only if some byte was below what was taken. */
        uint64_t stops = word | (word - ones * ' ') | ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
        if (html)
            stops |= ((word ^ ones * '<') - ones) | ((word ^ ones * '>') - ones) | ((word ^ ones * '&') - ones);
        if (stops & ones * 0x80)
            break;
    }
    for (; length < text.length; length++) {
        unsigned char byte = (unsigned char)text.data[length];
        if (byte < ' ' || byte >= 0x80 || byte == '"' || byte == '\\')
            break;
        if (html && (byte == '<' || byte == '>' || byte == '&'))
            break;
    }
    return length;
}

/* The escapes that are a backslash and one letter, and the bytes that they stand for. */
static const char json_escape_letters[] = "\"\\bfnrt/";
static const char json_escaped_bytes[] = "\"\\\b\f\n\r\t/";
