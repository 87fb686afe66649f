/* unicode.h: what kind of character a code point is, and its other cases, as Go sees them in any locale. */
#pragma once

#include "base/ascii.h"

enum unicode_class {
    UNICODE_INVISIBLE, /* spaces, controls, format characters and what is not assigned */
    UNICODE_UPPER,
    UNICODE_LOWER,
    UNICODE_TITLE,
    UNICODE_OTHER_LETTER,
    UNICODE_DIGIT,
    UNICODE_OTHER_NUMBER,
    UNICODE_PUNCTUATION,
    UNICODE_OTHER_VISIBLE, /* marks and symbols */
};

enum unicode_class unicode_class(uint32_t code_point);

static inline bool unicode_is_letter(uint32_t code_point)
{
    if (code_point < 0x80)
        return ascii_is_letter((int)code_point);
    enum unicode_class class = unicode_class(code_point);
    return class >= UNICODE_UPPER && class <= UNICODE_OTHER_LETTER;
}

static inline bool unicode_is_upper(uint32_t code_point)
{
    return unicode_class(code_point) == UNICODE_UPPER;
}

static inline bool unicode_is_digit(uint32_t code_point)
{
    return code_point < 0x80 ? ascii_is_digit((int)code_point) : unicode_class(code_point) == UNICODE_DIGIT;
}

static inline bool unicode_is_printable(uint32_t code_point)
{
    return (code_point >= ' ' && code_point <= '~') || unicode_class(code_point) != UNICODE_INVISIBLE;
}

/* One code point for one: a character with no such case stays as it is. */
uint32_t unicode_to_upper(uint32_t code_point);
uint32_t unicode_to_lower(uint32_t code_point);
uint32_t unicode_to_title(uint32_t code_point);
