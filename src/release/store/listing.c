#include "release/store/listing.h"

#include "base/table.h"
#include "gocompat/regex.h"
#include "release/store/store.h"

static bool same_release(const struct release *a, const struct release *b)
{
    return string_equal(a->name, b->name) && string_equal(a->namespace, b->namespace);
}

/* `all` is in the store's order. */
static struct releases with_status(struct arena *arena, const struct releases *all, unsigned statuses)
{
    struct releases kept = { 0 };
    for (size_t i = 0; i < all->count; i++) {
        struct release *release = all->items[i];
        bool is_last = i + 1 == all->count || !same_release(release, all->items[i + 1]);
        if ((is_last || statuses == STATUS_BIT(STATUS_SUPERSEDED)) &&
            (!statuses || (statuses & STATUS_BIT(release->status))))
            vector_push(arena, &kept, release);
    }
    return kept;
}

static int keep_named(struct releases *releases, struct regex *pattern, struct error **error)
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
static int keep_selected(struct releases *releases, struct cluster *cluster, const struct listing *listing,
                         struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_error struct error *failure = NULL;
    struct releases selected;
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
    return strcmp((*(struct release *const *)a)->name, (*(struct release *const *)b)->name);
}

static int compare_dates(const void *a, const void *b)
{
    struct timestamp first = (*(struct release *const *)a)->last_deployed;
    struct timestamp second = (*(struct release *const *)b)->last_deployed;
    if (first.seconds != second.seconds)
        return first.seconds < second.seconds ? -1 : 1;
    return first.nanoseconds - second.nanoseconds;
}

static void reverse(struct releases *releases)
{
    for (size_t i = 0; i < releases->count / 2; i++) {
        struct release *moved = releases->items[i];
        releases->items[i] = releases->items[releases->count - 1 - i];
        releases->items[releases->count - 1 - i] = moved;
    }
}

static struct releases page_of(const struct releases *releases, const struct listing *listing)
{
    if (listing->offset >= releases->count)
        return (struct releases){ 0 };
    size_t rest = releases->count - listing->offset;
    return (struct releases){ releases->items + listing->offset, listing->limit ? MIN(rest, listing->limit) : rest };
}

int listing_find(struct releases *out, struct error **unreadable, struct arena *arena, struct cluster *cluster,
                 const struct listing *listing, struct error **error)
{
    struct regex *pattern = NULL;
    struct releases all;
    if (listing->pattern && regex_compile(&pattern, arena, text_of(listing->pattern), error) < 0)
        return -1;
    if (store_list(&all, arena, cluster, listing->namespace, NULL, unreadable) < 0 &&
        !error_is(*unreadable, ERROR_CORRUPT))
        return error_take(error, unreadable);

    struct releases found = with_status(arena, &all, listing->statuses);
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
