/* lint.h: finds what is wrong with a chart: by Helm's rules, in Helm's words, and in the annotations of its hooks. */
#pragma once

#include "chart/render.h"

enum lint_severity { LINT_INFO, LINT_WARNING, LINT_ERROR };

struct lint_finding {
    enum lint_severity severity;
    const char *path, *message;
};

struct lint_findings {
    struct lint_finding *items;
    size_t count, capacity;
};

struct lint_result {
    struct lint_findings findings;
    const struct chart *chart; /* with its dependencies as they are declared; NULL unless it rendered */
    struct rendering rendering;
};

/* Gives the findings for the folder or archive at `path`, rendered with the user's `values`. They live in `arena`.
 * Fails only if there is no chart there to look at. */
int chart_lint(struct lint_result *out, struct arena *arena, const char *path, struct map *values,
               const struct render_options *options, struct error **error);
