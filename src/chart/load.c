/* Sorts the files of a folder or archive into a chart and its subcharts. */
#include "chart/chart.h"

#include "base/parallel.h"
#include "base/table.h"
#include "base/utf8.h"
#include "chart/metadata.h"
#include "chart/unpack.h"
#include "chart/values.h"

/* The files under charts/NAME/, named from there, or the archive charts/NAME. */
struct subchart_source {
    const char *name;
    struct chart_files files;
    const struct chart_file *archive;
};

/* Reading values is most of the work, so it is left to the end, when the processors can share it. */
struct values_file {
    struct chart *chart;
    const struct chart_file *file;
    const char *where; /* what an error in it starts with */
    bool is_read;
};

/* Shared by a chart and all its subcharts. */
struct family {
    struct unpacker *unpacker;
    VECTOR(struct values_file) values_files;
};

struct loader {
    struct family *family;
    const char *where;
    struct chart *chart;
    VECTOR(struct subchart_source *) sources;
    struct table sources_by_name;
};

static int load_files(struct chart **out, struct family *family, const struct chart_files *files, int depth,
                      const char *where, struct error **error);

static int missing_metadata(const struct chart_files *files, struct error **error)
{
    vector_each(file, files)
        if (chart_is_misnamed_metadata(file->name))
            return error_set(error, "Chart.yaml file is missing: rename %s to Chart.yaml", file->name);
    return error_set(error, "Chart.yaml file is missing: every chart has one at its top");
}

static int load_metadata(struct chart *chart, struct arena *arena, struct error **error)
{
    const struct chart_file *file = chart_find_file(&chart->raw, "Chart.yaml");
    if (!file)
        return missing_metadata(&chart->raw, error);
    if (metadata_read(&chart->metadata, arena, file, error) < 0)
        return -1;
    if (!*shape_string(chart->metadata, "apiVersion"))
        chart->metadata = shape_with(arena, &metadata_shape, chart->metadata, "apiVersion", value_cstring("v1"));
    chart->modified = file->modified;
    return 0;
}

/* A v1 chart keeps its dependencies and their lock in files of their own, which also show in .Files. */
static int load_requirements(struct loader *loader, const struct chart_file *file, struct error **error)
{
    struct chart *chart = loader->chart;
    struct arena *arena = loader->family->unpacker->arena;
    bool is_lock = string_equal(file->name, "requirements.lock");
    if (string_equal(shape_string(chart->metadata, "apiVersion"), "v1"))
        vector_push(arena, &chart->files, *file);
    else
        warnings_add(loader->family->unpacker->warnings, "%s belongs to charts of apiVersion v1: move it into %s",
                     file->name, is_lock ? "Chart.lock" : "Chart.yaml");
    if (is_lock)
        return metadata_read_lock(&chart->lock, arena, file, error);

    struct map *requirements;
    if (metadata_read(&requirements, arena, file, error) < 0)
        return -1;
    map_each(entry, requirements)
        chart->metadata = shape_with(arena, &metadata_shape, chart->metadata, entry->key.data, entry->value);
    return 0;
}

static void add_to_subchart(struct loader *loader, const struct chart_file *file)
{
    struct arena *arena = loader->family->unpacker->arena;
    const char *path = file->name + strlen("charts/"), *slash = strchr(path, '/');
    if (path[0] == '_' || path[0] == '.')
        return;

    struct text name = { path, slash ? (size_t)(slash - path) : strlen(path) };
    struct subchart_source *source = table_get(&loader->sources_by_name, name);
    if (!source) {
        source = arena_make(arena, struct subchart_source);
        source->name = arena_string(arena, name);
        table_set(arena, &loader->sources_by_name, name, source);
        vector_push(arena, &loader->sources, source);
    }
    if (slash)
        vector_push(arena, &source->files, (struct chart_file){ slash + 1, file->contents, file->modified });
    else if (text_has_suffix(name, TEXT(".tgz")))
        source->archive = file;
}

/* For the files that can only be text. Those in .Files stay as they are. */
static struct chart_file as_utf8(struct arena *arena, const struct chart_file *file)
{
    return (struct chart_file){ file->name, utf8_from_file(arena, file->contents), file->modified };
}

static int load_file(struct loader *loader, const struct chart_file *file, struct error **error)
{
    struct chart *chart = loader->chart;
    struct arena *arena = loader->family->unpacker->arena;
    struct text name = text_of(file->name);
    if (text_is(name, "Chart.lock"))
        return metadata_read_lock(&chart->lock, arena, file, error);
    if (text_is(name, "requirements.yaml") || text_is(name, "requirements.lock"))
        return load_requirements(loader, file, error);

    if (text_is(name, "values.yaml"))
        vector_push(arena, &loader->family->values_files, (struct values_file){ chart, file, loader->where });
    else if (text_is(name, "values.schema.json"))
        chart->schema = as_utf8(arena, file);
    else if (text_has_prefix(name, TEXT("templates/")))
        vector_push(arena, &chart->templates, as_utf8(arena, file));
    else if (text_has_prefix(name, TEXT("charts/")) && !text_has_suffix(name, TEXT(".prov")))
        add_to_subchart(loader, file);
    else if (!text_is(name, "Chart.yaml"))
        vector_push(arena, &chart->files, *file);
    return 0;
}

