/* Begins and ends an operation. */
#include "release/operation/stages.h"

#include "gocompat/duration.h"
#include "kube/interrupt.h"
#include "kube/watch.h"
#include "release/lock/lock.h"
#include "release/store/store.h"

static void warn(void *context, const char *message)
{
    struct operation *operation = context;
    cleanup_buffer struct buffer masked = { 0 };
    mask_apply(&masked, operation->mask, text_of(message));
    vector_push(operation->arena, &operation->warned, arena_string(operation->arena, buffer_text(&masked)));
    reporter_say(operation->reporter, EVENT_WARNING, "%s", buffer_string(&masked));
}

void operation_open(struct operation *operation, enum operation_kind command)
{
    static const struct progress none = { 0 };
    operation->mask = operation->mask ? operation->mask : mask_new(operation->arena);
    operation->warnings = (struct warnings){ warn, operation };
    operation->command = operation->command ? operation->command : operation_name(command);
    operation->revision = NULL;
    operation->plan = NULL;
    operation->held_to = NULL;
    operation->outcome = (struct outcome){ 0 };
    operation->input = (struct plan_input){ command, operation->options, .history = &operation->history,
                                            .mask = operation->mask, .progress = &none };
}

struct departure {
    bool is_there, is_known;
};

/* One that cannot be watched is left for the next write to meet. */
static void on_namespace(enum kube_change change, json_object *object, UNUSED const struct error *error, void *context)
{
    struct departure *departure = context;
    if (change != KUBE_SYNCED)
        departure->is_there = change == KUBE_CHANGED && object_is_being_deleted(object);
    departure->is_known = true;
}

static int await_departure(const struct operation *operation, struct error **error)
{
    struct kube_client *client = operation->cluster->client;
    struct loop *loop = kube_client_loop(client);
    const struct kube_ref ref = { &kube_namespaces, NULL, operation->cluster->namespace };
    const int64_t timeout = operation->options->timeout, deadline = clock_deadline(timeout);
    struct departure departure = { 0 };
    reporter_say(operation->reporter, EVENT_NOTICE, "namespace %s is being deleted; waiting to create it again",
                 ref.name);
    struct kube_watch *watch =
        kube_watch_start(client, &(struct kube_watch_request){ ref, .notify = on_namespace, .context = &departure });
    while ((!departure.is_known || departure.is_there) && !loop_signal(loop) && clock_monotonic() < deadline)
        loop_turn(loop, deadline);
    kube_watch_stop(watch);
    if (interrupt_check(loop, error) < 0)
        return -1;
    if (!departure.is_there)
        return 0;
    return error_set_code(
        error, ERROR_TIMEOUT,
        "namespace %s is still being deleted after %s; `kubectl describe namespace %s` says what holds it", ref.name,
        duration_label(timeout).text, ref.name);
}

static int take_lock(struct operation *operation, struct error **error)
{
    const struct operation_options *options = operation->options;
    struct lock_request request = { operation->name, operation->command, options->lease_duration, options->lock_timeout,
                                    options->timeout };
    cleanup_error struct error *failure = NULL;
    loop_catch_signals(kube_client_loop(operation->cluster->client));
    if (operation->lock || operation->lock_refusal ||
        lock_acquire(&operation->lock, operation->cluster, operation->reporter, &request, &failure) == 0)
        return 0;
    if (options->create_namespace && strstr(failure->message, "is being terminated")) {
        error_clear(&failure);
        if (await_departure(operation, error) < 0)
            return -1;
        if (lock_acquire(&operation->lock, operation->cluster, operation->reporter, &request, &failure) == 0)
            return 0;
    }
    if (error_is(failure, ERROR_NOT_FOUND))
        operation->input.namespace = NAMESPACE_MISSING;
    else if (error_is(failure, ERROR_FORBIDDEN))
        operation->lock_refusal = steal_pointer(&failure);
    else
        return error_take(error, &failure);
    return 0;
}

int operation_begin(struct operation *operation, struct error **error)
{
    kube_client_set_patience(operation->cluster->client, operation->options->timeout);
    if (release_name_check(operation->name, error) < 0)
        return -1;
    cluster_discovery(operation->cluster);
    bool has_warned = operation->lock_refusal;
    if (operation->options->dry_run == DRY_RUN_NONE && take_lock(operation, error) < 0)
        return -1;
    /* What appears in a namespace that was missing a moment ago is another run's, and we hold no lock. */
    operation->history = (struct revisions){ 0 };
    if (operation->input.namespace != NAMESPACE_MISSING &&
        store_history(&operation->history, operation->arena, operation->cluster, operation->name, error) < 0)
        return -1;
    if (operation->lock_refusal && !has_warned)
        warnings_add(&operation->warnings,
                     "running without a lock, since you may not use Leases in namespace %s: runs are not queued, and "
                     "one that dies needs --force-pending (%s)",
                     operation->cluster->namespace, operation->lock_refusal->message);
    return 0;
}

int operation_close(struct operation *operation, int result, struct error **error)
{
    if (operation->lock)
        lock_release(steal_pointer(&operation->lock));
    error_clear(&operation->lock_refusal);
    return result < 0 ? mask_error(error, operation->mask) : 0;
}
