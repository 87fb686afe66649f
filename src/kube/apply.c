#include "kube/apply.h"

#include "base/memory.h"
#include "kube/client_private.h"
#include "kube/managed.h"
#include "kube/openapi.h"
#include "kube/patch.h"
#include "kube/path.h"
#include "value/compare.h"

/* How often it starts over because the object changed or vanished under it. */
#define MAX_RESTARTS 8

struct application {
    struct kube_client *client;
    struct kube_task task;
    struct kube_apply apply;
    json_object *live; /* ours, and newer than apply.live after a restart */
    unsigned restarts;
    struct kube_schema_request schema;
    struct timer verdict; /* for an outcome that needs no request */
    struct error *failure;
};

static void begin(struct application *application);

static void job_free(void *context)
{
    struct application *application = context;
    kube_schema_cancel(&application->schema);
    timer_stop(&application->verdict);
    kube_task_end(&application->task);
    error_clear(&application->failure);
    json_object_put(application->live);
    free(application);
}

static void finish(struct kube_reply *reply, void *context)
{
    struct application *application = context;
    if (application->apply.done)
        application->apply.done(reply, application->apply.context);
    job_free(application);
}

static void deliver_verdict(void *context)
{
    struct application *application = context;
    struct kube_reply reply = { .status = KUBE_NOT_MODIFIED, .object = application->live };
    if (application->failure) {
        reply = (struct kube_reply){ .error = steal_pointer(&application->failure) };
        kube_ref_wrap(&reply.error, "patching", &application->apply.ref);
    }
    finish(&reply, application);
    error_clear(&reply.error);
}

/* With application->failure if that is set, and otherwise as not modified. */
static void finish_unsent(struct application *application)
{
    timer_start(&application->verdict, application->client->loop, AT_ONCE);
}

static void send_step(struct application *application, enum kube_verb verb, json_object *body, kube_callback *done)
{
    const struct kube_apply *apply = &application->apply;
    struct kube_request request = {
        .verb = verb,
        .ref = apply->ref,
        .body = body,
        .force = apply->force_conflicts,
        .strict = apply->strict,
        .dry_run = apply->dry_run,
        .discard_reply = apply->discard_reply && verb != KUBE_GET,
        .batch = apply->batch,
        .done = done,
        .context = application,
    };
    kube_send(application->client, &request);
}

static void on_reread(struct kube_reply *reply, void *context)
{
    struct application *application = context;
    if (reply->error && reply->status != 404) {
        finish(reply, application);
        return;
    }
    json_object_put(application->live);
    application->live = json_object_get(reply->object);
    begin(application);
}

/* Returns whether it did, because the write was based on a live object that is no longer so. */
static bool restart_if_stale(struct application *application, const struct kube_reply *reply)
{
    if ((reply->status != 404 && reply->status != 409) || application->restarts++ == MAX_RESTARTS)
        return false;
    send_step(application, KUBE_GET, NULL, on_reread);
    return true;
}

static void on_update(struct kube_reply *reply, void *context)
{
    if (!restart_if_stale(context, reply))
        finish(reply, context);
}

static void on_migration(struct kube_reply *reply, void *context)
{
    struct application *application = context;
    if (!reply->error)
        send_step(application, KUBE_APPLY, application->apply.desired, finish);
    else
        on_update(reply, application);
}

static void add_replacement(json_object *patch, const char *path, json_object *value)
{
    json_object *operation = json_object_new_object();
    object_set_string(operation, "op", "replace");
    object_set_string(operation, "path", path);
    object_set(operation, "value", json_object_get(value));
    json_object_array_add(patch, operation);
}

/* "Replacing" the resourceVersion with itself makes the patch conditional, with 409 for an answer. */
static void migrate(struct application *application, json_object *managed_fields)
{
    cleanup_object json_object *patch = json_object_new_array();
    add_replacement(patch, "/metadata/managedFields", managed_fields);
    add_replacement(patch, "/metadata/resourceVersion", object_get(application->live, "metadata.resourceVersion"));
    send_step(application, KUBE_JSON_PATCH, patch, on_migration);
}

static void apply_server_side(struct application *application)
{
    struct kube_apply *apply = &application->apply;
    cleanup_object json_object *migrated = apply->migrate ? managed_migrate(application->live) : NULL;
    if (migrated && !apply->dry_run) {
        migrate(application, migrated);
    } else if (!migrated && compare_equal(apply->previous, apply->desired) &&
               managed_is_settled(application->live, apply->desired)) {
        finish_unsent(application);
    } else {
        /* A dry run cannot migrate, and would otherwise conflict with the fields that a real run takes over. */
        apply->force_conflicts |= migrated != NULL;
        send_step(application, KUBE_APPLY, apply->desired, finish);
    }
}

/* Takes over `patch`. */
static void send_patch(struct application *application, enum kube_verb verb, json_object *patch)
{
    if (patch)
        send_step(application, verb, patch, on_update);
    else
        finish_unsent(application);
    json_object_put(patch);
}

static void patch_with_schema(const struct kube_schema *schema, const struct error *error, void *context)
{
    struct application *application = context;
    json_object *patch = NULL;
    if (error)
        error_record(&application->failure, error->code, "%s", error->message);
    else
        patch_strategic(&patch, application->apply.previous, application->apply.desired, application->live, schema,
                        &application->failure);
    send_patch(application, KUBE_STRATEGIC_PATCH, patch);
}

static void apply_client_side(struct application *application)
{
    const struct kube_apply *apply = &application->apply;
    /* Helm patches strategically only the kinds whose Go types it knows. */
    if (!group_is_built_in(group_of(apply->ref.type->api_version))) {
        /* As with Helm, only what the chart changed is sent, so what an operator has changed stays. An adopted object
         * has no earlier manifest to compare with; Helm leaves it unpatched and unowned, and we do not. */
        json_object *base = apply->previous ? apply->previous : application->live;
        send_patch(application, KUBE_MERGE_PATCH, patch_merge(apply->previous, apply->desired, base));
    } else if (patch_needs_schema(apply->desired, application->live)) {
        application->schema = (struct kube_schema_request){ apply->ref.type, patch_with_schema, application };
        kube_schema_get(&application->schema, application->client);
    } else {
        patch_with_schema(NULL, NULL, application);
    }
}

static void replace(struct application *application)
{
    cleanup_object json_object *object = object_copy(application->apply.desired);
    object_set_string(object, "metadata.resourceVersion",
                      object_get_string(application->live, "metadata.resourceVersion", ""));
    send_step(application, KUBE_UPDATE, object, on_update);
}

static void begin(struct application *application)
{
    const struct kube_apply *apply = &application->apply;
    if (apply->method == KUBE_SERVER_SIDE)
        apply_server_side(application);
    else if (!application->live)
        send_step(application, KUBE_CREATE, apply->desired, finish);
    else if (apply->method == KUBE_REPLACE)
        replace(application);
    else
        apply_client_side(application);
}

void kube_apply(struct kube_client *client, const struct kube_apply *apply)
{
    struct application *application = xmalloc(sizeof(*application));
    *application = (struct application){
        .client = client,
        .task = { .release = job_free, .context = application, .batch = apply->batch },
        .apply = *apply,
        .live = json_object_get(apply->live),
        .verdict = { .fire = deliver_verdict, .context = application },
    };
    kube_task_begin(client, &application->task);
    begin(application);
}
