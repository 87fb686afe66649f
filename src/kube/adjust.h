/* adjust.h: where writing a manifest word for word would fail, or would not do what it says, what is written instead.
 * Pure. */
#pragma once

#include "kube/sides.h"

struct adjustment {
    /* A field that is another's to fill is left out of an apply. For any other write it gets its live value. */
    bool is_apply;
    bool keeps_replicas;
    bool may_shrink; /* a claim that the manifest has just made smaller is left for the server to judge */
    const struct warnings *warnings;
};

/* Returns what to write in place of `desired`, which the caller owns and may change. */
json_object *adjust_desired(struct sides object, const struct adjustment *how);

/* False if that would only be a copy. */
bool adjust_concerns(json_object *desired);
