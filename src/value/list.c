#include "value/value.h"

#include "base/vector.h"

struct list *list_new(struct arena *arena, size_t capacity)
{
    struct list *list = arena_alloc(arena, sizeof *list + capacity * sizeof *list->items);
    *list = (struct list){ &value_type_list, (struct value *)(list + 1), .capacity = capacity };
    return list;
}

void list_push(struct arena *arena, struct list *list, struct value item)
{
    vector_push(arena, list, item);
    list->is_nil = false;
}

struct list *list_appended(struct arena *arena, struct list *list, struct value item)
{
    /* The new list shares the old one's items and takes over its spare room, so a second append to the old one
     * copies. Only []interface {} is shared, since sorting a []string changes it in place. */
    struct list *longer = arena_alloc(arena, sizeof *longer);
    *longer = (struct list){ &value_type_list, list->items, list->count, list->count };
    if (list->type == &value_type_list && list->capacity > list->count) {
        longer->capacity = list->capacity;
        list->capacity = list->count;
    }
    list_push(arena, longer, item);
    return longer;
}
