/* Install and upgrade. Which of the two a request becomes can depend on the history. */
#include "release/history.h"
#include "release/ownership.h"
#include "release/prepare/crds.h"
#include "release/prepare/preflight.h"
#include "release/prepare/prepare.h"
#include "release/prepare/revision.h"

static bool is_same_request(const struct release *last, const struct deployment *deployment, const char *digest)
{
    return last && string_equal(last->run.inputs, digest) &&
           (last->run.operation == OPERATION_INSTALL ||
            (last->run.operation == OPERATION_UPGRADE && deployment->intent != DEPLOY_INSTALL));
}

/* An install that never got to its end does not hold on to the name. */
static bool is_cut_short_install(const struct release *last, const struct plan_input *input)
{
    if (input->abandoned)
        return last->revision == 1 || last->run.operation == OPERATION_INSTALL ||
               last->run.operation == OPERATION_UNINSTALL;
    return last->status == STATUS_FAILED && last->run.operation == OPERATION_INSTALL &&
           last->run.state == RUN_INTERRUPTED;
}

static int choose_operation(struct plan_input *input, const struct operation *operation,
                            const struct deployment *deployment, struct error **error)
{
    const struct release *last = releases_last(&operation->history);
    bool is_absent = !last || last->status == STATUS_UNINSTALLED;
    bool installs = deployment->intent == DEPLOY_INSTALL || (deployment->intent == DEPLOY_EITHER && is_absent);
    input->operation = installs ? OPERATION_INSTALL : OPERATION_UPGRADE;

    if (!installs && !history_base(&operation->history))
        return error_set_code(error, ERROR_NOT_FOUND, "\"%s\" has no deployed releases; %s", operation->name,
                              is_absent ? "add --install to install it"
                                        : "finish uninstalling it, or add --force-pending");
    if (deployment->intent != DEPLOY_INSTALL || !last || is_cut_short_install(last, input))
        return 0;
    bool replaceable = is_absent || last->status == STATUS_FAILED;
    if (replaceable && deployment->replace)
        return 0;
    return error_set_code(error, ERROR_CONFLICT,
                          "cannot reuse a name that is still in use: revision %d of %s is %s; use "
                          "`hookrun upgrade --install`%s",
                          last->revision, last->name, release_status_name(last->status),
                          replaceable ? ", or add --replace" : "");
}

static int start_revision(struct operation *operation, struct plan_input *input, const struct release *base,
                          const char *digest, struct error **error)
{
    const struct release *last = base ? releases_last(&operation->history) : NULL;
    struct release *release = operation->release = operation_next_revision(operation, NULL);
    release->status = base ? STATUS_PENDING_UPGRADE : STATUS_PENDING_INSTALL;
    release->description = base ? "Preparing upgrade" : "Initial install underway";
    release->first_deployed = base ? base->first_deployed : release->last_deployed;
    release->apply_method = operation_apply_method(operation, last);
    operation_start_run(operation, input, digest);
    return revision_labels(&release->labels, operation, last, error);
}

/* Objects that the revision before did not have must be absent, or already marked as ours. */
static int check_ownership(struct operation *operation, const struct plan_input *input, struct error **error)
{
    struct release *release = operation->release;
    struct table inherited = { 0 };
    if (input->operation == OPERATION_UPGRADE && input->earlier.count)
        contents_index(&inherited, operation->arena, &input->earlier.items[0].resources);

    vector_each(each, &input->target.resources) {
        json_object *live = (*each)->live;
        if (!live || hook_stamp_is_from(object_annotation(live, HOOK_STAMP), input->run_id))
            continue;
        const struct resource *before = table_get(&inherited, text_of((*each)->key));
        if (before && ownership_of(live, release) == OWNER_OTHER_RELEASE)
            warnings_add(&operation->warnings, "%s is taken back from %s", resource_label(*each).text,
                         ownership_describe(operation->arena, live));
        if (before)
            continue;
        if (!operation->options->take_ownership && ownership_check(live, release, error) < 0)
            return -1;
        release->run.adopted |= !input->continues;
    }
    return 0;
}

/* The revisions whose objects this one replaces. An install has none, unless it takes over from a dead one. */
static struct releases replaced_revisions(const struct operation *operation, const struct plan_input *input,
                                          struct release *base)
{
    struct releases prior = history_before(&operation->history, operation->release->revision), replaced = { 0 };
    struct release *last = releases_last(&prior);
    if (input->operation == OPERATION_UPGRADE)
        return operation_earlier(operation, base);
    if (last && !input->continues && is_cut_short_install(last, input))
        vector_push(operation->arena, &replaced, last);
    return replaced;
}

