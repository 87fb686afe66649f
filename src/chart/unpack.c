#include "chart/unpack.h"

#include "base/file.h"
#include "base/gzip.h"
#include "base/parallel.h"
#include "base/tar.h"
#include "base/utf8.h"
#include "chart/ignore.h"

#include <stdatomic.h>
#include <sys/stat.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

static int spend(struct unpacker *unpacker, size_t size, struct error **error)
{
    size_t left = unpacker->budget;
    do {
        if (size > left)
            return error_set(error, "the chart is larger than the maximum size of %zu MiB", CHART_UNPACKED_LIMIT / MIB);
    } while (!atomic_compare_exchange_weak(&unpacker->budget, &left, left - size));
    return 0;
}

static int check_file_size(const char *name, uint64_t size, struct error **error)
{
    if (size > CHART_FILE_LIMIT)
        return error_set(error, "chart file \"%s\" is larger than the maximum file size of %zu MiB", name,
                         CHART_FILE_LIMIT / MIB);
    return 0;
}

static void add_file(struct chart_files *out, struct arena *arena, struct chart_file file)
{
    const struct text mark = TEXT("\xEF\xBB\xBF");
    if (text_has_prefix(file.contents, mark))
        file.contents = text_from(file.contents, mark.length);
    vector_push(arena, out, file);
}

/* The processors share the reading of a folder that has so many entries. */
#define LARGE_FOLDER 16

struct walk {
    struct unpacker *unpacker;
    struct arena *arena;
    struct chart_files *files;
    struct ignore_rules rules;
    const char *root;
    bool is_a_share; /* which is not divided again */
};

/* The folders that lead to the one being read, by which a link back to one of them is noticed. */
struct ancestor {
    const struct stat *status;
    const struct ancestor *outer;
};

static int walk_folder(struct walk *walk, const char *name, const struct ancestor *folder, struct error **error);

static int walk_entry(struct walk *walk, const char *name, const struct ancestor *folder, struct error **error)
{
    struct arena *arena = walk->arena;
    const char *path = arena_printf(arena, "%s/%s", walk->root, name);
    if (walk->unpacker->skips_hidden && path_base(text_of(name)).data[0] == '.')
        return 0;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (ignore_matches(&walk->rules, text_of(name), exists && S_ISDIR(status.st_mode)))
        return 0;
    if (!exists && stat(path, &status) < 0)
        return error_set_errno(error, "cannot read %s", path);
    /* Each entry costs what its tar header would, so that links cannot multiply empty files without end. */
    if (spend(walk->unpacker, 512, error) < 0)
        return -1;
    if (S_ISDIR(status.st_mode))
        return walk_folder(walk, name, &(struct ancestor){ &status, folder }, error);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "cannot load irregular file %s as it has file mode type bits set", path);

    struct chart_file file = { name, .modified = timestamp_local(status.st_mtim.tv_sec, status.st_mtim.tv_nsec) };
    if (check_file_size(name, status.st_size, error) < 0 || spend(walk->unpacker, status.st_size, error) < 0 ||
        file_read(&file.contents, arena, path, CHART_FILE_LIMIT, error) < 0)
        return -1;
    add_file(walk->files, arena, file);
    return 0;
}

struct shares {
    const struct walk *walk;
    const struct ancestor *folder;
    const struct strings *names;
    struct chart_files *files; /* for each name */
};

static int walk_share(size_t index, struct arena *arena, void *context, struct error **error)
{
    const struct shares *shares = context;
    struct walk walk = *shares->walk;
    walk.arena = arena;
    walk.files = &shares->files[index];
    walk.is_a_share = true;
    return walk_entry(&walk, shares->names->items[index], shares->folder, error);
}

static int walk_together(struct walk *walk, const struct strings *names, const struct ancestor *folder,
                         struct error **error)
{
    struct shares shares = { walk, folder, names, arena_calloc(walk->arena, names->count, sizeof *shares.files) };
    if (parallel_each(walk->arena, names->count, walk_share, &shares, error) < 0)
        return -1;
    for (size_t i = 0; i < names->count; i++)
        vector_each(file, &shares.files[i])
            vector_push(walk->arena, walk->files, *file);
    return 0;
}

