/* lease.h: the Lease behind a release's lock, and how a run comes to hold it. Private to the lock. */
#pragma once

#include "release/lock/lock.h"

/* A Lease is renewed after a third of its duration and trusted for two thirds, both from when the write was begun. The
 * last third is for writes that are already on their way, and for clocks that run at different rates. */
#define RENEW_AFTER(duration) ((duration) / 3)
#define TRUSTED_FOR(duration) ((duration)*2 / 3)

struct lease {
    struct kube_ref ref;
    const char *holder; /* how this run signs it: unique, and telling to a person */
    int64_t duration;   /* only grows */
    struct lock_predecessor predecessor;
    json_object *object; /* as we last wrote it */
    int64_t written_at;  /* when that write was begun, by clock_sleepless() */
};

/* Fills in *out, whose strings live in `arena` and whose object the caller releases. Fails as lock_acquire() does, but
 * with the cluster's own refusals. */
int lease_take(struct lease *out, struct arena *arena, struct cluster *cluster, struct reporter *reporter,
               const struct lock_request *request, struct error **error);

/* The duration that leaves time for renewals, given how long this client's writes take. */
int64_t lease_fitting_duration(const struct lease *lease, const struct kube_client *client);

/* A copy of `object` that is signed by us and renewed now. */
json_object *lease_signed(const struct lease *lease, json_object *object, int64_t duration);

/* Takes over `object` as our knowledge of the Lease. */
void lease_adopt(struct lease *lease, json_object *object);

const char *lease_holder_of(json_object *object);
bool lease_is_ours(const struct lease *lease, json_object *object);

/* Frees it for others if it is still ours. One that cannot be freed expires by itself. */
void lease_give_back(struct lease *lease, struct kube_client *client);
