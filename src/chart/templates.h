/* templates.h: runs the templates of a chart and its subcharts. */
#pragma once

#include "chart/render.h"
#include "template/function.h"

/* The functions that a chart adds, whose context is the render_options. Only lint uses the first few. */
extern const struct template_function chart_functions[];
enum { LINT_ONLY_FUNCTIONS = 2 };

/* Adds the output of each template that is not a partial, whole and in order of path. `values` have been coalesced,
 * and the templates may change them. The output lives in `arena`, with all that the templates made. */
int templates_run(struct manifest_documents *out, struct arena *arena, const struct chart *chart, struct map *values,
                  struct value capabilities, const struct render_options *options, struct error **error);
