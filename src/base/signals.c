#include "base/signals.h"

#include "base/clock.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* A signal handler can reach nothing but globals. */
static struct {
    atomic_int pending, count, put_off;
    atomic_bool caught;
    _Atomic int64_t arrival;
    const struct pipe *_Atomic catchers_bell, *_Atomic lasting_bell;
} signals = { .arrival = NEVER };

static void die_if_due(void)
{
    if (!signals.pending || signals.caught || signals.put_off)
        return;
    signal(signals.pending, SIG_DFL);
    kill(getpid(), signals.pending);
    /* Still here: the signal is blocked, or we are a container's first process, which it does not end. */
    _exit(128 + signals.pending);
}

static void ring_if_there(const struct pipe *bell)
{
    if (bell)
        bell_ring(bell);
}

static void on_signal(int number)
{
    if (signals.count++ > 0)
        _exit(1);
    signals.arrival = clock_monotonic();
    signals.pending = number;
    ring_if_there(signals.catchers_bell);
    ring_if_there(signals.lasting_bell);
    die_if_due();
}

static void handle(int number, bool even_if_ignored)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN && !even_if_ignored)
        return;
    /* Without SA_NODEFER the signal would be blocked while the handler sends it again. */
    action = (struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART | SA_NODEFER };
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void signals_catch(const struct pipe *bell)
{
    signals.catchers_bell = bell;
    signals.caught = true;
    handle(SIGINT, true);
    handle(SIGTERM, true);
}

bool signals_are_caught(void)
{
    return signals.caught;
}

int signals_pending(void)
{
    return signals.pending;
}

int64_t signals_arrival(void)
{
    return signals.arrival;
}

static void prepare_to_put_off(void)
{
    static struct pipe bell;
    bell = bell_open();
    signals.lasting_bell = &bell;
    if (signals.pending)
        bell_ring(&bell);
    handle(SIGINT, false);
    handle(SIGTERM, false);
}

const struct pipe *signals_put_off(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    signals.put_off++;
    pthread_once(&once, prepare_to_put_off);
    return signals.lasting_bell;
}

void signals_resume(void)
{
    signals.put_off--;
    die_if_due();
}
