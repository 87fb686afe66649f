/* listing.h: finds the releases that `hookrun list` shows, downloading no more records than it must. */
#pragma once

#include "release/store/cluster.h"
#include "release/store/record.h"

#define STATUS_BIT(status) (1U << (status))

struct listing {
    const char *namespace; /* NULL for all */
    const char *pattern;   /* a regular expression for the name; may be NULL */
    const char *selector;  /* for the record's labels; may be NULL */
    unsigned statuses;     /* STATUS_BITs; 0 for any */
    bool by_date, reversed;
    size_t offset, limit; /* a limit of 0 is none */
    bool names_only;      /* otherwise each has its summary: see store_summarize() */
};

/* Gives the last revision of each release; but when only superseded ones are asked for, all of those. Records that
 * cannot be read are left out, and named in *unreadable, without failing the call. */
int listing_find(struct revisions *out, struct error **unreadable, struct arena *arena, struct cluster *cluster,
                 const struct listing *listing, struct error **error);
