/* Lists. Any kind of slice goes in, and a []interface {} comes out. The must... forms fail as the plain ones do. */
#include "base/table.h"
#include "base/vector.h"
#include "template/functions/cast.h"
#include "template/functions/family.h"

static const struct list no_list = { &value_type_list, .is_nil = true };
static const struct value_type list_of_lists = {
    .name = "[][]interface {}",
    .kind = "slice",
    .zero = { .kind = VALUE_LIST, .list = (struct list *)&no_list },
};

/* Anything but a list fails with "Cannot DEED type KIND". */
static int list_argument(struct list **out, const struct template_call *call, size_t index, const char *deed,
                         struct error **error)
{
    struct value value = call->arguments[index];
    *out = cast_to_list(call->arena, value);
    if (*out)
        return 0;
    if (value.kind == VALUE_NIL)
        return error_set(error, NIL_DEREFERENCE);
    return error_set(error, "Cannot %s type %s", deed, value_kind_name(value));
}

static void push_all(struct arena *arena, struct list *list, const struct value *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        list_push(arena, list, items[i]);
}

static struct list *list_of(struct arena *arena, const struct value *items, size_t count)
{
    struct list *list = list_new(arena, count);
    push_all(arena, list, items, count);
    return list;
}

/* Shares the items. Its capacity is its count, so nothing is ever added in place. */
static struct list *list_view(struct arena *arena, const struct list *list, size_t start, size_t end)
{
    struct list *view = list_new(arena, 0);
    if (start < end) {
        view->items = list->items + start;
        view->count = view->capacity = end - start;
    }
    return view;
}

/* sortAlpha reorders a []string in place, which must not show in a list that Sprig would have copied. */
static struct list *list_part(struct arena *arena, const struct list *list, size_t start, size_t end)
{
    struct list *part = list_view(arena, list, start, end);
    return list->type == &value_type_string_list ? list_of(arena, part->items, part->count) : part;
}

static bool includes(const struct value *items, size_t count, struct value wanted)
{
    for (size_t i = 0; i < count; i++)
        if (value_equal(items[i], wanted))
            return true;
    return false;
}

FUNCTION(list_make)
{
    return give(result, value_list(list_of(call->arena, call->arguments, call->count)));
}

FUNCTION(list_append)
{
    struct list *list;
    if (list_argument(&list, call, 0, "push on", error) < 0)
        return -1;
    return give(result, value_list(list_appended(call->arena, list, call->arguments[1])));
}

FUNCTION(list_prepend)
{
    struct list *list;
    if (list_argument(&list, call, 0, "prepend on", error) < 0)
        return -1;
    return give(result, value_list(list_prepended(call->arena, list, call->arguments[1])));
}

/* Grows the first list as `append` does, so that a loop which gathers with `concat` takes linear time too. */
FUNCTION(list_concatenate)
{
    struct list *all = list_new(call->arena, 0);
    all->is_nil = true;
    for (size_t i = 0; i < call->count; i++) {
        struct list *list;
        if (list_argument(&list, call, i, "concat", error) < 0)
            return call->arguments[i].kind == VALUE_NIL ? -1 : error_add(error, " as list");
        if (call_reserve(call, all->count + list->count, 2 * sizeof(struct value), error) < 0)
            return -1;
        if (!list->count)
            continue;
        if (!all->count && list->type == &value_type_list) {
            all = list;
        } else {
            all = list_appended(call->arena, all, list->items[0]);
            push_all(call->arena, all, list->items + 1, list->count - 1);
        }
    }
    return give(result, value_list(all));
}

enum end { FRONT, BACK };

FUNCTION(list_end)
{
    bool front = call->function->variant == FRONT;
    struct list *list;
    if (list_argument(&list, call, 0, front ? "find first on" : "find last on", error) < 0)
        return -1;
    return give(result, list->count ? list->items[front ? 0 : list->count - 1] : VALUE_NONE);
}

