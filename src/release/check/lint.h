/* lint.h: what the operations would refuse or warn of in a chart, as far as that is known without a cluster. Pure. */
#pragma once

#include "chart/lint/lint.h"

/* Adds to the findings of a chart that rendered with `options`. They live in `arena`. */
void lint_release(struct lint_result *result, struct arena *arena, const struct render_options *options);
