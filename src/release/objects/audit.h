/* audit.h: compares all of a revision's objects with the cluster. It only reads. */
#pragma once

#include "release/objects/drift.h"
#include "release/objects/resource.h"
#include "release/store/cluster.h"

enum audit_state { AUDIT_CHANGED, AUDIT_MISSING, AUDIT_TERMINATING };

struct audit_finding {
    const struct resource *resource;
    enum audit_state state;
    struct drift_fields fields; /* with Secret values hidden */
};

struct audit {
    VECTOR(struct audit_finding) findings; /* in manifest order */
    size_t compared;
};

struct audit_request {
    const struct revision *revision;
    const struct revision *later; /* the last one, if that came after and did not succeed */
    const struct strings *ignored_managers;
    const struct warnings *warnings;
};

/* The result lives in `arena`. Fails if any object cannot be read, since an empty result must mean no drift. */
int audit_take(struct audit *out, struct arena *arena, struct cluster *cluster, const struct audit_request *request,
               struct error **error);

const char *audit_state_name(enum audit_state state);
