/* The --set flags: the first byte chooses the syntax. */
#include "chart/set.h"

static int read_name(struct text *out, UNUSED struct arena *arena, const char *path, UNUSED const void *context,
                     UNUSED struct error **error)
{
    *out = text_of(path);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    cleanup_arena struct arena *arena = arena_new();
    cleanup_error struct error *error = NULL;
    struct text assignments = { (const char *)data + 1, size - 1 };
    set_apply(map_new(arena), assignments, data[0] % (SET_LITERAL + 1), &(struct set_reader){ read_name }, &error);
    return 0;
}
