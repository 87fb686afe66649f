/* Install and upgrade. Which of the two a request becomes can depend on the history. */
#include "release/objects/ownership.h"
#include "release/prepare/crds.h"
#include "release/prepare/preflight.h"
#include "release/prepare/prepare.h"
#include "release/prepare/revision.h"
#include "release/store/history.h"

static bool is_same_request(const struct revision *last, const struct deploy_request *deployment, const char *digest)
{
    return last && string_equal(last->run.inputs, digest) &&
           (last->run.operation == OPERATION_INSTALL ||
            (last->run.operation == OPERATION_UPGRADE && deployment->intent != DEPLOY_INSTALL));
}

/* An install that never got to its end, or to the end of its undoing, does not hold on to the name. */
static bool is_cut_short_install(const struct revision *last)
{
    return last->status == STATUS_FAILED && last->run.state != RUN_ENDED &&
           (last->number == 1 || last->run.operation == OPERATION_INSTALL ||
            last->run.operation == OPERATION_UNINSTALL);
}

static int choose_operation(struct plan_input *input, const struct operation *operation,
                            const struct deploy_request *deployment, struct error **error)
{
    const struct revision *last = revisions_last(&operation->history);
    bool is_absent = !last || last->status == STATUS_UNINSTALLED;
    bool installs = deployment->intent == DEPLOY_INSTALL || (deployment->intent == DEPLOY_EITHER && is_absent);
    input->operation = installs ? OPERATION_INSTALL : OPERATION_UPGRADE;

    if (!installs && !history_base(&operation->history))
        return error_set_code(error, ERROR_NOT_FOUND, "\"%s\" has no deployed releases in namespace %s; %s",
                              operation->name, operation->cluster->namespace,
                              is_absent ? "add --install to install it"
                                        : "finish uninstalling it, or add --force-pending");
    if (deployment->intent != DEPLOY_INSTALL || !last || is_cut_short_install(last))
        return 0;
    bool replaceable = is_absent || last->status == STATUS_FAILED;
    if (replaceable && deployment->replace)
        return 0;
    return error_set_code(error, ERROR_CONFLICT,
                          "cannot reuse a name that is still in use: revision %d of %s is %s; use "
                          "`hookrun upgrade --install`%s",
                          last->number, last->name, revision_status_name(last->status),
                          replaceable ? ", or add --replace" : "");
}

/* The revision that operation->release is an upgrade of, or NULL. */
static struct revision *base_of(const struct operation *operation, const struct plan_input *input)
{
    struct revisions prior = history_before(&operation->history, operation->release->number);
    return input->operation == OPERATION_UPGRADE ? history_base(&prior) : NULL;
}

static int start_revision(struct operation *operation, struct plan_input *input, const char *digest,
                          struct error **error)
{
    struct revision *revision = operation->release = operation_next_revision(operation, NULL);
    const struct revision *base = base_of(operation, input), *last = base ? revisions_last(&operation->history) : NULL;
    revision->first_deployed = base ? base->first_deployed : revision->last_deployed;
    revision->apply_method = operation_apply_method(operation, last);
    operation_start_run(operation, input, digest);
    operation_mark_pending(operation, revision);
    return revision_labels(&revision->labels, operation, last, error);
}

/* Sets operation->release: to the revision of a run that this one continues, or to a new one that is still empty. */
static int choose_revision(struct operation *operation, struct plan_input *input,
                           const struct deploy_request *deployment, const char *digest, struct error **error)
{
    bool same_request = is_same_request(revisions_last(&operation->history), deployment, digest);
    if (operation_load(operation, NULL, error) < 0 || operation_recover(operation, input, same_request, error) < 0)
        return -1;
    if (input->continues)
        return revision_labels(&operation->release->labels, operation, operation->release, error);
    if (choose_operation(input, operation, deployment, error) < 0)
        return -1;
    return start_revision(operation, input, digest, error);
}

/* A revision that is continued keeps its manifests, so only its crds/ are read. */
static int read_chart(struct definitions *definitions, struct operation *operation, struct plan_input *input,
                      const struct deploy_request *deployment, struct error **error)
{
    struct map *values;
    if (revision_values(&values, operation, deployment, base_of(operation, input), error) < 0 ||
        crds_survey(input, definitions, operation, deployment->chart, error) < 0)
        return -1;
    return input->continues ? 0 : revision_render(operation, deployment, values, definitions, error);
}

