/* Saves what a dry run has planned, and holds a later run to it. */
#include "release/operation/stages.h"

#include "base/encoding.h"

static const struct kube_type service_accounts = { "v1", "ServiceAccount", "serviceaccounts", true };

/* The cluster */

static int read_uid(const char **out, const struct operation *operation, struct kube_ref ref, struct error **error)
{
    cleanup_object json_object *object = NULL;
    cleanup_error struct error *failure = NULL;
    const struct kube_request request = { KUBE_GET, ref, .metadata_only = true };
    if (kube_call(&object, operation->cluster->client, &request, &failure) < 0 && !error_is(failure, ERROR_FORBIDDEN) &&
        !error_is(failure, ERROR_NOT_FOUND))
        return error_take(error, &failure);
    *out = arena_strdup(operation->arena, object_uid(object));
    return 0;
}

static int identify_cluster(struct cluster_identity *out, const struct operation *operation, struct error **error)
{
    const char *namespace = operation->cluster->namespace;
    const struct kube_ref marked[] = {
        [MARK_KUBE_SYSTEM] = { &kube_namespaces, NULL, "kube-system" },
        [MARK_NAMESPACE] = { &kube_namespaces, NULL, namespace },
        [MARK_ACCOUNT] = { &service_accounts, namespace, "default" },
    };
    for (size_t mark = 0; mark < ARRAY_LENGTH(marked); mark++) {
        if (read_uid(&out->marks[mark], operation, marked[mark], error) < 0)
            return -1;
    }
    const struct kube_config *config = kube_client_config(operation->cluster->client);
    struct buffer digest = { 0 };
    sha256_hex(&digest, text_of(arena_printf(operation->arena, "%s\n%.*s", config->server,
                                             TEXT_ARG(text_trim(config->tls.authorities)))));
    out->marks[MARK_ADDRESS] = buffer_finish(&digest, operation->arena).data;
    return 0;
}

/* Saving */

/* What `lookup` copied may be gone from the cluster by the time the plan is applied. */
static struct strings copied_secrets(const struct operation *operation, const struct revision *revision)
{
    struct strings values = { 0 };
    if (operation->secrets_read.count == 0)
        return values;
    mask_list_hidden(&values, operation->arena, operation->mask, revision->manifest);
    vector_each(hook, &revision->hooks)
        mask_list_hidden(&values, operation->arena, operation->mask, hook->definition.contents);
    return values;
}

int operation_save_plan(struct saved_plan *out, const struct operation *operation, const struct preview *preview,
                        struct error **error)
{
    *out = (struct saved_plan){
        .revision = *preview->plan->revision,
        .crds = operation->crd_files,
        .options = *operation->options,
        .in_config_maps = operation->cluster->record_type == &kube_config_maps,
        .assumed = { .last = assume_revision(revisions_last(&operation->history)),
                     .steps = assume_steps(operation->arena, preview) },
        .secrets_read = operation->secrets_read,
        .secret_values = copied_secrets(operation, preview->plan->revision),
    };
    return identify_cluster(&out->assumed.cluster, operation, error);
}

/* Applying */

static int refuse_as_stale(struct error **error)
{
    return error_add(error, "\nnothing was changed; make a new plan");
}

static bool is_as_planned(const struct operation *operation, const struct saved_plan *saved)
{
    return assumptions_check_revision(&saved->assumed, revisions_last(&operation->history), NULL) == 0;
}

bool saved_holds_as(const struct saved_plan *saved, const struct revision *stored)
{
    const struct revision *planned = &saved->revision;
    bool is_same = text_equal(planned->manifest, stored->manifest) && planned->hooks.count == stored->hooks.count;
    for (size_t i = 0; is_same && i < stored->hooks.count; i++)
        is_same = text_equal(planned->hooks.items[i].definition.contents, stored->hooks.items[i].definition.contents);
    return is_same;
}

