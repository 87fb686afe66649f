#include "cli/report/screen.h"

#include "base/file.h"
#include "base/process.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CUT_MARK "..."

/* Some CI systems offer a terminal, but keep all that is written to it. */
bool screen_can_redraw(void)
{
    const char *terminal = environment_get("TERM"), *ci = environment_get("CI");
    bool in_ci = ci && !string_equal(ci, "false") && !string_equal(ci, "0");
    return isatty(STDERR_FILENO) && !string_equal(terminal, "dumb") && !in_ci;
}

void screen_free(struct screen *screen)
{
    buffer_free(&screen->above);
    buffer_free(&screen->block);
    buffer_free(&screen->shown);
    free(screen->widths.items);
}

static void add_styled(struct buffer *out, const struct screen *screen, enum style style, struct text text)
{
    style_add(out, screen->color ? style : STYLE_PLAIN, text);
}

size_t screen_add_above(struct screen *screen, enum style style, struct text text)
{
    add_styled(&screen->above, screen, style, text);
    return screen->above.length;
}

void screen_begin(struct screen *screen)
{
    struct winsize size = { 0 };
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col && size.ws_row;
    screen->columns = known ? size.ws_col : 80;
    screen->rows = known ? size.ws_row : 24;

    /* A terminal that has been narrowed has folded the rows that no longer fit. */
    screen->rows_to_erase = 0;
    vector_each(width, &screen->widths)
        screen->rows_to_erase += *width > screen->columns ? (*width + screen->columns - 1) / screen->columns : 1;
    screen->widths.count = 0;
    screen->block.length = 0;
    screen->column = 0;
}

/* Errs on the wide side, since a row that is wider than reckoned would wrap and be left behind. */
static size_t width_of(uint32_t code_point)
{
    bool is_mark = code_point == 0x2713 || code_point == 0x2717 || (code_point >= 0x2800 && code_point <= 0x28FF);
    return code_point >= 0x1100 && !is_mark ? 2 : 1;
}

static size_t printable_width(struct buffer *scratch, struct text character)
{
    scratch->length = 0;
    utf8_add_printable(scratch, character);
    size_t width = 0;
    for (struct text rest = buffer_text(scratch); rest.length;)
        width += width_of(utf8_next(&rest));
    return width;
}

/* The start of `text` that takes at most `room` columns. */
static struct text fit(size_t *width, struct text text, size_t room)
{
    cleanup_buffer struct buffer scratch = { 0 };
    size_t length = 0;
    *width = 0;
    for (struct text rest = text; rest.length; length = text.length - rest.length) {
        utf8_next(&rest);
        size_t more = printable_width(&scratch, text_slice(text, length, text.length - rest.length));
        if (*width + more > room)
            break;
        *width += more;
    }
    return text_slice(text, 0, length);
}

static struct text whole_words(struct text start)
{
    for (size_t length = start.length; length > start.length / 2; length--)
        if (start.data[length - 1] == ' ')
            return text_slice(start, 0, length);
    return start;
}

struct text screen_add(struct screen *screen, enum style style, struct text text, bool wrap)
{
    /* The last column is left empty: terminals disagree on where the cursor is after it. */
    size_t room = screen->columns - MIN(screen->column + 1, screen->columns), width;
    struct text shown = fit(&width, text, room);
    bool cut = shown.length < text.length, marked = cut && !wrap && room >= strlen(CUT_MARK);
    if (cut)
        shown = fit(&width, wrap ? whole_words(shown) : shown, marked ? room - strlen(CUT_MARK) : room);

    cleanup_buffer struct buffer printable = { 0 };
    utf8_add_printable_line(&printable, shown);
    if (marked)
        buffer_add_string(&printable, CUT_MARK);
    add_styled(&screen->block, screen, style, buffer_text(&printable));
    screen->column += width + (marked ? strlen(CUT_MARK) : 0);
    return text_from(text, shown.length);
}

void screen_pad(struct screen *screen, size_t column)
{
    for (; screen->column < MIN(column, screen->columns - 1); screen->column++)
        buffer_add_byte(&screen->block, ' ');
}

void screen_end_row(struct screen *screen)
{
    buffer_add_byte(&screen->block, '\n');
    vector_push(NULL, &screen->widths, screen->column);
    screen->column = 0;
}

void screen_flush(struct screen *screen)
{
    if (!screen->above.length && screen->columns == screen->shown_columns &&
        text_equal(buffer_text(&screen->block), buffer_text(&screen->shown)))
        return;
    cleanup_buffer struct buffer out = { 0 };
    /* The first row is cleared by itself: tmux takes clearing all from the top left as a cue to save the screen. */
    if (screen->rows_to_erase)
        buffer_printf(&out, "\r\033[%zuA\033[K\033[B\033[J\033[A", screen->rows_to_erase);
    buffer_add(&out, buffer_text(&screen->above));
    buffer_add(&out, buffer_text(&screen->block));
    file_write_all(STDERR_FILENO, buffer_text(&out));

    screen->above.length = screen->shown.length = 0;
    buffer_add(&screen->shown, buffer_text(&screen->block));
    screen->shown_columns = screen->columns;
}

void screen_keep(struct screen *screen)
{
    screen->widths.count = 0;
    screen->shown.length = 0;
}
