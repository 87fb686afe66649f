/* coalesce.h: lays values over a chart's defaults, and hands globals down to its subcharts. All in place. */
#pragma once

#include "chart/chart.h"

enum coalesce_nulls {
    NULLS_DELETE, /* a null deletes the default under it, and a null default is no default at all */
    NULLS_STAY,   /* a null is a value like any other, for a later pass to act on */
};

/* Gives `values` what `defaults` has and it lacks. They share those parts afterwards. */
void coalesce_maps(struct map *values, const struct map *defaults, enum coalesce_nulls nulls,
                   const struct warnings *warnings);

/* Gives `values` copies of the defaults of the chart and its subcharts. */
int coalesce_chart(struct map *values, const struct chart *chart, enum coalesce_nulls nulls,
                   const struct warnings *warnings, struct error **error);
