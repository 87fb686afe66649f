/* metadata.h: Chart.yaml and Chart.lock, and the rules that Helm holds them to. Their fields are read with shape.h. */
#pragma once

#include "chart/chart.h"
#include "chart/shape.h"

extern const struct shape metadata_shape, dependency_shape;

/* Reads Chart.yaml as it is written, or a v1 chart's requirements.yaml. */
int metadata_read(struct map **out, struct arena *arena, const struct chart_file *file, struct error **error);

/* Reads Chart.lock or requirements.lock. */
int metadata_read_lock(struct map **out, struct arena *arena, const struct chart_file *file, struct error **error);

/* Strips unprintable characters from the free text in `metadata`, in place, and refuses what Helm would not load. */
int metadata_validate(struct map *metadata, struct arena *arena, struct error **error);
