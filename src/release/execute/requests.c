/* A step's requests, and what the execution has seen of each object. */
#include "release/execute/execution.h"

struct resource *sighting_of(struct execution *execution, const struct resource *resource)
{
    struct resource *sighting = table_get(&execution->sightings, text_of(resource->key));
    if (!sighting) {
        sighting = resource_copy(execution->arena, resource);
        table_set(execution->arena, &execution->sightings, text_of(resource->key), sighting);
    }
    return sighting;
}

static void go_on(struct work *work)
{
    json_object *held = work->reply.object;
    work_go_on(work, &work->after_reply);
    json_object_put(held);
}

static void on_reply(struct kube_reply *reply, void *context)
{
    struct work *work = context;
    work->error = steal_pointer(&reply->error);
    work->reply = (struct kube_reply){ reply->status, json_object_get(reply->object) };
    work->next = go_on;
    work_wake(work);
}

/* NULL if the step is not to go on, which it is then told. */
static struct kube_batch *begin_request(struct work *work, continuation *next)
{
    struct execution *execution = work->execution;
    work->after_reply = next;
    if (!execution->interrupted || work->step->survives_signal)
        return &execution->batches[execution->interrupted];
    struct kube_reply refusal = { 0 };
    error_set_code(&refusal.error, ERROR_INTERRUPTED, "interrupted");
    on_reply(&refusal, work);
    return NULL;
}

void work_send(struct work *work, struct kube_request request, continuation *next)
{
    request.batch = begin_request(work, next);
    request.done = on_reply;
    request.context = work;
    if (request.batch)
        kube_send(work->execution->cluster->client, &request);
}

void work_apply(struct work *work, struct kube_apply apply, continuation *next)
{
    apply.batch = begin_request(work, next);
    apply.warnings = &work->execution->warnings;
    apply.done = on_reply;
    apply.context = work;
    if (apply.batch)
        kube_apply(work->execution->cluster->client, &apply);
}

/* An object that a finalizer or a grace period holds comes back marked. A Namespace has finalizers in its spec. */
static bool lingers(json_object *object)
{
    return object_is_being_deleted(object) && (array_length(object_get(object, "metadata.finalizers")) ||
                                               array_length(object_get(object, "spec.finalizers")) ||
                                               object_get_int(object, "metadata.deletionGracePeriodSeconds", 0) > 0);
}

static void deleted(struct work *work)
{
    /* A conflict on the UID means that the name has passed to another object, so ours is gone too. */
    if (error_is(work->error, ERROR_NOT_FOUND) || error_is(work->error, ERROR_CONFLICT))
        error_clear(&work->error);
    if (!work->error)
        resource_set_live(sighting_of(work->execution, work->step->resource),
                          lingers(work->reply.object) ? work->reply.object : NULL);
    work_go_on(work, &work->after_part);
}

void work_delete(struct work *work, const char *propagation, continuation *next)
{
    const struct resource *sighting = sighting_of(work->execution, work->step->resource);
    work->after_part = next;
    work_send(work,
              (struct kube_request){ KUBE_DELETE, sighting->ref, .propagation = propagation,
                                     .uid = object_uid(sighting->live) },
              deleted);
}

int execution_read(struct execution *execution, const struct resources *resources, struct error **error)
{
    struct resources sightings = { 0 };
    vector_each(each, resources)
        vector_push(execution->arena, &sightings, sighting_of(execution, *each));
    if (execution->discovery_is_stale)
        kube_discovery_refresh(cluster_discovery(execution->cluster));
    execution->discovery_is_stale = false;
    return resources_fetch(&sightings, execution->cluster, execution->plan->operation != OPERATION_INSTALL, error);
}

void run_read(struct work *work)
{
    execution_read(work->execution, &work->step->resources, &work->error);
    work_finish(work);
}
