#include "release/lock/lock.h"

#include "base/memory.h"
#include "release/lock/lease.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

/* A Lease is renewed after a third of its duration and trusted for two thirds. The last third is for writes that are
 * already on their way, and for clocks that run at different rates. */
#define RENEW_AFTER(duration) ((duration) / 3)
#define TRUSTED_FOR(duration) ((duration)*2 / 3)
#define RETRY_AFTER(duration) ((duration) / 30)

#define RELEASE_PATIENCE SECONDS(5)

enum lock_state { LOCK_HELD, LOCK_LOST, LOCK_UNRENEWABLE /* for want of the right to update it */ };

struct lock {
    struct arena *arena;
    struct kube_client *client;
    struct reporter *reporter;
    int64_t patience;
    enum kube_gate announced; /* what the user was last told */

    /* The thread's own while it runs. */
    struct lease lease;
    struct loop *renewal_loop;
    struct kube_client *renewal_client;

    pthread_t thread;
    _Atomic int64_t trusted_until;
    _Atomic enum lock_state state;
    atomic_bool stopping;
};

struct answer {
    int status;
    json_object *object;
};

static void take_answer(struct kube_reply *reply, void *context)
{
    *(struct answer *)context = (struct answer){ reply->status, reply->error ? NULL : json_object_get(reply->object) };
}

static struct answer ask(struct lock *lock, enum kube_verb verb, json_object *body)
{
    struct answer answer = { 0 };
    struct kube_batch batch = { 0 };
    kube_send(lock->renewal_client, &(struct kube_request){ verb, lock->lease.ref, body, .batch = &batch,
                                                            .done = take_answer, .context = &answer });
    while (batch.pending && !lock->stopping)
        loop_turn(lock->renewal_loop, NEVER);
    kube_batch_drop(lock->renewal_client, &batch);
    return answer;
}

static void adopt(struct lease *lease, json_object *object)
{
    json_object_put(lease->object);
    lease->object = object;
}

static bool renew(struct lock *lock)
{
    struct lease *lease = &lock->lease;
    int64_t started = clock_monotonic();
    cleanup_object json_object *renewal = lease_signed(lease, lease->object);
    struct answer answer = ask(lock, KUBE_UPDATE, renewal);
    if (answer.object) {
        adopt(lease, answer.object);
        lease->written_at = started;
        lock->trusted_until = started + TRUSTED_FOR(lease->duration);
        return true;
    }
    if (answer.status == 403)
        lock->state = LOCK_UNRENEWABLE;
    if (answer.status != 404 && answer.status != 409)
        return false;

    /* It has changed: by another run, or by a renewal of ours whose reply was lost. */
    answer = ask(lock, KUBE_GET, NULL);
    if (answer.status == 404 || (answer.object && !lease_is_ours(lease, answer.object)))
        lock->state = LOCK_LOST;
    if (lock->state == LOCK_LOST)
        json_object_put(answer.object);
    else if (answer.object)
        adopt(lease, answer.object);
    return false;
}

static void *keep_renewing(void *context)
{
    struct lock *lock = context;
    int64_t duration = lock->lease.duration, due = lock->lease.written_at + RENEW_AFTER(duration);
    while (!lock->stopping && lock->state == LOCK_HELD) {
        if (clock_monotonic() < due) {
            loop_turn(lock->renewal_loop, due);
            continue;
        }
        bool renewed = renew(lock);
        due = renewed ? lock->lease.written_at + RENEW_AFTER(duration) : clock_deadline(RETRY_AFTER(duration));
        if (!renewed && clock_monotonic() - lock->trusted_until > lock->patience)
            lock->state = LOCK_LOST;
        loop_wake(kube_client_loop(lock->client));
    }
    return NULL;
}

