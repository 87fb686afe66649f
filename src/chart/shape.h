/* shape.h: reads YAML as Helm reads it into one of its Go structs: unknown keys are dropped, case does not matter,
 * a number or boolean will do for a string, and any other mismatch is refused in Go's words. */
#pragma once

#include "value/value.h"

enum shape_type {
    SHAPE_STRING = 1,
    SHAPE_BOOL,
    SHAPE_STRING_LIST,
    SHAPE_STRING_MAP,
    SHAPE_ANY_LIST,
    SHAPE_STRUCT,
    SHAPE_STRUCT_LIST, /* a null item stays nil */
};

struct shape_field {
    const char *key;
    const char *name; /* as templates spell it */
    enum shape_type type;
    const struct shape *shape; /* of a struct, or of each struct in a list */
    bool is_always_written;    /* kept though it is empty; a missing string is then "" */
};

struct shape {
    const char *name, *go_type;       /* for errors */
    const struct shape_field *fields; /* ends with a zeroed row */
};

/* `document` was read with keep_integers and keep_floats. Gives an ordered map of the fields that are not empty, which
 * JSON writes as Helm writes the struct. */
int shape_read(struct map **out, struct arena *arena, const struct shape *shape, struct value document,
               struct error **error);

/* A key in `document`, at any depth, that shape_read() would drop; NULL if there is none. */
const char *shape_find_unknown_key(struct arena *arena, const struct shape *shape, struct value document);

/* A copy of what shape_read() gave, with one field replaced. */
struct map *shape_with(struct arena *arena, const struct shape *shape, const struct map *fields, const char *key,
                       struct value value);

/* The struct as templates see it: a map of every field, empty ones too, by its Go name. */
struct map *shape_expose(struct arena *arena, const struct shape *shape, const struct map *fields);

/* A string field of what shape_read() gave; "" if it is absent. */
const char *shape_string(const struct map *fields, const char *key);

/* A list field, likewise; an empty list if it is absent. */
const struct list *shape_list(const struct map *fields, const char *key);
