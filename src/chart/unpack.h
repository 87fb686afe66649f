/* unpack.h: a folder or an archive as a flat list of files, within the size limits. A byte order mark is dropped. */
#pragma once

#include "chart/chart.h"

/* Shared by a chart and all the archives inside it. Start with `.budget = CHART_UNPACKED_LIMIT`. */
struct unpacker {
    struct arena *arena;
    const struct warnings *warnings;
    _Atomic size_t budget; /* the bytes that may still be read */
    bool skips_hidden;     /* leave out a folder's entries that start with a dot */
};

/* Adds what .helmignore lets through, in order of name. Follows symbolic links. */
int unpack_folder(struct chart_files *out, struct unpacker *unpacker, const char *path, struct error **error);

/* Adds the files of a gzipped tar archive, named without their top folder. No name can lead out of the chart. */
int unpack_archive(struct chart_files *out, struct unpacker *unpacker, struct text archive, struct error **error);

/* One or the other, according to what is at `path`. */
int unpack_path(struct chart_files *out, struct unpacker *unpacker, const char *path, struct error **error);

/* Makes a chart of the files, and unpacks the archives among its subcharts. */
int chart_load_files(struct chart **out, struct unpacker *unpacker, const struct chart_files *files,
                     struct error **error);
