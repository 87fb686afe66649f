/* arena.h: memory that is handed out piece by piece and freed all at once.
 * With ARENA_CHECKED, as in sanitizer builds, each piece is its own malloc so that overruns are seen. */
#pragma once

#include "base/text.h"

#include <stdarg.h>

struct arena;

struct arena *arena_new(void);
void arena_free(struct arena *arena);
DEFINE_CLEANUP(struct arena, arena_free)
#define cleanup_arena CLEANUP(arena_free)

/* arena_alloc leaves the memory uninitialised; arena_calloc and arena_make zero it. */
__attribute__((returns_nonnull, malloc)) void *arena_alloc(struct arena *arena, size_t size);
__attribute__((returns_nonnull, malloc)) void *arena_calloc(struct arena *arena, size_t count, size_t size);
#define arena_make(arena, type) ((type *)arena_calloc(arena, 1, sizeof(type)))

/* Copies. Each is followed by a NUL. */
char *arena_string(struct arena *arena, struct text text);
char *arena_strdup(struct arena *arena, const char *string); /* NULL stays NULL */
char *arena_lower(struct arena *arena, struct text text);    /* with ASCII letters in lower case */
struct text arena_text(struct arena *arena, struct text text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Calls release(resource) when the arena is freed, latest first. */
void arena_defer(struct arena *arena, void (*release)(void *), void *resource);

/* Takes over `size` bytes that came from malloc. */
void arena_adopt(struct arena *arena, void *memory, size_t size);
/* Takes over another arena, which stays usable. */
void arena_adopt_arena(struct arena *arena, struct arena *other);

/* The bytes taken from the system so far, for callers that enforce a limit. */
size_t arena_size(const struct arena *arena);
