#include "base/arena.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <stdalign.h>

#define ALIGNMENT alignof(uint64_t)
#define FIRST_BLOCK (2 * KIB)
#define LARGEST_BLOCK (256 * KIB)

struct block {
    struct block *next;
    alignas(ALIGNMENT) char bytes[];
};

struct deferred {
    struct deferred *next;
    void (*release)(void *);
    void *resource;
};

struct arena {
    char *free; /* the unused end of the present block */
    size_t room;
    size_t size;
    struct block *blocks;
    struct deferred *deferred;
};

struct arena *arena_new(void)
{
    return xcalloc(1, sizeof(struct arena));
}

void arena_free(struct arena *arena)
{
    if (!arena)
        return;
    for (struct deferred *deferred = arena->deferred; deferred; deferred = deferred->next)
        deferred->release(deferred->resource);
    while (arena->blocks) {
        struct block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
    free(arena);
}

static char *add_block(struct arena *arena, size_t size)
{
    struct block *block = size < SIZE_MAX / 2 ? xmalloc(sizeof *block + size) : must_allocate(NULL);
    memory_will_fill(block, size);
    block->next = arena->blocks;
    arena->blocks = block;
    arena->size += size;
    return block->bytes;
}

void *arena_alloc(struct arena *arena, size_t size)
{
#ifdef ARENA_CHECKED
    return add_block(arena, size);
#else
    if (size >= arena->room) {
        /* Blocks grow with the arena. A large piece gets one of its own, which leaves the present block in use. */
        size_t block_size = MIN(MAX(arena->size, FIRST_BLOCK), LARGEST_BLOCK) & ~(ALIGNMENT - 1);
        if (size > block_size / 4)
            return add_block(arena, size);
        arena->free = add_block(arena, block_size);
        arena->room = block_size;
    }
    void *piece = arena->free;
    size = (size + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
    arena->free += size;
    arena->room -= size;
    return piece;
#endif
}

void *arena_calloc(struct arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        return must_allocate(NULL);
    return memset(arena_alloc(arena, total), 0, total);
}

char *arena_string(struct arena *arena, struct text text)
{
    char *copy = arena_alloc(arena, text.length + 1);
    if (text.length)
        memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return copy;
}

char *arena_lower(struct arena *arena, struct text text)
{
    char *copy = arena_string(arena, text);
    for (size_t i = 0; i < text.length; i++)
        copy[i] = ascii_lower(copy[i]);
    return copy;
}

char *arena_strdup(struct arena *arena, const char *string)
{
    return string ? arena_string(arena, text_of(string)) : NULL;
}

struct text arena_text(struct arena *arena, struct text text)
{
    return (struct text){ arena_string(arena, text), text.length };
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    cleanup_buffer struct buffer out = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&out, format, arguments);
    va_end(arguments);
    return arena_string(arena, buffer_text(&out));
}

void arena_defer(struct arena *arena, void (*release)(void *), void *resource)
{
    struct deferred *deferred = arena_alloc(arena, sizeof *deferred);
    *deferred = (struct deferred){ arena->deferred, release, resource };
    arena->deferred = deferred;
}

void arena_adopt(struct arena *arena, void *memory, size_t size)
{
    arena_defer(arena, free, memory);
    arena->size += size;
}

static void release_arena(void *arena)
{
    arena_free(arena);
}

void arena_adopt_arena(struct arena *arena, struct arena *other)
{
    arena_defer(arena, release_arena, other);
    arena->size += other->size;
}

size_t arena_size(const struct arena *arena)
{
    return arena->size;
}
