/* lint.h: what the operations would refuse or warn of in a chart, as far as that is known without a cluster. Pure. */
#pragma once

#include "chart/lint/lint.h"

/* Adds to the findings of a chart that rendered with `options`. They live in `arena`. A chart that is
 * being checked apart from its parent may need subcharts that only that has. */
void lint_release(struct lint_result *result, struct arena *arena, const struct render_options *options,
                  bool has_parent);
