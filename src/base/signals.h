/* signals.h: what SIGINT and SIGTERM do to the program. They end it, unless they are caught or put off here. */
#pragma once

#include "base/pipe.h"

/* From now on the first of them only rings `bell`, and a second ends the program with status 1. Call it again with NULL
 * before that bell is closed. */
void signals_catch(const struct pipe *bell);
bool signals_are_caught(void);

/* The signal that has arrived, or 0. */
int signals_pending(void);
/* When it did, by the monotonic clock; NEVER if none has. */
int64_t signals_arrival(void);

/* Between these two a signal does not end the program, so that a thread can first end what it has started. Gives a bell
 * that the signal rings, for good. If signals are not caught, the last thread to resume dies of it. */
const struct pipe *signals_put_off(void);
void signals_resume(void);
