#include "kube/application.h"

#include "kube/exclusive.h"
#include "kube/managed.h"
#include "kube/patch.h"
#include "kube/path.h"
#include "kube/string_data.h"

/* How often it starts over because the object changed or vanished under it. A rollout changes its status a lot. */
#define MAX_RESTARTS 30

static void application_free(void *context)
{
    struct application *application = context;
    kube_schema_cancel(&application->schema);
    timer_stop(&application->verdict);
    kube_task_end(&application->task);
    error_clear(&application->failure);
    json_object_put(application->live);
    arena_free(application->arena);
}

/* Once for each object, however often it was tried. */
static void warn_of_adjustments(const struct application *application)
{
    const struct kube_apply *apply = &application->apply;
    if (apply->warnings && apply->live && adjust_concerns(apply->desired))
        json_object_put(
            adjust_desired((struct sides){ application->previous, apply->desired, apply->live },
                           &(struct adjustment){ .may_shrink = !apply->rolls_back, .warnings = apply->warnings }));
}

void application_finish(struct kube_reply *reply, void *context)
{
    struct application *application = context;
    if (!reply->error)
        warn_of_adjustments(application);
    if (application->apply.done)
        application->apply.done(reply, application->apply.context);
    application_free(application);
}

static void deliver_verdict(void *context)
{
    struct application *application = context;
    struct kube_reply reply = { .status = application->is_patched ? 200 : KUBE_NOT_MODIFIED,
                                .object = application->live };
    if (application->failure) {
        reply = (struct kube_reply){ .error = steal_pointer(&application->failure) };
        kube_ref_wrap(&reply.error, "patching", &application->apply.ref);
    }
    application_finish(&reply, application);
    error_clear(&reply.error);
}

void application_finish_unsent(struct application *application)
{
    timer_start(&application->verdict, application->client->loop, AT_ONCE);
}

void application_send(struct application *application, enum kube_verb verb, json_object *body, kube_callback *done)
{
    const struct kube_apply *apply = &application->apply;
    bool is_final = verb == KUBE_APPLY || (verb != KUBE_GET && apply->method != KUBE_SERVER_SIDE);
    struct kube_request request = {
        .verb = verb,
        .ref = apply->ref,
        .body = body,
        .force = apply->force_conflicts,
        .strict = apply->strict,
        .dry_run = apply->dry_run,
        .is_extra = apply->dry_run,
        .discard_reply = apply->discard_reply && is_final,
        .batch = apply->batch,
        .done = done,
        .context = application,
    };
    kube_send(application->client, &request);
}

void application_set_live(struct application *application, json_object *live)
{
    json_object_get(live);
    json_object_put(application->live);
    application->live = live;
}

json_object *application_desired(struct application *application, bool is_apply)
{
    const struct kube_apply *apply = &application->apply;
    if (!application->live ||
        !(application->keeps_replicas || application->drops_excluded || adjust_concerns(apply->desired)))
        return apply->desired;

    struct sides object = { application->previous, apply->desired, application->live };
    struct adjustment how = { is_apply, application->keeps_replicas, !apply->rolls_back };
    object.desired = object_keep(application->arena, adjust_desired(object, &how));
    if (application->drops_excluded && !is_apply)
        exclusive_drop(object, apply->method != KUBE_SERVER_SIDE || apply->force_conflicts);
    return object.desired;
}

bool application_drop_excluded(struct application *application, const struct kube_reply *reply)
{
    const struct kube_apply *apply = &application->apply;
    if (reply->status != 422 || !application->live || application->drops_excluded)
        return false;
    cleanup_object json_object *desired = object_copy(apply->desired);
    application->drops_excluded = exclusive_drop((struct sides){ application->previous, desired, application->live },
                                                 apply->method != KUBE_SERVER_SIDE || apply->force_conflicts);
    return application->drops_excluded;
}

static void write_object(struct application *application)
{
    if (application->apply.method == KUBE_SERVER_SIDE)
        apply_server_side(application);
    else
        apply_client_side(application);
}

