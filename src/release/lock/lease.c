#include "release/lock/lease.h"

#include "base/encoding.h"
#include "gocompat/duration.h"
#include "kube/interrupt.h"
#include "kube/watch.h"

#include <inttypes.h>
#include <unistd.h>

const char *lease_holder_of(json_object *object)
{
    return object_get_string(object, "spec.holderIdentity", "");
}

static int64_t lifetime_of(json_object *object)
{
    return *lease_holder_of(object)
               ? SECONDS(object_get_int(object, "spec.leaseDurationSeconds", LEASE_DURATION / 1000))
               : 0;
}

bool lease_is_ours(const struct lease *lease, json_object *object)
{
    return string_equal(lease_holder_of(object), lease->holder);
}

void lease_adopt(struct lease *lease, json_object *object)
{
    json_object_put(lease->object);
    lease->object = object;
}

/* A renewal has a third of the duration in which to arrive, and may be slower than those before. */
int64_t lease_fitting_duration(const struct lease *lease, const struct kube_client *client)
{
    return MAX(lease->duration, 4 * kube_client_latency(client));
}

json_object *lease_signed(const struct lease *lease, json_object *object, int64_t duration)
{
    struct timestamp now = timestamp_now();
    now.offset = 0;
    struct tm parts = timestamp_parts(now);
    cleanup_buffer struct buffer time = { 0 };
    time.length = strftime(buffer_reserve(&time, 32), 32, "%Y-%m-%dT%H:%M:%S", &parts);
    buffer_printf(&time, ".%06dZ", now.nanoseconds / 1000);

    json_object *copy = object_copy(object);
    if (!lease_is_ours(lease, object))
        object_set_string(copy, "spec.acquireTime", buffer_string(&time));
    object_set_string(copy, "spec.renewTime", buffer_string(&time));
    object_set_string(copy, "spec.holderIdentity", lease->holder);
    object_set(copy, "spec.leaseDurationSeconds", json_object_new_int64((duration + 999) / 1000));
    object_set_annotation(copy, "hookrun/holder", lease->holder); /* by which a write whose reply is lost is known */
    object_remove(copy, "metadata.managedFields");
    return copy;
}

static const char *describe_self(struct arena *arena, const char *purpose)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    const char *user = getenv("USER");
    return arena_printf(arena, "hookrun %s by %s%s%s, process %ld [%08" PRIx64 "]", purpose, user ? user : "",
                        user ? "@" : "", host, (long)getpid(), random_below(UINT32_MAX));
}

static struct lock_predecessor read_predecessor(struct arena *arena, json_object *expired)
{
    struct lock_predecessor predecessor = { 0 };
    if (!*lease_holder_of(expired))
        return predecessor;
    predecessor.holder = arena_strdup(arena, lease_holder_of(expired));
    struct text rest = text_of(predecessor.holder);
    if (text_take(&rest, TEXT("hookrun ")))
        text_split(&predecessor.purpose, &rest, ' ');
    timestamp_parse(&predecessor.since, object_text(object_get(expired, "spec.acquireTime")));
    return predecessor;
}

/* Our view of a Lease that somebody else holds. */
struct queue {
    struct cluster *cluster;
    struct reporter *reporter;
    const struct lock_request *request;
    int64_t deadline;
    struct buffer announced; /* the holder that the user has been told of */

    bool has_looked;
    json_object *seen;  /* NULL once it is gone */
    int64_t expires_at; /* unless it changes first */
    struct error *failure;
};

static void queue_free(struct queue *queue)
{
    buffer_free(&queue->announced);
    json_object_put(queue->seen);
    error_free(queue->failure);
}

/* A Lease expires when it has not changed for its duration, by our own clock. What its holder wrote in it about the
 * time of day is not used. */
static void observe(struct queue *queue, json_object *object)
{
    const char *version = "metadata.resourceVersion";
    if (queue->seen && object &&
        string_equal(object_get_string(object, version, ""), object_get_string(queue->seen, version, "")))
        return;
    json_object_put(queue->seen);
    queue->seen = json_object_get(object);
    queue->expires_at = clock_deadline(lifetime_of(object));
}

