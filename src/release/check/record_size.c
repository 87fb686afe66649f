/* Refuses a record that is too large to store. */
#include "release/check/check.h"

#include "base/gzip.h"
#include "value/json.h"

/* What the hooks' times and a failure's description may add after the check. */
#define ROOM_TO_GROW (2 * KIB)
#define MOST_NAMED 5

struct part {
    struct text name;
    size_t size; /* in the stored form */
};

struct parts {
    struct part *items;
    size_t count, capacity;
};

static void add_part(struct parts *parts, struct arena *arena, struct text name, struct value value)
{
    cleanup_buffer struct buffer json = { 0 }, packed = { 0 };
    json_write(&json, value, 0, NULL);
    gzip_compress(&packed, buffer_text(&json), GZIP_FAST);
    vector_push(arena, parts, (struct part){ name, packed.length * 4 / 3 });
}

static void add_files(struct parts *parts, struct arena *arena, struct value files)
{
    if (files.kind != VALUE_LIST)
        return;
    vector_each(file, files.list)
        add_part(parts, arena, value_text(value_at(*file, "name")), *file);
}

static int compare_largest_first(const void *a, const void *b)
{
    size_t first = ((const struct part *)a)->size, second = ((const struct part *)b)->size;
    return (first < second) - (first > second);
}

static int name_largest(const struct revision *revision, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct parts parts = { 0 };
    add_files(&parts, arena, value_at(revision->chart, "templates"));
    add_files(&parts, arena, value_at(revision->chart, "files"));
    add_part(&parts, arena, TEXT("the rendered manifest"), value_string(revision->manifest));
    add_part(&parts, arena, TEXT("the chart's default values"), value_at(revision->chart, "values"));
    if (revision->config)
        add_part(&parts, arena, TEXT("the values that you gave"), value_map(revision->config));
    vector_sort(&parts, compare_largest_first);
    for (size_t i = 0; i < MIN(parts.count, MOST_NAMED) && parts.items[i].size >= KIB; i++)
        error_add(error, "\n  %5zu KiB  %.*s", parts.items[i].size / KIB, TEXT_ARG(parts.items[i].name));
    return -1;
}

int check_record_size(const struct revision *revision, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer json = { 0 }, stored = { 0 };
    if (json_write(&json, value_map(record_to_value(arena, revision)), 0, error) < 0)
        return -1;
    if (json.length * 4 / 3 + ROOM_TO_GROW <= RECORD_LIMIT) /* even if it does not compress at all */
        return 0;
    if (record_encode(&stored, revision, error) < 0)
        return -1;
    if (stored.length + ROOM_TO_GROW <= RECORD_LIMIT)
        return 0;
    error_set(error,
              "the release record would take %zu KiB, and Kubernetes stores at most 1 MiB; leave files that the "
              "chart does not need out with .helmignore, or split the chart. The largest parts, compressed:",
              stored.length / KIB);
    return name_largest(revision, error);
}
