/* rules.h: what the groups of lint rules share. Private to them. */
#pragma once

#include "chart/lint/lint.h"

struct linter {
    struct arena *arena;
    struct lint_findings *findings;
    const char *subject; /* the path that findings are now about */
    int64_t kube_minor;
};

void lint_report(struct linter *linter, enum lint_severity severity, const char *format, ...) PRINTF_LIKE(3, 4);

/* Checks Chart.yaml. */
void lint_metadata(struct linter *linter, const struct chart_file *file);

/* Checks what one template has rendered. */
void lint_objects(struct linter *linter, struct text file);

/* Checks one file of crds/. */
void lint_definitions(struct linter *linter, struct text file);
