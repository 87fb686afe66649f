#include "cli/style.h"

void style_add(struct buffer *out, enum style style, struct text text)
{
    static const struct {
        int on, off;
    } codes[] = {
        [STYLE_BOLD] = { 1, 22 }, [STYLE_DIM] = { 2, 22 },     [STYLE_GOOD] = { 32, 0 },
        [STYLE_BAD] = { 31, 0 },  [STYLE_WARNING] = { 33, 0 }, [STYLE_BUSY] = { 36, 0 },
    };
    if (style != STYLE_PLAIN && text.length)
        buffer_printf(out, "\033[%dm%.*s\033[%dm", codes[style].on, TEXT_ARG(text), codes[style].off);
    else
        buffer_add(out, text);
}
