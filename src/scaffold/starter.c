#include "scaffold/starter.h"

#include "base/embedded.h"
#include "base/file.h"
#include "source/package.h"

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

int starter_create(const char *path, struct error **error)
{
    struct text name = path_base(text_of(path));
    if (!is_valid_name(name))
        return error_set(error,
                         "\"%.*s\" will not do as a chart's name: use at most %d letters, digits, dashes, dots and "
                         "underscores, with a letter or digit at each end",
                         TEXT_ARG(name), MAX_NAME_LENGTH);

    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer contents = { 0 };
    struct chart_files files = { 0 };
    for (const struct embedded_file *file = starter_files; file->name; file++) {
        buffer_add_replacing(&contents, file->contents, TEXT("starter"), name);
        vector_push(arena, &files, (struct chart_file){ file->name, buffer_finish(&contents, arena) });
    }
    return package_write_folder(path, &files, error);
}
