#include "cli/plan_file.h"

#include "base/file.h"
#include "release/saved/envelope.h"

#include <stdlib.h>
#include <sys/stat.h>

#define LARGEST_PLAN (256 * MIB)

/* A CI job that lacks a secret often gets an empty variable, and must not go on without encryption. */
static int read_key(const char **out, struct error **error)
{
    *out = getenv(PLAN_KEY_VARIABLE);
    return *out && !**out ? error_set(error, PLAN_KEY_VARIABLE " is empty; give it the key, or unset it") : 0;
}

int plan_file_check(const char *path, struct error **error)
{
    /* Writing replaces what has the name, which must not happen to /dev/stdout. */
    struct stat status;
    if (!*path || string_equal(path, "-") || (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return error_set_code(error, ERROR_USAGE, "--out needs the name of an ordinary file, and \"%s\" is not one",
                              path);
    return read_key(&(const char *){ NULL }, error);
}

int plan_file_write(const char *path, const struct saved_plan *plan, struct error **error)
{
    cleanup_buffer struct buffer file = { 0 };
    const char *key;
    if (read_key(&key, error) < 0 || saved_plan_write(&file, plan, key, error) < 0)
        return -1;
    return file_write(path, buffer_text(&file), S_IRUSR | S_IWUSR, error);
}

int plan_file_read(struct saved_plan *out, struct arena *arena, const char *path, struct error **error)
{
    const char *key;
    struct text file;
    if (read_key(&key, error) < 0 || file_read(&file, arena, path, LARGEST_PLAN, error) < 0)
        return -1;
    return saved_plan_read(out, arena, file, key, error) < 0 ? error_wrap(error, "cannot apply %s", path) : 0;
}
