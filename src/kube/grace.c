#include "kube/grace.h"

#include "kube/exchange.h"

#define WHOLE_GRACE SECONDS(6)
#define GRACE_OF_REQUEST 2500
#define GRACE_IN_ROLLBACK SECONDS(5)
#define GRACE_AFTER_STALL SECONDS(1) /* for recording that the rollback failed */
#define PROBE_AFTER SECONDS(1)
#define CHECK_INTERVAL 100

struct kube_grace {
    struct kube_client *client;
    struct kube_task task;
    struct timer check;
    struct kube_exchange probe;
    int64_t last_answer;
    int64_t end; /* once a rollback has stalled; NEVER until then */
    bool is_over;
};

static void release(void *context)
{
    struct kube_grace *grace = context;
    timer_stop(&grace->check);
    kube_exchange_cancel(&grace->probe);
    kube_task_end(&grace->task);
}

static void on_probe(UNUSED struct kube_answer *answer, UNUSED void *context)
{
}

/* A watch is silent whether its object is busy or the cluster is gone. */
static void probe_if_quiet(struct kube_grace *grace, int64_t now)
{
    if (grace->probe.client || now - grace->last_answer < PROBE_AFTER)
        return;
    grace->probe = (struct kube_exchange){ .path = "/version", .dispensable = true, .done = on_probe };
    kube_exchange_start(&grace->probe, grace->client);
}

/* Gives up the requests that have waited too long since the signal, and tells whether there were any. */
static bool abandon_overdue(struct kube_grace *grace, int64_t signalled, int64_t least, int64_t now)
{
    bool found = false;
    for (struct kube_exchange *each = LIST_FIRST(&grace->client->exchanges); each; each = LIST_NEXT(each, link)) {
        int64_t begun = each->attempts.first;
        /* Work that is being cancelled must leave time for the record of that, however slow the server is. */
        bool is_cancelled = begun <= signalled && loop_signal(grace->client->loop);
        int64_t allowance = is_cancelled ? least : MAX(least, 2 * grace->client->latency);
        if (grace->is_over || (begun && !each->receive && now - MAX(begun, signalled) >= allowance)) {
            kube_exchange_abandon(each, "interrupted before the cluster answered");
            found = true;
        }
    }
    return found;
}

static void check(void *context)
{
    struct kube_grace *grace = context;
    struct loop *loop = grace->client->loop;
    int64_t signalled = loop_signal_time(loop), now = clock_monotonic();
    if (signalled == NEVER) {
        timer_start_on_wake(&grace->check, loop);
        return;
    }
    if (loop_signal(loop)) {
        grace->is_over |= now >= signalled + WHOLE_GRACE;
        abandon_overdue(grace, signalled, GRACE_OF_REQUEST, now);
    } else {
        grace->is_over |= now >= MIN(grace->end, MAX(signalled, grace->last_answer) + WHOLE_GRACE);
        if (abandon_overdue(grace, signalled, GRACE_IN_ROLLBACK, now))
            grace->end = MIN(grace->end, now + GRACE_AFTER_STALL);
        probe_if_quiet(grace, now);
    }
    timer_start(&grace->check, loop, now + CHECK_INTERVAL);
}

struct kube_grace *kube_grace_new(struct kube_client *client)
{
    struct kube_grace *grace = arena_make(client->arena, struct kube_grace);
    *grace = (struct kube_grace){
        .client = client,
        .task = { .release = release, .context = grace },
        .check = { .fire = check, .context = grace },
        .end = NEVER,
    };
    kube_task_begin(client, &grace->task);
    timer_start_on_wake(&grace->check, client->loop);
    return grace;
}

void kube_grace_note_answer(struct kube_grace *grace)
{
    if (grace)
        grace->last_answer = clock_monotonic();
}

bool kube_grace_is_over(const struct kube_grace *grace)
{
    return grace && grace->is_over;
}
