#include "cli/output/style.h"

#include "base/utf8.h"

void style_add(struct buffer *out, enum style style, struct text text)
{
    static const struct {
        int on, off;
    } codes[] = {
        [STYLE_BOLD] = { 1, 22 }, [STYLE_DIM] = { 2, 22 },     [STYLE_GOOD] = { 32, 0 },
        [STYLE_BAD] = { 31, 0 },  [STYLE_WARNING] = { 33, 0 }, [STYLE_BUSY] = { 36, 0 },
    };
    bool is_styled = style != STYLE_PLAIN && text.length;
    if (is_styled)
        buffer_printf(out, "\033[%dm", codes[style].on);
    utf8_add_printable(out, text);
    if (is_styled)
        buffer_printf(out, "\033[%dm", codes[style].off);
}
