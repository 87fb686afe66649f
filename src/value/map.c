/* A map is an array of entries. Small ones are searched in order; larger ones also have an open-addressed index that
 * is twice their capacity and holds entry numbers, counted from 1. */
#include "value/value.h"

#include <stdlib.h>

#define LARGEST_UNINDEXED 8

struct map *map_new(struct arena *arena)
{
    struct map *map = arena_alloc(arena, sizeof *map);
    *map = (struct map){ .type = &value_type_map, .arena = arena };
    return map;
}

struct map *map_new_ordered(struct arena *arena)
{
    struct map *map = map_new(arena);
    map->type = &value_type_ordered_map;
    return map;
}

static uint32_t index_mask(const struct map *map)
{
    return map->capacity * 2 - 1;
}

static void index_entry(struct map *map, uint32_t position)
{
    uint32_t slot = map->entries[position].hash;
    while (map->index[slot & index_mask(map)])
        slot++;
    map->index[slot & index_mask(map)] = position + 1;
}

static void index_all(struct map *map)
{
    memset(map->index, 0, (index_mask(map) + 1) * sizeof *map->index);
    for (uint32_t position = 0; position < map->count; position++)
        index_entry(map, position);
}

/* Moves the entries to new memory. A `capacity` that calls for an index is a power of two. */
static void relocate(struct map *map, uint32_t capacity)
{
    struct map_entry *entries = arena_alloc(map->arena, capacity * sizeof *entries);
    if (map->count)
        memcpy(entries, map->entries, map->count * sizeof *entries);
    map->entries = entries;
    map->capacity = capacity;
    map->index = NULL;
    map->sorted = NULL;
    if (capacity > LARGEST_UNINDEXED) {
        map->index = arena_alloc(map->arena, (index_mask(map) + 1) * sizeof *map->index);
        index_all(map);
    }
}

struct map *map_clone(struct arena *arena, const struct map *map)
{
    struct map *clone = arena_alloc(arena, sizeof *clone);
    *clone = *map;
    clone->arena = arena;
    relocate(clone, map->count > LARGEST_UNINDEXED ? map->capacity : map->count);
    return clone;
}

static struct map_entry *find_entry(const struct map *map, struct text key, uint32_t hash)
{
    if (!map->index) {
        map_each(entry, map) {
            if (entry->hash == hash && text_equal(entry->key, key))
                return entry;
        }
        return NULL;
    }
    for (uint32_t slot = hash, number; (number = map->index[slot & index_mask(map)]); slot++) {
        struct map_entry *entry = &map->entries[number - 1];
        if (entry->hash == hash && text_equal(entry->key, key))
            return entry;
    }
    return NULL;
}

struct value *map_find_hashed(const struct map *map, struct text key, uint32_t hash)
{
    struct map_entry *entry = find_entry(map, key, hash);
    return entry ? &entry->value : NULL;
}

struct value *map_find(const struct map *map, struct text key)
{
    return map_find_hashed(map, key, text_hash(key));
}

struct value map_get(const struct map *map, const char *key)
{
    const struct value *value = map ? map_find(map, text_of(key)) : NULL;
    return value ? *value : VALUE_NONE;
}

void map_set(struct map *map, struct text key, struct value value)
{
    uint32_t hash = text_hash(key);
    struct map_entry *entry = find_entry(map, key, hash);
    if (entry) {
        entry->value = value;
        return;
    }

    if (map->count == map->capacity) {
        uint32_t capacity = 2;
        while (capacity <= map->count)
            capacity *= 2;
        relocate(map, capacity);
    }
    map->entries[map->count] = (struct map_entry){ key, value, hash };
    if (map->index)
        index_entry(map, map->count);
    map->count++;
    map->sorted = NULL;
    map->is_nil = false;
}

static uint32_t slot_of(const struct map *map, uint32_t position)
{
    uint32_t slot = map->entries[position].hash;
    while (map->index[slot & index_mask(map)] != position + 1)
        slot++;
    return slot & index_mask(map);
}

/* The entries in the slots that follow may have been pushed there by this one, so they are placed anew. */
static void unindex_entry(struct map *map, uint32_t position)
{
    uint32_t slot = slot_of(map, position);
    map->index[slot] = 0;
    for (uint32_t number; (number = map->index[++slot & index_mask(map)]);) {
        map->index[slot & index_mask(map)] = 0;
        index_entry(map, number - 1);
    }
}

void map_remove(struct map *map, struct text key)
{
    struct map_entry *entry = find_entry(map, key, text_hash(key));
    if (!entry)
        return;
    const uint32_t position = (uint32_t)(entry - map->entries), last = --map->count;
    map->sorted = NULL;
    if (map->index && map->type != &value_type_ordered_map) {
        unindex_entry(map, position);
        if (position != last)
            map->index[slot_of(map, last)] = position + 1;
        *entry = map->entries[last];
        return;
    }
    memmove(entry, entry + 1, (last - position) * sizeof *entry);
    if (map->index)
        index_all(map);
}

static int compare_entries(const void *a, const void *b)
{
    return text_compare((*(const struct map_entry *const *)a)->key, (*(const struct map_entry *const *)b)->key);
}

const struct map_entry *const *map_sorted(struct map *map)
{
    if (!map->sorted) {
        map->sorted = arena_alloc(map->arena, map->count * sizeof *map->sorted);
        for (uint32_t position = 0; position < map->count; position++)
            map->sorted[position] = &map->entries[position];
        qsort((void *)map->sorted, map->count, sizeof *map->sorted, compare_entries);
    }
    return map->sorted;
}
