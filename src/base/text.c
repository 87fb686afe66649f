#include "base/text.h"

#include "base/utf8.h"

int text_compare(struct text a, struct text b)
{
    size_t shared = MIN(a.length, b.length);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

bool text_equal_ignoring_case(struct text a, struct text b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++) {
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
            return false;
    }
    return true;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;
    return hash ^ (hash >> 32);
}

uint32_t text_hash(struct text text)
{
    uint64_t hash = text.length, word;
    for (; text.length >= sizeof word; text = text_from(text, sizeof word)) {
        memcpy(&word, text.data, sizeof word);
        hash = mix(hash, word);
    }
    word = 0;
    for (size_t i = 0; i < text.length; i++)
        word = word << 8 | (unsigned char)text.data[i];
    return (uint32_t)mix(hash, word);
}

size_t text_find(struct text text, struct text needle)
{
    if (needle.length == 0)
        return 0;
    if (needle.length > text.length)
        return TEXT_NOT_FOUND;
    const char *found = memmem(text.data, text.length, needle.data, needle.length);
    return found ? (size_t)(found - text.data) : TEXT_NOT_FOUND;
}

struct text text_trim_start(struct text text)
{
    for (struct text rest = text; rest.length && utf8_is_space(utf8_next(&rest));)
        text = rest;
    return text;
}

struct text text_trim_end(struct text text)
{
    for (struct text rest = text; rest.length && utf8_is_space(utf8_previous(&rest));)
        text = rest;
    return text;
}

struct text text_trim(struct text text)
{
    return text_trim_end(text_trim_start(text));
}

/* Only brackets of the outermost kind are counted, so a stray one of another kind cannot end the value early. */
size_t text_value_length(struct text text, const char *ends)
{
    size_t depth = 0;
    char opener = 0, closer = 0;
    bool in_string = false;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        if (in_string) {
            i += byte == '\\';
            in_string = byte != '"';
        } else if (byte == '"') {
            in_string = true;
        } else if (depth) {
            depth = depth + (byte == opener) - (byte == closer);
        } else if (text_contains_byte(TEXT("{[("), byte)) {
            opener = byte;
            closer = byte == '{' ? '}' : byte == '[' ? ']' : ')';
            depth = 1;
        } else if (text_contains_byte(text_of(ends), byte)) {
            return i;
        }
    }
    return text.length;
}

bool text_split(struct text *part, struct text *rest, char separator)
{
    if (!rest->data)
        return false;
    const char *found = memchr(rest->data, separator, rest->length);
    size_t end = found ? (size_t)(found - rest->data) : rest->length;
    *part = text_slice(*rest, 0, end);
    *rest = found ? text_from(*rest, end + 1) : (struct text){ 0 };
    return true;
}

bool text_to_integer(int64_t *out, struct text text)
{
    bool negative = !text_take_byte(&text, '+') && text_take_byte(&text, '-');
    if (text.length == 0)
        return false;

    int64_t number = 0;
    for (size_t i = 0; i < text.length; i++) {
        int digit = text.data[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, negative ? -digit : digit, &number))
            return false;
    }
    *out = number;
    return true;
}

size_t text_distance(struct text a, struct text b)
{
    enum { LONGEST = 64 };
    /* What they have in common at either end costs no edits, and long names mostly differ in little. */
    while (a.length && b.length && a.data[0] == b.data[0]) {
        a = text_from(a, 1);
        b = text_from(b, 1);
    }
    while (a.length && b.length && a.data[a.length - 1] == b.data[b.length - 1]) {
        a.length--;
        b.length--;
    }
    if (a.length > LONGEST || b.length > LONGEST)
        return text_equal(a, b) ? 0 : MAX(a.length, b.length);

    uint8_t edits[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = (uint8_t)(i + j);
                continue;
            }
            int best = edits[i - 1][j - 1] + (a.data[i - 1] != b.data[j - 1]);
            best = MIN(best, MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = (uint8_t)best;
        }
    }
    return edits[a.length][b.length];
}
