/* Deep equality. */
#include "value/value.h"

#include "base/table.h"

/* Most comparisons end before they have met so many lists and maps, and need remember none. */
#define UNRECORDED_PAIRS 100

struct comparison {
    bool as_json;
    size_t work;
    size_t pairs;
    struct arena *scratch;
    struct table met;
};

/* A pair that was met before is equal or still being compared, since the first difference ends it all. */
static bool is_settled(struct comparison *comparison, const void *a, const void *b)
{
    if (a == b || ++comparison->pairs <= UNRECORDED_PAIRS)
        return a == b;
    const void *pair[] = { a, b };
    struct text key = { (const char *)pair, sizeof(pair) };
    if (table_get(&comparison->met, key))
        return true;
    if (!comparison->scratch)
        comparison->scratch = arena_new();
    table_set(comparison->scratch, &comparison->met, arena_text(comparison->scratch, key), comparison);
    return false;
}

static bool equal(struct comparison *comparison, struct value a, struct value b, int depth);

static bool items_equal(struct comparison *comparison, const struct value *a, const struct value *b, size_t count,
                        int depth)
{
    for (size_t i = 0; i < count; i++) {
        if (!equal(comparison, a[i], b[i], depth + 1))
            return false;
    }
    return true;
}

static bool maps_equal(struct comparison *comparison, const struct map *a, const struct map *b, int depth)
{
    if (a->count != b->count || (a->is_nil != b->is_nil && !comparison->as_json))
        return false;
    map_each(entry, a) {
        const struct value *other = map_find_hashed(b, entry->key, entry->hash);
        if (!other || !equal(comparison, entry->value, *other, depth + 1))
            return false;
    }
    return true;
}

static bool structs_equal(struct comparison *comparison, struct value a, struct value b, int depth)
{
    const struct value_type *type = a.structure->type;
    if (type != b.structure->type)
        return false;
    if (type->underlying)
        return equal(comparison, type->underlying(a), type->underlying(b), depth + 1);
    if (type->fields || !type->format)
        return items_equal(comparison, a.structure->fields, b.structure->fields, value_field_count(type), depth);

    /* Its state is private, but shows in how it prints. */
    cleanup_buffer struct buffer first = { 0 }, second = { 0 };
    type->format(&first, a);
    type->format(&second, b);
    return text_equal(buffer_text(&first), buffer_text(&second));
}

static bool is_same_number(struct value integer, struct value real)
{
    return integer.kind == VALUE_INT && real.kind == VALUE_FLOAT && (double)integer.integer == real.real;
}

static bool equal(struct comparison *comparison, struct value a, struct value b, int depth)
{
    comparison->work += 1 + value_text(a).length / VALUE_BYTES_PER_STEP;
    if (a.kind != b.kind)
        return comparison->as_json && (is_same_number(a, b) || is_same_number(b, a));
    if ((!comparison->as_json && value_type_of(a) != value_type_of(b)) || depth > MAX_DEPTH)
        return false;
    switch (a.kind) {
    case VALUE_NIL:
        return true;
    case VALUE_BOOL:
        return a.boolean == b.boolean;
    case VALUE_INT:
        return (comparison->as_json || a.int_type == b.int_type) && a.integer == b.integer;
    case VALUE_FLOAT:
        return a.real == b.real;
    case VALUE_LIST:
        return is_settled(comparison, a.list, b.list) ||
               (a.list->count == b.list->count && (comparison->as_json || a.list->is_nil == b.list->is_nil) &&
                items_equal(comparison, a.list->items, b.list->items, a.list->count, depth));
    case VALUE_MAP:
        return is_settled(comparison, a.map, b.map) || maps_equal(comparison, a.map, b.map, depth);
    case VALUE_STRUCT:
        return a.structure == b.structure || structs_equal(comparison, a, b, depth);
    default:
        return text_equal(value_text(a), value_text(b));
    }
}

bool value_equal(struct value a, struct value b)
{
    struct comparison comparison = { 0 };
    bool same = equal(&comparison, a, b, 0);
    arena_free(comparison.scratch);
    return same;
}

bool value_equal_as_json(struct value a, struct value b, size_t *steps)
{
    struct comparison comparison = { .as_json = true };
    bool same = equal(&comparison, a, b, 0);
    arena_free(comparison.scratch);
    if (steps)
        *steps = comparison.work;
    return same;
}