static int prepare(struct operation *operation, const struct deployment *deployment, const char *digest,
                   struct error **error)
{
    struct plan_input input = { .options = operation->options, .history = &operation->history };
    bool same_request = is_same_request(releases_last(&operation->history), deployment, digest);
    enum recovery recovery;
    if (operation_load(operation, NULL, error) < 0 ||
        operation_recover(&recovery, operation, &input, same_request, error) < 0)
        return -1;
    bool continues = recovery == RECOVERY_RESUME || recovery == RECOVERY_INHERIT;
    if ((continues ? operation_continue(operation, &input, recovery, error)
                   : choose_operation(&input, operation, deployment, error)) < 0)
        return -1;

    struct releases prior =
        continues ? history_before(&operation->history, operation->release->revision) : operation->history;
    struct release *base = input.operation == OPERATION_UPGRADE ? history_base(&prior) : NULL;
    struct definitions definitions = { 0 };
    struct map *values;
    if ((!continues && start_revision(operation, &input, base, digest, error) < 0) ||
        revision_values(&values, operation, deployment, base, error) < 0 ||
        crds_survey(&input, &definitions, operation, deployment->chart, error) < 0 ||
        (!continues && revision_render(operation, deployment, values, &definitions, error) < 0))
        return -1;
    if (!operation->cluster->client)
        return 0;

    struct releases replaced = replaced_revisions(operation, &input, base);
    if (operation_survey(operation, &input, &replaced, &definitions, error) < 0 ||
        check_ownership(operation, &input, error) < 0 ||
        operation_check_method(operation, base || operation->release->run.adopted, error) < 0)
        return -1;
    operation_find_leftovers(operation, &input);
    operation->plan = plan_build(operation->arena, &input);
    return preflight_check(operation, error);
}

static int create_namespace(struct operation *operation, struct error **error)
{
    const char *name = operation->cluster->namespace;
    if (!operation->options->create_namespace)
        return error_set_code(error, ERROR_NOT_FOUND,
                              "namespaces \"%s\" not found; create it, or add --create-namespace", name);

    struct kube_ref ref = { &kube_namespaces, NULL, name };
    cleanup_object json_object *namespace = cluster_new_object(ref);
    object_set_label(namespace, "name", name);
    cleanup_error struct error *failure = NULL;
    kube_call(NULL, operation->cluster->client, &(struct kube_request){ KUBE_CREATE, ref, namespace }, &failure);

    /* A user with rights in one namespace may not create it, and need not. */
    bool harmless =
        error_is(failure, ERROR_CONFLICT) || (error_is(failure, ERROR_FORBIDDEN) && !operation->namespace_missing);
    return failure && !harmless ? error_take(error, &failure) : 0;
}

static int undo(struct operation *operation, struct error **error)
{
    bool is_install = operation->plan->operation == OPERATION_INSTALL;
    struct error *failure = NULL;
    if ((is_install ? operation_undo_install : operation_undo_upgrade)(operation, &failure) == 0)
        return error_wrap(error, "release %s failed, and has been %s due to rollback-on-failure being set",
                          operation->name, is_install ? "uninstalled" : "rolled back");
    error_wrap(&failure, "%s failed too", is_install ? "uninstalling" : "rolling back");
    return error_take(error, &failure);
}

static int deploy(struct operation *operation, const struct deployment *deployment, struct error **error)
{
    const char *purpose = deployment->intent == DEPLOY_INSTALL ? "install" : "upgrade", *digest;
    bool rehearses = operation->options->dry_run != DRY_RUN_NONE;
    operation->warnings = reporter_warnings(operation->reporter);
    if (revision_digest(&digest, operation->arena, deployment, error) < 0)
        return -1;
    /* As in Helm, a dry run of install does not ask whether the name is taken. */
    if (!(rehearses && deployment->intent == DEPLOY_INSTALL) && operation_begin(operation, purpose, error) < 0)
        return -1;
    if (prepare(operation, deployment, digest, error) < 0)
        return -1;
    if (rehearses) {
        operation->release->description = "Dry run complete";
        return 0;
    }

    /* The lock lives in the namespace, which is created only now that the chart has proved sound. */
    bool may_be_missing =
        operation->lock_forbidden && operation->options->create_namespace && operation->history.count == 0;
    if ((operation->namespace_missing || may_be_missing) && create_namespace(operation, error) < 0)
        return -1;
    if (operation->namespace_missing &&
        (operation_begin(operation, purpose, error) < 0 ||
         (operation->history.count && prepare(operation, deployment, digest, error) < 0)))
        return -1;

    bool recorded = false;
    if (operation_execute(&recorded, operation, error) == 0)
        return 0;
    return recorded && operation->options->rollback_on_failure ? undo(operation, error) : -1;
}

int operation_deploy(struct operation *operation, const struct deployment *deployment, struct error **error)
{
    int result = deploy(operation, deployment, error);
    operation_end(operation);
    return result;
}
