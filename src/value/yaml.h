/* yaml.h: YAML 1.1 in and out, as Helm reads and writes it.
 *
 * Helm takes YAML through JSON in both directions, and it shows: keys become strings, NaN is refused, and timestamps
 * stay text. */
#pragma once

#include "base/vector.h"
#include "value/value.h"

#include <stdio.h>

/* Which keys of a map to keep: an array that ends with a zeroed row. A list hands its selection on to its items.
 * What is left out is checked all the same, and costs no memory. Anchored nodes are kept whole. */
struct yaml_selection {
    const char *key;                    /* in any case, as Go matches a field; "*" is any key */
    const struct yaml_selection *below; /* NULL keeps all that is under the key */
};

/* NULL will do for zeroed ones. */
struct yaml_options {
    /* Names the input in errors, which then read "NAME:LINE:COLUMN: problem" and may add advice. Without a name they
     * are worded exactly as Helm's, for the places where a chart can see them. */
    const char *name;
    size_t lines_before; /* in the file of that name, if the input is only a part of it */
    bool keep_integers;  /* whole numbers are int64, as in a Kubernetes object; otherwise every number is a float64 */
    bool keep_floats;    /* with keep_integers: numbers keep the type of their spelling, for yaml_scalar_text() */
    bool strict;         /* a repeated key is an error */
    const struct yaml_selection *select; /* NULL keeps everything */
    const struct warnings *warnings;     /* told if what follows the first document is not the start of another */
};

/* Reads the first document; nil if there is none. The result lives in `arena` and does not point into `text`. */
int yaml_read(struct value *out, struct arena *arena, struct text text, const struct yaml_options *options,
              struct error **error);

/* The same from an open file, which is never held in memory as a whole. */
int yaml_read_file(struct value *out, struct arena *arena, FILE *file, const struct yaml_options *options,
                   struct error **error);

/* A short cut for one line of JSON, such as toJson gives, that yaml_read() would read alike with keep_integers and
 * keep_floats. False if `text` may be anything else. The result may point into `text`. */
bool yaml_read_if_json(struct value *out, struct arena *arena, struct text text);

/* Reads every document, empty ones as nil. */
int yaml_read_all(struct list **out, struct arena *arena, struct text text, const struct yaml_options *options,
                  struct error **error);

/* The string that Helm makes of a bool or number where it wants text, as in a key or `appVersion: 1.10`.
 * A string is itself, and anything else is empty. */
struct text yaml_scalar_text(struct arena *arena, struct value scalar);

enum yaml_style {
    YAML_PLAIN,  /* toYaml and `-o yaml` */
    YAML_PRETTY, /* toYamlPretty */
};

/* Adds one document, with its final newline; nothing on failure. */
int yaml_write(struct buffer *out, struct value value, enum yaml_style style, struct error **error);