static int walk_folder(struct walk *walk, const char *name, const struct ancestor *folder, struct error **error)
{
    struct arena *arena = walk->arena;
    const char *path = arena_printf(arena, "%s/%s", walk->root, name);
    for (const struct ancestor *outer = folder->outer; outer; outer = outer->outer)
        if (outer->status->st_dev == folder->status->st_dev && outer->status->st_ino == folder->status->st_ino)
            return error_set(error, "%s is a symbolic link to a folder that contains it", path);

    struct strings entries = { 0 };
    if (folder_list(&entries, arena, path, error) < 0)
        return -1;
    vector_each(entry, &entries)
        *entry = path_join(arena, name, *entry);
    if (entries.count >= LARGE_FOLDER && !walk->is_a_share)
        return walk_together(walk, &entries, folder, error);
    vector_each(entry, &entries)
        if (walk_entry(walk, *entry, folder, error) < 0)
            return -1;
    return 0;
}

int unpack_folder(struct chart_files *out, struct unpacker *unpacker, const char *path, struct error **error)
{
    struct arena *arena = unpacker->arena;
    struct walk walk = { unpacker, arena, out, .root = path };
    struct stat status;
    if (stat(path, &status) < 0)
        return error_set_errno(error, "cannot read %s", path);

    struct text rules = TEXT("");
    const char *rules_path = arena_printf(arena, "%s/.helmignore", path);
    if (file_exists(rules_path) && file_read(&rules, arena, rules_path, CHART_FILE_LIMIT, error) < 0)
        return -1;
    if (ignore_parse(&walk.rules, arena, utf8_from_file(arena, rules), error) < 0)
        return -1;
    return walk_folder(&walk, "", &(struct ancestor){ .status = &status }, error);
}

/* An archive made on Windows may separate with backslashes. */
static int name_within_chart(const char **out, struct arena *arena, struct text entry_name, struct error **error)
{
    char *whole = arena_string(arena, entry_name);
    for (char *byte = whole; (byte = strchr(byte, '\\'));)
        *byte = '/';
    if (string_equal(whole, "Chart.yaml"))
        return error_set(error, "Chart.yaml is at the top of the archive, and not in the chart's folder");

    const char *slash = strchr(whole, '/');
    const char *name = path_clean(arena, text_of(slash ? slash + 1 : ""));
    if (name[0] == '/')
        return error_set(error, "chart illegally contains absolute paths: \"%s\"", whole);
    if (string_equal(name, "."))
        return error_set(error, "chart illegally contains content outside the base directory: \"%s\"", whole);
    if (strncmp(name, "..", 2) == 0)
        return error_set(error, "chart illegally references parent directory: \"%s\"", whole);
    if (ascii_is_letter(name[0]) && strncmp(name + 1, ":/", 2) == 0)
        return error_set(error, "chart contains illegally named files: \"%s\"", whole);
    *out = name;
    return 0;
}

int unpack_archive(struct chart_files *out, struct unpacker *unpacker, struct text archive, struct error **error)
{
    struct arena *arena = unpacker->arena;
    cleanup_buffer struct buffer unpacked = { 0 };
    if (gzip_decompress(&unpacked, archive, unpacker->budget, error) < 0) {
        if (unpacked.length <= unpacker->budget)
            return -1;
        error_clear(error);
    }
    if (spend(unpacker, unpacked.length, error) < 0)
        return -1;

    struct text rest = buffer_finish(&unpacked, arena);
    struct tar_entry entry;
    int found;
    while ((found = tar_next(&entry, &rest, arena, error)) > 0) {
        if (entry.type == TAR_FOLDER)
            continue;
        struct chart_file file = { .contents = entry.contents, .modified = timestamp_local(entry.modified, 0) };
        if (name_within_chart(&file.name, arena, entry.name, error) < 0 ||
            check_file_size(file.name, file.contents.length, error) < 0)
            return -1;
        add_file(out, arena, file);
    }
    if (found == 0 && out->count == 0)
        return error_set(error, "no files in chart archive");
    return found;
}

int unpack_path(struct chart_files *out, struct unpacker *unpacker, const char *path, struct error **error)
{
    if (folder_exists(path))
        return unpack_folder(out, unpacker, path, error);

    cleanup_arena struct arena *scratch = arena_new();
    struct text archive;
    if (file_read(&archive, scratch, path, CHART_UNPACKED_LIMIT, error) < 0)
        return -1;
    if (!gzip_is_compressed(archive))
        return error_set(error, "file '%s' does not appear to be a gzipped archive", path);
    if (unpack_archive(out, unpacker, archive, error) < 0)
        return error_wrap(error, "unable to load chart archive %s", path);
    return 0;
}
