/* loop.h: the event loop: transfers, timers and signals. A loop belongs to one thread.
 *
 * Code that waits is written straight: start the work, then turn the loop until it is done.
 * Callbacks run inside loop_turn(), never inside the call that registered them, and never turn the loop themselves. */
#pragma once

#include "base/clock.h"

struct loop;

struct loop *loop_new(void);
/* Transfers and timers that are left are dropped without their callbacks. */
void loop_free(struct loop *loop);
DEFINE_CLEANUP(struct loop, loop_free)
#define cleanup_loop CLEANUP(loop_free)

/* Sleeps until something happens or the monotonic `deadline` passes (which may be NEVER), and runs what is due. */
void loop_turn(struct loop *loop, int64_t deadline);

/* Makes the present or next loop_turn() return. The only call here that another thread may make. */
void loop_wake(struct loop *loop);

/* Embed one in whatever it serves, zeroed, and stop it before that is freed. */
struct timer {
    void (*fire)(void *context);
    void *context;
    /* private */
    int64_t due;
    struct timer *next, *previous;
};

/* Fires once, at the monotonic time `due`. Starting a running timer moves it; stopping an idle one does nothing. */
void timer_start(struct timer *timer, struct loop *loop, int64_t due);
/* Fires once, in the next turn that loop_wake() or a signal causes. */
void timer_start_on_wake(struct timer *timer, struct loop *loop);
void timer_stop(struct timer *timer);

/* A `due` that is always past: the timer fires in the next turn, which does not sleep. */
#define AT_ONCE 0

/* From now on the first SIGINT or SIGTERM only wakes the loop, and a second ends the program with status 1. */
void loop_catch_signals(struct loop *loop);
/* The signal that has arrived, or 0. */
int loop_signal(const struct loop *loop);
/* When it arrived, be it acknowledged or not; NEVER if none has. */
int64_t loop_signal_time(const struct loop *loop);
/* Makes loop_signal() 0 for good, so that only a second signal cuts cleaning up short, whenever the first comes. */
void loop_acknowledge_signal(struct loop *loop);

/* For http.c: the loop's connections. Only the first call sets libcurl up. */
struct pool *loop_pool(struct loop *loop);
