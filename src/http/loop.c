#include "http/loop.h"

#include "base/memory.h"
#include "base/signals.h"
#include "http/pool.h"

#include <limits.h>
#include <poll.h>

/* Timers are kept in rings, each headed by a timer that never fires, so that one can leave without knowing its ring. */
struct loop {
    struct timer timers;   /* earliest first */
    struct timer sleepers; /* waiting for a wake */
    struct pool *pool;
    struct pipe bell;
    bool catches_signals, winding_up;
};

static void ring_init(struct timer *ring)
{
    ring->next = ring->previous = ring;
}

static bool ring_is_empty(const struct timer *ring)
{
    return ring->next == ring;
}

static void insert_after(struct timer *place, struct timer *timer)
{
    timer->previous = place;
    timer->next = place->next;
    place->next->previous = timer;
    place->next = timer;
}

void timer_stop(struct timer *timer)
{
    if (!timer->next)
        return;
    timer->previous->next = timer->next;
    timer->next->previous = timer->previous;
    timer->next = timer->previous = NULL;
}

/* The last timer that is due no later than `due`, sought from the end that is nearer in time. */
static struct timer *find_place(struct timer *ring, int64_t due)
{
    struct timer *place = ring;
    if (due - ring->next->due < ring->previous->due - due) {
        while (place->next != ring && place->next->due <= due)
            place = place->next;
        return place;
    }
    for (place = ring->previous; place != ring && place->due > due;)
        place = place->previous;
    return place;
}

void timer_start(struct timer *timer, struct loop *loop, int64_t due)
{
    timer_stop(timer);
    timer->due = MAX(due, clock_monotonic());
    insert_after(find_place(&loop->timers, timer->due), timer);
}

void timer_start_on_wake(struct timer *timer, struct loop *loop)
{
    timer_stop(timer);
    timer->due = AT_ONCE;
    insert_after(loop->sleepers.previous, timer);
}

static void move_due(struct timer *to, struct timer *from, int64_t now)
{
    while (!ring_is_empty(from) && from->next->due <= now) {
        struct timer *timer = from->next;
        timer_stop(timer);
        insert_after(to->previous, timer);
    }
}

/* Those that are due are set apart first, so that one which restarts itself cannot keep the turn from ending. */
static void fire_timers(struct loop *loop, bool woken)
{
    struct timer due;
    ring_init(&due);
    move_due(&due, &loop->timers, clock_monotonic());
    if (woken)
        move_due(&due, &loop->sleepers, NEVER);
    while (!ring_is_empty(&due)) {
        struct timer *timer = due.next;
        timer_stop(timer);
        timer->fire(timer->context);
    }
}

struct loop *loop_new(void)
{
    struct loop *loop = xcalloc(1, sizeof(*loop));
    ring_init(&loop->timers);
    ring_init(&loop->sleepers);
    loop->bell = bell_open();
    return loop;
}

void loop_free(struct loop *loop)
{
    if (!loop)
        return;
    if (loop->catches_signals)
        signals_catch(NULL);
    pool_free(loop->pool);
    while (!ring_is_empty(&loop->timers))
        timer_stop(loop->timers.next);
    while (!ring_is_empty(&loop->sleepers))
        timer_stop(loop->sleepers.next);
    pipe_close(&loop->bell);
    free(loop);
}

struct pool *loop_pool(struct loop *loop)
{
    if (!loop->pool)
        loop->pool = pool_new();
    return loop->pool;
}

/* Returns whether the loop was woken. */
static bool sleep_until(struct loop *loop, int64_t deadline)
{
    int64_t now = clock_monotonic();
    int timeout = deadline <= now ? 0 : (int)MIN(deadline - now, INT_MAX);
    struct pollfd wake = { .fd = loop->bell.reader, .events = POLLIN };
    bool woken = loop->pool ? pool_wait(loop->pool, wake.fd, timeout) : poll(&wake, 1, timeout) > 0;
    if (woken)
        bell_reset(&loop->bell);
    return woken;
}

void loop_turn(struct loop *loop, int64_t deadline)
{
    if (!ring_is_empty(&loop->timers))
        deadline = MIN(deadline, loop->timers.next->due);
    bool woken = sleep_until(loop, deadline);
    if (loop->pool)
        pool_run(loop->pool);
    fire_timers(loop, woken);
    if (loop->pool)
        pool_flush(loop->pool);
}

void loop_wake(struct loop *loop)
{
    bell_ring(&loop->bell);
}

void loop_catch_signals(struct loop *loop)
{
    loop->catches_signals = true;
    signals_catch(&loop->bell);
}

int loop_signal(const struct loop *loop)
{
    return loop->catches_signals && !loop->winding_up ? signals_pending() : 0;
}

int64_t loop_signal_time(const struct loop *loop)
{
    return loop->catches_signals ? signals_arrival() : NEVER;
}

void loop_acknowledge_signal(struct loop *loop)
{
    loop->winding_up = true;
}
