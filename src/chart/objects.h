/* objects.h: the two kinds of map that have methods in templates. */
#pragma once

#include "chart/chart.h"

/* Of the top-level dot, .Values and .Template: AsMap, Table, PathValue and YAML. */
extern const struct value_type objects_values_type;

/* .Files: Get, GetBytes, Glob, Lines, AsConfig and AsSecrets. It borrows the files. */
struct value objects_files(struct arena *arena, const struct chart_files *files);
