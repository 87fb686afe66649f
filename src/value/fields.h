/* fields.h: the fields of a document, such as a record or a kubeconfig, written and read the way Go treats a struct's.
 *
 * Writers leave out a field that is empty. Readers give the empty value for a field that is absent or null, and note
 * the first one that has the wrong type, so that a whole document is read before its one check. */
#pragma once

#include "base/clock.h"
#include "base/vector.h"
#include "value/value.h"

/* `fields` comes from map_new_ordered(). Everything put in it is borrowed. */
void fields_put(struct map *fields, const char *name, struct value value);
void fields_put_string(struct map *fields, const char *name, const char *string);
void fields_put_strings(struct map *fields, const char *name, const struct strings *strings);
void fields_put_time(struct map *fields, const char *name, struct timestamp time);

struct fields_reader {
    struct arena *arena;   /* for copies */
    bool takes_scalars;    /* a number or a boolean will do for a string */
    const char *malformed; /* the name of the first bad field, or NULL */
    const char *problem;   /* with that field, such as "must be a list" */
};

struct text fields_text(struct fields_reader *reader, const struct map *fields, const char *name);
const char *fields_string(struct fields_reader *reader, const struct map *fields, const char *name);
/* The same, but NULL in place of "". */
const char *fields_given_string(struct fields_reader *reader, const struct map *fields, const char *name);
bool fields_bool(struct fields_reader *reader, const struct map *fields, const char *name);
int64_t fields_int(struct fields_reader *reader, const struct map *fields, const char *name);
struct strings fields_strings(struct fields_reader *reader, const struct map *fields, const char *name);
struct timestamp fields_time(struct fields_reader *reader, const struct map *fields, const char *name);
/* NULL if it is absent. The other readers accept that. */
struct map *fields_map(struct fields_reader *reader, const struct map *fields, const char *name);
/* A list whose items are all maps. */
const struct list *fields_maps(struct fields_reader *reader, const struct map *fields, const char *name);

int fields_check(const struct fields_reader *reader, struct error **error);
