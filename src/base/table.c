#include "base/table.h"

struct table_slot {
    struct text key;
    void *item;
    uint32_t hash;
    bool used;
};

/* The slot that holds `key`, or the free one where it belongs. */
static struct table_slot *probe(const struct table *table, struct text key, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct table_slot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->used || (slot->hash == hash && text_equal(slot->key, key)))
            return slot;
    }
}

static void grow(struct arena *arena, struct table *table)
{
    struct table old = *table;
    table->capacity = MAX(old.capacity * 2, 16);
    table->slots = arena_calloc(arena, table->capacity, sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].used)
            *probe(table, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    }
}

void *table_get(const struct table *table, struct text key)
{
    return table->count ? probe(table, key, text_hash(key))->item : NULL;
}

void table_set(struct arena *arena, struct table *table, struct text key, void *item)
{
    if (table->count * 3 >= table->capacity * 2)
        grow(arena, table);
    uint32_t hash = text_hash(key);
    struct table_slot *slot = probe(table, key, hash);
    table->count += !slot->used;
    *slot = (struct table_slot){ key, item, hash, true };
}