FUNCTION(list_without_end)
{
    bool front = call->function->variant == FRONT;
    struct list *list;
    if (list_argument(&list, call, 0, front ? "find rest on" : "find initial on", error) < 0)
        return -1;
    struct list *part = list_part(call->arena, list, front, list->count ? list->count - !front : 0);
    part->is_nil = list->count == 0;
    return give(result, value_list(part));
}

FUNCTION(list_reverse)
{
    struct list *list;
    if (list_argument(&list, call, 0, "find reverse on", error) < 0)
        return -1;
    struct list *reversed = list_new(call->arena, list->count);
    for (size_t i = list->count; i > 0; i--)
        list_push(call->arena, reversed, list->items[i - 1]);
    return give(result, value_list(reversed));
}

FUNCTION(list_compact)
{
    struct list *list;
    if (list_argument(&list, call, 0, "compact on", error) < 0)
        return -1;
    struct list *kept = list_new(call->arena, list->count);
    for (size_t i = 0; i < list->count; i++)
        if (value_is_true(list->items[i]))
            list_push(call->arena, kept, list->items[i]);
    return give(result, value_list(kept));
}

FUNCTION(list_without)
{
    struct list *list;
    if (list_argument(&list, call, 0, "find without on", error) < 0)
        return -1;
    struct list *kept = list_new(call->arena, list->count);
    for (size_t i = 0; i < list->count; i++)
        if (!includes(call->arguments + 1, call->count - 1, list->items[i]))
            list_push(call->arena, kept, list->items[i]);
    return give(result, value_list(kept));
}

/* Bytes that equal values have in common, and that tell most unequal strings and integers apart. */
static struct text bucket_key(const struct value *value)
{
    if (value->kind == VALUE_INT)
        return (struct text){ (const char *)&value->integer, sizeof(value->integer) };
    return value_text(*value);
}

FUNCTION(list_unique)
{
    struct list *list;
    if (list_argument(&list, call, 0, "find uniq on", error) < 0)
        return -1;
    cleanup_arena struct arena *scratch = arena_new();
    struct table buckets = { 0 };
    struct list *kept = list_new(call->arena, list->count);
    for (size_t i = 0; i < list->count; i++) {
        struct text key = bucket_key(&list->items[i]);
        struct list *bucket = table_get(&buckets, key);
        if (!bucket) {
            bucket = list_new(scratch, 1);
            table_set(scratch, &buckets, key, bucket);
        }
        if (!includes(bucket->items, bucket->count, list->items[i])) {
            list_push(scratch, bucket, list->items[i]);
            list_push(call->arena, kept, list->items[i]);
        }
    }
    return give(result, value_list(kept));
}

FUNCTION(list_has)
{
    struct list *list;
    if (call->arguments[1].kind == VALUE_NIL)
        return give(result, value_bool(false));
    if (list_argument(&list, call, 1, "find has on", error) < 0)
        return -1;
    return give(result, value_bool(includes(list->items, list->count, call->arguments[0])));
}

/* Unlike the others, it keeps the type. A slice of an empty list is nil, whatever the bounds. */
FUNCTION(list_slice)
{
    struct value value = call->arguments[0];
    if (value.kind == VALUE_NIL)
        return error_set(error, NIL_DEREFERENCE);
    if (value.kind != VALUE_LIST && value.kind != VALUE_BYTES)
        return error_set(error, "list should be type of slice or array but %s", value_kind_name(value));
    int64_t count = value.kind == VALUE_LIST ? (int64_t)value.list->count : value.length;
    if (count == 0)
        return give(result, VALUE_NONE);
    int64_t start = call->count > 1 ? cast_to_integer(call->arguments[1]) : 0;
    int64_t end = call->count > 2 ? cast_to_integer(call->arguments[2]) : count;
    if (start < 0 || end < start || end > count)
        return error_set(error, "reflect.Value.Slice: slice index out of bounds");
    if (value.kind == VALUE_BYTES)
        return give(result, value_bytes(text_slice(value_text(value), start, end)));
    struct list *part = list_view(call->arena, value.list, start, end);
    part->type = value.list->type;
    return give(result, value_list(part));
}

