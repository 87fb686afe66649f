/* needles.h: a set of texts, all of which are searched for at once, at a cost that does not grow with their number.
 * Private to secrets/. */
#pragma once

#include "base/arena.h"

#define NEEDLES_SIEVE_BITS 18

/* A zeroed one is empty. */
struct needles {
    struct needle_node *branches[256]; /* by the first byte */
    size_t shortest, longest;
    uint8_t sieve[(1 << NEEDLES_SIEVE_BITS) / 8]; /* bits for the hashes of how each needle starts */
};

/* Copies `text`, which is not empty. One that `is_word` is not found inside a longer run of letters and digits. */
void needles_add(struct needles *needles, struct arena *arena, struct text text, bool is_word);

/* The length of the longest needle that is at `position`, or 0. */
size_t needles_match(const struct needles *needles, struct text haystack, size_t position);

/* The first position, from `start` and before `limit`, at which there is one; `limit` if there is none. */
size_t needles_find(const struct needles *needles, struct text haystack, size_t start, size_t limit);

/* Whether some needle starts with `text`. */
bool needles_have_prefix(const struct needles *needles, struct text text);
