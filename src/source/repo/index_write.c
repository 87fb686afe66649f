#include "source/repo/index_write.h"

#include "base/encoding.h"
#include "base/file.h"
#include "base/table.h"
#include "chart/metadata.h"
#include "gocompat/semver.h"
#include "gocompat/uri.h"
#include "source/client.h"
#include "source/package.h"
#include "value/json.h"
#include "value/yaml.h"

/* What an entry holds besides the chart's metadata. Helm refuses an index with any other key. */
static const struct shape_field entry_fields[] = {
    { "urls", "URLs", SHAPE_STRING_LIST },
    { "created", "Created", SHAPE_STRING },
    { "removed", "Removed", SHAPE_BOOL },
    { "digest", "Digest", SHAPE_STRING },
    { "checksum", "ChecksumDeprecated", SHAPE_STRING },
    { "engine", "EngineDeprecated", SHAPE_STRING },
    { "tillerVersion", "TillerVersionDeprecated", SHAPE_STRING },
    { "url", "URLDeprecated", SHAPE_STRING },
    { 0 },
};
static const struct shape entry_shape = { "ChartVersion", "repo.ChartVersion", entry_fields };

struct indexing {
    struct arena *arena;
    const char *folder;
    const struct index_options *options;
    const struct warnings *warnings;
    struct map *document, *charts;
    struct table found; /* the entries of the archives, by name and version */
    struct value now;
};

static struct text identity_of(struct arena *arena, const struct map *entry)
{
    return text_of(arena_printf(arena, "%s/%s", shape_string(entry, "name"), shape_string(entry, "version")));
}

static void add_entry(struct indexing *indexing, struct text chart, struct map *entry)
{
    if (!map_find(indexing->charts, chart))
        map_set(indexing->charts, chart, value_list(list_new(indexing->arena, 1)));
    list_push(indexing->arena, map_find(indexing->charts, chart)->list, value_map(entry));
}

/* A query in the base URL, which may be a token, stays at the end. */
static struct value link_to(const struct indexing *indexing, const char *path)
{
    cleanup_buffer struct buffer link = { 0 };
    struct text base = text_of(indexing->options->url);
    const struct text tail = text_from(base, strcspn(base.data, "?#"));
    for (base.length -= tail.length; text_has_suffix(base, TEXT("/"));)
        base.length--;

    url_encode_except(&link, base, TEXT(URI_KEPT_IN_HOST URI_KEPT_IN_PATH "%"));
    if (is_given(indexing->options->url))
        buffer_add_byte(&link, '/');
    else if (uri_path_looks_like_scheme(text_of(path)))
        buffer_add_string(&link, "./");
    url_encode_except(&link, text_of(path), TEXT(URI_KEPT_IN_PATH));
    buffer_add(&link, tail);
    return value_string(buffer_finish(&link, indexing->arena));
}

/* `path` starts from the indexed folder. */
static int add_archive(struct indexing *indexing, const char *path, struct error **error)
{
    struct arena *arena = indexing->arena;
    cleanup_arena struct arena *scratch = arena_new();
    cleanup_error struct error *failure = NULL;
    const char *file = path_join(scratch, indexing->folder, path);
    struct text bytes;
    struct chart *chart;
    if (file_read(&bytes, scratch, file, CHART_UNPACKED_LIMIT, error) < 0)
        return -1;
    if (chart_load_archive(&chart, scratch, bytes, &(struct warnings){ 0 }, &failure) < 0) {
        warnings_add(indexing->warnings, "leaving out %s: %s", file, failure->message);
        return 0;
    }

    /* Only the metadata is kept, as a copy, so that a large repository is not all in memory. */
    cleanup_buffer struct buffer json = { 0 }, digest = { 0 };
    struct value metadata;
    if (json_write(&json, value_map(chart->metadata), 0, error) < 0 ||
        json_read(&metadata, arena, buffer_finish(&json, arena), JSON_KEEP_INTEGERS, error) < 0)
        return -1;
    struct map *entry;
    if (shape_read(&entry, arena, &metadata_shape, metadata, error) < 0)
        return -1;

    struct list *urls = list_new(arena, 1);
    list_push(arena, urls, link_to(indexing, path));
    sha256_hex(&digest, bytes);
    map_set(entry, TEXT("urls"), value_list(urls));
    map_set(entry, TEXT("created"), indexing->now);
    map_set(entry, TEXT("digest"), value_string(buffer_finish(&digest, arena)));
    add_entry(indexing, text_of(shape_string(entry, "name")), entry);
    table_set(arena, &indexing->found, identity_of(arena, entry), entry);
    return 0;
}

