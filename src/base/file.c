#include "base/file.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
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

static int write_contents(int descriptor, const struct file_change *change)
{
    if (!change->original)
        return file_write_all(descriptor, change->contents);
    if (fseek(change->original, 0, SEEK_SET) < 0)
        return -1;
    char bytes[64 * KIB];
    while (!feof(change->original)) {
        size_t count = fread(bytes, 1, sizeof(bytes), change->original);
        if (ferror(change->original) || file_write_all(descriptor, (struct text){ bytes, count }) < 0)
            return -1;
    }
    return 0;
}

static int write_and_close(int descriptor, const struct file_change *change)
{
    if (fchmod(descriptor, change->mode) == 0 && write_contents(descriptor, change) == 0)
        return close(descriptor);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}

/* A file that has been written beside the one that it will replace. */
struct draft {
    char *path; /* NULL once it has */
    const char *target;
};

static void discard_draft(void *context)
{
    const struct draft *draft = context;
    if (draft->path)
        unlink(draft->path);
}

static void follow_existing_file(struct file_change *change, struct arena *arena)
{
    struct stat status;
    change->path = path_real(arena, change->path);
    change->mode = stat(change->path, &status) == 0 ? status.st_mode & 0777 : 0644;
}

/* The draft goes with `arena`. */
static int write_draft(struct draft *draft, struct arena *arena, struct file_change change, struct error **error)
{
    if (!change.mode)
        follow_existing_file(&change, arena);
    const char *folder = path_folder(arena, text_of(change.path));
    if (folder_create(folder, error) < 0)
        return -1;
    if (folder_exists(change.path))
        return error_set(error, "write %s: it is a folder", change.path);

    *draft = (struct draft){ path_join(arena, folder, ".hookrun-XXXXXX"), change.path };
    int descriptor = mkostemp(draft->path, O_CLOEXEC);
    if (descriptor >= 0)
        arena_defer(arena, discard_draft, draft);
    if (descriptor < 0 || write_and_close(descriptor, &change) < 0)
        return error_set_errno(error, "write %s", change.path);
    return 0;
}

int file_write_together(const struct file_changes *changes, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct draft *drafts = arena_calloc(arena, changes->count, sizeof(*drafts));
    for (size_t i = 0; i < changes->count; i++) {
        if (write_draft(&drafts[i], arena, changes->items[i], error) < 0)
            return -1;
    }
    for (size_t i = 0; i < changes->count; i++) {
        if (rename(drafts[i].path, drafts[i].target) < 0)
            return error_set_errno(error, "write %s", drafts[i].target);
        drafts[i].path = NULL;
    }
    return 0;
}

int file_write(const char *path, struct text contents, mode_t mode, struct error **error)
{
    return file_write_together(&(struct file_changes){ &(struct file_change){ path, contents, mode }, 1 }, error);
}

static const char *temporary_folder(void)
{
    const char *variable = environment_get("TMPDIR");
    return variable ? variable : "/tmp";
}

int file_open_temporary(FILE **out, struct error **error)
{
    const char *folder = temporary_folder();
    cleanup_free char *path = xprintf("%s/hookrun-XXXXXX", folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
#ifdef MFD_CLOEXEC
    else /* a container may have no folder to write to */
        descriptor = memfd_create("hookrun", MFD_CLOEXEC);
#endif
    if (descriptor < 0)
        return error_set_errno(error, "create a temporary file in %s", folder);
    *out = must_allocate(fdopen(descriptor, "w+b"));
    return 0;
}

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

int file_lock(struct arena *arena, const char *path, struct error **error)
{
    if (folder_create(path_folder(arena, text_of(path)), error) < 0)
        return -1;
    int *descriptor = arena_make(arena, int);
    *descriptor = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    if (*descriptor < 0)
        return error_set_errno(error, "open %s", path);
    arena_defer(arena, close_descriptor, descriptor);
    return flock(*descriptor, LOCK_EX) < 0 ? error_set_errno(error, "lock %s", path) : 0;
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

const char *path_real(struct arena *arena, const char *path)
{
    cleanup_free char *real = realpath(path, NULL);
    return real ? arena_strdup(arena, real) : path;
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

static void remove_quietly(void *path)
{
    file_remove_tree(path, NULL);
}

int folder_create_temporary(const char **out, struct arena *arena, struct error **error)
{
    char *path = arena_printf(arena, "%s/hookrun-XXXXXX", temporary_folder());
    if (!mkdtemp(path))
        return error_set_errno(error, "create a temporary folder in %s", temporary_folder());
    arena_defer(arena, remove_quietly, path);
    *out = path;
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
