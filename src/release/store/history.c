#include "release/store/history.h"

struct releases history_before(const struct releases *history, int revision)
{
    size_t count = history->count;
    while (count > 0 && history->items[count - 1]->revision >= revision)
        count--;
    return (struct releases){ history->items, count, count };
}

static struct release *newest_with(const struct releases *history, enum release_status status,
                                   enum release_status other)
{
    for (size_t i = history->count; i-- > 0;) {
        if (history->items[i]->status == status || history->items[i]->status == other)
            return history->items[i];
    }
    return NULL;
}

static struct release *newest_deployed(const struct releases *history)
{
    return newest_with(history, STATUS_DEPLOYED, STATUS_DEPLOYED);
}

struct release *history_base(const struct releases *history)
{
    struct release *deployed = newest_deployed(history), *last = releases_last(history);
    if (deployed)
        return deployed;
    return last && (last->status == STATUS_FAILED || last->status == STATUS_SUPERSEDED) ? last : NULL;
}

struct release *history_last_good(const struct releases *history)
{
    return newest_with(history, STATUS_DEPLOYED, STATUS_SUPERSEDED);
}

struct releases history_standing(struct arena *arena, const struct releases *history)
{
    /* Helm marks a revision superseded when a rollback over it fails, so a deployed one may lie further back. */
    const struct release *deployed = newest_deployed(history),
                         *oldest = deployed ? deployed : history_last_good(history);
    struct releases standing = { 0 };
    for (size_t i = history->count; i-- > 0 && history->items[i]->status != STATUS_UNINSTALLED;) {
        vector_push(arena, &standing, history->items[i]);
        if (history->items[i] == oldest)
            break;
    }
    return standing;
}

struct releases history_unsettled(struct arena *arena, const struct releases *history)
{
    struct releases unsettled = { 0 };
    for (size_t i = history->count; i-- > 0;) {
        struct release *release = history->items[i];
        bool succeeded = release_succeeded(release);
        if (!succeeded || release->run.state != RUN_ENDED || release->run.operation == OPERATION_UNINSTALL)
            vector_push(arena, &unsettled, release);
        if (succeeded && !(release->run.operation == OPERATION_ROLLBACK && i + 1 == history->count))
            break;
    }
    return unsettled;
}

struct releases history_excess(struct arena *arena, const struct releases *history, int limit)
{
    const struct release *deployed = newest_deployed(history);
    struct releases excess = { 0 };
    vector_each(each, history) {
        if (limit > 0 && history->count - excess.count >= (size_t)limit && *each != deployed)
            vector_push(arena, &excess, *each);
    }
    return excess;
}
