/* Rendered YAML standing in for a chart. It often comes down a pipe from a command that may have failed, and
 * installing a part of it would delete the rest from the release, so anything doubtful is refused. */
#include "chart/chart.h"

#include "base/file.h"
#include "base/gzip.h"
#include "base/utf8.h"
#include "chart/manifest.h"
#include "chart/metadata.h"
#include "chart/unpack.h"
#include "value/yaml.h"

#include <stdio.h>
#include <sys/stat.h>

/* Reads nothing from a pipe, whose bytes could not be put back. */
static bool is_archive(const char *path)
{
    struct text name = text_of(path);
    if (text_has_suffix(name, TEXT(".tgz")) || text_has_suffix(name, TEXT(".tar.gz")))
        return true;
    struct stat status;
    cleanup_file FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    char start[8];
    return file && gzip_is_compressed((struct text){ start, fread(start, 1, sizeof(start), file) });
}

bool chart_path_is_rendered(const char *path)
{
    if (string_equal(path, "-"))
        return true;
    if (!folder_exists(path))
        return file_exists(path) && !is_archive(path);
    cleanup_arena struct arena *arena = arena_new();
    return !file_exists(arena_printf(arena, "%s/Chart.yaml", path));
}

static int check_not_a_chart(const struct chart_files *files, const char *path, struct error **error)
{
    vector_each(file, files)
        if (chart_is_misnamed_metadata(file->name))
            return error_set(error, "Chart.yaml file is missing in %s: rename %s to Chart.yaml", path, file->name);

    vector_each(file, files) {
        struct text name = text_of(file->name);
        if (text_is(path_base(name), "Chart.yaml"))
            return error_set(error, "Chart.yaml file is missing in %s, but there is %s: name that chart's folder", path,
                             file->name);
        if (text_has_prefix(name, TEXT("templates/")) || text_has_prefix(name, TEXT("charts/")) ||
            text_is(name, "values.yaml") || text_is(name, "values.schema.json") || text_is(name, "Chart.lock"))
            return error_set(error, "Chart.yaml file is missing in %s, which looks like a chart: it has %s", path,
                             file->name);
        if (text_is(name, "kustomization.yaml") || text_is(name, "kustomization.yml"))
            return error_set(error, "%s has a %s: pipe the output of `kustomize build` in, and give - as the chart",
                             path, file->name);
    }
    return 0;
}

static int read_folder(struct chart_files *out, struct arena *arena, const char *path, struct error **error)
{
    struct chart_files files = { 0 };
    struct unpacker unpacker = { arena, .budget = CHART_UNPACKED_LIMIT, .skips_hidden = true };
    if (unpack_folder(&files, &unpacker, path, error) < 0 || check_not_a_chart(&files, path, error) < 0)
        return -1;
    vector_each(file, &files)
        if (chart_is_manifest_name(file->name))
            vector_push(arena, out, *file);
    return 0;
}

static int read_file(struct chart_files *out, struct arena *arena, const char *path, struct error **error)
{
    struct chart_file file = { string_equal(path, "-") ? "stdin.yaml" : arena_string(arena, path_base(text_of(path))) };
    if (string_equal(file.name, "Chart.yaml"))
        return error_set(error, "%s is a chart's metadata: name the chart's folder", path);
    if (file_read(&file.contents, arena, path, CHART_UNPACKED_LIMIT, error) < 0)
        return -1;
    vector_push(arena, out, file);
    return 0;
}

static int check_document(size_t *objects, struct value document, struct error **error)
{
    if (document.kind == VALUE_NIL)
        return 0;
    if (!value_text(value_at(document, "apiVersion")).length)
        return error_set(error, "has no apiVersion");
    struct text kind = value_text(value_at(document, "kind"));
    if (!kind.length)
        return error_set(error, "has no kind");

    struct value items = value_at(document, "items");
    if (!text_has_suffix(kind, TEXT("List")) || (items.kind != VALUE_LIST && !text_is(kind, "List")))
        ++*objects;
    else if (items.kind == VALUE_LIST)
        *objects += items.list->count;
    return 0;
}

static int count_objects(size_t *objects, const char *name, struct text contents, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct list *documents;
    if (yaml_read_all(&documents, arena, contents, &(struct yaml_options){ .name = name }, error) < 0)
        return -1;
    for (size_t i = 0; i < documents->count; i++)
        if (check_document(objects, documents->items[i], error) < 0)
            return error_wrap(error, "%s: document %zu is not a Kubernetes object", name, i + 1);
    return 0;
}

static struct map *make_metadata(struct arena *arena, const struct chart *chart)
{
    struct map *metadata = shape_with(arena, &metadata_shape, NULL, "name", value_cstring(chart->name));
    metadata = shape_with(arena, &metadata_shape, metadata, "version", value_cstring(chart->version));
    return shape_with(arena, &metadata_shape, metadata, "apiVersion", value_cstring("v2"));
}

int chart_load_rendered(struct chart **out, struct arena *arena, const char *path, const char *name,
                        struct error **error)
{
    struct chart *chart = arena_make(arena, struct chart);
    *chart = (struct chart){ .name = name, .version = "0.0.0", .is_rendered = true };
    chart->metadata = make_metadata(arena, chart);

    const bool is_folder = folder_exists(path);
    const char *source = string_equal(path, "-") ? "standard input" : path;
    if ((is_folder ? read_folder : read_file)(&chart->templates, arena, path, error) < 0)
        return -1;

    size_t objects = 0;
    vector_each(file, &chart->templates) {
        file->contents = utf8_from_file(arena, file->contents);
        if (count_objects(&objects, is_folder ? path_join(arena, path, file->name) : source, file->contents, error) < 0)
            return -1;
        file->name = path_join(arena, "templates", file->name);
        file->modified = (struct timestamp){ 0 };
    }
    if (objects == 0)
        return error_set(error, "%s holds no Kubernetes objects%s", source,
                         is_folder ? " and no Chart.yaml" : ": did the command that wrote it fail?");
    *out = chart;
    return 0;
}
