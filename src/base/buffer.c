#include "base/buffer.h"

#include "base/memory.h"

#include <stdio.h>

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){ 0 };
}

/* There is always one byte more than was asked for, so that a NUL fits. */
void buffer_grow(struct buffer *buffer, size_t extra)
{
    if (extra > SIZE_MAX / 4)
        must_allocate(NULL);
    buffer->capacity = MAX(MAX(buffer->capacity * 2, 128), buffer->length + extra + 1);
    buffer->data = xrealloc(buffer->data, buffer->capacity);
    memory_will_fill(buffer->data, buffer->length + extra);
}

void buffer_add_repeated(struct buffer *buffer, char byte, size_t count)
{
    memset(buffer_reserve(buffer, count), byte, count);
    buffer->length += count;
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = buffer_reserve(buffer, 64);
    size_t room = buffer->capacity - buffer->length;
    int written = vsnprintf(end, room, format, arguments);
    size_t length = written < 0 ? 0 : (size_t)written;
    if (length >= room)
        vsnprintf(buffer_reserve(buffer, length), length + 1, format, again);
    buffer->length += length;
    va_end(again);
}

void buffer_add_replacing(struct buffer *buffer, struct text text, struct text old, struct text replacement)
{
    for (size_t found; (found = text_find(text, old)) != TEXT_NOT_FOUND; text = text_from(text, found + old.length)) {
        buffer_add(buffer, text_slice(text, 0, found));
        buffer_add(buffer, replacement);
    }
    buffer_add(buffer, text);
}

void buffer_add_squeezed(struct buffer *buffer, struct text text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (!text_contains_byte(TEXT(" \t\n\v\f\r"), text.data[i]))
            buffer_add_byte(buffer, text.data[i]);
        else if (buffer->length && buffer->data[buffer->length - 1] != ' ')
            buffer_add_byte(buffer, ' ');
    }
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_consume(struct buffer *buffer, size_t count)
{
    if (count == 0)
        return;
    buffer->length -= count;
    memmove(buffer->data, buffer->data + count, buffer->length);
}

const char *buffer_string(struct buffer *buffer)
{
    *buffer_reserve(buffer, 0) = '\0';
    return buffer->data;
}

char *buffer_steal(struct buffer *buffer)
{
    buffer_string(buffer);
    char *string = buffer->data;
    *buffer = (struct buffer){ 0 };
    return string;
}

struct text buffer_finish(struct buffer *buffer, struct arena *arena)
{
    size_t length = buffer->length;
    if (length < 64 * KIB) {
        struct text copy = arena_text(arena, buffer_text(buffer));
        buffer_free(buffer);
        return copy;
    }
    char *memory = xrealloc(buffer_steal(buffer), length + 1);
    arena_adopt(arena, memory, length + 1);
    return (struct text){ memory, length };
}
