#include "wait/selector.h"

struct selector selector_parse(struct arena *arena, const char *text)
{
    struct selector whole = { .text = arena_strdup(arena, text) }, parsed = whole;
    if (strpbrk(text, "!( "))
        return whole;
    for (struct text rest = text_of(text), term; text_split(&term, &rest, ',');) {
        size_t equals = text_find(term, TEXT("="));
        if (equals == TEXT_NOT_FOUND || equals + 1 == term.length)
            return whole;
        vector_push(arena, &parsed.terms,
                    (struct selector_term){ arena_string(arena, text_slice(term, 0, equals)),
                                            arena_string(arena, text_from(term, equals + 1)) });
    }
    return parsed;
}

const char *selector_shape(struct arena *arena, const struct selector *selector)
{
    struct strings keys = { 0 };
    vector_each(term, &selector->terms)
        vector_push(arena, &keys, term->key);
    return keys.count ? strings_join(arena, &keys, "=") : arena_printf(arena, "(%s)", selector->text);
}

const char *selector_unite(struct arena *arena, const struct selector *const *selectors, size_t count)
{
    const struct selector *first = selectors[0];
    struct strings terms = { 0 };
    for (size_t term = 0; term < first->terms.count; term++) {
        struct strings values = { 0 };
        for (size_t i = 0; i < count; i++)
            if (!strings_contain(&values, selectors[i]->terms.items[term].value))
                vector_push(arena, &values, selectors[i]->terms.items[term].value);
        const char *key = first->terms.items[term].key, *list = strings_join(arena, &values, ",");
        vector_push(arena, &terms, arena_printf(arena, values.count == 1 ? "%s=%s" : "%s in (%s)", key, list));
    }
    return terms.count ? strings_join(arena, &terms, ",") : first->text;
}

bool selector_claims(const struct selector *selector, json_object *object)
{
    json_object *labels = object_get_map(object, "metadata.labels");
    vector_each(term, &selector->terms)
        if (!string_equal(json_object_get_string(object_member(labels, term->key)), term->value))
            return false;
    return true;
}

static bool all_have_label(json_object *const *objects, size_t count, const char *key, const char *value)
{
    for (size_t i = 0; i < count; i++)
        if (!string_equal(object_label(objects[i], key), value))
            return false;
    return true;
}

const char *selector_in_common(struct arena *arena, json_object *const *objects, size_t count)
{
    json_object *labels = object_get_map(objects[0], "metadata.labels");
    if (!labels)
        return NULL;
    struct strings terms = { 0 };
    json_object_object_foreach(labels, key, field) {
        const char *value = object_get_string(field, "", "");
        if (*value && all_have_label(objects, count, key, value))
            vector_push(arena, &terms, arena_printf(arena, "%s=%s", key, value));
    }
    return terms.count ? strings_join(arena, &terms, ",") : NULL;
}
