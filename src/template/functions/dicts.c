/* Dictionaries. `set`, `unset` and the merges change their first argument, and charts rely on that. */
#include "template/functions/cast.h"
#include "template/functions/family.h"

static struct map *call_map(const struct template_call *call, size_t index)
{
    return call->arguments[index].map;
}

/* Go converts the first argument to the parameter's type, so `dig` takes a merged .Values but not the original. */
static struct value changed_map(const struct template_call *call)
{
    return value_map(call_map(call, 0));
}

/* A last key without a value gets "". */
FUNCTION(dict_make)
{
    struct map *map = map_new(call->arena);
    for (size_t i = 0; i < call->count; i += 2) {
        struct text key;
        if (cast_to_text(&key, call->arena, call->arguments[i], error) < 0)
            return -1;
        map_set(map, key, i + 1 < call->count ? call->arguments[i + 1] : value_string(TEXT("")));
    }
    return give(result, value_map(map));
}

FUNCTION(dict_get)
{
    const struct value *found = map_find(call_map(call, 0), call_text(call, 1));
    return give(result, found ? *found : value_string(TEXT("")));
}

FUNCTION(dict_has_key)
{
    return give(result, value_bool(map_find(call_map(call, 0), call_text(call, 1)) != NULL));
}

FUNCTION(dict_set)
{
    if (call_map(call, 0)->is_nil)
        return error_set(error, "assignment to entry in nil map");
    map_set(call_map(call, 0), call_text(call, 1), call->arguments[2]);
    return give(result, changed_map(call));
}

FUNCTION(dict_unset)
{
    map_remove(call_map(call, 0), call_text(call, 1));
    return give(result, changed_map(call));
}

FUNCTION(dict_pluck)
{
    struct list *list = list_new(call->arena, call->count - 1);
    for (size_t i = 1; i < call->count; i++) {
        const struct value *found = map_find(call_map(call, i), call_text(call, 0));
        if (found)
            list_push(call->arena, list, *found);
    }
    return give(result, value_list(list));
}

enum column { KEYS, VALUES };

/* Helm's order changes from run to run. Ours is that of the keys. */
FUNCTION(dict_column)
{
    bool keys = call->function->variant == KEYS;
    size_t count = 0;
    for (size_t i = 0; i < call->count; i++)
        count += call_map(call, i)->count;
    struct list *list;
    if (call_new_list(&list, call, keys ? &value_type_string_list : &value_type_list, count, error) < 0)
        return -1;
    for (size_t i = 0; i < call->count; i++) {
        const struct map_entry *const *entries = map_sorted(call_map(call, i));
        for (size_t row = 0; row < call_map(call, i)->count; row++)
            list_push(call->arena, list, keys ? value_string(entries[row]->key) : entries[row]->value);
    }
    return give(result, value_list(list));
}

FUNCTION(dict_pick)
{
    struct map *picked = map_new(call->arena);
    for (size_t i = 1; i < call->count; i++) {
        const struct value *found = map_find(call_map(call, 0), call_text(call, i));
        if (found)
            map_set(picked, call_text(call, i), *found);
    }
    return give(result, value_map(picked));
}

FUNCTION(dict_omit)
{
    struct map *kept = map_new(call->arena);
    map_each(entry, call_map(call, 0)) {
        size_t i = 1;
        while (i < call->count && !text_equal(entry->key, call_text(call, i)))
            i++;
        if (i == call->count)
            map_set(kept, entry->key, entry->value);
    }
    return give(result, value_map(kept));
}

static int wrong_type(struct value value, const char *wanted, struct error **error)
{
    return error_set(error, "interface conversion: interface {} is %s, not %s",
                     value.kind == VALUE_NIL ? "nil" : value_type_name(value), wanted);
}

/* It takes exactly this type, and so refuses .Values itself. */
static int check_plain_map(struct value value, struct error **error)
{
    return value_type_of(value) == &value_type_map ? 0 : wrong_type(value, value_type_map.name, error);
}

/* dig KEY... FALLBACK MAP */
FUNCTION(dict_dig)
{
    if (call->count < 3)
        return error_set(error, "dig needs at least three arguments");
    size_t key_count = call->count - 2;
    struct value value = call->arguments[key_count + 1];
    if (check_plain_map(value, error) < 0)
        return -1;
    for (size_t i = 0; i < key_count; i++)
        if (call->arguments[i].kind != VALUE_STRING)
            return wrong_type(call->arguments[i], "string", error);
    for (size_t i = 0; i < key_count; i++) {
        if (check_plain_map(value, error) < 0)
            return -1;
        const struct value *found = map_find(value.map, call_text(call, i));
        if (!found)
            return give(result, call->arguments[key_count]);
        value = *found;
    }
    return give(result, value);
}

