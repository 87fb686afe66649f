/* pipe.h: pipes that other programs do not inherit, and the kind of them that wakes a poll(2). */
#pragma once

#include "base/macros.h"

/* An end that is closed is -1. */
struct pipe {
    int reader, writer;
};

#define PIPE_CLOSED ((struct pipe){ -1, -1 })

/* On failure returns -1 with errno set. */
int pipe_open(struct pipe *out);
void pipe_close_end(int *descriptor);
void pipe_close(struct pipe *pipe);

/* A bell's reader is readable from the time that it is rung until it is reset. Failing to make one ends the program. */
struct pipe bell_open(void);
/* For any thread, and for signal handlers. */
void bell_ring(const struct pipe *bell);
void bell_reset(const struct pipe *bell);
