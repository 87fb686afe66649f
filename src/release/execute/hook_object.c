#include "release/execute/hook_object.h"

#include "kube/interrupt.h"

#define TTL_FIELD "spec.ttlSecondsAfterFinished"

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
    if (hook_clear_way(execution, step, error) < 0)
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
    return hook_clear_way(execution, step, error) < 0 ? -1 : send_hook(execution, phase, step, error);
}
