/* memory.h: heap allocation that cannot fail. Running out of memory ends the program with a message and status 1. */
#pragma once

#include "base/macros.h"

#include <stdlib.h>

__attribute__((returns_nonnull, malloc)) void *xmalloc(size_t size);
__attribute__((returns_nonnull, malloc)) void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xrealloc(void *memory, size_t size);
__attribute__((returns_nonnull)) char *xprintf(const char *format, ...) PRINTF_LIKE(1, 2);

/* For allocations that a library makes: returns `memory` unless it is NULL. */
__attribute__((returns_nonnull)) void *must_allocate(void *memory);

/* Ends the program in the same way for want of something else, such as "threads". */
_Noreturn void run_out_of(const char *what);

/* A hint that all of a large allocation is about to be written. Faulting it in page by page can cost as much as the
 * writing. */
void memory_will_fill(void *memory, size_t size);

static inline void free_at_exit(void *address)
{
    free(*(void **)address);
}
#define cleanup_free CLEANUP(free)

/* For the start of a command that lasts milliseconds and fills megabytes: the heap is to come in huge pages, which
 * cost a seventh as much for each byte, and is not given back before the end. */
void memory_expect_burst(void);