void saved_choose_options(struct operation *operation, const struct saved_plan *saved)
{
    struct operation_options *options = arena_make(operation->arena, struct operation_options);
    *options = *operation->options;
    options->previews = is_as_planned(operation, saved);
    options->no_resume &= options->previews; /* that was about the run before the plan's own */
    operation->options = options;
}

/* Whether recovery would take up the run that this plan began, and not a later one for the same chart and values. */
static bool takes_up_own_run(const struct operation *operation, const struct saved_plan *saved,
                             const struct decision *decision)
{
    if (decision->action == RECOVERY_START || decision->action == RECOVERY_SUPERSEDE)
        return false;
    const struct run *last = &revisions_last(&operation->history)->run;
    const struct revision *made = revisions_find(&operation->history, saved->revision.number);
    if (!last->undoes)
        return !made || string_equal(made->run.id, last->id);
    vector_each(each, &operation->history) {
        const struct run *run = &(*each)->run;
        if (made && (*each)->number > made->number && !string_equal(run->id, made->run.id) &&
            !string_equal(run->id, last->id))
            return false;
    }
    return true;
}

int saved_admit(struct operation *operation, const struct saved_plan *saved, const struct decision *decision,
                struct error **error)
{
    const struct revision *last = revisions_last(&operation->history);
    if (is_as_planned(operation, saved)) {
        operation->held_to = saved;
        return 0;
    }
    if (takes_up_own_run(operation, saved, decision))
        return 0;
    assumptions_check_revision(&saved->assumed, last, error);
    if (last && string_equal(last->run.inputs, saved->revision.run.inputs) && saved_holds_as(saved, last))
        error_add(error, "; it has the plan's manifest, so the plan may have been applied already");
    return refuse_as_stale(error);
}

void saved_fill_revision(struct operation *operation, const struct saved_plan *saved)
{
    struct revision *revision = operation->revision;
    revision->chart = saved->revision.chart;
    revision->config = saved->revision.config;
    revision->manifest = saved->revision.manifest;
    revision->notes = saved->revision.notes;
    revision->run.post_render = saved->revision.run.post_render;
    vector_each(hook, &saved->revision.hooks)
        vector_push(operation->arena, &revision->hooks, (struct hook){ hook->definition });
}

int saved_check_steps(const struct operation *operation, struct error **error)
{
    const struct saved_plan *saved = operation->held_to;
    struct preview preview;
    if (operation->plan->operation != saved->revision.run.operation ||
        operation->revision->number != saved->revision.number) {
        error_set(error, "the plan was to %s as revision %d, and this would %s as revision %d",
                  operation_name(saved->revision.run.operation), saved->revision.number,
                  operation_name(operation->plan->operation), operation->revision->number);
        return refuse_as_stale(error);
    }
    if (preview_make(&preview, operation->arena, operation->plan, &operation->check, true, error) < 0)
        return -1;
    const struct assumed_steps now = assume_steps(operation->arena, &preview);
    return assumptions_check_steps(&saved->assumed, &now, error) < 0 ? refuse_as_stale(error) : 0;
}

int operation_apply(struct operation *operation, const struct saved_plan *saved, struct error **error)
{
    struct cluster_identity identity;
    operation->name = saved->revision.name;
    operation->cluster->namespace = saved->revision.namespace;
    operation->cluster->record_type = saved->in_config_maps ? &kube_config_maps : &kube_secrets;
    /* Before the lock, which is a write. */
    if (identify_cluster(&identity, operation, error) < 0 ||
        assumptions_check_cluster(&saved->assumed, &identity, error) < 0)
        return -1;

    operation->mask = mask_new(operation->arena);
    vector_each(value, &saved->secret_values)
        mask_add_value(operation->mask, text_of(*value));
    render_recall_secrets(operation->mask, operation->cluster, &saved->secrets_read);
    return operation_deploy(operation, &(struct deploy_request){ DEPLOY_EITHER, .saved = saved }, error);
}
