#include "source/lock_file.h"

#include "chart/metadata.h"
#include "source/archive.h"
#include "value/json.h"
#include "value/yaml.h"

struct value lock_file_entry(struct arena *arena, const char *name, const char *version, const char *repository)
{
    struct map *entry = map_new(arena);
    map_set(entry, TEXT("name"), value_cstring(name));
    map_set(entry, TEXT("version"), value_cstring(version));
    return value_map(shape_with(arena, &dependency_shape, entry, "repository", value_cstring(repository)));
}

static bool is_version_1(const struct chart *chart)
{
    return string_equal(shape_string(chart->metadata, "apiVersion"), "v1");
}

static const char *lock_name(const struct chart *chart)
{
    return is_version_1(chart) ? "requirements.lock" : "Chart.lock";
}

static const char *digest_of_json(struct arena *arena, struct value value)
{
    cleanup_buffer struct buffer json = { 0 };
    json_write(&json, value, 0, NULL);
    return digest_of(arena, buffer_text(&json));
}

static const char *lock_digest(struct arena *arena, struct list *declared, struct value locked)
{
    struct list *both = list_new(arena, 2);
    list_push(arena, both, value_list(declared));
    list_push(arena, both, locked);
    return digest_of_json(arena, value_list(both));
}

/* It covered the declarations alone, with the names of repositories as they were written. */
static const char *helm_2_digest(struct arena *arena, const struct chart *chart)
{
    struct map *requirements = map_new(arena);
    map_set(requirements, TEXT("dependencies"), map_get(chart->metadata, "dependencies"));
    return digest_of_json(arena, value_map(requirements));
}

int lock_file_check(const struct chart *chart, struct list *declared, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    const char *recorded = shape_string(chart->lock, "digest");
    if (string_equal(recorded, lock_digest(arena, declared, map_get(chart->lock, "dependencies"))) ||
        (is_version_1(chart) && string_equal(recorded, helm_2_digest(arena, chart))))
        return 0;
    return error_set(
        error, "the lock file (%s) is out of sync with the dependencies file (%s): run 'hookrun dependency update'",
        lock_name(chart), is_version_1(chart) ? "requirements.yaml" : "Chart.yaml");
}

int lock_file_plan(struct file_changes *changes, struct arena *arena, const struct chart *chart, const char *folder,
                   struct list *declared, struct list *locked, struct error **error)
{
    const char *digest = lock_digest(arena, declared, value_list(locked));
    if (chart->lock && string_equal(shape_string(chart->lock, "digest"), digest) &&
        lock_file_check(chart, declared, NULL) == 0)
        return 0;

    cleanup_buffer struct buffer text = { 0 };
    timestamp_format(&text, timestamp_now());
    struct map *lock = map_new(arena);
    map_set(lock, TEXT("dependencies"), value_list(locked));
    map_set(lock, TEXT("digest"), value_cstring(digest));
    map_set(lock, TEXT("generated"), value_string(buffer_finish(&text, arena)));
    if (yaml_write(&text, value_map(lock), YAML_PLAIN, error) < 0)
        return -1;

    /* With a mode, so that a link which a downloaded chart has in the lock's place is replaced and not followed. */
    const char *path = path_join(arena, folder, lock_name(chart));
    vector_push(arena, changes, (struct file_change){ path, buffer_finish(&text, arena), 0644 });
    return 0;
}
