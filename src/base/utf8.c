#include "base/utf8.h"

#define LAST_CODE_POINT 0x10FFFF

static bool is_surrogate(uint32_t code_point)
{
    return code_point >= 0xD800 && code_point <= 0xDFFF;
}

/* The length of the sequence that starts `text`, or 0 if it is malformed. */
static size_t decode(uint32_t *out, struct text text)
{
    static const uint32_t smallest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
    const unsigned char *bytes = (const unsigned char *)text.data;
    *out = bytes[0];
    if (bytes[0] < 0x80)
        return 1;

    size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || length > text.length)
        return 0;
    *out &= 0x7F >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *out = *out << 6 | (bytes[i] & 0x3F);
    }
    return *out < smallest[length] || *out > LAST_CODE_POINT || is_surrogate(*out) ? 0 : length;
}

uint32_t utf8_next(struct text *rest)
{
    uint32_t code_point = (unsigned char)rest->data[0];
    size_t length = code_point < 0x80 ? 1 : decode(&code_point, *rest);
    *rest = text_from(*rest, length ? length : 1);
    return length ? code_point : UTF8_REPLACEMENT;
}

uint32_t utf8_previous(struct text *rest)
{
    size_t length = 1;
    while (length < MIN(rest->length, 4) && (rest->data[rest->length - length] & 0xC0) == 0x80)
        length++;
    uint32_t code_point;
    bool is_sound = decode(&code_point, text_from(*rest, rest->length - length)) == length;
    rest->length -= is_sound ? length : 1;
    return is_sound ? code_point : UTF8_REPLACEMENT;
}

bool utf8_can_encode(uint64_t number)
{
    return number <= LAST_CODE_POINT && !is_surrogate((uint32_t)number);
}

void utf8_add(struct buffer *out, uint32_t code_point)
{
    if (code_point < 0x80) {
        buffer_add_byte(out, (char)code_point);
        return;
    }
    if (!utf8_can_encode(code_point))
        code_point = UTF8_REPLACEMENT;
    int following = code_point >= 0x10000 ? 3 : code_point >= 0x800 ? 2 : 1;
    buffer_add_byte(out, (char)((0xFF80 >> following) | code_point >> (6 * following)));
    while (following--)
        buffer_add_byte(out, (char)(0x80 | (code_point >> (6 * following) & 0x3F)));
}

size_t utf8_count(struct text text)
{
    size_t count = 0;
    for (; text.length; count++)
        utf8_next(&text);
    return count;
}

struct text utf8_cut(struct text text, size_t limit)
{
    if (text.length <= limit)
        return text;
    size_t length = limit;
    while (length > 0 && limit - length < 3 && (text.data[length] & 0xC0) == 0x80)
        length--;
    return text_slice(text, 0, length);
}

bool utf8_is_valid(struct text text)
{
    uint32_t code_point;
    for (size_t length; text.length; text = text_from(text, length)) {
        length = utf8_plain_span(text);
        if (length == 0 && (length = decode(&code_point, text)) == 0)
            return false;
    }
    return true;
}

bool utf8_is_space(uint32_t code_point)
{
    if (code_point < 0x80)
        return code_point == ' ' || (code_point >= '\t' && code_point <= '\r');
    return code_point == 0x85 || code_point == 0xA0 || code_point == 0x1680 ||
           (code_point >= 0x2000 && code_point <= 0x200A) || code_point == 0x2028 || code_point == 0x2029 ||
           code_point == 0x202F || code_point == 0x205F || code_point == 0x3000;
}

static bool steers_terminal(uint32_t code_point)
{
    return (code_point < ' ' && code_point != '\t' && code_point != '\n') ||
           (code_point >= 0x7F && code_point <= 0x9F) || (code_point >= 0x202A && code_point <= 0x202E) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
}

void utf8_add_printable(struct buffer *out, struct text text)
{
    while (text.length) {
        uint32_t code_point = ' ';
        size_t length = utf8_plain_span(text);
        if (length == 0)
            length = decode(&code_point, text);
        if (length && !steers_terminal(code_point))
            buffer_add(out, text_slice(text, 0, length));
        else if (length > 1)
            buffer_printf(out, "\\u%04x", code_point);
        else
            buffer_printf(out, "\\x%02x", (unsigned char)text.data[0]);
        text = text_from(text, length ? length : 1);
    }
}

void utf8_add_printable_line(struct buffer *out, struct text text)
{
    size_t start = out->length;
    utf8_add_printable(out, text);
    for (size_t i = start; i < out->length; i++) {
        if (out->data[i] == '\n' || out->data[i] == '\t')
            out->data[i] = ' ';
    }
}

static uint32_t utf16_unit(struct text text, size_t offset, bool big_endian)
{
    const unsigned char *bytes = (const unsigned char *)text.data + offset;
    return (uint32_t)bytes[!big_endian] << 8 | bytes[big_endian];
}

struct text utf8_from_file(struct arena *arena, struct text contents)
{
    if (text_has_prefix(contents, TEXT("\xEF\xBB\xBF")))
        return text_from(contents, 3);
    bool big_endian = text_has_prefix(contents, TEXT("\xFE\xFF"));
    if (!big_endian && !text_has_prefix(contents, TEXT("\xFF\xFE")))
        return contents;

    struct buffer out = { 0 };
    for (size_t i = 2; i + 2 <= contents.length; i += 2) {
        uint32_t unit = utf16_unit(contents, i, big_endian);
        uint32_t next = i + 4 <= contents.length ? utf16_unit(contents, i + 2, big_endian) : 0;
        if ((unit & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            unit = 0x10000 + ((unit & 0x3FF) << 10 | (next & 0x3FF));
            i += 2;
        }
        utf8_add(&out, unit);
    }
    return buffer_finish(&out, arena);
}

struct utf8_position utf8_position(struct text text, size_t offset)
{
    struct utf8_position position = { 1, 1 };
    for (struct text rest = text_slice(text, 0, MIN(offset, text.length)); rest.length;) {
        bool ends_line = utf8_next(&rest) == '\n';
        position.line += ends_line;
        position.column = ends_line ? 1 : position.column + 1;
    }
    return position;
}
