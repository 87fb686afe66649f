/* objects.h: the two kinds of map that have methods in templates. */
#pragma once

#include "chart/chart.h"

/* The same map as the top-level dot, .Values and .Template show it: with AsMap, Table, PathValue and YAML. */
struct value objects_values(struct map *map);

/* .Files: Get, GetBytes, Glob, Lines, AsConfig and AsSecrets. It borrows the files. */
struct value objects_files(struct arena *arena, const struct chart_files *files);
