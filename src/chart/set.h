/* set.h: the language of the --set flags, such as `image.tag=1.2,ports[0].name=web,zones={a,b}`. */
#pragma once

#include "value/value.h"

/* How the right-hand sides are read. */
enum set_syntax {
    SET_TYPED,   /* true, false, null and integers are just that; anything else is a string */
    SET_STRING,  /* always a string */
    SET_FILE,    /* the name of a file, whose contents are the string */
    SET_JSON,    /* JSON */
    SET_LITERAL, /* one assignment, with no escapes and no lists: all after the "=" is the string */
};

/* Reads a file for SET_FILE. */
struct set_reader {
    int (*read)(struct text *out, struct arena *arena, const char *path, const void *context, struct error **error);
    const void *context;
};

/* Applies the assignments to `values`, allocating in its arena. After a failure some may have been applied. */
int set_apply(struct map *values, struct text assignments, enum set_syntax syntax, const struct set_reader *reader,
              struct error **error);
