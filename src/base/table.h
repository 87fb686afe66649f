/* table.h: a hash table from text to pointers, living in an arena. A zeroed table is empty and ready. */
#pragma once

#include "base/arena.h"

struct table {
    struct table_slot *slots;
    size_t count, capacity;
};

/* NULL when the key is absent. */
void *table_get(const struct table *table, struct text key);

/* Adds or replaces. The key's bytes are borrowed, and must last as long as the table. */
void table_set(struct arena *arena, struct table *table, struct text key, void *item);
