#include "source/package.h"

#include "base/file.h"
#include "base/gzip.h"
#include "base/process.h"
#include "base/tar.h"
#include "value/json.h"
#include "value/yaml.h"

#define LAST_SECOND INT64_C(253402300799) /* of the year 9999 */

const char *package_file_name(struct arena *arena, const struct chart *chart)
{
    return arena_printf(arena, "%s-%s.tgz", chart->name, chart->version);
}

int package_fixed_time(struct timestamp *out, struct error **error)
{
    const char *variable = environment_get("SOURCE_DATE_EPOCH");
    *out = (struct timestamp){ .set = variable };
    if (variable &&
        (!text_to_integer(&out->seconds, text_of(variable)) || out->seconds < 0 || out->seconds > LAST_SECOND))
        return error_set(error, "SOURCE_DATE_EPOCH is \"%s\": set it to a number of seconds since 1970", variable);
    return 0;
}

struct packer {
    struct arena *arena;
    struct buffer *tar;
    struct timestamp fixed_time;
};

static void add_file(const struct packer *packer, const char *folder, const struct chart_file *file)
{
    const struct timestamp time = packer->fixed_time.set ? packer->fixed_time : file->modified;
    const struct text name = text_of(path_join(packer->arena, folder, file->name));
    tar_add_file(packer->tar, &(struct tar_entry){ TAR_FILE, name, file->contents, time.seconds });
}

static int add_document(const struct packer *packer, const char *folder, const struct chart *chart, const char *name,
                        struct map *document, struct error **error)
{
    cleanup_buffer struct buffer yaml = { 0 };
    if (yaml_write(&yaml, value_map(document), YAML_PLAIN, error) < 0)
        return -1;
    add_file(packer, folder, &(struct chart_file){ name, buffer_text(&yaml), chart->modified });
    return 0;
}

/* A v1 chart keeps its dependencies and their lock in files of their own, which are among its `files`. */
static int add_metadata(const struct packer *packer, const char *folder, const struct chart *chart,
                        struct error **error)
{
    struct map *metadata = map_clone(packer->arena, chart->metadata);
    if (chart_find_file(&chart->files, "requirements.yaml"))
        map_remove(metadata, TEXT("dependencies"));
    if (add_document(packer, folder, chart, "Chart.yaml", metadata, error) < 0)
        return -1;
    if (!chart->lock || chart_find_file(&chart->files, "requirements.lock"))
        return 0;
    return add_document(packer, folder, chart, "Chart.lock", chart->lock, error);
}

/* Helm would unpack two versions of one subchart over each other. */
static const char *subchart_folder(struct arena *arena, const char *folder, struct chart *const *subchart)
{
    const struct chart *parent = (*subchart)->parent;
    const char *path = arena_printf(arena, "%s/charts/%s", folder, (*subchart)->name);
    if (chart_find_subchart(parent, text_of((*subchart)->name)) == *subchart)
        return path;
    return arena_printf(arena, "%s-%s-%td", path, (*subchart)->version, subchart - parent->subcharts.items);
}

static int add_chart(const struct packer *packer, const char *folder, const struct chart *chart, struct error **error)
{
    const struct chart_file *values = chart_find_file(&chart->raw, "values.yaml"), *schema = &chart->schema;
    if (add_metadata(packer, folder, chart, error) < 0 ||
        (schema->name && json_read_named(&(struct value){ 0 }, packer->arena, schema->contents, 0,
                                         path_join(packer->arena, folder, schema->name), error) < 0))
        return -1;
    if (values)
        add_file(packer, folder, values);
    if (schema->name)
        add_file(packer, folder, schema);
    vector_each(file, &chart->templates)
        add_file(packer, folder, file);
    vector_each(file, &chart->files)
        add_file(packer, folder, file);
    vector_each(subchart, &chart->subcharts) {
        if (add_chart(packer, subchart_folder(packer->arena, folder, subchart), *subchart, error) < 0)
            return -1;
    }
    return 0;
}

int package_archive(struct text *out, struct arena *arena, const struct chart *chart, struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    cleanup_buffer struct buffer tar = { 0 }, compressed = { 0 };
    struct packer packer = { scratch, &tar };
    if (package_fixed_time(&packer.fixed_time, error) < 0 || add_chart(&packer, chart->name, chart, error) < 0)
        return -1;
    tar_end(&tar);
    gzip_compress(&compressed, buffer_text(&tar), GZIP_SMALL);
    *out = buffer_finish(&compressed, arena);
    return 0;
}

int package_write_folder(const char *folder, const struct chart_files *files, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct strings present = { 0 };
    const bool existed = file_exists(folder);
    if (existed && (folder_list(&present, arena, folder, NULL) < 0 || present.count))
        return error_set_code(error, ERROR_CONFLICT, "%s already exists: remove it, or choose another name", folder);
    if (folder_create(folder, error) < 0)
        return -1;

    struct file_changes changes = { 0 };
    vector_each(file, files)
        vector_push(arena, &changes,
                    (struct file_change){ path_join(arena, folder, file->name), file->contents, 0644 });
    if (file_write_together(&changes, error) == 0)
        return 0;

    folder_list(&present, arena, folder, NULL);
    vector_each(name, &present)
        file_remove_tree(path_join(arena, folder, *name), NULL);
    if (!existed)
        file_remove_tree(folder, NULL);
    return -1;
}
