/* fetch.h: gets a chart by any of the names that it can have on another machine: REPO/NAME, a name within --repo, the
 * URL of an archive, or an OCI reference. */
#pragma once

#include "source/provenance/provenance.h"

struct fetch_options {
    struct access access;
    const char *repository_url;
    const char *version; /* or a range */
    bool devel;          /* without a version, take pre-releases too */
    struct verify_options verify;
    bool with_provenance; /* get it even if it is not to be verified */
};

struct fetched {
    struct chart *chart;
    struct archive archive;           /* always has a file name */
    struct verification verification; /* if that was wanted */
};

/* Whether `reference` is meant as a path on this machine, be there anything at it or not. */
bool fetch_is_local(const char *reference, const struct fetch_options *options);

int fetch_chart(struct fetched *out, const struct source_client *client, const char *reference,
                const struct fetch_options *options, struct error **error);

/* The same for an archive on this machine. It is read once, so the bytes that are verified are those that are used. */
int fetch_file(struct fetched *out, const struct source_client *client, const char *path,
               const struct fetch_options *options, struct error **error);

/* Loads the chart in `out->archive`, and verifies it if that is wanted. `label` names it in errors. */
int fetch_unpack(struct fetched *out, const struct source_client *client, const char *label,
                 const struct verify_options *verify, struct error **error);
