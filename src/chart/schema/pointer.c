#include "chart/schema/pointer.h"

void pointer_add(struct buffer *out, struct text step)
{
    buffer_add_byte(out, '/');
    for (size_t i = 0; i < step.length; i++) {
        if (step.data[i] == '~' || step.data[i] == '/')
            buffer_add_string(out, step.data[i] == '~' ? "~0" : "~1");
        else
            buffer_add_byte(out, step.data[i]);
    }
}

struct text pointer_unescape(struct arena *arena, struct text step)
{
    cleanup_buffer struct buffer out = { 0 };
    while (step.length) {
        bool is_slash = text_has_prefix(step, TEXT("~1")), is_escape = is_slash || text_has_prefix(step, TEXT("~0"));
        buffer_add_byte(&out, is_slash ? '/' : step.data[0]);
        step = text_from(step, is_escape ? 2 : 1);
    }
    return buffer_finish(&out, arena);
}
