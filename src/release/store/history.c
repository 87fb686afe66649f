#include "release/store/history.h"

struct revisions history_before(const struct revisions *history, int revision)
{
    size_t count = history->count;
    while (count > 0 && history->items[count - 1]->number >= revision)
        count--;
    return (struct revisions){ history->items, count, count };
}

static struct revision *newest_with(const struct revisions *history, enum revision_status status,
                                    enum revision_status other)
{
    for (size_t i = history->count; i-- > 0;) {
        if (history->items[i]->status == status || history->items[i]->status == other)
            return history->items[i];
    }
    return NULL;
}

static struct revision *newest_deployed(const struct revisions *history)
{
    return newest_with(history, STATUS_DEPLOYED, STATUS_DEPLOYED);
}

struct revision *history_base(const struct revisions *history)
{
    struct revision *deployed = newest_deployed(history), *last = revisions_last(history);
    if (deployed)
        return deployed;
    return last && (last->status == STATUS_FAILED || last->status == STATUS_SUPERSEDED) ? last : NULL;
}

struct revision *history_last_good(const struct revisions *history)
{
    return newest_with(history, STATUS_DEPLOYED, STATUS_SUPERSEDED);
}

struct revisions history_standing(struct arena *arena, const struct revisions *history)
{
    /* Helm marks a revision superseded when a rollback over it fails, so a deployed one may lie further back. */
    const struct revision *deployed = newest_deployed(history),
                          *oldest = deployed ? deployed : history_last_good(history);
    struct revisions standing = { 0 };
    for (size_t i = history->count; i-- > 0 && history->items[i]->status != STATUS_UNINSTALLED;) {
        vector_push(arena, &standing, history->items[i]);
        if (history->items[i] == oldest)
            break;
    }
    return standing;
}

struct revisions history_unsettled(struct arena *arena, const struct revisions *history)
{
    struct revisions unsettled = { 0 };
    for (size_t i = history->count; i-- > 0;) {
        struct revision *revision = history->items[i];
        bool succeeded = revision_succeeded(revision);
        if (!succeeded || revision->run.state != RUN_ENDED || revision->run.operation == OPERATION_UNINSTALL)
            vector_push(arena, &unsettled, revision);
        if (succeeded && !(revision->run.operation == OPERATION_ROLLBACK && i + 1 == history->count))
            break;
    }
    return unsettled;
}

struct revisions history_excess(struct arena *arena, const struct revisions *history, int limit)
{
    const struct revision *deployed = newest_deployed(history);
    struct revisions excess = { 0 };
    vector_each(each, history) {
        if (limit > 0 && history->count - excess.count >= (size_t)limit && *each != deployed)
            vector_push(arena, &excess, *each);
    }
    return excess;
}
