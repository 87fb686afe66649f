/* selector.h: label selectors that cover several objects, so that they can share one watch. */
#pragma once

#include "base/vector.h"
#include "value/object.h"

struct selector_term {
    const char *key, *value;
};

/* A selector taken apart. It has terms only if it is all "key=value". */
struct selector {
    const char *text;
    VECTOR(struct selector_term) terms;
};

/* Everything that these return lives in `arena`. */
struct selector selector_parse(struct arena *arena, const char *text);

/* Selectors of the same shape can be united. */
const char *selector_shape(struct arena *arena, const struct selector *selector);
/* One that matches whatever any of them matches, and little more. */
const char *selector_unite(struct arena *arena, const struct selector *const *selectors, size_t count);
/* Whether an object that a union matched belongs to this part of it. */
bool selector_claims(const struct selector *selector, json_object *object);

/* The labels that all of the objects have, or NULL if there are none. */
const char *selector_in_common(struct arena *arena, json_object *const *objects, size_t count);
