#include "secrets/conceal.h"

#include "base/table.h"
#include "base/vector.h"
#include "value/compare.h"

/* It holds an earlier version of the object, with values that no mask may know any more. */
#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

/* What is left of a scalar. */
static void add_remains(struct buffer *out, json_object *scalar, const struct mask *mask, bool is_secret)
{
    if (is_secret)
        buffer_add_string(out, MASK_REPLACEMENT);
    else if (json_object_is_type(scalar, json_type_string))
        mask_apply(out, mask, object_text(scalar));
    else
        mask_apply(out, mask, text_of(json_object_get_string(scalar)));
}

/* Hides what stands in `line` where `model`, a line of the other version, had a value. */
static bool add_like(struct buffer *out, struct text line, struct text model, bool is_same_line)
{
    size_t start = text_find(model, TEXT(MASK_REPLACEMENT));
    struct text head = text_slice(model, 0, start), tail = text_from(model, start);
    for (size_t found; (found = text_find(tail, TEXT(MASK_REPLACEMENT))) != TEXT_NOT_FOUND;)
        tail = text_from(tail, found + strlen(MASK_REPLACEMENT));
    if (line.length < head.length + MASK_MIN_LENGTH + tail.length || !text_has_prefix(line, head) ||
        !text_has_suffix(line, tail) || !(is_same_line || text_trim(head).length))
        return false;
    buffer_printf(out, "%.*s" MASK_REPLACEMENT "%.*s", TEXT_ARG(head), TEXT_ARG(tail));
    return true;
}

/* Both texts have been masked. A value that was copied from a Secret and has since been rotated is known to no mask,
 * but it stands where its successor does. */
static void hide_predecessors(struct buffer *own, struct text other)
{
    cleanup_arena struct arena *arena = arena_new();
    struct model {
        struct text line;
        size_t number;
    };
    VECTOR(struct model) models = { 0 };
    struct table shared = { 0 };
    size_t number = 0;
    if (text_find(other, TEXT(MASK_REPLACEMENT)) == TEXT_NOT_FOUND)
        return;
    for (struct text rest = other, line; text_split(&line, &rest, '\n'); number++) {
        table_set(arena, &shared, line, own);
        if (text_find(line, TEXT(MASK_REPLACEMENT)) != TEXT_NOT_FOUND)
            vector_push(arena, &models, (struct model){ line, number });
    }

    number = 0;
    for (struct text rest = buffer_finish(own, arena), line; text_split(&line, &rest, '\n'); number++) {
        bool is_plain = !table_get(&shared, line) && text_find(line, TEXT(MASK_REPLACEMENT)) == TEXT_NOT_FOUND;
        bool is_hidden = false;
        buffer_add_string(own, number ? "\n" : "");
        vector_each(model, &models)
            is_hidden = is_hidden || (is_plain && add_like(own, line, model->line, model->number == number));
        if (!is_hidden)
            buffer_add(own, line);
    }
}

struct concealment {
    const struct mask *mask;
    const char *mark;
};

/* Returns what replaces `field`, or NULL if it stays. `other` is the same field in the other version. */
static json_object *conceal_scalar(const struct concealment *how, json_object *field, json_object *other,
                                   bool is_secret)
{
    cleanup_buffer struct buffer own = { 0 }, others = { 0 };
    add_remains(&own, field, how->mask, is_secret);
    if (other && !compare_equal(field, other)) {
        add_remains(&others, other, how->mask, is_secret);
        hide_predecessors(&own, buffer_text(&others));
        hide_predecessors(&others, buffer_text(&own));
        if (text_equal(buffer_text(&own), buffer_text(&others)))
            buffer_add_string(&own, how->mark);
    }
    struct text was = object_text(field).length ? object_text(field) : text_of(json_object_get_string(field));
    return text_equal(buffer_text(&own), was) ? NULL : json_object_new_string_len(own.data, (int)own.length);
}

static json_object *conceal(const struct concealment *how, json_object *field, json_object *other, bool is_secret);

