/* values.h: the values that a user gives, and how they combine with a chart's own. */
#pragma once

#include "chart/chart.h"

/* Fetches a URL into `arena`. With a NULL `get`, URLs are refused. */
struct chart_fetcher {
    int (*get)(struct text *out, struct arena *arena, const char *url, void *context, struct error **error);
    void *context;
};

/* The arguments of -f and each --set* flag. They apply in this order, whatever their order on the command line. */
struct values_sources {
    struct strings files, set_json, set, set_string, set_file, set_literal;
};

int values_read(struct map **out, struct arena *arena, const struct values_sources *sources,
                const struct chart_fetcher *fetcher, const struct warnings *warnings, struct error **error);

/* Reads one values file, called `name` in errors. Each of its documents is laid over those before it. */
int values_parse(struct map **out, struct arena *arena, const char *name, struct text contents,
                 const struct warnings *warnings, struct error **error);

/* Fills the gaps of `values` from `defaults`, in place, as an upgrade reuses earlier values: maps merge, and a null
 * in `values` removes a key that `defaults` has. */
void values_fill(struct map *values, const struct map *defaults, const struct warnings *warnings);

/* Applies aliases, tags, conditions and import-values to the chart, in place. Call it once, before rendering. */
int chart_resolve_dependencies(struct chart *chart, struct arena *arena, struct map *values,
                               const struct warnings *warnings, struct error **error);

/* What templates see as .Values: a copy of `values` over the defaults of the chart and its subcharts. */
int values_coalesce(struct map **out, struct arena *arena, const struct chart *chart, struct map *values,
                    const struct warnings *warnings, struct error **error);
