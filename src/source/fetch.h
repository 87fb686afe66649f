/* fetch.h: gets a chart by any of the names that it can have on another machine: REPO/NAME, a name within --repo, the
 * URL of an archive, or an OCI reference. */
#pragma once

#include "chart/chart.h"
#include "source/archive.h"

struct fetch_options {
    struct access access;
    const char *repository_url;
    const char *version; /* or a range */
    bool devel;          /* without a version, take pre-releases too */
};

/* Whether `reference` is meant as a path on this machine, be there anything at it or not. */
bool fetch_is_local(const char *reference, const struct fetch_options *options);

/* Gives both the archive and the chart in it. */
int fetch_chart(struct chart **chart, struct archive *archive, const struct source_client *client,
                const char *reference, const struct fetch_options *options, struct error **error);
