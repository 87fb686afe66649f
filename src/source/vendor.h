/* vendor.h: fills a chart's charts/ folder with the dependencies that it declares. */
#pragma once

#include "source/provenance/provenance.h"

struct vendor_options {
    struct access access;         /* its credentials go only to a server that asks for some */
    bool skip_refresh;            /* trust the cached indexes */
    bool from_lock;               /* take the versions in Chart.lock, if there is one */
    struct verify_options verify; /* for what is downloaded */
};

struct vendor_result {
    struct strings saved, removed; /* paths */
};

/* Gets every dependency, and only then changes charts/ and Chart.lock, so that a failure leaves both as they were.
 * As in Helm, archives of charts that are no longer asked for are removed. */
int vendor_dependencies(struct vendor_result *out, const struct source_client *client, const char *folder,
                        const struct vendor_options *options, struct error **error);

/* What charts/ has of one of the chart's dependencies: "ok", "unpacked", "missing", "misnamed" or "wrong version". */
const char *vendor_status(const struct chart *chart, const struct map *dependency);
