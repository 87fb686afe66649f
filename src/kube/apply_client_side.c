/* Writes an object by creating, patching or replacing it. */
#include "kube/application.h"

#include "kube/patch.h"
#include "kube/string_data.h"

/* Takes over `patch`. */
static void send_patch(struct application *application, enum kube_verb verb, json_object *patch)
{
    if (patch)
        application_send(application, verb, patch, application->patched);
    else
        application_finish_unsent(application);
    json_object_put(patch);
}

/* As the server stores it. A Secret always has `data`, so that dropping our last key spares those of others. */
static json_object *as_stored(struct application *application, json_object *version)
{
    if (!object_is(version, "", "Secret"))
        return version;
    json_object *secret = object_keep(application->arena, object_copy(version));
    string_data_fold(secret);
    if (!object_get(secret, "data") && object_get(application->live, "data"))
        object_make_map(secret, "data");
    return secret;
}

static int make_strategic_patch(json_object **out, struct application *application, const struct kube_schema *schema,
                                struct error **error)
{
    json_object *previous = as_stored(application, application->apply.previous), *live = application->live;
    vector_each(other, &application->apply.others)
        previous = object_keep(application->arena, patch_unite(previous, as_stored(application, *other), live, schema));
    return patch_strategic(out, previous, as_stored(application, application_desired(application, false)), live, schema,
                           error);
}

static void patch_with_schema(const struct kube_schema *schema, const struct error *error, void *context)
{
    struct application *application = context;
    json_object *patch = NULL;
    if (error)
        error_record(&application->failure, error->code, "%s", error->message);
    else
        make_strategic_patch(&patch, application, schema, &application->failure);
    send_patch(application, KUBE_STRATEGIC_PATCH, patch);
}

/* As with Helm, only what the chart changed is sent, so what an operator has changed stays. An adopted object has no
 * earlier manifest to compare with; Helm leaves it unpatched and unowned, and we do not. */
static json_object *make_merge_patch(struct application *application)
{
    const struct kube_apply *apply = &application->apply;
    json_object *desired = application_desired(application, false), *live = application->live;
    json_object *base = apply->previous ? apply->previous : live;
    vector_each(other, &apply->others)
        base = object_keep(application->arena, patch_overlay(base, *other, live));
    /* A number that is handed over is not the chart's to set again. */
    if (application->keeps_replicas) {
        base = object_keep(application->arena, object_copy(base));
        object_set(base, "spec.replicas", object_copy(object_get(desired, "spec.replicas")));
    }
    return patch_merge(application->previous, desired, base);
}

void application_patch(struct application *application, kube_callback *done)
{
    const struct kube_type *type = application->apply.ref.type;
    application->patched = done;
    if (!application->live) {
        application_send(application, KUBE_CREATE, application->apply.desired, done);
    } else if (!group_is_built_in(group_of(type->api_version))) {
        /* Helm patches strategically only the kinds whose Go types it knows. */
        send_patch(application, KUBE_MERGE_PATCH, make_merge_patch(application));
    } else if (patch_needs_schema(application->apply.desired, application->live)) {
        application->schema = (struct kube_schema_request){ type, patch_with_schema, application };
        kube_schema_get(&application->schema, application->client);
    } else {
        patch_with_schema(NULL, NULL, application);
    }
}

static void on_written(struct kube_reply *reply, void *context)
{
    struct application *application = context;
    if (application->apply.method == KUBE_CLIENT_SIDE && application_drop_excluded(application, reply))
        application_patch(application, on_written);
    else if (!application_restart_if_stale(application, reply))
        application_finish(reply, application);
}

static void replace(struct application *application)
{
    cleanup_object json_object *object = object_copy(application_desired(application, false));
    object_set_string(object, "metadata.resourceVersion",
                      object_get_string(application->live, "metadata.resourceVersion", ""));
    application_send(application, KUBE_UPDATE, object, on_written);
}

void apply_client_side(struct application *application)
{
    if (application->live && application->apply.method == KUBE_REPLACE)
        replace(application);
    else
        application_patch(application, on_written);
}
