/* ascii.h: the characters that syntax is made of. Unlike <ctype.h>, these take a plain char or a code point and ignore
 * the locale. */
#pragma once

#include "base/macros.h"

#define ASCII_DIGITS "0123456789"
#define ASCII_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static inline bool ascii_is_digit(int character)
{
    return character >= '0' && character <= '9';
}

static inline bool ascii_is_lower(int character)
{
    return character >= 'a' && character <= 'z';
}

static inline bool ascii_is_upper(int character)
{
    return character >= 'A' && character <= 'Z';
}

static inline bool ascii_is_letter(int character)
{
    return ascii_is_lower(character) || ascii_is_upper(character);
}

static inline bool ascii_is_alphanumeric(int character)
{
    return ascii_is_letter(character) || ascii_is_digit(character);
}

static inline char ascii_lower(char character)
{
    return ascii_is_upper(character) ? (char)(character - 'A' + 'a') : character;
}

/* What a digit is worth, or -1 if `base` has no such digit. */
static inline int ascii_digit_value(int character, int base)
{
    int value = base;
    if (ascii_is_digit(character))
        value = character - '0';
    else if (ascii_is_letter(character))
        value = ascii_lower((char)character) - 'a' + 10;
    return value < base ? value : -1;
}
