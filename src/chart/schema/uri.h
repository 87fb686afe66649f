/* uri.h: the URIs and JSON pointers by which schemas name each other. Private to the schema checker. */
#pragma once

#include "base/buffer.h"

/* The parts of a URI reference, without their delimiters. One that is absent has NULL `data`. */
struct uri {
    struct text scheme, authority, path, query, fragment;
};

struct uri uri_split(struct text reference);

static inline bool uri_is_web(struct uri uri)
{
    return text_is(uri.scheme, "http") || text_is(uri.scheme, "https");
}

/* The URI, without a fragment, that `reference` names in a document at `base`. */
const char *uri_resolve(struct arena *arena, const char *base, struct text reference);

/* Undoes percent-encoding. What is no valid escape stays as it is. */
struct text uri_decode(struct arena *arena, struct text text);

/* Why Go's url.Parse refuses `reference`; NULL if it does not. */
const char *uri_fault(struct arena *arena, struct text reference);

/* Adds a slash and one step of a JSON pointer. */
void pointer_add(struct buffer *out, struct text step);
/* The key that one step stands for. */
struct text pointer_unescape(struct arena *arena, struct text step);
