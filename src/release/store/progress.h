/* progress.h: how far a plan has got, by step, and the stored form of that. Helm erases what it does not know from a
 * record, so this is kept beside it: see journal.h. Only steps that may not simply be taken again are in it. */
#pragma once

#include "release/store/moment.h"
#include "release/store/record.h"

/* The id of the step by which all objects have been applied. */
#define APPLIED_STEP "apply/done"

struct step_result {
    const char *run_id;
    const char *step;            /* its id; "" in a journal of hookrun 0.1, which knew a hook only by its stamp */
    struct hook_outcome outcome; /* HOOK_RUNNING until it has ended */

    /* Of a hook. */
    const char *stamp; /* see objects/hook.h */
    const char *event, *kind, *name, *uid;
    struct text log; /* its last lines */
};

static inline bool step_result_is_hook(const struct step_result *result)
{
    return result->stamp && *result->stamp;
}

static inline bool step_result_is_final(const struct step_result *result)
{
    return result && (result->outcome.state == HOOK_SUCCEEDED || result->outcome.state == HOOK_FAILED);
}

/* How and how long ago a final one ended, for a person. `now` is in seconds since 1970. */
const char *step_result_describe(struct arena *arena, const struct step_result *result, int64_t now);

/* In the order in which they ended. A zeroed one is empty. */
struct progress {
    struct step_result *items;
    size_t count, capacity;
    struct moment stored; /* when its journal was last written */
};

/* NULL if the step has not started. `stamp` is a hook's, and otherwise NULL. */
const struct step_result *progress_find(const struct progress *progress, const char *run_id, const char *step,
                                        const char *stamp);
/* The same for a caller that has no plan. */
const struct step_result *progress_find_hook(const struct progress *progress, const char *stamp);

/* Adds a result, whose strings are borrowed. It replaces that of the same step, and all that other runs left for a
 * hook's event, such as those of the last `hookrun test`. */
void progress_add(struct progress *progress, struct arena *arena, const struct step_result *result);

/* Adds gzipped JSON. The logs are cut, longest first, to PROGRESS_LOG_LIMIT in all. */
#define PROGRESS_LOG_LIMIT (512 * KIB)
int progress_encode(struct buffer *out, const struct progress *progress, struct error **error);
int progress_decode(struct progress *out, struct arena *arena, struct text stored, struct error **error);
