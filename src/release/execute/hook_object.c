#include "release/execute/hook_object.h"

#include "base/duration.h"
#include "kube/log.h"
#include "release/interrupt.h"
#include "release/ownership.h"

#define TTL_FIELD "spec.ttlSecondsAfterFinished"
#define LONGEST_LOG (16 * MIB)

static bool is_job(const struct resource *resource)
{
    return object_is(resource->object, "batch", "Job");
}

static int reread(struct execution *execution, struct resource *resource, struct error **error)
{
    return resources_fetch(&(struct resources){ &resource, 1 }, execution->cluster, false, error);
}

int hook_locate(struct execution *execution, struct resource *resource, struct error **error)
{
    if (resource->ref.type && !resource->awaits_definition)
        return 0;
    if (await_definitions(execution, error) < 0)
        return -1;
    if (!resource->ref.type) {
        kube_discovery_refresh(cluster_discovery(execution->cluster));
        if (resources_map(&(struct resources){ &resource, 1 }, execution->arena, execution->cluster, NULL, MAP_STRICT,
                          error) < 0)
            return -1;
    }
    resource->awaits_definition = false;
    return reread(execution, resource, error);
}

/* One request about one resource, and how it went. */
struct exchange {
    struct resource *resource;
    struct kube_batch batch;
    struct error *error;
};

static int finish(struct execution *execution, struct exchange *exchange, struct error **error)
{
    if (interrupt_wait(execution->cluster->client, &exchange->batch, error) < 0) {
        error_clear(&exchange->error);
        return -1;
    }
    return exchange->error ? error_take(error, &exchange->error) : 0;
}

static void written(struct kube_reply *reply, void *context)
{
    struct exchange *exchange = context;
    exchange->error = steal_pointer(&reply->error);
    if (!exchange->error)
        resource_set_live(exchange->resource, reply->object);
}

static void deleted(struct kube_reply *reply, void *context)
{
    struct exchange *exchange = context;
    take_deletion(exchange->resource, reply, &exchange->error);
}

int hook_delete(struct execution *execution, struct resource *resource, bool with_pods, struct error **error)
{
    struct exchange exchange = { resource };
    bool has_pods = resource_pod_spec(resource) && !string_equal(object_kind(resource->object), "Pod");
    kube_send(execution->cluster->client, &(struct kube_request){
                                              .verb = KUBE_DELETE,
                                              .ref = resource->ref,
                                              .propagation = with_pods && has_pods ? "Foreground" : NULL,
                                              .uid = object_uid(resource->live),
                                              .batch = &exchange.batch,
                                              .done = deleted,
                                              .context = &exchange,
                                          });
    return finish(execution, &exchange, error);
}

/* Takes over `patch`. The UID in it keeps it from touching a successor. */
static int patch_job(struct execution *execution, struct resource *resource, json_object *patch, struct error **error)
{
    cleanup_object json_object *body = patch, *patched = NULL;
    object_set_string(body, "metadata.uid", object_uid(resource->live));
    if (kube_call(&patched, execution->cluster->client, &(struct kube_request){ KUBE_MERGE_PATCH, resource->ref, body },
                  error) < 0)
        return -1;
    resource_set_live(resource, patched);
    return 0;
}

void hook_give_up(struct execution *execution, struct resource *resource)
{
    struct resource_label label = resource_label(resource);
    if (is_job(resource)) {
        json_object *patch = json_object_new_object();
        object_set(patch, "spec.suspend", json_object_new_boolean(true));
        if (patch_job(execution, resource, patch, NULL) == 0) {
            reporter_say(execution->reporter, EVENT_NOTICE,
                         "%s never started; it is suspended, so that it cannot run later", label.text);
            return;
        }
    }
    cleanup_error struct error *failure = NULL;
    if (hook_delete(execution, resource, true, &failure) == 0)
        reporter_say(execution->reporter, EVENT_NOTICE, "%s never started; it is deleted, so that it cannot run later",
                     label.text);
    else
        warnings_add(&execution->warnings, "%s never started, and may still run later: %s", label.text,
                     failure->message);
}

