/* macros.h: the few language aids that every module uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#define UNUSED __attribute__((unused))

#undef MIN
#undef MAX
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

/* How deep any input may nest: documents, values, expressions and includes. */
#define MAX_DEPTH 1000

/* DEFINE_CLEANUP(struct thing, thing_free) lets a `struct thing *` local be declared CLEANUP(thing_free). */
#define CLEANUP(release) __attribute__((cleanup(release##_at_exit)))
#define DEFINE_CLEANUP(type, release)                           \
    UNUSED static inline void release##_at_exit(type **pointer) \
    {                                                           \
        if (*pointer)                                           \
            release(*pointer);                                  \
    }

/* Hands on what a local with a cleanup attribute owns, leaving it NULL. */
#define steal_pointer(address)                       \
    __extension__({                                  \
        __typeof__(*(address)) stolen_ = *(address); \
        *(address) = NULL;                           \
        stolen_;                                     \
    })
