#include "wait/waiter.h"

#include "wait/failure.h"

/* Clocks are looked at all together, and no more often than this, so that thousands of them cost little. */
#define CLOCK_RESOLUTION 25

struct waiter *waiter_new(struct kube_client *client, struct reporter *reporter, const struct waiter_options *options)
{
    struct arena *arena = arena_new();
    struct waiter *waiter = arena_make(arena, struct waiter);
    *waiter = (struct waiter){
        .arena = arena,
        .client = client,
        .reporter = reporter,
        .options = *options,
        .tracker = tracker_new(arena, client, options->labels),
        .gatherer = gatherer_new(arena, client, reporter_warnings(reporter)),
        .logs = { arena, client, reporter, options->mask, options->logs == LOGS_LIVE },
        .next_due = NEVER,
    };
    return waiter;
}

void waiter_free(struct waiter *waiter)
{
    if (!waiter)
        return;
    vector_each(entry, &waiter->entries)
        entry_close(*entry);
    gatherer_close(waiter->gatherer);
    arena_free(waiter->arena);
}

static void dispatch(struct waiter *waiter)
{
    tracker_dispatch(waiter->tracker);
    gatherer_dispatch(waiter->gatherer);
}

const struct awaited *waiter_add(struct waiter *waiter, const struct await *await)
{
    struct entry *entry = entry_new(waiter, await);
    vector_push(waiter->arena, &waiter->entries, entry);
    /* Others wait for company to share a watch with, but a log must be caught while its pod exists. */
    if (entry->log)
        dispatch(waiter);
    return &entry->view;
}

static void run_clocks(struct waiter *waiter, int64_t now)
{
    if (now < waiter->next_due)
        return;
    waiter->next_due = NEVER;
    vector_each(entry, &waiter->entries)
        entry_tick(*entry, now);
    waiter->next_due = MAX(waiter->next_due, now + CLOCK_RESOLUTION);
}

static void judge_stale(struct waiter *waiter)
{
    /* By index, since judging one may add it again. */
    for (size_t i = 0; i < waiter->stale.count; i++) {
        struct entry *entry = waiter->stale.items[i];
        entry->stale = false;
        entry_judge(entry);
    }
    waiter->stale.count = 0;
}

/* Returns when the first of those that are still ending runs out of patience. */
static int64_t settle_ending(struct waiter *waiter, int64_t now)
{
    int64_t first = NEVER;
    size_t left = 0;
    vector_each(entry, &waiter->ending) {
        int64_t until = entry_try_to_settle(*entry, now);
        if (until != NEVER)
            waiter->ending.items[left++] = *entry;
        first = MIN(first, until);
    }
    waiter->ending.count = left;
    return first;
}

static struct entry *next_failure(struct waiter *waiter)
{
    for (; waiter->reported < waiter->failed.count; waiter->reported++)
        if (!waiter->failed.items[waiter->reported]->reported)
            return waiter->failed.items[waiter->reported];
    return NULL;
}

const struct awaited *waiter_take_failure(struct waiter *waiter, struct error **error)
{
    struct entry *failed = next_failure(waiter);
    if (failed)
        failure_report(failed, error);
    return failed ? &failed->view : NULL;
}

int64_t waiter_advance(struct waiter *waiter)
{
    /* Only now is it known what is awaited together, and so what the aggregate is. */
    while (waiter->announced < waiter->entries.count)
        entry_announce(waiter->entries.items[waiter->announced++]);

    int64_t now = clock_monotonic();
    run_clocks(waiter, now);
    judge_stale(waiter);
    int64_t patience = settle_ending(waiter, now);
    if (waiter->pending)
        dispatch(waiter);
    return MIN(waiter->next_due, patience);
}

size_t waiter_pending(const struct waiter *waiter)
{
    return waiter->pending;
}

int waiter_report_interruption(const struct waiter *waiter, struct error **error)
{
    return failure_report_interruption(waiter, error);
}

int waiter_run(struct waiter *waiter, size_t allowed, struct error **error)
{
    struct loop *loop = kube_client_loop(waiter->client);
    for (;;) {
        int64_t due = waiter_advance(waiter);
        if (waiter_take_failure(waiter, error))
            return -1;
        if (waiter->pending <= allowed)
            return 0;
        if (loop_signal(loop))
            return failure_report_interruption(waiter, error);
        loop_turn(loop, due);
    }
}
