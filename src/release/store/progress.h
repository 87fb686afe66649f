/* progress.h: what the hooks of one revision have done so far, and its stored form. Helm erases what it does not know
 * from a record, so this is kept beside it: see journal.h. */
#pragma once

#include "release/store/record.h"

struct hook_result {
    const char *stamp; /* see hook.h */
    const char *event, *kind, *name;
    struct hook_run run;
    struct text log; /* its last lines */
};

/* In the order in which they ended. A zeroed one is empty. */
struct progress {
    struct hook_result *items;
    size_t count, capacity;
};

/* NULL if that step has no result. */
const struct hook_result *progress_find(const struct progress *progress, const char *stamp);

/* Adds a result, whose strings are borrowed. It replaces one with its stamp, and all that other runs left for its
 * event, such as those of the last `hookrun test`. */
void progress_add(struct progress *progress, struct arena *arena, const struct hook_result *result);

/* Adds gzipped JSON. The logs are cut, longest first, to PROGRESS_LOG_LIMIT in all. */
#define PROGRESS_LOG_LIMIT (512 * KIB)
int progress_encode(struct buffer *out, const struct progress *progress, struct error **error);
int progress_decode(struct progress *out, struct arena *arena, struct text stored, struct error **error);
