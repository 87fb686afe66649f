/* Writes an object by server-side apply.
 *
 * An apply removes only what Helm's applies own, so the object's managedFields are put right before it. Three things no
 * apply can do: write a list that has a key twice, remove a field that nobody owns, and show in a dry run what it would
 * do after that change of managedFields. For those, once an apply has shown that there is no conflict, a patch stands
 * in for it, and the fields that the patch wrote are handed to the applies afterwards. */
#include "kube/application.h"

#include "kube/managed.h"
#include "kube/patch.h"
#include "kube/string_data.h"
#include "value/compare.h"

static void send_apply(struct application *application);

/* What managedFields should be before an apply; NULL if they are so. The caller owns the result. */
static json_object *ownership_due(const struct application *application)
{
    json_object *entries = managed_migrate(application->live);
    if (application->keeps_replicas && managed_owns_replicas(application->live)) {
        entries = entries ? entries : object_copy(object_get(application->live, "metadata.managedFields"));
        managed_disown_replicas(entries);
    }
    return entries;
}

static void on_ownership(struct kube_reply *reply, void *context)
{
    struct application *application = context;
    if (application_restart_if_stale(application, reply))
        return;
    if (reply->error || application->is_patched) {
        application_finish(reply, application);
        return;
    }
    application_set_live(application, reply->object);
    send_apply(application);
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
static void write_ownership(struct application *application, json_object *entries)
{
    cleanup_object json_object *patch = json_object_new_array();
    add_replacement(patch, "/metadata/managedFields", entries);
    add_replacement(patch, "/metadata/resourceVersion", object_get(application->live, "metadata.resourceVersion"));
    application_send(application, KUBE_JSON_PATCH, patch, on_ownership);
}

static void on_stand_in(struct kube_reply *reply, void *context)
{
    struct application *application = context;
    if (application_drop_excluded(application, reply)) {
        application_patch(application, on_stand_in);
    } else if (!reply->error && !application->apply.dry_run) {
        application->is_patched = true;
        application_set_live(application, reply->object);
        apply_server_side(application);
    } else if (!application_restart_if_stale(application, reply)) {
        application_finish(reply, application);
    }
}

/* Whether the managers that an apply conflicts with are all ourselves, or a controller from which the manifest takes a
 * field back that it had left to it. The server names each as: conflict with "NAME", or conflicts with "NAME". */
static bool may_overrule(const struct application *application, const char *message)
{
    struct sides object = { application->apply.previous, application->apply.desired, application->live };
    struct sides replicas = sides_get(object, "spec.replicas"), aggregation = sides_get(object, "aggregationRule");
    const struct {
        const char *manager;
        bool yields;
    } rivals[] = {
        { "helm\"", true },
        { "before-first-apply\"", object.previous != NULL },
        { "kube-controller-manager\" with subresource \"scale\"",
          object.previous && !replicas.previous && replicas.desired },
        { "clusterrole-aggregation-controller\"", !aggregation.desired },
    };
    size_t named = 0, yielding = 0;
    for (const char *rest = message; (rest = strstr(rest, " with \"")); named++) {
        rest += strlen(" with \"");
        for (size_t i = 0; i < ARRAY_LENGTH(rivals); i++)
            yielding += rivals[i].yields && text_has_prefix(text_of(rest), text_of(rivals[i].manager));
    }
    bool is_cut = strstr(message, "...;") != NULL;
    return named && yielding == named && !is_cut;
}

static bool overrule(struct application *application, const struct kube_reply *reply)
{
    return reply->status == 409 && !application->apply.force_conflicts &&
           may_overrule(application, reply->error->message);
}

static void on_probe(struct kube_reply *reply, void *context)
{
    if (reply->status == 409 && !overrule(context, reply))
        application_finish(reply, context);
    else
        application_patch(context, on_stand_in);
}

/* Asks for conflicts by a dry run of the manifest without its duplicates. */
static void probe(const struct kube_schema *schema, UNUSED const struct error *error, void *context)
{
    struct application *application = context;
    cleanup_object json_object *distinct = object_copy(application_desired(application, true));
    patch_drop_twins(distinct, schema);
    kube_send(application->client,
              &(struct kube_request){ KUBE_APPLY, application->apply.ref, distinct, .dry_run = true,
                                      .discard_reply = true, .batch = application->apply.batch, .done = on_probe,
                                      .context = application });
}

static void write_duplicates(struct application *application)
{
    if (!application->live || application->apply.force_conflicts) {
        application_patch(application, on_stand_in);
        return;
    }
    application->schema = (struct kube_schema_request){ application->apply.ref.type, probe, application };
    kube_schema_get(&application->schema, application->client);
}

static void on_leftovers_removed(struct kube_reply *reply, void *context)
{
    struct application *application = context;
    if (reply->status != 422 || !object_get_bool(application->live, "immutable", false)) {
        application_finish(reply, application);
        return;
    }
    warnings_add(application->apply.warnings,
                 "Secret/%s is immutable, so it keeps the keys that its stringData no longer has; rename it",
                 application->apply.ref.name);
    application_finish(&(struct kube_reply){ 200, application->live }, application);
}

/* A patch that only removes makes no manager of ours. */
static void remove_leftovers(struct application *application, struct kube_reply *applied)
{
    cleanup_object json_object *patch = json_object_new_object();
    json_object *live = applied->object ? applied->object : application->live;
    json_object *keys =
        string_data_leftovers((struct sides){ application->previous, application->apply.desired, live });
    object_set(patch, "data", keys);
    if (keys && application->apply.dry_run)
        application_patch(application, on_leftovers_removed);
    else if (keys)
        application_send(application, KUBE_MERGE_PATCH, patch, on_leftovers_removed);
    else
        application_finish(applied, application);
}

static void on_applied(struct kube_reply *reply, void *context)
{
    struct application *application = context;
    bool is_built_in = group_is_built_in(object_group(application->apply.desired));
    cleanup_object json_object *unmigrated = application->apply.dry_run ? managed_migrate(application->live) : NULL;
    if (overrule(application, reply)) {
        application->apply.force_conflicts = true;
        send_apply(application);
    } else if (reply->error && is_built_in && strstr(reply->error->message, "duplicate entries for key")) {
        write_duplicates(application);
    } else if (application_drop_excluded(application, reply) ||
               (unmigrated && is_built_in && (!reply->error || reply->status == 422))) {
        application_patch(application, on_stand_in);
    } else if (reply->error) {
        application_finish(reply, application);
    } else {
        remove_leftovers(application, reply);
    }
}

static void send_apply(struct application *application)
{
    json_object *desired = application_desired(application, true);
    /* A dry run has not disowned them, and so has to name them. */
    if (application->keeps_replicas && application->apply.dry_run && application->live)
        object_set(desired, "spec.replicas", object_copy(object_get(application->live, "spec.replicas")));
    application_send(application, KUBE_APPLY, desired, on_applied);
}

static bool is_settled(struct application *application)
{
    if (!compare_equal(application->previous, application->apply.desired))
        return false;
    cleanup_object json_object *live = string_data_restored(application->live, application->apply.desired);
    return managed_is_settled(live, application_desired(application, true));
}

void apply_server_side(struct application *application)
{
    cleanup_object json_object *entries = ownership_due(application);
    if (entries && !application->apply.dry_run)
        write_ownership(application, entries);
    else if (application->is_patched || (!entries && is_settled(application)))
        application_finish_unsent(application);
    else
        send_apply(application);
}
