#include "release/lock/lock.h"

#include "base/memory.h"
#include "release/lock/lease.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#define RETRY_AFTER(duration) ((duration) / 30)
#define RELEASE_PATIENCE SECONDS(5)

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
    int64_t give_up_at;    /* monotonic, so that time spent asleep does not count */
    struct error *failure; /* of the last renewal */

    pthread_t thread;
    _Atomic int64_t trusted_until; /* by clock_sleepless() */
    const char *_Atomic loss;      /* why the lock is lost; NULL while it is not */
    atomic_bool stopping;
};

static void take_reply(struct kube_reply *reply, void *context)
{
    *(struct kube_reply *)context =
        (struct kube_reply){ reply->status, reply->error ? NULL : json_object_get(reply->object),
                             steal_pointer(&reply->error) };
}

/* NULL on failure, which is then in lock->failure unless no answer has come. */
static json_object *ask(struct lock *lock, enum kube_verb verb, json_object *body)
{
    struct kube_reply reply = { 0 };
    struct kube_batch batch = { 0 };
    /* A connection that has died is given up early enough to renew on a new one. */
    kube_send(lock->renewal_client,
              &(struct kube_request){ verb, lock->lease.ref, body, .silence = RENEW_AFTER(lock->lease.duration) / 2,
                                      .batch = &batch, .done = take_reply, .context = &reply });
    while (batch.pending && !lock->stopping && clock_monotonic() < lock->give_up_at)
        loop_turn(lock->renewal_loop, lock->give_up_at);
    if (!batch.pending) {
        error_free(lock->failure);
        lock->failure = reply.error;
    }
    kube_batch_drop(lock->renewal_client, &batch);
    return reply.object;
}

static void trust(struct lock *lock)
{
    int64_t span = TRUSTED_FOR(lock->lease.duration);
    lock->trusted_until = lock->lease.written_at + span;
    lock->give_up_at = clock_deadline(MIN(lock->patience, NEVER - span) + span);
}

/* The Lease has changed: by another run, by hand, or by a renewal of ours whose reply was lost. */
static void look_into_conflict(struct lock *lock)
{
    cleanup_object json_object *present = ask(lock, KUBE_GET, NULL);
    if (present && lease_is_ours(&lock->lease, present))
        lease_adopt(&lock->lease, steal_pointer(&present));
    else if (present && *lease_holder_of(present))
        lock->loss = arena_printf(lock->arena, "it was taken by %s", lease_holder_of(present));
    else if (present || error_is(lock->failure, ERROR_NOT_FOUND))
        lock->loss = "its Lease was removed, perhaps by a run that took over and has ended";
}

static bool renew(struct lock *lock)
{
    struct lease *lease = &lock->lease;
    int64_t started = clock_sleepless(), duration = lease_fitting_duration(lease, lock->renewal_client);
    cleanup_object json_object *renewal = lease_signed(lease, lease->object, duration);
    json_object *renewed = ask(lock, KUBE_UPDATE, renewal);
    if (renewed) {
        lease_adopt(lease, renewed);
        lease->duration = duration;
        lease->written_at = started;
        trust(lock);
    } else if (error_is(lock->failure, ERROR_CONFLICT) || error_is(lock->failure, ERROR_NOT_FOUND)) {
        look_into_conflict(lock);
    }
    if (!lock->loss && clock_monotonic() >= lock->give_up_at)
        lock->loss = arena_printf(lock->arena, "it could not be renewed: %s",
                                  lock->failure ? lock->failure->message : "the cluster did not answer");
    return renewed;
}

static void *keep_renewing(void *context)
{
    struct lock *lock = context;
    const struct lease *lease = &lock->lease;
    for (int64_t retry_at = 0; !lock->stopping && !lock->loss;) {
        int64_t pause = MAX(lease->written_at + RENEW_AFTER(lease->duration), retry_at) - clock_sleepless();
        if (pause > 0) {
            loop_turn(lock->renewal_loop, clock_deadline(pause));
            continue;
        }
        if (!renew(lock))
            retry_at = clock_sleepless() + RETRY_AFTER(lease->duration);
        loop_wake(kube_client_loop(lock->client));
    }
    return NULL;
}

static void announce(struct lock *lock, enum kube_gate gate)
{
    if (gate == KUBE_GATE_OPEN)
        reporter_say(lock->reporter, EVENT_NOTICE, "the lock is ours again; going on");
    else if (gate == KUBE_GATE_WAIT)
        reporter_say(lock->reporter, EVENT_WARNING,
                     "the lock has not been renewed in time; nothing is written until it is");
    else
        reporter_say(lock->reporter, EVENT_WARNING, "the lock is lost, so nothing more is written: %s", lock->loss);
}

static enum kube_gate may_write(void *context)
{
    struct lock *lock = context;
    bool trusted = clock_sleepless() < lock->trusted_until;
    enum kube_gate gate = lock->loss ? KUBE_GATE_SHUT : trusted ? KUBE_GATE_OPEN : KUBE_GATE_WAIT;
    if (gate == lock->announced)
        return gate;
    lock->announced = gate;
    announce(lock, gate);
    /* After the machine has slept, the thread does not know that it is late. */
    loop_wake(lock->renewal_loop);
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
    error_free(lock->failure);
    arena_free(lock->arena);
    free(lock);
}
DEFINE_CLEANUP(struct lock, lock_free)

/* A 404 that is not about the namespace means that Leases are not served. */
static bool is_refusal(const struct error *error)
{
    return kube_is_refusal(error) || (error_is(error, ERROR_NOT_FOUND) && !strstr(error->message, "namespaces \""));
}

int lock_acquire(struct lock **out, struct cluster *cluster, struct reporter *reporter,
                 const struct lock_request *request, struct error **error)
{
    CLEANUP(lock_free) struct lock *lock = xcalloc(1, sizeof *lock);
    lock->arena = arena_new();
    lock->client = cluster->client;
    lock->reporter = reporter;
    lock->patience = request->patience;
    if (lease_take(&lock->lease, lock->arena, cluster, reporter, request, &lock->failure) < 0) {
        if (is_refusal(lock->failure))
            lock->failure->code = ERROR_FORBIDDEN;
        return error_take(error, &lock->failure);
    }

    trust(lock);
    lock->renewal_loop = loop_new();
    lock->renewal_client = kube_client_share(lock->client, lock->renewal_loop);
    if (start_thread(lock) < 0)
        return error_set_errno(error, "start a thread to renew the lock");
    kube_client_set_gate(lock->client, may_write, lock);
    *out = steal_pointer(&lock);
    return 0;
}

const char *lock_holder(const struct lock *lock)
{
    return lock->lease.holder;
}

const struct lock_predecessor *lock_predecessor(const struct lock *lock)
{
    return lock->lease.predecessor.holder ? &lock->lease.predecessor : NULL;
}

void lock_release(struct lock *lock)
{
    lock->stopping = true;
    loop_wake(lock->renewal_loop);
    pthread_join(lock->thread, NULL);
    kube_client_set_gate(lock->client, NULL, NULL);
    kube_client_set_patience(lock->client, RELEASE_PATIENCE);
    lease_give_back(&lock->lease, lock->client);
    lock_free(lock);
}
