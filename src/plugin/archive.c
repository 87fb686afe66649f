#include "plugin/archive.h"

#include "base/file.h"
#include "base/gzip.h"
#include "base/tar.h"
#include "plugin/plugin.h"

#define WAY_OUT "if you trust the archive, unpack it and install the folder"

struct member {
    const char *name;
    struct tar_entry entry;
};

struct members {
    struct member *items;
    size_t count, capacity;
};

/* An archive made on Windows may separate with backslashes. */
static int clean_name(const char **out, struct arena *arena, struct text entry_name, struct error **error)
{
    char *whole = arena_string(arena, entry_name);
    for (char *byte = whole; (byte = strchr(byte, '\\'));)
        *byte = '/';
    if (whole[0] == '/' || (ascii_is_letter(whole[0]) && strncmp(whole + 1, ":/", 2) == 0))
        return error_set(error, "the archive illegally contains an absolute path: \"%s\"", whole);
    for (struct text rest = text_of(whole), part; text_split(&part, &rest, '/');) {
        if (text_is(part, ".."))
            return error_set(error, "the archive illegally references a parent directory: \"%s\"", whole);
    }
    *out = path_clean(arena, text_of(whole));
    return 0;
}

static int read_members(struct members *out, struct arena *arena, struct text tar, size_t file_limit,
                        struct error **error)
{
    struct member member;
    int found;
    while ((found = tar_next(&member.entry, &tar, arena, error)) > 0) {
        if (clean_name(&member.name, arena, member.entry.name, error) < 0)
            return -1;
        if (member.entry.type == TAR_OTHER)
            return error_set(error, "the archive illegally contains a link or a special file: \"%s\"", member.name);
        if (!member.entry.is_executable && member.entry.contents.length > file_limit)
            return error_set_code(error, ERROR_TOO_LARGE,
                                  "\"%s\" is larger than the maximum file size of %zu MiB, and is no program; " WAY_OUT,
                                  member.name, file_limit / MIB);
        vector_push(arena, out, member);
    }
    return found;
}

/* "" or "FOLDER/". */
static struct text find_root(const struct members *members)
{
    struct text root = TEXT("");
    vector_each(member, members) {
        const char *slash = strchr(member->name, '/');
        if (string_equal(member->name, PLUGIN_FILE))
            return TEXT("");
        if (slash && string_equal(slash + 1, PLUGIN_FILE) && !root.length)
            root = (struct text){ member->name, (size_t)(slash + 1 - member->name) };
    }
    return root;
}

static int write_member(const char *path, const struct tar_entry *entry, struct error **error)
{
    if (entry->type == TAR_FOLDER)
        return folder_create(path, error);
    return file_write(path, entry->contents, entry->is_executable ? 0755 : 0644, error);
}

int plugin_unpack(const char *folder, struct text archive, size_t limit, size_t file_limit, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer unpacked = { 0 };
    struct text tar = archive;
    if (gzip_is_compressed(archive)) {
        if (gzip_decompress(&unpacked, archive, limit, error) < 0 && unpacked.length <= limit)
            return -1;
        tar = buffer_text(&unpacked);
    }
    if (tar.length > limit) {
        error_clear(error);
        return error_set_code(error, ERROR_TOO_LARGE,
                              "the archive is larger than the maximum size of %zu MiB; " WAY_OUT, limit / MIB);
    }

    struct members members = { 0 };
    if (read_members(&members, arena, tar, file_limit, error) < 0)
        return -1;
    const struct text root = find_root(&members);
    vector_each(member, &members) {
        struct text name = text_of(member->name);
        if (text_take(&name, root) && write_member(path_join(arena, folder, name.data), &member->entry, error) < 0)
            return -1;
    }
    return 0;
}