static int add_folder(struct indexing *indexing, const char *subfolder, struct error **error)
{
    struct arena *arena = indexing->arena;
    struct strings names = { 0 };
    if (folder_list(&names, arena, path_join(arena, indexing->folder, subfolder), error) < 0)
        return -1;
    vector_each(name, &names) {
        const char *path = path_join(arena, subfolder, *name);
        if (folder_exists(path_join(arena, indexing->folder, path))) {
            cleanup_error struct error *failure = NULL;
            if (string_equal(subfolder, ".") && add_folder(indexing, path, &failure) < 0)
                warnings_add(indexing->warnings, "%s", failure->message);
        } else if (text_has_suffix(text_of(*name), TEXT(".tgz")) && add_archive(indexing, path, error) < 0) {
            return -1;
        }
    }
    return 0;
}

static int merge_versions(struct indexing *indexing, struct text chart, struct value versions, struct error **error)
{
    if (versions.kind != VALUE_LIST)
        return versions.kind == VALUE_NIL ? 0 : error_set(error, "it is not a list");
    vector_each(old, versions.list) {
        struct map *entry, *rest;
        if (shape_read(&entry, indexing->arena, &metadata_shape, *old, error) < 0 ||
            shape_read(&rest, indexing->arena, &entry_shape, *old, error) < 0)
            return -1;
        map_each(field, rest)
            map_set(entry, field->key, field->value);
        if (entry->count && !table_get(&indexing->found, identity_of(indexing->arena, entry)))
            add_entry(indexing, chart, entry);
    }
    return 0;
}

static int merge_index(struct indexing *indexing, const char *path, struct error **error)
{
    static const char *const kept[] = { "publicKeys", "annotations" };
    const struct yaml_options options = { path, .keep_integers = true, .keep_floats = true };
    cleanup_file FILE *file = fopen(path, "rb");
    struct value old;
    if (!file)
        return error_set_errno(error, "open %s", path);
    if (yaml_read_file(&old, indexing->arena, file, &options, error) < 0)
        return -1;

    struct value charts = value_at(old, "entries");
    if (value_at(old, "apiVersion").kind == VALUE_NIL || (charts.kind != VALUE_MAP && charts.kind != VALUE_NIL))
        return error_set(error, "%s is not an index of charts: it needs an apiVersion and a map of entries", path);
    for (size_t i = 0; i < ARRAY_LENGTH(kept); i++) {
        if (!json_is_empty(value_at(old, kept[i])))
            map_set(indexing->document, text_of(kept[i]), value_at(old, kept[i]));
    }
    if (charts.kind == VALUE_NIL)
        return 0;
    map_each(chart, charts.map) {
        if (merge_versions(indexing, chart->key, chart->value, error) < 0)
            return error_wrap(error, "%s: entries.%.*s", path, TEXT_ARG(chart->key));
    }
    return 0;
}

/* What is no version comes last. */
static int compare_newest_first(const void *a, const void *b)
{
    struct semver first, second;
    bool has_first = semver_parse(&first, value_text(value_at(*(const struct value *)a, "version")), NULL) == 0;
    bool has_second = semver_parse(&second, value_text(value_at(*(const struct value *)b, "version")), NULL) == 0;
    return has_first && has_second ? semver_compare(&second, &first) : has_second - has_first;
}

static int start(struct indexing *indexing, struct error **error)
{
    cleanup_buffer struct buffer now = { 0 };
    struct timestamp fixed;
    if (package_fixed_time(&fixed, error) < 0)
        return -1;
    timestamp_format(&now, fixed.set ? fixed : timestamp_now());
    indexing->now = value_string(buffer_finish(&now, indexing->arena));
    indexing->charts = map_new(indexing->arena);
    indexing->document = map_new_ordered(indexing->arena);
    map_set(indexing->document, TEXT("apiVersion"), value_cstring("v1"));
    map_set(indexing->document, TEXT("generated"), indexing->now);
    map_set(indexing->document, TEXT("entries"), value_map(indexing->charts));
    return 0;
}

int index_write(const char *folder, const struct index_options *options, const struct warnings *warnings,
                struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct indexing indexing = { arena, folder, options, warnings };
    if (start(&indexing, error) < 0 || add_folder(&indexing, ".", error) < 0)
        return -1;
    if (is_given(options->merge) && file_exists(options->merge) && merge_index(&indexing, options->merge, error) < 0)
        return error_wrap(error, "merge failed");
    map_each(chart, indexing.charts)
        vector_sort(chart->value.list, compare_newest_first);

    cleanup_buffer struct buffer contents = { 0 };
    int result = options->json ? json_write(&contents, value_map(indexing.document), JSON_INDENT, error)
                               : yaml_write(&contents, value_map(indexing.document), YAML_PLAIN, error);
    return result < 0 ? -1 : file_write(path_join(arena, folder, "index.yaml"), buffer_text(&contents), 0644, error);
}
