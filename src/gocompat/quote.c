#include "gocompat/quote.h"

#include "base/utf8.h"
#include "gocompat/unicode.h"

static void add_character(struct buffer *out, uint32_t character, char mark)
{
    if (character == (uint32_t)mark || character == '\\')
        buffer_add_byte(out, '\\');
    if (unicode_is_printable(character))
        utf8_add(out, character);
    else if (character >= '\a' && character <= '\r')
        buffer_printf(out, "\\%c", "abtnvfr"[character - '\a']);
    else
        buffer_printf(out, character < 0x80 ? "\\x%02x" : character <= 0xFFFF ? "\\u%04x" : "\\U%08x", character);
}

static size_t ordinary_span(struct text text, char mark)
{
    size_t length = 0;
    for (char byte; length < text.length && (byte = text.data[length]) >= ' ' && byte <= '~'; length++)
        if (byte == mark || byte == '\\')
            break;
    return length;
}

void quote_add(struct buffer *out, struct text text, char mark)
{
    buffer_add_byte(out, mark);
    while (text.length) {
        const size_t ordinary = ordinary_span(text, mark);
        buffer_add(out, text_slice(text, 0, ordinary));
        if (!(text = text_from(text, ordinary)).length)
            break;
        const char *start = text.data;
        uint32_t character = utf8_next(&text);
        if (character == UTF8_REPLACEMENT && text.data == start + 1)
            buffer_printf(out, "\\x%02x", (unsigned char)*start);
        else
            add_character(out, character, mark);
    }
    buffer_add_byte(out, mark);
}

const char *quote_text(struct arena *arena, struct text text)
{
    cleanup_buffer struct buffer out = { 0 };
    quote_add(&out, text, '"');
    return buffer_finish(&out, arena).data;
}

const char *quote_character(struct arena *arena, uint32_t code_point)
{
    cleanup_buffer struct buffer out = { 0 };
    buffer_add_byte(&out, '\'');
    add_character(&out, code_point, '\'');
    buffer_add_byte(&out, '\'');
    return buffer_finish(&out, arena).data;
}
