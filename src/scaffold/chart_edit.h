/* chart_edit.h: adds a top-level key to a chart's values and to its schema. The author's text, with its comments and
 * layout, stays as it is. Nothing here touches a file, and the results live in `arena`. */
#pragma once

#include "value/value.h"

/* Adds `section`, a block of YAML with one key, to the text of a values.yaml. Fails if the key is there already
 * (ERROR_CONFLICT), or if there is no place for it that leaves the other values as they were. */
int chart_edit_values(struct text *out, struct arena *arena, struct text values, struct text section,
                      struct error **error);

/* Lets `key` be an object wherever a values.schema.json limits its top-level keys to those that it lists. */
int chart_edit_schema(struct text *out, struct arena *arena, struct text schema, struct text key, struct error **error);
