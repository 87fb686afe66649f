/* yaml.h: YAML 1.1 in and out, as Helm reads and writes it. */
#pragma once

#include "base/vector.h"
#include "value/value.h"

struct yaml_options {
    /* Names the input in errors, which then read "NAME:LINE:COLUMN: problem" and may add advice. Without a name they
     * are worded exactly as Helm's, for the places where a chart can see them. */
    const char *name;
    bool keep_integers; /* whole numbers are int64, as in a Kubernetes object; otherwise every number is a float64 */
    bool strict;        /* a repeated key is an error */
};

/* Reads the first document; nil if there is none. The result lives in `arena` and does not point into `text`. */
int yaml_read(struct value *out, struct arena *arena, struct text text, const struct yaml_options *options,
              struct error **error);

/* Reads every document, empty ones as nil. */
int yaml_read_all(struct list **out, struct arena *arena, struct text text, const struct yaml_options *options,
                  struct error **error);

enum yaml_style {
    YAML_PLAIN,  /* toYaml and `-o yaml` */
    YAML_PRETTY, /* toYamlPretty */
};

/* Adds one document, with its final newline. */
int yaml_write(struct buffer *out, struct value value, enum yaml_style style, struct error **error);
