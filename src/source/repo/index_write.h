/* index_write.h: makes the index.yaml of a folder of chart archives. */
#pragma once

#include "base/error.h"

struct index_options {
    const char *url;   /* where the folder is served; without it the index holds relative links */
    const char *merge; /* an earlier index, whose other versions are kept; it need not exist */
    bool json;
};

/* Lists the archives in `folder` and in the folders directly under it, and replaces the index in one step. A file that
 * is no chart is left out, with a warning. */
int index_write(const char *folder, const struct index_options *options, const struct warnings *warnings,
                struct error **error);