enum precedence { FIRST_WINS, LAST_WINS };

/* More than fit in memory, so only maps that hold the same ones over and over come to so many. */
#define MAX_MERGED_ENTRIES (VALUE_MEMORY_LIMIT / sizeof(struct map_entry))

struct merger {
    enum precedence precedence;
    size_t entries;
};

/* Maps are merged key by key, and all else is taken whole and shared with the source. When the first wins, an empty
 * value (false and 0 too) still gives way, and a nil is never taken. */
static int merge(struct merger *merger, struct map *target, const struct map *source, int depth, struct error **error)
{
    if (depth > MAX_DEPTH)
        return error_set(error, "maps nest more than %d deep; does one contain itself?", MAX_DEPTH);
    merger->entries += source->count;
    if (merger->entries > MAX_MERGED_ENTRIES)
        return error_set(error, "the maps stand for more than the limit of %zu entries", MAX_MERGED_ENTRIES);
    /* The source may be inside the target and grow as we go, so entries are copied, not pointed at. */
    for (size_t i = 0; target != source && i < source->count; i++) {
        struct map_entry entry = source->entries[i];
        const struct value *found = map_find_hashed(target, entry.key, entry.hash);
        struct value current = found ? *found : VALUE_NONE;
        if (current.kind == VALUE_MAP && entry.value.kind == VALUE_MAP && !current.map->is_nil) {
            if (merge(merger, current.map, entry.value.map, depth + 1, error) < 0)
                return -1;
            if (current.map->count)
                continue;
        }
        if (merger->precedence == FIRST_WINS && (entry.value.kind == VALUE_NIL || value_is_true(current)))
            continue;
        if (target->type->zero.kind != VALUE_NIL && target->type->zero.kind != source->type->zero.kind)
            return error_set(error,
                             "reflect.Value.SetMapIndex: value of type interface {} is not assignable to type %s",
                             value_type_name(target->type->zero));
        map_set(target, entry.key, entry.value);
    }
    return 0;
}

FUNCTION(dict_merge)
{
    struct merger merger = { .precedence = call->function->variant };
    *result = changed_map(call);
    for (size_t i = 1; i < call->count; i++) {
        if (result->map->is_nil && !call_map(call, i)->is_nil)
            *result = value_map(map_new(call->arena));
        if (merge(&merger, result->map, call_map(call, i), 0, error) < 0)
            return -1;
    }
    return 0;
}

FUNCTION(dict_deep_copy)
{
    if (call->arguments[0].kind == VALUE_NIL)
        return error_set(error, "reflect: call of reflect.Value.Type on zero Value");
    return value_copy(result, call->arena, call->arguments[0], error);
}

const struct template_function template_dict_functions[] = {
    { "deepCopy", dict_deep_copy, { ARG_ANY } },
    { "dict", dict_make, { ARG_ANY | ARG_REST } },
    { "dig", dict_dig, { ARG_ANY | ARG_REST } },
    { "get", dict_get, { ARG_MAP, ARG_STRING } },
    { "hasKey", dict_has_key, { ARG_MAP, ARG_STRING } },
    { "keys", dict_column, { ARG_MAP | ARG_REST }, KEYS },
    { "merge", dict_merge, { ARG_MAP, ARG_MAP | ARG_REST }, FIRST_WINS },
    { "mergeOverwrite", dict_merge, { ARG_MAP, ARG_MAP | ARG_REST }, LAST_WINS },
    { "mustDeepCopy", dict_deep_copy, { ARG_ANY } },
    { "mustMerge", dict_merge, { ARG_MAP, ARG_MAP | ARG_REST }, FIRST_WINS },
    { "mustMergeOverwrite", dict_merge, { ARG_MAP, ARG_MAP | ARG_REST }, LAST_WINS },
    { "omit", dict_omit, { ARG_MAP, ARG_STRING | ARG_REST } },
    { "pick", dict_pick, { ARG_MAP, ARG_STRING | ARG_REST } },
    { "pluck", dict_pluck, { ARG_STRING, ARG_MAP | ARG_REST } },
    { "set", dict_set, { ARG_MAP, ARG_STRING, ARG_ANY } },
    { "unset", dict_unset, { ARG_MAP, ARG_STRING } },
    { "values", dict_column, { ARG_MAP }, VALUES },
    { 0 },
};
