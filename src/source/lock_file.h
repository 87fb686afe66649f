/* lock_file.h: Chart.lock, or a v1 chart's requirements.lock: the versions that its dependencies were resolved to.
 * `declared` and `locked` are lists of maps of dependency_shape. */
#pragma once

#include "base/file.h"
#include "chart/chart.h"

/* An entry for `locked`. */
struct value lock_file_entry(struct arena *arena, const char *name, const char *version, const char *repository);

/* Refuses the chart's lock if it was made from other declarations than these. */
int lock_file_check(const struct chart *chart, struct list *declared, struct error **error);

/* Adds the new file to `changes`, unless the chart in `folder` has it already. */
int lock_file_plan(struct file_changes *changes, struct arena *arena, const struct chart *chart, const char *folder,
                   struct list *declared, struct list *locked, struct error **error);
