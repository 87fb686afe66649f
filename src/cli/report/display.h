/* display.h: the ways to show progress on standard error. Neither minds if writing fails. */
#pragma once

#include "cli/report/timeline.h"

struct display {
    /* Called once `timeline` has taken the event in. `item` is the one that it is about, or NULL. */
    void (*show)(struct display *display, const struct event *event, struct timeline_item *item);
    /* Ends the showing of an operation, and leaves standard error ready for ordinary lines or the next one. */
    void (*finish)(struct display *display);
};

/* Both live in the arena of `timeline`. */

/* A line for each change of state, for logs and CI. Unless `verbose`, a crowd of objects is summed up. */
struct display *plain_display_new(struct timeline *timeline, struct loop *loop, bool verbose);

/* A view that is redrawn in place, for a terminal. Logs and warnings scroll above it. */
struct display *live_display_new(struct timeline *timeline, struct loop *loop, bool color);