/* Returns a map like `map` in which no key holds a value, or NULL if that is so already. */
static json_object *conceal_keys(const struct concealment *how, json_object *map, json_object *other)
{
    cleanup_object json_object *renamed = json_object_new_object();
    bool any = false;
    json_object_object_foreach(map, key, member) {
        cleanup_buffer struct buffer name = { 0 };
        mask_apply(&name, how->mask, text_of(key));
        bool hidden = !text_is(buffer_text(&name), key);
        if (hidden && other && !object_member(other, key))
            buffer_add_string(&name, how->mark);
        while (object_member(renamed, buffer_string(&name)))
            buffer_add_byte(&name, '*');
        json_object_object_add(renamed, buffer_string(&name), json_object_get(member));
        any |= hidden;
    }
    return any ? steal_pointer(&renamed) : NULL;
}

static void conceal_members(const struct concealment *how, json_object *map, json_object *other, bool is_secret)
{
    bool is_secret_object = object_is(map, "", "Secret");
    json_object_object_foreach(map, key, member) {
        bool holds_values = string_equal(key, LAST_APPLIED) ||
                            (is_secret_object && (string_equal(key, "data") || string_equal(key, "stringData")));
        json_object *replacement = conceal(how, member, object_member(other, key), is_secret || holds_values);
        if (replacement)
            json_object_object_add(map, key, replacement);
    }
}

static void conceal_items(const struct concealment *how, json_object *array, json_object *other, bool is_secret)
{
    for (size_t i = 0; i < array_length(array); i++) {
        json_object *counterpart = i < array_length(other) ? json_object_array_get_idx(other, i) : NULL;
        json_object *replacement = conceal(how, json_object_array_get_idx(array, i), counterpart, is_secret);
        if (replacement)
            json_object_array_put_idx(array, i, replacement);
    }
}

static json_object *conceal(const struct concealment *how, json_object *field, json_object *other, bool is_secret)
{
    if (object_is_array(field)) {
        conceal_items(how, field, other, is_secret);
        return NULL;
    }
    if (!object_is_map(field))
        return field ? conceal_scalar(how, field, other, is_secret) : NULL;
    conceal_members(how, field, other, is_secret);
    /* A Secret's own keys are what tells which of its values change. */
    return is_secret ? NULL : conceal_keys(how, field, other);
}

void conceal_change(json_object *before, json_object *after, const struct mask *mask)
{
    cleanup_object json_object *original = before && after ? object_copy(before) : NULL;
    if (before)
        conceal_members(&(struct concealment){ mask, " (before)" }, before, after, false);
    if (after)
        conceal_members(&(struct concealment){ mask, " (after)" }, after, original, false);
}

static void conceal_in_place(const struct concealment *how, json_object **field, json_object *other, bool is_secret)
{
    json_object *replacement = conceal(how, *field, other, is_secret);
    if (replacement) {
        json_object_put(*field);
        *field = replacement;
    }
}

void conceal_field_change(json_object **before, json_object **after, const struct mask *mask, bool is_secret)
{
    cleanup_object json_object *original = object_copy(*before);
    conceal_in_place(&(struct concealment){ mask, " (before)" }, before, *after, is_secret);
    conceal_in_place(&(struct concealment){ mask, " (after)" }, after, original, is_secret);
}

void conceal_quoted_objects(struct buffer *out, struct text message)
{
    const struct text marker = TEXT("Invalid value: ");
    for (size_t found; (found = text_find(message, marker)) != TEXT_NOT_FOUND;) {
        buffer_add(out, text_slice(message, 0, found + marker.length));
        message = text_from(message, found + marker.length);
        if (text_has_prefix(message, TEXT("{")) || text_has_prefix(message, TEXT("\"{")) ||
            text_has_prefix(message, TEXT("\"map["))) {
            buffer_add_string(out, MASK_REPLACEMENT);
            message = text_from(message, text_value_length(message, ":,; \n"));
        }
    }
    buffer_add(out, message);
}
