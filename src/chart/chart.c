/* Questions about a chart that has been loaded. */
#include "chart/chart.h"

#include "base/path.h"
#include "base/utf8.h"
#include "chart/shape.h"

const struct chart_file *chart_find_file(const struct chart_files *files, const char *name)
{
    /* An archive may hold a name twice, and the later one counts. */
    for (size_t i = files->count; i-- > 0;)
        if (string_equal(files->items[i].name, name))
            return &files->items[i];
    return NULL;
}

bool chart_is_misnamed_metadata(const char *name)
{
    static const char *const near_misses[] = { "Chart.yaml", "Chart.yml", "Charts.yaml", "Chart.yaml.txt" };
    for (size_t i = 0; i < ARRAY_LENGTH(near_misses); i++)
        if (text_equal_ignoring_case(text_of(name), text_of(near_misses[i])))
            return true;
    return false;
}

struct chart *chart_copy(struct arena *arena, const struct chart *chart)
{
    struct chart *copy = arena_make(arena, struct chart);
    *copy = *chart;
    copy->subcharts = (struct chart_list){ 0 };
    vector_each(subchart, &chart->subcharts) {
        struct chart *inner = chart_copy(arena, *subchart);
        inner->parent = copy;
        vector_push(arena, &copy->subcharts, inner);
    }
    return copy;
}

bool chart_is_library(const struct chart *chart)
{
    return string_equal(shape_string(chart->metadata, "type"), "library");
}

const char *chart_full_path(struct arena *arena, const struct chart *chart)
{
    if (!chart->parent)
        return chart->name;
    return arena_printf(arena, "%s/charts/%s", chart_full_path(arena, chart->parent), chart->name);
}

const struct chart *chart_find_subchart(const struct chart *chart, struct text name)
{
    vector_each(subchart, &chart->subcharts)
        if (text_is(name, (*subchart)->name))
            return *subchart;
    return NULL;
}

void chart_missing_dependencies(struct strings *out, struct arena *arena, const struct chart *chart)
{
    vector_each(dependency, shape_list(chart->metadata, "dependencies")) {
        const char *name = shape_string(dependency->map, "name");
        if (!chart_find_subchart(chart, text_of(name)))
            vector_push(arena, out, name);
    }
}

int chart_check_installable(const struct chart *chart, const struct warnings *warnings, struct error **error)
{
    if (chart_is_library(chart))
        return error_set(error, "library charts are not installable");
    if (map_find(chart->metadata, TEXT("deprecated")))
        warnings_add(warnings, "this chart is deprecated");

    cleanup_arena struct arena *arena = arena_new();
    struct strings missing = { 0 };
    chart_missing_dependencies(&missing, arena, chart);
    if (missing.count)
        return error_set_code(error, ERROR_NOT_FOUND,
                              "an error occurred while checking for chart dependencies. You may need to run 'hookrun "
                              "dependency build' to fetch missing dependencies: found in Chart.yaml, but missing in "
                              "charts/ directory: %s",
                              strings_join(arena, &missing, ", "));
    return 0;
}

bool chart_is_manifest_name(const char *name)
{
    struct text extension = path_extension(text_of(name));
    return text_equal_ignoring_case(extension, TEXT(".yaml")) || text_equal_ignoring_case(extension, TEXT(".yml")) ||
           text_equal_ignoring_case(extension, TEXT(".json"));
}

void chart_crds(struct chart_files *out, struct arena *arena, const struct chart *chart)
{
    vector_each(file, &chart->files) {
        if (text_has_prefix(text_of(file->name), TEXT("crds/")) && chart_is_manifest_name(file->name)) {
            struct chart_file crd = *file;
            crd.name = path_join(arena, chart_full_path(arena, chart), file->name);
            crd.contents = utf8_from_file(arena, file->contents);
            vector_push(arena, out, crd);
        }
    }
    vector_each(subchart, &chart->subcharts)
        chart_crds(out, arena, *subchart);
}

static struct value time_to_record(struct arena *arena, struct timestamp time)
{
    cleanup_buffer struct buffer text = { 0 };
    timestamp_format(&text, time);
    return value_string(buffer_finish(&text, arena));
}

static struct value files_to_record(struct arena *arena, const struct chart_files *files)
{
    struct list *list = list_new(arena, files->count);
    list->is_nil = files->count == 0;
    vector_each(file, files) {
        struct map *record = map_new_ordered(arena);
        map_set(record, TEXT("name"), value_cstring(file->name));
        map_set(record, TEXT("data"), value_bytes(file->contents));
        if (file->modified.set)
            map_set(record, TEXT("modtime"), time_to_record(arena, file->modified));
        list_push(arena, list, value_map(record));
    }
    return value_list(list);
}

struct value chart_to_record(struct arena *arena, const struct chart *chart)
{
    struct map *record = map_new_ordered(arena);
    map_set(record, TEXT("metadata"), value_map(chart->metadata));
    map_set(record, TEXT("lock"), chart->lock ? value_map(chart->lock) : VALUE_NONE);
    /* Rendered YAML is in the manifest already, and a record has little room. */
    map_set(record, TEXT("templates"), chart->is_rendered ? VALUE_NONE : files_to_record(arena, &chart->templates));
    map_set(record, TEXT("values"), chart->values ? value_map(chart->values) : VALUE_NONE);
    map_set(record, TEXT("schema"), chart->schema.name ? value_bytes(chart->schema.contents) : VALUE_NONE);
    map_set(record, TEXT("schemamodtime"), time_to_record(arena, chart->schema.modified));
    map_set(record, TEXT("files"), files_to_record(arena, &chart->files));
    if (chart->modified.set)
        map_set(record, TEXT("modtime"), time_to_record(arena, chart->modified));
    return value_map(record);
}