void hook_release_ttl(struct execution *execution, struct resource *resource)
{
    int64_t seconds;
    if (!text_to_integer(&seconds, text_of(object_annotation(resource->live, HOOK_HELD_TTL))))
        return;
    json_object *patch = json_object_new_object();
    object_set(patch, TTL_FIELD, json_object_new_int64(seconds));
    json_object_object_add(object_make_map(patch, "metadata.annotations"), HOOK_HELD_TTL, NULL);
    cleanup_error struct error *failure = NULL;
    if (patch_job(execution, resource, patch, &failure) < 0 && !error_is(failure, ERROR_NOT_FOUND))
        warnings_add(&execution->warnings, "%s is left without its ttlSecondsAfterFinished: %s",
                     resource_label(resource).text, failure->message);
}

/* Lets earlier runs' Jobs and Pods end. One that turns out never to start is stopped instead. */
static int await_end(struct execution *execution, const struct resources *resources, struct error **error)
{
    int64_t timeout = execution->options->hook_timeout;
    cleanup_waiter struct waiter *waiter =
        waiter_new(execution->cluster->client, execution->reporter, &execution->waiter);
    const struct awaited **states = arena_calloc(execution->arena, resources->count, sizeof *states);
    for (size_t i = 0; i < resources->count; i++) {
        struct resource *resource = resources->items[i];
        reporter_say(execution->reporter, EVENT_NOTICE,
                     "%s is still running from an earlier run; waiting for it to end "
                     "(--force-pending would replace it)",
                     resource_label(resource).text);
        states[i] = waiter_add(waiter, &(struct await){ resource->ref, AWAIT_END, resource->live, .timeout = timeout });
    }
    while (waiter_run(waiter, 0, NULL) < 0) {
        if (interrupt_check(kube_client_loop(execution->cluster->client), error) < 0)
            return -1;
    }

    for (size_t i = 0; i < resources->count; i++) {
        struct resource *resource = resources->items[i];
        resource_set_live(resource, states[i]->object);
        if (!hook_is_running(resource->live))
            continue;
        if (!states[i]->never_started)
            return error_set_code(error, ERROR_TIMEOUT,
                                  "%s is still running from an earlier run, after %s more; wait for it "
                                  "to end, or replace it with --force-pending",
                                  resource_label(resource).text, duration_label(timeout).text);
        hook_give_up(execution, resource);
    }
    return 0;
}

static int delete_with_pods(struct execution *execution, const struct resources *resources, struct error **error)
{
    vector_each(each, resources) {
        if ((*each)->live && hook_delete(execution, *each, true, error) < 0)
            return -1;
    }
    return await_gone(execution, resources, execution->options->hook_timeout, error);
}

int run_settle(struct execution *execution, struct phase *phase, struct error **error)
{
    struct resources running = { 0 };
    vector_each(step, &phase->steps) {
        if (hook_is_running(step->resource->live))
            vector_push(execution->arena, &running, step->resource);
    }
    if ((execution->options->force_pending ? delete_with_pods : await_end)(execution, &running, error) < 0)
        return -1;
    vector_each(step, &phase->steps)
        hook_release_ttl(execution, step->resource);
    return 0;
}

