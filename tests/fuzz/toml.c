/* Whatever TOML is read and written must be read again. */
#include "value/toml.h"

#include <stdlib.h>

static struct value as_seconds(UNUSED struct arena *arena, struct timestamp time, UNUSED const char *zone)
{
    return value_int64(time.seconds);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer out = { 0 };
    struct map *map;
    if (toml_read(&map, arena, (struct text){ (const char *)data, size }, as_seconds, NULL) == 0 &&
        toml_write(&out, value_map(map), NULL) == 0 && toml_read(&map, arena, buffer_text(&out), as_seconds, NULL) < 0)
        abort();
    return 0;
}
