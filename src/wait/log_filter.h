/* log_filter.h: makes what a container wrote fit to show and to keep: whole lines of bounded length, with secrets
 * masked and control characters escaped. */
#pragma once

#include "secrets/mask.h"

/* Set the first three fields and zero the rest. */
struct log_filter {
    const struct mask *mask;
    void (*line)(struct text line, void *context);
    void *context;
    struct buffer raw, masked; /* private: the end and the start of an unfinished line */
};

/* Takes a line, or with `partial` a piece of one. A very long line comes out as several. */
void log_filter_add(struct log_filter *filter, struct text piece, bool partial);

/* Passes on what is left of an unfinished line, and frees it. */
void log_filter_finish(struct log_filter *filter);