static enum kube_gate may_write(void *context)
{
    static const char *const news[] = {
        [KUBE_GATE_OPEN] = "the lock is ours again; going on",
        [KUBE_GATE_WAIT] = "the lock cannot be renewed; nothing is written until it is",
        [KUBE_GATE_SHUT] = "the lock is lost, and another run may have taken over; nothing more is written",
    };
    struct lock *lock = context;
    enum lock_state state = lock->state;
    bool trusted = state == LOCK_UNRENEWABLE || clock_monotonic() < lock->trusted_until;
    enum kube_gate gate = state == LOCK_LOST ? KUBE_GATE_SHUT : trusted ? KUBE_GATE_OPEN : KUBE_GATE_WAIT;
    if (gate != lock->announced)
        reporter_say(lock->reporter, gate == KUBE_GATE_OPEN ? EVENT_NOTICE : EVENT_WARNING, "%s", news[gate]);
    lock->announced = gate;
    return gate;
}

/* Signals are left to the main thread. */
static int start_thread(struct lock *lock)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    errno = pthread_create(&lock->thread, NULL, keep_renewing, lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return errno ? -1 : 0;
}

static void lock_free(struct lock *lock)
{
    kube_client_free(lock->renewal_client);
    if (lock->renewal_loop)
        loop_free(lock->renewal_loop);
    json_object_put(lock->lease.object);
    arena_free(lock->arena);
    free(lock);
}
DEFINE_CLEANUP(struct lock, lock_free)

int lock_acquire(struct lock **out, struct cluster *cluster, struct reporter *reporter,
                 const struct lock_request *request, struct error **error)
{
    CLEANUP(lock_free) struct lock *lock = xcalloc(1, sizeof *lock);
    lock->arena = arena_new();
    lock->client = cluster->client;
    lock->reporter = reporter;
    lock->patience = request->patience;
    if (lease_take(&lock->lease, lock->arena, cluster, reporter, request, error) < 0)
        return -1;

    lock->trusted_until = lock->lease.written_at + TRUSTED_FOR(request->duration);
    lock->renewal_loop = loop_new();
    lock->renewal_client = kube_client_share(lock->client, lock->renewal_loop);
    /* A connection is given up after half the patience in silence, which leaves time to renew on a new one. */
    kube_client_set_patience(lock->renewal_client, RENEW_AFTER(request->duration));
    if (start_thread(lock) < 0)
        return error_set_errno(error, "start a thread to renew the lock");
    kube_client_set_gate(lock->client, may_write, lock);
    *out = steal_pointer(&lock);
    return 0;
}

/* Removes the Lease if it is as we know it. A user who may not delete it leaves it without a holder. */
static int give_back(struct lock *lock, struct error **error)
{
    json_object *object = lock->lease.object;
    struct kube_request removal = { KUBE_DELETE, lock->lease.ref, .uid = object_uid(object),
                                    .resource_version = object_get_string(object, "metadata.resourceVersion", "") };
    if (kube_call(NULL, lock->client, &removal, error) == 0)
        return 0;
    if (!error_is(*error, ERROR_FORBIDDEN))
        return -1;
    error_clear(error);
    object_remove(object, "spec.holderIdentity");
    return kube_call(NULL, lock->client, &(struct kube_request){ KUBE_UPDATE, lock->lease.ref, object }, error);
}

void lock_release(struct lock *lock)
{
    lock->stopping = true;
    loop_wake(lock->renewal_loop);
    pthread_join(lock->thread, NULL);
    kube_client_set_gate(lock->client, NULL, NULL);
    kube_client_set_patience(lock->client, RELEASE_PATIENCE);
    if (lock->state == LOCK_UNRENEWABLE)
        reporter_say(lock->reporter, EVENT_WARNING,
                     "the lock lapsed during this run: you may create Leases here, but not update them");

    /* A conflict means that a renewal was still on its way, or that the lock has changed hands. */
    cleanup_error struct error *failure = NULL;
    json_object *present = NULL;
    if (give_back(lock, &failure) < 0 && error_is(failure, ERROR_CONFLICT) &&
        kube_call(&present, lock->client, &(struct kube_request){ KUBE_GET, lock->lease.ref }, NULL) == 0) {
        adopt(&lock->lease, present);
        error_clear(&failure);
        if (lease_is_ours(&lock->lease, present))
            give_back(lock, &failure);
    }
    lock_free(lock);
}
