/* chart.h: reads a chart into memory. Renders nothing and never contacts a cluster. */
#pragma once

#include "base/clock.h"
#include "base/vector.h"
#include "value/value.h"

#define CHART_FILE_LIMIT (5 * MIB)
#define CHART_UNPACKED_LIMIT (100 * MIB)
#define CHART_DEPTH_LIMIT 100 /* of subcharts within subcharts */

struct chart_file {
    const char *name; /* relative to its chart */
    struct text contents;
    struct timestamp modified;
};

struct chart_files {
    struct chart_file *items;
    size_t count, capacity;
};

struct chart_list {
    struct chart **items;
    size_t count, capacity;
};

struct chart {
    const char *name, *version;
    struct map *metadata;     /* Chart.yaml, as Helm stores it: an ordered map of the known fields that are not empty */
    struct map *lock;         /* Chart.lock, likewise; NULL if there is none */
    struct map *values;       /* the defaults; NULL if there are none */
    struct chart_file schema; /* values.schema.json; its name is NULL if there is none */
    struct chart_files templates;
    struct chart_files files; /* what .Files shows, crds/ included */
    struct chart_files raw;   /* every file as it was read */
    struct timestamp modified;
    struct chart *parent;
    struct chart_list subcharts;
    bool lists_dependencies; /* Chart.yaml has the list, if only an empty one */
    bool is_rendered;        /* `templates` hold plain YAML, to be used as it is */
};

/* Loads the folder or archive at `path` into `arena`, subcharts included. The error names the file at fault. */
int chart_load(struct chart **out, struct arena *arena, const char *path, const struct warnings *warnings,
               struct error **error);

/* The same, for an archive in memory. */
int chart_load_archive(struct chart **out, struct arena *arena, struct text archive, const struct warnings *warnings,
                       struct error **error);

/* Whether `path` names rendered YAML rather than a chart: "-", a file that is no archive, or a folder without
 * Chart.yaml. */
bool chart_path_is_rendered(const char *path);

/* Makes a chart called `name` of rendered YAML. Refuses input with no objects, a document without apiVersion or kind,
 * and a folder that looks like a chart that lost its Chart.yaml. */
int chart_load_rendered(struct chart **out, struct arena *arena, const char *path, const char *name,
                        struct error **error);

/* Refuses what Helm refuses to install: a library chart, or one whose charts/ lacks a declared dependency, which is
 * ERROR_NOT_FOUND. */
int chart_check_installable(const struct chart *chart, const struct warnings *warnings, struct error **error);

/* Adds the names of the dependencies that Chart.yaml declares and charts/ lacks. */
void chart_missing_dependencies(struct strings *out, struct arena *arena, const struct chart *chart);

/* A tree of its own for chart_resolve_dependencies() to change. Files, values and metadata stay shared: those are
 * replaced, and never changed in place. */
struct chart *chart_copy(struct arena *arena, const struct chart *chart);

bool chart_is_library(const struct chart *chart);

/* Such as "shop/charts/database". */
const char *chart_full_path(struct arena *arena, const struct chart *chart);

/* NULL if there is none. */
const struct chart *chart_find_subchart(const struct chart *chart, struct text name);
const struct chart_file *chart_find_file(const struct chart_files *files, const char *name);

/* Whether a file's name ends in .yaml, .yml or .json, in any case. */
bool chart_is_manifest_name(const char *name);

/* Whether a file was probably meant to be called Chart.yaml. */
bool chart_is_misnamed_metadata(const char *name);

/* Adds the files under crds/, the chart's own first and then its subcharts', each named by its full path. */
void chart_crds(struct chart_files *out, struct arena *arena, const struct chart *chart);

/* The `chart` field of Helm's release record. Call it after chart_resolve_dependencies(). */
struct value chart_to_record(struct arena *arena, const struct chart *chart);
