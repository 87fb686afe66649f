/* needs.h: what the entries of hookrun/needs stand for. Pure. */
#pragma once

#include "release/objects/contents.h"

enum need_kind {
    NEED_RESOURCES, /* ordinary resources: one, or those of a subchart, which has none if it is disabled */
    NEED_HOOK,
    NEED_OUTSIDE, /* an object that the release does not have */
};

/* Shared by all that need the same thing. */
struct need {
    enum need_kind kind;
    const char *id;    /* unique */
    const char *label; /* "StatefulSet/db" or "chart:postgresql" */
    struct resources members;
};

/* The subcharts that a chart declares or holds, at any depth, as "NAME" or "NAME=ALIAS" with commas between, and
 * after "PARENT/" below the top. Take it before dependencies are resolved: from then on, and in a record, an alias has
 * replaced the name. */
const char *needs_list_subcharts(struct arena *arena, const struct chart *chart);

/* Fills in the `needs` of all resources and hooks, which have their keys. `subcharts` is such a list, or NULL if it is
 * not known. An object outside the release goes in contents->outside, with a name, a kind, the group if one was given,
 * and no type. Refuses a bad entry or a cycle, and then nothing has needs. */
int needs_resolve(struct contents *contents, struct arena *arena, const char *subcharts, struct error **error);
void needs_forget(struct contents *contents);

/* Adds a line for each link of a chain of needs, with its template. */
int needs_describe_chain(const struct resources *chain, struct error **error);

/* The entry by which `needer` would name `resource`. */
const char *needs_entry_for(struct arena *arena, const struct resource *needer, const struct resource *resource);

/* The other resource or hook that `needer` may have meant by "Kind/name"; NULL if there are none. */
const struct resource *needs_nearest(const struct contents *contents, const struct resource *needer, const char *label);

/* The ordinary Jobs among its needs that a TTL removes once they have ended. */
struct resources needs_fleeting_jobs(struct arena *arena, const struct resource *needer);
