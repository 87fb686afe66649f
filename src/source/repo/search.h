/* search.h: looks for charts in the indexes of the repositories that have been added. */
#pragma once

#include "source/client.h"

struct search_options {
    const char *version; /* a range; without one, any version that is no pre-release */
    bool devel, all_versions, is_pattern;
};

struct search_hit {
    const char *name; /* REPO/CHART */
    const char *version, *app_version, *description;
    size_t rank; /* 0 for a match in the chart's name; then its repository's, its description and its keywords */
};

struct search_hits {
    struct search_hit *items;
    size_t count, capacity;
};

/* Gives the best hits first, and the newest version first. An empty `query` matches all. An index that is not cached
 * is downloaded, and a repository whose index cannot be read is passed over with a warning. */
int search_repositories(struct search_hits *out, const struct source_client *client, const char *query,
                        const struct search_options *options, struct error **error);
