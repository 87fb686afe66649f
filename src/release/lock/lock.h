/* lock.h: one run at a time for each release: a Lease, held while we work and removed when we finish.
 *
 * A thread renews it, so that nothing slow in the program lets it lapse. While it is in doubt the client's writes are
 * held back, and once another run has taken it they fail. No two machines' clocks are ever compared. */
#pragma once

#include "events/event.h"
#include "release/store/cluster.h"

#define LEASE_DURATION SECONDS(15)

struct lock;

struct lock_request {
    const char *release;
    const char *purpose; /* shown to runs that have to wait, such as "upgrade" */
    int64_t duration;    /* how long the lock outlives its holder; more where writes are slow */
    int64_t timeout;     /* how long to queue for it */
    int64_t patience;    /* how long writes are held back before a lock that cannot be renewed counts as lost */
};

/* Queues until the lock is ours. ERROR_FORBIDDEN if rights or a policy refuse the Lease or its renewal, and
 * ERROR_NOT_FOUND if the namespace does not exist. */
int lock_acquire(struct lock **out, struct cluster *cluster, struct reporter *reporter,
                 const struct lock_request *request, struct error **error);

/* How this run has signed it. */
const char *lock_holder(const struct lock *lock);

/* The run that died holding the lock. */
struct lock_predecessor {
    const char *holder;
    struct text purpose;
    struct timestamp since; /* when it took the lock, by its own clock */
};

/* NULL if the lock was free. */
const struct lock_predecessor *lock_predecessor(const struct lock *lock);

/* Frees the lock for others if it is still ours. One that cannot be removed expires by itself. */
void lock_release(struct lock *lock);
