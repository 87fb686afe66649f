/* package.h: writes a chart's files out again, as an archive or as a folder. */
#pragma once

#include "chart/chart.h"

/* "NAME-VERSION.tgz". Loading a chart makes sure that neither part holds a slash. */
const char *package_file_name(struct arena *arena, const struct chart *chart);

/* The time that SOURCE_DATE_EPOCH gives, in UTC; unset if that is. */
int package_fixed_time(struct timestamp *out, struct error **error);

/* The chart as a gzipped tar archive, in `arena`, laid out as Helm does it: Chart.yaml is written anew from the
 * metadata, and subcharts are unpacked. Only the times of the files make two archives of one chart differ, and
 * SOURCE_DATE_EPOCH replaces those. */
int package_archive(struct text *out, struct arena *arena, const struct chart *chart, struct error **error);

/* Fills a folder that is missing or empty. A failure leaves it as it was. */
int package_write_folder(const char *folder, const struct chart_files *files, struct error **error);