static int clear_way(struct execution *execution, const struct step *step, struct error **error)
{
    struct resource *resource = step->resource;
    struct resources alone = { &resource, 1 };
    if (!resource->live)
        return 0;

    /* Applied over itself, a finished Job would pass without running: it has to go, whatever its policy. */
    bool is_task = resource_is_task(resource), is_leftover = is_task && hook_is_declared(resource->live);
    bool is_leaving = object_is_being_deleted(resource->live);
    if (!is_leftover && !is_leaving && !hook_has_policy(resource, "before-hook-creation"))
        return is_task ? error_set(error,
                                   "%s already exists and is not a hook; delete it, or give the hook the delete "
                                   "policy before-hook-creation",
                                   resource_label(resource).text)
                       : 0;
    if (ownership_of(resource->live, execution->plan->release) == OWNER_OTHER_RELEASE)
        return error_set(error, "%s belongs to %s, and this hook would replace it; give the hook another name",
                         resource_label(resource).text, ownership_describe(execution->arena, resource->live));

    bool must_end = is_leftover && step->hook.awaited && !is_leaving && !execution->options->force_pending;
    if (must_end && hook_is_running(resource->live) && await_end(execution, &alone, error) < 0)
        return -1;
    if (hook_stamp_is_from(object_annotation(resource->live, HOOK_STAMP), execution->plan->run_id) &&
        journal_flush(execution->journal, error) < 0)
        return -1;
    return delete_with_pods(execution, &alone, error);
}

static int send_hook(struct execution *execution, const struct phase *phase, const struct step *step,
                     struct error **error)
{
    struct resource *resource = step->resource;
    cleanup_object json_object *object = object_copy(resource->object), *live = json_object_get(resource->live);
    object_set_annotation(object, HOOK_STAMP, step->hook.stamp);
    /* With its TTL the Job could vanish, and its result with it, while we are not looking. */
    json_object *ttl = object_get(object, TTL_FIELD);
    if (is_job(resource) && step->hook.awaited && json_object_is_type(ttl, json_type_int)) {
        object_set_annotation(object, HOOK_HELD_TTL, json_object_get_string(ttl));
        object_remove(object, TTL_FIELD);
    }

    struct exchange exchange = { resource };
    bool strict = phase->method == KUBE_SERVER_SIDE;
    if (resource_is_task(resource))
        kube_send(execution->cluster->client,
                  &(struct kube_request){ KUBE_CREATE, resource->ref, object, .strict = strict,
                                          .batch = &exchange.batch, .done = written, .context = &exchange });
    else
        kube_apply(execution->cluster->client,
                   &(struct kube_apply){ resource->ref, phase->method, object, .live = live, .migrate = true,
                                         .strict = strict, .batch = &exchange.batch, .done = written,
                                         .context = &exchange });
    return finish(execution, &exchange, error);
}

int hook_create(struct execution *execution, const struct phase *phase, const struct step *step, struct error **error)
{
    cleanup_error struct error *failure = NULL;
    if (clear_way(execution, step, error) < 0)
        return -1;
    if (send_hook(execution, phase, step, &failure) == 0)
        return 0;
    if (!error_is(failure, ERROR_CONFLICT) || !resource_is_task(step->resource))
        return error_take(error, &failure);

    /* The name has been taken since the phase began, perhaps by this very step in a run that died a moment ago. */
    if (reread(execution, step->resource, error) < 0)
        return -1;
    if (string_equal(object_annotation(step->resource->live, HOOK_STAMP), step->hook.stamp))
        return 0;
    return clear_way(execution, step, error) < 0 ? -1 : send_hook(execution, phase, step, error);
}

struct log_reading {
    struct buffer text;
    bool done;
};

static void add_line(struct text line, bool partial, void *context)
{
    struct log_reading *reading = context;
    if (reading->text.length > LONGEST_LOG)
        return;
    buffer_add(&reading->text, line);
    buffer_add_string(&reading->text, partial ? "" : "\n");
}

static void end_reading(UNUSED const struct error *error, void *context)
{
    ((struct log_reading *)context)->done = true;
}

struct text hook_read_log(struct execution *execution, const struct resource *resource)
{
    struct kube_client *client = execution->cluster->client;
    struct log_reading reading = { 0 };
    array_each(container, object_get(resource->live, "spec.containers")) {
        reading.done = false;
        kube_log_start(client, &(struct kube_log_request){ resource->ref.namespace, resource->ref.name,
                                                           object_get_string(container, "name", ""), .line = add_line,
                                                           .done = end_reading, .context = &reading });
        while (!reading.done)
            loop_turn(kube_client_loop(client), NEVER);
    }
    return buffer_finish(&reading.text, execution->arena);
}
