/* screen.h: a block of rows at the foot of the terminal on standard error, redrawn in place while other text scrolls
 * above it. No mode of the terminal is ever changed and the cursor rests below the block, so however the program ends,
 * there is nothing to restore. */
#pragma once

#include "base/vector.h"
#include "cli/output/style.h"

/* Set `color` and zero the rest. */
struct screen {
    bool color;
    size_t columns, rows; /* as of screen_begin() */
    size_t column;        /* in the row that is being drawn */

    /* private */
    struct buffer above, block, shown;
    VECTOR(size_t) widths; /* of the block's rows */
    size_t rows_to_erase, shown_columns;
};

/* Whether standard error is a terminal on which a block can be redrawn. */
bool screen_can_redraw(void);

void screen_free(struct screen *screen);

/* Adds text that will scroll, when the block is next drawn. Returns how many bytes of it are waiting. */
size_t screen_add_above(struct screen *screen, enum style style, struct text text);

/* Drawing the block. Text is made harmless, and cut to fit its row. */
void screen_begin(struct screen *screen);
/* Returns what did not fit. With `wrap` the cut is between words, and otherwise it is marked. */
struct text screen_add(struct screen *screen, enum style style, struct text text, bool wrap);
void screen_pad(struct screen *screen, size_t column);
void screen_end_row(struct screen *screen);
void screen_flush(struct screen *screen);

/* Leaves the block where it is, as part of what scrolls. */
void screen_keep(struct screen *screen);
