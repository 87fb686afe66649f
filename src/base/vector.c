#include "base/vector.h"

#include "base/buffer.h"
#include "base/memory.h"

void *vector_grow(struct arena *arena, void *items, size_t *capacity, size_t item_size)
{
    size_t used = *capacity * item_size;
    *capacity = MAX(*capacity * 2, 4);
    if (!arena)
        return xrealloc(items, *capacity * item_size);
    void *grown = arena_alloc(arena, *capacity * item_size);
    return used ? memcpy(grown, items, used) : grown;
}

static void merge_sort(char *items, char *scratch, size_t count, size_t size,
                       int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
    char *right = items + count / 2 * size, *end = items + count * size;
    merge_sort(items, scratch, count / 2, size, compare);
    merge_sort(right, scratch, count - count / 2, size, compare);
    if (compare(right - size, right) <= 0)
        return;

    char *left = memcpy(scratch, items, (size_t)(right - items)), *left_end = left + (right - items);
    for (; left < left_end; items += size) {
        char **next = right < end && compare(right, left) < 0 ? &right : &left;
        memcpy(items, *next, size);
        *next += size;
    }
}

void sort_stable(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
    cleanup_free char *scratch = xmalloc(count / 2 * item_size);
    merge_sort(items, scratch, count, item_size, compare);
}

void strings_add(struct arena *arena, struct strings *strings, const char *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vector_push(arena, strings, items[i]);
}

bool strings_contain(const struct strings *strings, const char *string)
{
    vector_each(each, strings) {
        if (string_equal(*each, string))
            return true;
    }
    return false;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(struct strings *strings)
{
    vector_sort(strings, compare_strings);
}

char *strings_join(struct arena *arena, const struct strings *strings, const char *separator)
{
    cleanup_buffer struct buffer out = { 0 };
    for (size_t i = 0; i < strings->count; i++)
        buffer_printf(&out, "%s%s", i ? separator : "", strings->items[i]);
    return arena_string(arena, buffer_text(&out));
}

char *strings_name_some(struct arena *arena, const struct strings *strings, size_t most)
{
    char *named = strings_join(arena, &(struct strings){ strings->items, MIN(strings->count, most) }, ", ");
    return strings->count > most ? arena_printf(arena, "%s, and %zu more", named, strings->count - most) : named;
}