static void on_reread(struct kube_reply *reply, void *context)
{
    struct application *application = context;
    if (reply->error && reply->status != 404) {
        application_finish(reply, application);
        return;
    }
    application_set_live(application, reply->object);
    application->is_patched &= reply->object != NULL;
    write_object(application);
}

bool application_restart_if_stale(struct application *application, const struct kube_reply *reply)
{
    bool is_stale = application->live && (reply->status == 404 || reply->status == 409);
    if (!is_stale || application->restarts++ == MAX_RESTARTS)
        return false;
    application_send(application, KUBE_GET, NULL, on_reread);
    return true;
}

/* Whether writing the manifest would put the number of replicas back to its default. */
static bool resets_replicas(const struct application *application)
{
    const struct kube_apply *apply = &application->apply;
    if (object_get(apply->desired, "spec.replicas") || !object_get(application->live, "spec.replicas"))
        return false;
    json_object *spec = object_get_map(apply->desired, "spec");
    return apply->method == KUBE_REPLACE || object_get(application->previous, "spec.replicas") ||
           (spec && json_object_object_get_ex(spec, "replicas", NULL)) ||
           (apply->method == KUBE_SERVER_SIDE && managed_owns_replicas(application->live));
}

bool kube_scales(json_object *autoscaler, json_object *object)
{
    json_object *target = object_get_map(autoscaler, "spec.scaleTargetRef");
    return target && string_equal(object_get_string(target, "name", ""), object_name(object)) &&
           string_equal(object_get_string(target, "kind", "Deployment"), object_kind(object));
}

/* One that cannot be seen, for want of the right to list them, is taken not to exist. */
static void on_autoscalers(struct kube_reply *reply, void *context)
{
    struct application *application = context;
    if (reply->error && !kube_is_refusal(reply->error) && reply->status != 404) {
        application_finish(reply, application);
        return;
    }
    array_each(autoscaler, object_get(reply->object, "items"))
        application->keeps_replicas |= kube_scales(autoscaler, application->apply.desired);
    write_object(application);
}

static void begin(struct application *application)
{
    static const struct kube_type autoscalers = { "autoscaling/v1", "HorizontalPodAutoscaler",
                                                  "horizontalpodautoscalers", true };
    const struct kube_apply *apply = &application->apply;
    bool resets = resets_replicas(application);
    application->keeps_replicas = resets && apply->autoscaled;
    if (resets && !apply->autoscaled && apply->ref.type->namespaced)
        kube_send(application->client,
                  &(struct kube_request){ KUBE_LIST, (struct kube_ref){ &autoscalers, apply->ref.namespace },
                                          .batch = apply->batch, .done = on_autoscalers, .context = application });
    else
        write_object(application);
}

static void recall_past(struct application *application)
{
    struct arena *arena = application->arena;
    struct kube_apply *apply = &application->apply;
    json_object *unrecorded = string_data_last_applied(apply->live);
    if (unrecorded) {
        const struct kube_versions given = apply->others;
        apply->others = (struct kube_versions){ 0 };
        vector_each(other, &given)
            vector_push(arena, &apply->others, *other);
        vector_push(arena, &apply->others, object_keep(arena, unrecorded));
    }
    application->previous = apply->previous;
    vector_each(other, &apply->others)
        application->previous = object_keep(arena, patch_unite(application->previous, *other, apply->live, NULL));
}

void kube_apply(struct kube_client *client, const struct kube_apply *apply)
{
    struct arena *arena = arena_new();
    struct application *application = arena_make(arena, struct application);
    *application = (struct application){
        .client = client,
        .task = { .release = application_free, .context = application, .batch = apply->batch },
        .apply = *apply,
        .arena = arena,
        .live = json_object_get(apply->live),
        .verdict = { .fire = deliver_verdict, .context = application },
    };
    recall_past(application);
    kube_task_begin(client, &application->task);
    begin(application);
}
