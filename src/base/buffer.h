/* buffer.h: bytes that grow on the heap. A zeroed buffer is empty and ready:
 *     cleanup_buffer struct buffer out = { 0 }; */
#pragma once

#include "base/arena.h"

struct buffer {
    char *data;
    size_t length; /* may be lowered to drop the end */
    size_t capacity;
};

void buffer_free(struct buffer *buffer);
#define cleanup_buffer __attribute__((cleanup(buffer_free)))

void buffer_grow(struct buffer *buffer, size_t extra);

/* Makes room for `extra` more bytes and returns where they go. The caller raises `length`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (buffer->capacity - buffer->length <= extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->length;
}

static inline void buffer_add(struct buffer *buffer, struct text text)
{
    if (text.length) {
        memcpy(buffer_reserve(buffer, text.length), text.data, text.length);
        buffer->length += text.length;
    }
}

static inline void buffer_add_byte(struct buffer *buffer, char byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer->length++;
}

static inline void buffer_add_string(struct buffer *buffer, const char *string)
{
    buffer_add(buffer, text_of(string));
}

void buffer_add_repeated(struct buffer *buffer, char byte, size_t count);
/* Adds `text` with each `old`, which is not empty, replaced. */
void buffer_add_replacing(struct buffer *buffer, struct text text, struct text old, struct text replacement);
/* Adds `text` with each run of white space as one blank, or as none at the start of the buffer or after a blank. */
void buffer_add_squeezed(struct buffer *buffer, struct text text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Drops the first `count` bytes. */
void buffer_consume(struct buffer *buffer, size_t count);

/* Views of the contents, good until the buffer next changes. */
static inline struct text buffer_text(const struct buffer *buffer)
{
    return (struct text){ buffer->data ? buffer->data : "", buffer->length };
}
const char *buffer_string(struct buffer *buffer);

/* Both empty the buffer and return its contents, followed by a NUL: for the caller to free, or owned by `arena`. */
char *buffer_steal(struct buffer *buffer);
struct text buffer_finish(struct buffer *buffer, struct arena *arena);
