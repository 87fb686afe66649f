#include "release/store/listing.h"

#include "base/table.h"
#include "gocompat/regex.h"
#include "release/store/store.h"

static bool same_release(const struct revision *a, const struct revision *b)
{
    return string_equal(a->name, b->name) && string_equal(a->namespace, b->namespace);
}

/* `all` is in the store's order. */
static struct revisions with_status(struct arena *arena, const struct revisions *all, unsigned statuses)
{
    struct revisions kept = { 0 };
    for (size_t i = 0; i < all->count; i++) {
        struct revision *revision = all->items[i];
        bool is_last = i + 1 == all->count || !same_release(revision, all->items[i + 1]);
        if ((is_last || statuses == STATUS_BIT(STATUS_SUPERSEDED)) &&
            (!statuses || (statuses & STATUS_BIT(revision->status))))
            vector_push(arena, &kept, revision);
    }
    return kept;
}

static int keep_named(struct revisions *releases, struct regex *pattern, struct error **error)
{
    size_t kept = 0;
    vector_each(each, releases) {
        bool matches;
        if (regex_matches(&matches, pattern, text_of((*each)->name), error) < 0)
            return -1;
        if (matches)
            releases->items[kept++] = *each;
    }
    releases->count = kept;
    return 0;
}

/* The server judges the selector, in a list of its own: an old revision that matches must not stand in for the last. */
static int keep_selected(struct revisions *releases, struct cluster *cluster, const struct listing *listing,
                         struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_error struct error *failure = NULL;
    struct revisions selected;
    if (store_list(&selected, arena, cluster, listing->namespace, listing->selector, &failure) < 0 &&
        !error_is(failure, ERROR_CORRUPT))
        return error_take(error, &failure);

    struct table by_uid = { 0 };
    vector_each(each, &selected)
        table_set(arena, &by_uid, text_of((*each)->uid), *each);
    size_t kept = 0;
    vector_each(each, releases) {
        if (table_get(&by_uid, text_of((*each)->uid)))
            releases->items[kept++] = *each;
    }
    releases->count = kept;
    return 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(struct revision *const *)a)->name, (*(struct revision *const *)b)->name);
}

static int compare_dates(const void *a, const void *b)
{
    struct timestamp first = (*(struct revision *const *)a)->last_deployed;
    struct timestamp second = (*(struct revision *const *)b)->last_deployed;
    if (first.seconds != second.seconds)
        return first.seconds < second.seconds ? -1 : 1;
    return first.nanoseconds - second.nanoseconds;
}

static void reverse(struct revisions *releases)
{
    for (size_t i = 0; i < releases->count / 2; i++) {
        struct revision *moved = releases->items[i];
        releases->items[i] = releases->items[releases->count - 1 - i];
        releases->items[releases->count - 1 - i] = moved;
    }
}

static struct revisions page_of(const struct revisions *releases, const struct listing *listing)
{
    if (listing->offset >= releases->count)
        return (struct revisions){ 0 };
    size_t rest = releases->count - listing->offset;
    return (struct revisions){ releases->items + listing->offset, listing->limit ? MIN(rest, listing->limit) : rest };
}

int listing_find(struct revisions *out, struct error **unreadable, struct arena *arena, struct cluster *cluster,
                 const struct listing *listing, struct error **error)
{
    struct regex *pattern = NULL;
    struct revisions all;
    if (listing->pattern && regex_compile(&pattern, arena, text_of(listing->pattern), error) < 0)
        return -1;
    if (store_list(&all, arena, cluster, listing->namespace, NULL, unreadable) < 0 &&
        !error_is(*unreadable, ERROR_CORRUPT))
        return error_take(error, unreadable);

    struct revisions found = with_status(arena, &all, listing->statuses);
    if ((pattern && keep_named(&found, pattern, error) < 0) ||
        (listing->selector && keep_selected(&found, cluster, listing, error) < 0))
        return -1;

    vector_sort(&found, compare_names);
    if (listing->by_date) {
        store_summarize(&found, arena, cluster, unreadable);
        vector_sort(&found, compare_dates);
    }
    if (listing->reversed)
        reverse(&found);
    *out = page_of(&found, listing);
    if (!listing->by_date && !listing->names_only)
        store_summarize(out, arena, cluster, unreadable);
    return 0;
}
