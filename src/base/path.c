#include "base/path.h"

#include "base/buffer.h"

/* The offset just past the last slash; 0 if there is none. */
static size_t last_name_start(struct text path)
{
    size_t start = path.length;
    while (start > 0 && path.data[start - 1] != '/')
        start--;
    return start;
}

struct text path_clean_text(struct arena *arena, struct text path)
{
    bool absolute = text_has_prefix(path, TEXT("/"));
    struct text *names = arena_calloc(arena, path.length / 2 + 1, sizeof *names);
    size_t count = 0;
    for (struct text rest = path, name; text_split(&name, &rest, '/');) {
        bool up = text_is(name, "..");
        if (up && count && !text_is(names[count - 1], ".."))
            count--;
        else if (name.length && !text_is(name, ".") && !(up && absolute))
            names[count++] = name;
    }

    cleanup_buffer struct buffer out = { 0 };
    for (size_t i = 0; i < count; i++) {
        if (i || absolute)
            buffer_add_byte(&out, '/');
        buffer_add(&out, names[i]);
    }
    return count ? buffer_finish(&out, arena) : text_of(absolute ? "/" : ".");
}

char *path_clean(struct arena *arena, struct text path)
{
    return arena_string(arena, path_clean_text(arena, path));
}

char *path_join(struct arena *arena, const char *folder, const char *name)
{
    if (!*folder && !*name)
        return arena_strdup(arena, "");
    return path_clean(arena, text_of(*folder ? arena_printf(arena, "%s/%s", folder, name) : name));
}

struct text path_folder_text(struct arena *arena, struct text path)
{
    return path_clean_text(arena, text_slice(path, 0, last_name_start(path)));
}

char *path_folder(struct arena *arena, struct text path)
{
    return arena_string(arena, path_folder_text(arena, path));
}

struct text path_base(struct text path)
{
    if (path.length == 0)
        return TEXT(".");
    while (text_has_suffix(path, TEXT("/")))
        path.length--;
    return path.length ? text_from(path, last_name_start(path)) : TEXT("/");
}

struct text path_extension(struct text path)
{
    for (size_t i = path.length, start = last_name_start(path); i > start; i--) {
        if (path.data[i - 1] == '.')
            return text_from(path, i - 1);
    }
    return TEXT("");
}
