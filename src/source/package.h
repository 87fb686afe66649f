/* package.h: writes a chart's files out again, as an archive or as a folder. */
#pragma once

#include "chart/chart.h"

/* "NAME-VERSION.tgz". Loading a chart makes sure that neither part holds a slash. */
const char *package_file_name(struct arena *arena, const struct chart *chart);

/* The chart as a gzipped tar archive, in `arena`. */
struct text package_archive(struct arena *arena, const struct chart *chart);

/* Fills a folder that is missing or empty. A failure leaves it as it was. */
int package_write_folder(const char *folder, const struct chart_files *files, struct error **error);