static void on_change(enum kube_change change, json_object *object, const struct error *error, void *context)
{
    struct queue *queue = context;
    if (change == KUBE_BROKEN)
        error_set_code(&queue->failure, error->code, "%s", error->message);
    else if (change != KUBE_SYNCED)
        observe(queue, change == KUBE_CHANGED ? object : NULL);
}

/* How long the Lease had already gone unchanged when we came, so that a long-dead holder costs no wait. Both times are
 * the server's, in whole seconds: its note of the last write, and the birth that it would give an object now. */
static int64_t idle_time(struct queue *queue, const struct lease *lease)
{
    struct timestamp written = { 0 }, time, now;
    array_each(entry, object_get(queue->seen, "metadata.managedFields")) {
        if (timestamp_parse(&time, object_text(object_get(entry, "time"))) && time.seconds > written.seconds)
            written = time;
    }
    struct kube_ref ref = { &kube_leases, lease->ref.namespace, "sh.hookrun.clock" };
    cleanup_object json_object *probe = cluster_new_object(ref), *born = NULL;
    if (!written.set ||
        kube_call(&born, queue->cluster->client,
                  &(struct kube_request){ KUBE_CREATE, ref, probe, .dry_run = true, .is_extra = true }, NULL) < 0 ||
        !timestamp_parse(&now, object_text(object_get(born, "metadata.creationTimestamp"))))
        return 0;
    return SECONDS(MAX(now.seconds - written.seconds - 1, 0));
}

static void announce(struct queue *queue)
{
    if (text_is(buffer_text(&queue->announced), lease_holder_of(queue->seen)))
        return;
    queue->announced.length = 0;
    buffer_add_string(&queue->announced, lease_holder_of(queue->seen));
    reporter_say(queue->reporter, EVENT_NOTICE,
                 "release %s is locked by %s; waiting for it to finish, or at most %s if it has died",
                 queue->request->release, lease_holder_of(queue->seen), duration_label(lifetime_of(queue->seen)).text);
}

/* Returns when the Lease is gone, or has expired as `queue->seen`. */
static int await_vacancy(struct queue *queue, const struct lease *lease, struct error **error)
{
    struct kube_client *client = queue->cluster->client;
    cleanup_object json_object *object = NULL;
    cleanup_error struct error *failure = NULL;
    if (kube_call(&object, client, &(struct kube_request){ KUBE_GET, lease->ref }, &failure) < 0 &&
        !error_is(failure, ERROR_NOT_FOUND))
        return error_take(error, &failure);
    bool first_sight = !queue->has_looked;
    queue->has_looked = true;
    observe(queue, object);
    if (!object || lease_is_ours(lease, object))
        return 0;
    if (first_sight)
        queue->expires_at = clock_deadline(lifetime_of(object) - idle_time(queue, lease));

    struct kube_watch *watch = kube_watch_start(
        client, &(struct kube_watch_request){ lease->ref, .known = object, .notify = on_change, .context = queue });
    int result = 0;
    while (result == 0 && queue->seen && clock_monotonic() < queue->expires_at) {
        if (queue->failure) {
            result = error_take(error, &queue->failure);
        } else if (clock_monotonic() >= queue->deadline) {
            result = error_set_code(
                error, ERROR_TIMEOUT,
                "release %s is still locked after %s, by %s; let that run finish, or raise --lock-timeout",
                queue->request->release, duration_label(queue->request->timeout).text, lease_holder_of(queue->seen));
        } else {
            announce(queue);
            loop_turn(kube_client_loop(client), MIN(queue->expires_at, queue->deadline));
            result = interrupt_check(kube_client_loop(client), error);
        }
    }
    kube_watch_stop(watch);
    return result;
}

/* A lock that has been held must be renewed or the run stops, so one that may never be renewed is not to be held. A
 * rehearsal shows that, and a slow cluster needs the real renewal at once. So does one that refuses the rehearsal,
 * which may be a passing fault, or a webhook that allows no dry runs. */
