/* Whatever JSON is read must be written, and read back the same. */
#include "value/json.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer out = { 0 };
    struct value value, reread;
    if (json_read_named(&value, arena, (struct text){ (const char *)data, size }, 0, "fuzz", NULL) < 0)
        return 0;
    if (json_write(&out, value, size % 2 ? JSON_INDENT : JSON_RAW_HTML, NULL) < 0 ||
        json_read(&reread, arena, buffer_text(&out), 0, NULL) < 0 || !value_equal(value, reread))
        abort();
    return 0;
}
