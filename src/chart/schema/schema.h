/* schema.h: checks values against one JSON Schema, of any draft from 4 to 2020-12. */
#pragma once

#include "chart/values.h"

/* Adds what is wrong with `values` to *problems, worded as Helm words it: a line each, and nothing if they are
 * valid. Fails only if the chart's schema, or one that it refers to, cannot be read or is itself invalid. */
int schema_check(struct buffer *problems, const struct chart *chart, struct map *values,
                 const struct chart_fetcher *fetcher, const struct warnings *warnings, struct error **error);
