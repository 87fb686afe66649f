#include "base/file.h"

#include "base/buffer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Stops one byte past `limit`. */
static int read_all(struct buffer *out, int descriptor, size_t limit)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        buffer_reserve(out, MIN((size_t)status.st_size, limit) + 1);
    while (out->length <= limit) {
        char *end = buffer_reserve(out, 1);
        ssize_t count = read(descriptor, end, out->capacity - out->length - 1);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR)
            return -1;
        out->length += (size_t)MAX(count, 0);
    }
    return 0;
}

int file_read(struct text *out, struct arena *arena, const char *path, size_t limit, struct error **error)
{
    bool is_input = string_equal(path, "-");
    const char *name = is_input ? "standard input" : path;
    int descriptor = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_set_errno(error, "open %s", name);

    cleanup_buffer struct buffer contents = { 0 };
    int result = read_all(&contents, descriptor, limit) < 0 ? error_set_errno(error, "read %s", name) : 0;
    if (!is_input)
        close(descriptor);
    if (result < 0)
        return -1;
    if (contents.length > limit)
        return error_set(error, "%s is larger than the limit of %g MiB", name, (double)limit / (double)MIB);
    *out = buffer_finish(&contents, arena);
    return 0;
}

int file_write_all(int descriptor, struct text bytes)
{
    while (bytes.length) {
        ssize_t count = write(descriptor, bytes.data, bytes.length);
        if (count < 0 && errno == EAGAIN) /* some CI runners hand over a pipe that does not block */
            poll(&(struct pollfd){ descriptor, POLLOUT }, 1, -1);
        else if (count < 0 && errno != EINTR)
            return -1;
        bytes = text_from(bytes, (size_t)MAX(count, 0));
    }
    return 0;
}

static int write_and_close(int descriptor, struct text contents, mode_t mode)
{
    if (fchmod(descriptor, mode) == 0 && file_write_all(descriptor, contents) == 0)
        return close(descriptor);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}

int file_write(const char *path, struct text contents, mode_t mode, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    const char *folder = path_folder(arena, text_of(path));
    if (folder_create(folder, error) < 0)
        return -1;

    char *draft = path_join(arena, folder, ".hookrun-XXXXXX");
    int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return error_set_errno(error, "write %s", path);
    if (write_and_close(descriptor, contents, mode) == 0 && rename(draft, path) == 0)
        return 0;
    error_set_errno(error, "write %s", path);
    unlink(draft);
    return -1;
}

bool file_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

bool folder_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

int folder_list(struct strings *out, struct arena *arena, const char *path, struct error **error)
{
    DIR *folder = opendir(path);
    if (!folder)
        return error_set_errno(error, "open %s", path);
    struct strings names = { 0 };
    for (const struct dirent *entry; (errno = 0, entry = readdir(folder));) {
        if (!string_equal(entry->d_name, ".") && !string_equal(entry->d_name, ".."))
            vector_push(arena, &names, arena_strdup(arena, entry->d_name));
    }
    int result = errno ? error_set_errno(error, "read %s", path) : 0;
    closedir(folder);
    strings_sort(&names);
    vector_each(name, &names)
        vector_push(arena, out, *name);
    return result;
}

int folder_create(const char *path, struct error **error)
{
    if (folder_exists(path))
        return 0;
    cleanup_arena struct arena *arena = arena_new();
    const char *parent = path_folder(arena, text_of(path));
    if (!string_equal(parent, path) && folder_create(parent, error) < 0)
        return -1;
    if (mkdir(path, 0755) < 0 && !(errno == EEXIST && folder_exists(path)))
        return error_set_errno(error, "create folder %s", path);
    return 0;
}

int file_remove_tree(const char *path, struct error **error)
{
    struct stat status;
    if (lstat(path, &status) < 0)
        return errno == ENOENT ? 0 : error_set_errno(error, "remove %s", path);

    if (S_ISDIR(status.st_mode)) {
        cleanup_arena struct arena *arena = arena_new();
        struct strings names = { 0 };
        if (folder_list(&names, arena, path, error) < 0)
            return -1;
        vector_each(name, &names) {
            if (file_remove_tree(arena_printf(arena, "%s/%s", path, *name), error) < 0)
                return -1;
        }
    }
    return remove(path) < 0 ? error_set_errno(error, "remove %s", path) : 0;
}
