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
    if (list->count == list->capacity)
        list->room_before = 0; /* the items are about to move */
    vector_push(arena, list, item);
    list->is_nil = false;
}

struct list *list_of_bytes(struct arena *arena, struct text bytes)
{
    struct list *list = list_new(arena, bytes.length);
    for (size_t i = 0; i < bytes.length; i++)
        list_push(arena, list, value_byte((uint8_t)bytes.data[i]));
    return list;
}

/* A new list that shares the old one's items and takes over its spare room, so a second addition to the old one
 * copies. Only []interface {} gives up its room, since sorting a []string changes it in place. */
static struct list *take_over(struct arena *arena, struct list *list)
{
    struct list *successor = arena_alloc(arena, sizeof *successor);
    *successor = (struct list){ &value_type_list, list->items, list->count, list->count };
    if (list->type == &value_type_list && (list->capacity > list->count || list->room_before)) {
        successor->capacity = list->capacity;
        successor->room_before = list->room_before;
        list->capacity = list->count;
        list->room_before = 0;
    }
    return successor;
}

static void move_items(struct arena *arena, struct list *list, size_t room_before, size_t room_after)
{
    list->capacity = list->count + room_after;
    list->room_before = (uint32_t)room_before;
    struct value *block = arena_alloc(arena, (room_before + list->capacity) * sizeof *block);
    if (list->count)
        memcpy(block + room_before, list->items, list->count * sizeof *block);
    list->items = block + room_before;
}

struct list *list_appended(struct arena *arena, struct list *list, struct value item)
{
    struct list *longer = take_over(arena, list);
    if (longer->count == longer->capacity)
        move_items(arena, longer, longer->room_before, MAX(longer->count, 4));
    longer->items[longer->count++] = item;
    return longer;
}

struct list *list_prepended(struct arena *arena, struct list *list, struct value item)
{
    struct list *longer = take_over(arena, list);
    if (!longer->room_before)
        move_items(arena, longer, MAX(longer->count, 4), longer->capacity - longer->count);
    *--longer->items = item;
    longer->room_before--;
    longer->count++;
    longer->capacity++;
    return longer;
}