static int try_renewal(struct lease *lease, struct kube_client *client, struct error **error)
{
    for (int tries = 1;; tries++) {
        int64_t started = clock_sleepless(), duration = lease_fitting_duration(lease, client);
        cleanup_object json_object *renewal = lease_signed(lease, lease->object, duration), *renewed = NULL;
        cleanup_error struct error *failure = NULL;
        struct kube_request request = { KUBE_UPDATE, lease->ref, renewal,
                                        .dry_run = tries == 1 && duration == lease->duration, .is_extra = true };
        if (kube_call(&renewed, client, &request, &failure) == 0 && !request.dry_run) {
            lease_adopt(lease, steal_pointer(&renewed));
            lease->duration = duration;
            lease->written_at = started;
        }
        if (!kube_is_refusal(failure)) /* other faults are for the renewals to meet */
            return 0;
        if (tries == 2) {
            lease_give_back(lease, client);
            return error_take(error, &failure);
        }
    }
}

int lease_take(struct lease *out, struct arena *arena, struct cluster *cluster, struct reporter *reporter,
               const struct lock_request *request, struct error **error)
{
    *out = (struct lease){
        .ref = { &kube_leases, cluster->namespace, arena_printf(arena, "sh.hookrun.v1.%s", request->release) },
        .holder = describe_self(arena, request->purpose),
        .duration = request->duration,
    };
    cleanup_object json_object *blank = cluster_new_object(out->ref);
    __attribute__((cleanup(queue_free))) struct queue queue = { cluster, reporter, request,
                                                                clock_deadline(request->timeout) };
    for (;;) {
        /* Taking over is an update of the very version that expired, so that of several who try, one wins. */
        out->duration = lease_fitting_duration(out, cluster->client);
        cleanup_object json_object *claim = lease_signed(out, queue.seen ? queue.seen : blank, out->duration);
        cleanup_error struct error *failure = NULL;
        out->predecessor = read_predecessor(arena, queue.seen);
        out->written_at = clock_sleepless();
        struct kube_request write = { queue.seen ? KUBE_UPDATE : KUBE_CREATE, out->ref, claim, .is_extra = true };
        if (kube_call(&out->object, cluster->client, &write, &failure) == 0)
            return try_renewal(out, cluster->client, error);
        bool lost_race = error_is(failure, ERROR_CONFLICT) || (queue.seen && error_is(failure, ERROR_NOT_FOUND));
        if (!lost_race)
            return error_take(error, &failure);
        if (await_vacancy(&queue, out, error) < 0)
            return -1;
    }
}

/* Removes the Lease if it is as we know it. A user who may not delete it leaves it without a holder. */
static int vacate(struct lease *lease, struct kube_client *client, struct error **error)
{
    json_object *object = lease->object;
    struct kube_request removal = { KUBE_DELETE, lease->ref, .is_extra = true, .uid = object_uid(object),
                                    .resource_version = object_get_string(object, "metadata.resourceVersion", "") };
    if (kube_call(NULL, client, &removal, error) == 0)
        return 0;
    if (!kube_is_refusal(*error))
        return -1;
    error_clear(error);
    object_remove(object, "spec.holderIdentity");
    return kube_call(NULL, client, &(struct kube_request){ KUBE_UPDATE, lease->ref, object, .is_extra = true }, error);
}

/* A conflict means that a renewal was still on its way, or that the lock has changed hands. */
void lease_give_back(struct lease *lease, struct kube_client *client)
{
    cleanup_error struct error *failure = NULL;
    json_object *present = NULL;
    if (vacate(lease, client, &failure) < 0 && error_is(failure, ERROR_CONFLICT) &&
        kube_call(&present, client, &(struct kube_request){ KUBE_GET, lease->ref }, NULL) == 0) {
        lease_adopt(lease, present);
        error_clear(&failure);
        if (lease_is_ours(lease, present))
            vacate(lease, client, &failure);
    }
}