FUNCTION(list_chunk)
{
    int64_t size = call_integer(call, 0);
    struct list *list, *chunks;
    if (list_argument(&list, call, 1, "chunk", error) < 0)
        return -1;
    if (size <= 0)
        return error_set(error, "runtime error: makeslice: len out of range");
    if (call_new_list(&chunks, call, &list_of_lists, list->count / size + 1, error) < 0)
        return -1;
    for (size_t start = 0; start < list->count; start += size)
        list_push(call->arena, chunks, value_list(list_part(call->arena, list, start, MIN(start + size, list->count))));
    return give(result, value_list(chunks));
}

FUNCTION(list_to_strings)
{
    struct list *strings;
    if (cast_to_strings(&strings, call->arena, call->arguments[0], error) < 0)
        return -1;
    return give(result, value_list(strings));
}

static int compare_strings(const void *a, const void *b)
{
    return text_compare(value_text(*(const struct value *)a), value_text(*(const struct value *)b));
}

/* A []string is sorted in place, as in Sprig. */
FUNCTION(list_sort)
{
    struct value value = call->arguments[0].kind == VALUE_NIL ? value_string(TEXT("<nil>")) : call->arguments[0];
    struct list *strings;
    if (cast_to_strings(&strings, call->arena, value, error) < 0)
        return -1;
    vector_sort(strings, compare_strings);
    return give(result, value_list(strings));
}

const struct template_function template_list_functions[] = {
    { "append", list_append, { ARG_ANY, ARG_ANY } },
    { "chunk", list_chunk, { ARG_INT, ARG_ANY } },
    { "compact", list_compact, { ARG_ANY } },
    { "concat", list_concatenate, { ARG_ANY | ARG_REST } },
    { "first", list_end, { ARG_ANY }, FRONT },
    { "has", list_has, { ARG_ANY, ARG_ANY } },
    { "initial", list_without_end, { ARG_ANY }, BACK },
    { "last", list_end, { ARG_ANY }, BACK },
    { "list", list_make, { ARG_ANY | ARG_REST } },
    { "mustAppend", list_append, { ARG_ANY, ARG_ANY } },
    { "mustChunk", list_chunk, { ARG_INT, ARG_ANY } },
    { "mustCompact", list_compact, { ARG_ANY } },
    { "mustFirst", list_end, { ARG_ANY }, FRONT },
    { "mustHas", list_has, { ARG_ANY, ARG_ANY } },
    { "mustInitial", list_without_end, { ARG_ANY }, BACK },
    { "mustLast", list_end, { ARG_ANY }, BACK },
    { "mustPrepend", list_prepend, { ARG_ANY, ARG_ANY } },
    { "mustPush", list_append, { ARG_ANY, ARG_ANY } },
    { "mustRest", list_without_end, { ARG_ANY }, FRONT },
    { "mustReverse", list_reverse, { ARG_ANY } },
    { "mustSlice", list_slice, { ARG_ANY, ARG_ANY | ARG_REST } },
    { "mustUniq", list_unique, { ARG_ANY } },
    { "mustWithout", list_without, { ARG_ANY, ARG_ANY | ARG_REST } },
    { "prepend", list_prepend, { ARG_ANY, ARG_ANY } },
    { "push", list_append, { ARG_ANY, ARG_ANY } },
    { "rest", list_without_end, { ARG_ANY }, FRONT },
    { "reverse", list_reverse, { ARG_ANY } },
    { "slice", list_slice, { ARG_ANY, ARG_ANY | ARG_REST } },
    { "sortAlpha", list_sort, { ARG_ANY } },
    { "toStrings", list_to_strings, { ARG_ANY } },
    { "tuple", list_make, { ARG_ANY | ARG_REST } },
    { "uniq", list_unique, { ARG_ANY } },
    { "without", list_without, { ARG_ANY, ARG_ANY | ARG_REST } },
    { 0 },
};
