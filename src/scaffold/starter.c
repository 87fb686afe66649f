#include "scaffold/starter.h"

#include "base/embedded.h"
#include "base/file.h"
#include "source/package.h"
#include "value/yaml.h"

#include <ctype.h>

#define MAX_NAME_LENGTH 63

extern const struct embedded_file starter_files[];

/* The name becomes the value of a label. */
static bool is_valid_name(struct text name)
{
    for (size_t i = 0; i < name.length; i++) {
        bool is_inner = i > 0 && i + 1 < name.length;
        if (!isalnum((unsigned char)name.data[i]) && !(is_inner && text_contains_byte(TEXT("-_."), name.data[i])))
            return false;
    }
    return name.length <= MAX_NAME_LENGTH;
}

static void add_named(struct chart_files *files, struct arena *arena, const char *path, struct text contents,
                      struct text placeholder, struct text name)
{
    cleanup_buffer struct buffer named = { 0 };
    buffer_add_replacing(&named, contents, placeholder, name);
    vector_push(arena, files, (struct chart_file){ path, buffer_finish(&named, arena) });
}

/* As in Helm, nothing of the starter's own Chart.yaml carries over. */
static int add_metadata(struct chart_files *files, struct arena *arena, struct text name, struct error **error)
{
    static const char *const fields[][2] = {
        { "apiVersion", "v2" },    { "appVersion", "0.1.0" }, { "description", "A Helm chart for Kubernetes" },
        { "type", "application" }, { "version", "0.1.0" },
    };
    struct map *metadata = map_new(arena);
    map_set(metadata, TEXT("name"), value_string(name));
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        map_set(metadata, text_of(fields[i][0]), value_cstring(fields[i][1]));

    cleanup_buffer struct buffer yaml = { 0 };
    if (yaml_write(&yaml, value_map(metadata), YAML_PLAIN, error) < 0)
        return -1;
    vector_push(arena, files, (struct chart_file){ "Chart.yaml", buffer_finish(&yaml, arena) });
    return 0;
}

static int add_users_starter(struct chart_files *files, struct arena *arena, const char *starter, struct text name,
                             const struct warnings *warnings, struct error **error)
{
    struct chart *chart;
    if (chart_load(&chart, arena, starter, warnings, error) < 0)
        return error_wrap(error, "loading the starter");
    vector_each(file, &chart->raw) {
        struct text path = text_of(file->name);
        if (text_is(path, "values.yaml") || text_has_prefix(path, TEXT("templates/")))
            add_named(files, arena, file->name, file->contents, TEXT("<CHARTNAME>"), name);
        else if (!text_is(path, "Chart.yaml") && !text_is(path, "Chart.lock"))
            vector_push(arena, files, *file);
    }
    return add_metadata(files, arena, name, error);
}

int starter_create(const char *path, const char *starter, const struct warnings *warnings, struct error **error)
{
    struct text name = path_base(text_of(path));
    if (!is_valid_name(name))
        return error_set(error,
                         "\"%.*s\" will not do as a chart's name: use at most %d letters, digits, dashes, dots and "
                         "underscores, with a letter or digit at each end",
                         TEXT_ARG(name), MAX_NAME_LENGTH);

    cleanup_arena struct arena *arena = arena_new();
    struct chart_files files = { 0 };
    if (!starter) {
        for (const struct embedded_file *file = starter_files; file->name; file++)
            add_named(&files, arena, file->name, file->contents, TEXT("starter"), name);
    } else if (add_users_starter(&files, arena, starter, name, warnings, error) < 0) {
        return -1;
    }
    return package_write_folder(path, &files, error);
}
