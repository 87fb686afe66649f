#include "cli/output/jsonpath.h"

#include "base/vector.h"
#include "template/format.h"
#include "value/json.h"

struct selector {
    struct arena *arena;
    struct text rest; /* of the template */
    struct list *selected;
};

/* Takes text up to one of `stops`, which is left. A backslash hides the byte after it, or in `quoted` text may start
 * \n or \t. */
static struct text take_until(struct selector *selector, const char *stops, bool quoted)
{
    cleanup_buffer struct buffer text = { 0 };
    while (selector->rest.length && !strchr(stops, selector->rest.data[0])) {
        if (quoted && text_take(&selector->rest, TEXT("\\n"))) {
            buffer_add_byte(&text, '\n');
        } else if (quoted && text_take(&selector->rest, TEXT("\\t"))) {
            buffer_add_byte(&text, '\t');
        } else if (!text_take(&selector->rest, TEXT("\\")) || selector->rest.length) {
            buffer_add_byte(&text, selector->rest.data[0]);
            selector->rest = text_from(selector->rest, 1);
        }
    }
    return buffer_finish(&text, selector->arena);
}

static void add_children(struct list *out, struct arena *arena, struct value value)
{
    if (value.kind == VALUE_LIST)
        vector_each(item, value.list)
            list_push(arena, out, *item);
    for (size_t i = 0; value.kind == VALUE_MAP && i < value.map->count; i++)
        list_push(arena, out, map_sorted(value.map)[i]->value);
}

static void add_descendants(struct list *out, struct arena *arena, struct value value)
{
    struct list *children = list_new(arena, 0);
    add_children(children, arena, value);
    if (children->count)
        list_push(arena, out, value);
    vector_each(child, children)
        add_descendants(out, arena, *child);
}

static void select_each(struct selector *selector, void (*add)(struct list *, struct arena *, struct value))
{
    struct list *next = list_new(selector->arena, 0);
    vector_each(value, selector->selected)
        add(next, selector->arena, *value);
    selector->selected = next;
}

static void select_key(struct selector *selector, struct text key)
{
    size_t kept = 0;
    vector_each(value, selector->selected) {
        const struct value *found = value->kind == VALUE_MAP ? map_find(value->map, key) : NULL;
        if (found)
            selector->selected->items[kept++] = *found;
    }
    selector->selected->count = kept;
}

static int select_index(struct selector *selector, struct text digits, struct error **error)
{
    int64_t index;
    if (!text_to_integer(&index, digits))
        return error_set(error, "[%s] is not supported: use an index, a quoted key or *", digits.data);
    vector_each(value, selector->selected) {
        if (value->kind != VALUE_LIST)
            return error_set(error, "%s is not array or slice", value_type_name(*value));
        int64_t count = (int64_t)value->list->count;
        if (index >= count || index < -count)
            return error_set(error, "array index out of bounds: index %s, length %zu", digits.data, value->list->count);
        *value = value->list->items[index < 0 ? index + count : index];
    }
    return 0;
}

static int select_in_brackets(struct selector *selector, struct error **error)
{
    struct text inside = take_until(selector, "]", false);
    if (!text_take(&selector->rest, TEXT("]")))
        return error_set(error, "a [ is not closed");
    if (text_is(inside, "*"))
        select_each(selector, add_children);
    else if (inside.length > 1 && inside.data[0] == '\'' && inside.data[inside.length - 1] == '\'')
        select_key(selector, text_slice(inside, 1, inside.length - 1));
    else
        return select_index(selector, inside, error);
    return 0;
}

static int select_step(struct selector *selector, struct error **error)
{
    if (text_take(&selector->rest, TEXT(" ")) || text_take(&selector->rest, TEXT("$")))
        return 0;
    if (text_take(&selector->rest, TEXT("[")))
        return select_in_brackets(selector, error);
    if (text_take(&selector->rest, TEXT("\""))) {
        selector->selected->count = 0;
        list_push(selector->arena, selector->selected, value_string(take_until(selector, "\"", true)));
        return text_take(&selector->rest, TEXT("\"")) ? 0 : error_set(error, "a quoted string is not closed");
    }

    if (text_take(&selector->rest, TEXT("..")))
        select_each(selector, add_descendants);
    else if (!text_take(&selector->rest, TEXT(".")))
        return selector->rest.length ? error_set(error, "not supported from here on: %.*s", TEXT_ARG(selector->rest))
                                     : error_set(error, "a { is not closed");
    struct text key = take_until(selector, ".[} ", false);
    if (text_is(key, "*"))
        select_each(selector, add_children);
    else if (key.length)
        select_key(selector, key);
    return 0;
}

static int add_selected(struct buffer *out, const struct list *selected, struct error **error)
{
    vector_each(value, selected) {
        buffer_add_string(out, value == selected->items ? "" : " ");
        bool is_json = value->kind == VALUE_MAP || value->kind == VALUE_LIST || value->kind == VALUE_NIL;
        if ((is_json ? json_write(out, *value, 0, error) : format_value(out, *value, error)) < 0)
            return -1;
    }
    return 0;
}

int jsonpath_format(struct buffer *out, struct text template, struct value root, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct selector selector = { arena, template };
    for (struct text plain; text_split(&plain, &selector.rest, '{');) {
        buffer_add(out, plain);
        if (plain.data + plain.length == template.data + template.length)
            break;
        selector.selected = list_new(arena, 1);
        list_push(arena, selector.selected, root);
        while (!text_take(&selector.rest, TEXT("}")))
            if (select_step(&selector, error) < 0)
                return -1;
        if (add_selected(out, selector.selected, error) < 0)
            return -1;
    }
    return 0;
}
