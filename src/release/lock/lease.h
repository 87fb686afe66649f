/* lease.h: the Lease behind a release's lock, and how a run comes to hold it. Private to the lock. */
#pragma once

#include "release/lock/lock.h"

struct lease {
    struct kube_ref ref;
    const char *holder; /* how this run signs it: unique, and telling to a person */
    int64_t duration;
    json_object *object; /* as we last wrote it */
    int64_t written_at;  /* when that write was begun, by the monotonic clock */
};

/* Fills in *out, whose strings live in `arena` and whose object the caller releases. Fails as lock_acquire() does. */
int lease_take(struct lease *out, struct arena *arena, struct cluster *cluster, struct reporter *reporter,
               const struct lock_request *request, struct error **error);

/* A copy of `object` that is signed by us and renewed now. */
json_object *lease_signed(const struct lease *lease, json_object *object);

bool lease_is_ours(const struct lease *lease, json_object *object);
