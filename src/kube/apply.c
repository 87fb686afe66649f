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

struct job {
    struct kube_client *client;
    struct kube_task task;
    struct kube_apply apply;
    json_object *live; /* ours, and newer than apply.live after a restart */
    unsigned restarts;
    struct kube_schema_request schema;
    struct timer verdict; /* for an outcome that needs no request */
    struct error *failure;
};

static void begin(struct job *job);

static void job_free(void *context)
{
    struct job *job = context;
    kube_schema_cancel(&job->schema);
    timer_stop(&job->verdict);
    kube_task_end(&job->task);
    error_clear(&job->failure);
    json_object_put(job->live);
    free(job);
}

static void finish(struct kube_reply *reply, void *context)
{
    struct job *job = context;
    if (job->apply.done)
        job->apply.done(reply, job->apply.context);
    job_free(job);
}

static void deliver_verdict(void *context)
{
    struct job *job = context;
    struct kube_reply reply = { .status = KUBE_NOT_MODIFIED, .object = job->live };
    if (job->failure) {
        reply = (struct kube_reply){ .error = steal_pointer(&job->failure) };
        kube_ref_wrap(&reply.error, "patching", &job->apply.ref);
    }
    finish(&reply, job);
    error_clear(&reply.error);
}

/* With job->failure if that is set, and otherwise as not modified. */
static void finish_unsent(struct job *job)
{
    timer_start(&job->verdict, job->client->loop, AT_ONCE);
}

static void send_step(struct job *job, enum kube_verb verb, json_object *body, kube_callback *done)
{
    const struct kube_apply *apply = &job->apply;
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
        .context = job,
    };
    kube_send(job->client, &request);
}

static void on_reread(struct kube_reply *reply, void *context)
{
    struct job *job = context;
    if (reply->error && reply->status != 404) {
        finish(reply, job);
        return;
    }
    json_object_put(job->live);
    job->live = json_object_get(reply->object);
    begin(job);
}

/* Returns whether it did, because the write was based on a live object that is no longer so. */
static bool restart_if_stale(struct job *job, const struct kube_reply *reply)
{
    if ((reply->status != 404 && reply->status != 409) || job->restarts++ == MAX_RESTARTS)
        return false;
    send_step(job, KUBE_GET, NULL, on_reread);
    return true;
}

static void on_update(struct kube_reply *reply, void *context)
{
    if (!restart_if_stale(context, reply))
        finish(reply, context);
}

static void on_migration(struct kube_reply *reply, void *context)
{
    struct job *job = context;
    if (!reply->error)
        send_step(job, KUBE_APPLY, job->apply.desired, finish);
    else
        on_update(reply, job);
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
static void migrate(struct job *job, json_object *managed_fields)
{
    cleanup_object json_object *patch = json_object_new_array();
    add_replacement(patch, "/metadata/managedFields", managed_fields);
    add_replacement(patch, "/metadata/resourceVersion", object_get(job->live, "metadata.resourceVersion"));
    send_step(job, KUBE_JSON_PATCH, patch, on_migration);
}

static void apply_server_side(struct job *job)
{
    struct kube_apply *apply = &job->apply;
    cleanup_object json_object *migrated = apply->migrate ? managed_migrate(job->live) : NULL;
    if (migrated && !apply->dry_run) {
        migrate(job, migrated);
    } else if (!migrated && compare_equal(apply->previous, apply->desired) &&
               managed_is_settled(job->live, apply->desired)) {
        finish_unsent(job);
    } else {
        /* A dry run cannot migrate, and would otherwise conflict with the fields that a real run takes over. */
        apply->force_conflicts |= migrated != NULL;
        send_step(job, KUBE_APPLY, apply->desired, finish);
    }
}

/* Takes over `patch`. */
static void send_patch(struct job *job, enum kube_verb verb, json_object *patch)
{
    if (patch)
        send_step(job, verb, patch, on_update);
    else
        finish_unsent(job);
    json_object_put(patch);
}

static void patch_with_schema(const struct kube_schema *schema, const struct error *error, void *context)
{
    struct job *job = context;
    json_object *patch = NULL;
    if (error)
        error_record(&job->failure, error->code, "%s", error->message);
    else
        patch_strategic(&patch, job->apply.previous, job->apply.desired, job->live, schema, &job->failure);
    send_patch(job, KUBE_STRATEGIC_PATCH, patch);
}

static void apply_client_side(struct job *job)
{
    const struct kube_apply *apply = &job->apply;
    /* Helm patches strategically only the kinds whose Go types it knows. */
    if (!group_is_built_in(group_of(apply->ref.type->api_version))) {
        /* As with Helm, only what the chart changed is sent, so what an operator has changed stays. An adopted object
         * has no earlier manifest to compare with; Helm leaves it unpatched and unowned, and we do not. */
        json_object *base = apply->previous ? apply->previous : job->live;
        send_patch(job, KUBE_MERGE_PATCH, patch_merge(apply->previous, apply->desired, base));
    } else if (patch_needs_schema(apply->desired, job->live)) {
        job->schema = (struct kube_schema_request){ apply->ref.type, patch_with_schema, job };
        kube_schema_get(&job->schema, job->client);
    } else {
        patch_with_schema(NULL, NULL, job);
    }
}

static void replace(struct job *job)
{
    cleanup_object json_object *object = object_copy(job->apply.desired);
    object_set_string(object, "metadata.resourceVersion", object_get_string(job->live, "metadata.resourceVersion", ""));
    send_step(job, KUBE_UPDATE, object, on_update);
}

static void begin(struct job *job)
{
    const struct kube_apply *apply = &job->apply;
    if (apply->method == KUBE_SERVER_SIDE)
        apply_server_side(job);
    else if (!job->live)
        send_step(job, KUBE_CREATE, apply->desired, finish);
    else if (apply->method == KUBE_REPLACE)
        replace(job);
    else
        apply_client_side(job);
}

void kube_apply(struct kube_client *client, const struct kube_apply *apply)
{
    struct job *job = xmalloc(sizeof(*job));
    *job = (struct job){
        .client = client,
        .task = { .release = job_free, .context = job, .batch = apply->batch },
        .apply = *apply,
        .live = json_object_get(apply->live),
        .verdict = { .fire = deliver_verdict, .context = job },
    };
    kube_task_begin(client, &job->task);
    begin(job);
}