/* The run that this one continues checked ownership before its hooks ran, and a Job may create anything. */
static bool may_have_run_tasks(struct arena *arena, const struct plan_input *input)
{
    if (!input->continues)
        return false;
    struct hook_calls calls = hook_calls_for(arena, &input->target, hook_event_before(input->operation), input->run_id);
    vector_each(call, &calls) {
        if (resource_is_task(call->resource))
            return true;
    }
    return false;
}

/* Objects that the revision before did not have must be absent, or already marked as ours. */
static int check_ownership(struct operation *operation, const struct plan_input *input, struct error **error)
{
    struct revision *revision = operation->release;
    cleanup_buffer struct buffer adopted = { 0 };
    buffer_add(&adopted, text_of(revision->run.adopted));
    bool takes_unmarked = may_have_run_tasks(operation->arena, input);
    struct table inherited = { 0 };
    if (input->operation == OPERATION_UPGRADE && input->earlier.count)
        contents_index(&inherited, operation->arena, &input->earlier.items[0].resources);

    vector_each(each, &input->target.resources) {
        json_object *live = (*each)->live;
        if (!live || hook_stamp_is_from(object_annotation(live, HOOK_STAMP), input->run_id))
            continue;
        const struct resource *before = table_get(&inherited, text_of((*each)->key));
        enum owner owner = ownership_of(live, revision);
        if (before && owner == OWNER_OTHER_RELEASE)
            warnings_add(&operation->warnings, "%s is taken back from %s", resource_label(*each).text,
                         ownership_describe(operation->arena, live));
        if (before)
            continue;
        bool is_taken = operation->options->take_ownership || (takes_unmarked && owner == OWNER_NOBODY);
        if (!is_taken && ownership_check(live, revision, error) < 0)
            return -1;
        if (!input->continues || owner != OWNER_THIS_RELEASE)
            ownership_note_adoption(&adopted, live);
    }
    revision->run.adopted = adopted.length ? arena_string(operation->arena, buffer_text(&adopted)) : NULL;
    return 0;
}

/* The revisions whose objects this one replaces. An install has none, unless it takes over from a dead one. */
static struct revisions replaced_revisions(const struct operation *operation, const struct plan_input *input)
{
    if (input->operation == OPERATION_UPGRADE)
        return operation_earlier(operation, base_of(operation, input));
    struct revisions prior = history_before(&operation->history, operation->release->number);
    struct revision *last = revisions_last(&prior);
    return last && is_cut_short_install(last) ? operation_earlier(operation, NULL) : (struct revisions){ 0 };
}

static int build_plan(struct operation *operation, struct plan_input *input, struct definitions *definitions,
                      struct error **error)
{
    struct revisions replaced = replaced_revisions(operation, input);
    if (operation_survey(operation, input, &replaced, definitions, error) < 0 ||
        check_ownership(operation, input, error) < 0)
        return -1;
    bool updates = input->operation == OPERATION_UPGRADE || operation->release->run.adopted;
    if (operation_check_method(operation, updates, error) < 0)
        return -1;
    operation_find_leftovers(operation, input);
    operation->plan = plan_build(operation->arena, input);
    return preflight_check(operation, error);
}

static int prepare(struct operation *operation, const struct deploy_request *deployment, const char *digest,
                   struct error **error)
{
    struct plan_input input = { .options = operation->options, .history = &operation->history };
    struct definitions definitions = { 0 };
    if (choose_revision(operation, &input, deployment, digest, error) < 0 ||
        read_chart(&definitions, operation, &input, deployment, error) < 0)
        return -1;
    return operation->cluster->client ? build_plan(operation, &input, &definitions, error) : 0;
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

static int deploy(struct operation *operation, const struct deploy_request *deployment, struct error **error)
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
    if ((operation->namespace_missing || may_be_missing) && operation_create_namespace(operation, error) < 0)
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

int operation_deploy(struct operation *operation, const struct deploy_request *deployment, struct error **error)
{
    int result = deploy(operation, deployment, error);
    operation_end(operation);
    return result;
}