static int compare_sources(const void *a, const void *b)
{
    return strcmp((*(struct subchart_source *const *)a)->name, (*(struct subchart_source *const *)b)->name);
}

static int load_subcharts(struct loader *loader, int depth, struct error **error)
{
    struct arena *arena = loader->family->unpacker->arena;
    vector_sort(&loader->sources, compare_sources);
    vector_each(each, &loader->sources) {
        struct subchart_source *source = *each;
        struct chart *subchart;
        const char *step = arena_printf(arena, "error unpacking subchart %s in %s", source->name, loader->chart->name);
        if ((source->archive &&
             unpack_archive(&source->files, loader->family->unpacker, source->archive->contents, error) < 0) ||
            load_files(&subchart, loader->family, &source->files, depth + 1,
                       arena_printf(arena, "%s%s: ", loader->where, step), error) < 0)
            return error_wrap(error, "%s", step);
        subchart->parent = loader->chart;
        vector_push(arena, &loader->chart->subcharts, subchart);
    }
    return 0;
}

static int load_files(struct chart **out, struct family *family, const struct chart_files *files, int depth,
                      const char *where, struct error **error)
{
    struct unpacker *unpacker = family->unpacker;
    if (depth > CHART_DEPTH_LIMIT)
        return error_set(error, "subcharts are nested more than %d deep", CHART_DEPTH_LIMIT);
    struct chart *chart = arena_make(unpacker->arena, struct chart);
    struct loader loader = { family, where, chart };
    chart->raw = *files;
    if (load_metadata(chart, unpacker->arena, error) < 0)
        return -1;
    vector_each(file, files)
        if (load_file(&loader, file, error) < 0)
            return -1;
    if (metadata_validate(chart->metadata, unpacker->arena, error) < 0)
        return -1;
    chart->lists_dependencies = map_find(chart->metadata, TEXT("dependencies"));
    if (shape_list(chart->metadata, "dependencies")->count == 0)
        map_remove(chart->metadata, TEXT("dependencies"));
    chart->name = shape_string(chart->metadata, "name");
    chart->version = shape_string(chart->metadata, "version");
    *out = chart;
    return load_subcharts(&loader, depth, error);
}

static void leave_unread(void *values_file, UNUSED const char *warning)
{
    ((struct values_file *)values_file)->is_read = false;
}

static int read_values_quietly(size_t index, struct arena *arena, void *context, UNUSED struct error **error)
{
    struct values_file *each = &((struct values_file *)context)[index];
    each->is_read = true;
    if (values_parse(&each->chart->values, arena, each->file->name, each->file->contents,
                     &(struct warnings){ leave_unread, each }, NULL) < 0)
        each->is_read = false;
    return 0;
}

/* A file that there is something to say about is read again, so that it is said in order. */
static int read_values(const struct family *family, struct error **error)
{
    const struct unpacker *unpacker = family->unpacker;
    parallel_each(unpacker->arena, family->values_files.count, read_values_quietly, family->values_files.items, NULL);
    vector_each(each, &family->values_files) {
        cleanup_error struct error *failure = NULL;
        if (!each->is_read && values_parse(&each->chart->values, unpacker->arena, each->file->name,
                                           each->file->contents, unpacker->warnings, &failure) < 0)
            return error_set_code(error, failure->code, "%s%s", each->where, failure->message);
    }
    return 0;
}

/* Helm holds only the top chart to an apiVersion that it knows. */
int chart_load_files(struct chart **out, struct unpacker *unpacker, const struct chart_files *files,
                     struct error **error)
{
    struct family family = { unpacker };
    cleanup_error struct error *later_failure = NULL;
    int result = load_files(out, &family, files, 0, "", &later_failure);
    if (read_values(&family, error) < 0)
        return -1;
    if (result < 0)
        return error_take(error, &later_failure);
    const char *version = shape_string((*out)->metadata, "apiVersion");
    if (!string_equal(version, "v1") && !string_equal(version, "v2"))
        return error_set(error, "unsupported chart version: apiVersion in Chart.yaml is \"%s\", not v1 or v2", version);
    return 0;
}

int chart_load_archive(struct chart **out, struct arena *arena, struct text archive, const struct warnings *warnings,
                       struct error **error)
{
    struct unpacker unpacker = { arena, warnings, CHART_UNPACKED_LIMIT };
    struct chart_files files = { 0 };
    if (unpack_archive(&files, &unpacker, archive, error) < 0)
        return error_wrap(error, "unable to load chart archive");
    return chart_load_files(out, &unpacker, &files, error);
}

int chart_load(struct chart **out, struct arena *arena, const char *path, const struct warnings *warnings,
               struct error **error)
{
    struct unpacker unpacker = { arena, warnings, CHART_UNPACKED_LIMIT };
    struct chart_files files = { 0 };
    if (unpack_path(&files, &unpacker, path, error) < 0)
        return -1;
    return chart_load_files(out, &unpacker, &files, error);
}
