/* vector.h: typed arrays that grow. A zeroed vector is empty and ready.
 *
 *     VECTOR(struct hook) hooks = { 0 };
 *     vector_push(arena, &hooks, hook);
 *     vector_each(each, &hooks)
 *         run(each);
 *
 * A vector that is pushed to with a NULL arena lives on the heap, and its owner frees `items`.
 * Pushing may move the items. */
#pragma once

#include "base/arena.h"

#define VECTOR(type)            \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

#define vector_push(arena, vector, ...)                                                                 \
    do {                                                                                                \
        __typeof__(*(vector)->items) pushed_ = (__VA_ARGS__);                                           \
        __typeof__(vector) onto_ = (vector);                                                            \
        if (onto_->count == onto_->capacity)                                                            \
            onto_->items = vector_grow(arena, (void *)onto_->items, &onto_->capacity, sizeof(pushed_)); \
        onto_->items[onto_->count++] = pushed_;                                                         \
    } while (0)

/* `item` points at each element in turn. */
#define vector_each(item, vector) \
    for (__typeof__(*(vector)->items) *item = (vector)->items; item && item < (vector)->items + (vector)->count; item++)

/* A stable sort. `compare` gets pointers to two elements. */
#define vector_sort(vector, compare) \
    sort_stable((void *)(vector)->items, (vector)->count, sizeof(*(vector)->items), compare)

void *vector_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size);
void sort_stable(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));

/* A vector of C strings. */
struct strings {
    const char **items;
    size_t count, capacity;
};

void strings_add(struct arena *arena, struct strings *strings, const char *const *items, size_t count);
bool strings_contain(const struct strings *strings, const char *string);
void strings_sort(struct strings *strings);
char *strings_join(struct arena *arena, const struct strings *strings, const char *separator);
/* For a message: "a, b, and 3 more", with at most `most` of them. */
char *strings_name_some(struct arena *arena, const struct strings *strings, size_t most);
