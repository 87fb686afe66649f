/* text.h: a borrowed run of bytes. It may hold NULs and need not end in one. */
#pragma once

#include "base/ascii.h"

#include <string.h>

struct text {
    const char *data;
    size_t length;
};

#define TEXT(literal) ((struct text){ "" literal, sizeof(literal) - 1 })
/* printf("%.*s", TEXT_ARG(text)) */
#define TEXT_ARG(text) (int)(text).length, ((text).data ? (text).data : "")
#define TEXT_NOT_FOUND SIZE_MAX

/* NULL gives the empty text. */
static inline struct text text_of(const char *string)
{
    return string ? (struct text){ string, strlen(string) } : TEXT("");
}

static inline struct text text_slice(struct text text, size_t start, size_t end)
{
    return (struct text){ start ? text.data + start : text.data, end - start };
}

static inline struct text text_from(struct text text, size_t start)
{
    return text_slice(text, start, text.length);
}

static inline bool text_equal(struct text a, struct text b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool text_is(struct text text, const char *string)
{
    return text_equal(text, text_of(string));
}

static inline bool text_has_prefix(struct text text, struct text prefix)
{
    return text.length >= prefix.length && text_equal(text_slice(text, 0, prefix.length), prefix);
}

static inline bool text_has_suffix(struct text text, struct text suffix)
{
    return text.length >= suffix.length && text_equal(text_from(text, text.length - suffix.length), suffix);
}

static inline bool text_contains_byte(struct text text, char byte)
{
    return text.length && memchr(text.data, byte, text.length);
}

/* For parsers. Drops `prefix` from *rest, if it starts so. */
static inline bool text_take(struct text *rest, struct text prefix)
{
    bool found = text_has_prefix(*rest, prefix);
    if (found)
        *rest = text_from(*rest, prefix.length);
    return found;
}

static inline bool text_take_byte(struct text *rest, char byte)
{
    return text_take(rest, (struct text){ &byte, 1 });
}

/* Moves past the leading bytes that are among `allowed`, and returns them. */
static inline struct text text_take_span(struct text *rest, struct text allowed)
{
    struct text span = text_slice(*rest, 0, 0);
    while (span.length < rest->length && text_contains_byte(allowed, rest->data[span.length]))
        span.length++;
    *rest = text_from(*rest, span.length);
    return span;
}

static inline struct text text_take_digits(struct text *rest)
{
    return text_take_span(rest, TEXT(ASCII_DIGITS));
}

/* Whether two C strings are the same; NULL counts as "". */
static inline bool string_equal(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* printf("%zu hook%s", count, plural_ending(count)) */
static inline const char *plural_ending(size_t count)
{
    return count == 1 ? "" : "s";
}

int text_compare(struct text a, struct text b);
bool text_equal_ignoring_case(struct text a, struct text b); /* ASCII letters only */
uint32_t text_hash(struct text text);

/* The offset of the first `needle`, or TEXT_NOT_FOUND. */
size_t text_find(struct text text, struct text needle);

/* The offset of the first of the bytes in `ends` that is outside double quotes and brackets; otherwise the length. */
size_t text_value_length(struct text text, const char *ends);

/* Without the Unicode white space at its ends, as Go's strings.TrimSpace sees it. */
struct text text_trim(struct text text);
struct text text_trim_start(struct text text);
struct text text_trim_end(struct text text);

/* Moves the part of *rest before the next `separator` to *part. "a,,b" gives three parts and "" one:
 *     for (struct text rest = list, part; text_split(&part, &rest, ',');) */
bool text_split(struct text *part, struct text *rest, char separator);

/* Reads the whole of `text` as a decimal integer with an optional sign. False on anything else, or overflow. */
bool text_to_integer(int64_t *out, struct text text);

/* How many single-byte edits or swaps turn one word into the other, for "did you mean". */
size_t text_distance(struct text a, struct text b);
