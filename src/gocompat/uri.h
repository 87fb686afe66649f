/* uri.h: URI references as text, with the leniency and the complaints of Go's net/url, which charts can see.
 * The URLs that we fetch are libcurl's to read: see http/url.h. Results live in `arena`, or point into the input. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* The parts of a reference as they are written, without their delimiters. One that is absent has NULL `data`. */
struct uri {
    struct text scheme, authority, path, query, fragment;
    struct text userinfo, host; /* the authority is these two, */
    struct text hostname, port; /* and the host these: an IPv6 address loses its brackets, a port keeps its colon */
};

/* Takes any text apart. */
struct uri uri_split(struct text reference);

/* The same, but refuses what Go's url.Parse refuses. */
int uri_parse(struct uri *out, struct arena *arena, struct text reference, struct error **error);

static inline bool uri_is_web(struct uri uri)
{
    return text_equal_ignoring_case(uri.scheme, TEXT("http")) || text_equal_ignoring_case(uri.scheme, TEXT("https"));
}

/* Such as urn:example:a, whose `path` is no path. */
static inline bool uri_is_opaque(struct uri uri)
{
    return uri.scheme.data && !uri.authority.data && !text_has_prefix(uri.path, TEXT("/"));
}

/* Whether the path has a colon before any slash, and so would be read as a scheme if it stood first. */
bool uri_path_looks_like_scheme(struct text path);

/* The URI, without a fragment, that `reference` names in a document at `base`. */
const char *uri_resolve(struct arena *arena, const char *base, struct text reference);

/* Undoes percent-encoding. What is no valid escape stays as it is. */
struct text uri_decode(struct arena *arena, struct text text);

/* What each part may hold unescaped, besides letters and digits. */
#define URI_KEPT_IN_USER "-_.~$&+,;="
#define URI_KEPT_IN_HOST URI_KEPT_IN_USER ":!'()*[]<>\""
#define URI_KEPT_IN_PATH URI_KEPT_IN_USER "/:@"
#define URI_KEPT_IN_FRAGMENT URI_KEPT_IN_PATH "?!()*"
