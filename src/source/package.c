#include "source/package.h"

#include "base/file.h"
#include "base/gzip.h"
#include "base/tar.h"

const char *package_file_name(struct arena *arena, const struct chart *chart)
{
    return arena_printf(arena, "%s-%s.tgz", chart->name, chart->version);
}

struct text package_archive(struct arena *arena, const struct chart *chart)
{
    cleanup_buffer struct buffer archive = { 0 }, compressed = { 0 };
    vector_each(file, &chart->raw) {
        struct text name = text_of(path_join(arena, chart->name, file->name));
        tar_add_file(&archive, &(struct tar_entry){ TAR_FILE, name, file->contents, file->modified.seconds });
    }
    tar_end(&archive);
    gzip_compress(&compressed, buffer_text(&archive), GZIP_SMALL);
    return buffer_finish(&compressed, arena);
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
