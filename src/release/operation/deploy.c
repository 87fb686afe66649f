/* Install and upgrade. Which of the two a request becomes can depend on the history. */
#include "release/operation/stages.h"

#include "release/objects/ownership.h"
#include "release/operation/crds.h"
#include "release/operation/render.h"
#include "release/store/history.h"

/* The revision that operation->revision is an upgrade of, or NULL. */
static struct revision *base_of(const struct operation *operation)
{
    struct revisions prior = history_before(&operation->history, operation->revision->number);
    return operation->input.operation == OPERATION_UPGRADE ? history_base(&prior) : NULL;
}

static int start_revision(struct operation *operation, const struct deploy_request *request, const char *digest,
                          struct error **error)
{
    struct revision *revision = operation->revision = operation_next_revision(operation, NULL);
    const struct revision *base = base_of(operation), *last = base ? revisions_last(&operation->history) : NULL;
    revision->first_deployed = base ? base->first_deployed : revision->last_deployed;
    revision->apply_method = operation_apply_method(operation, last);
    revision->run.subcharts = request->saved ? request->saved->revision.run.subcharts
                                             : needs_list_subcharts(operation->arena, request->source.chart);
    operation_start_run(operation, digest);
    return operation_labels(&revision->labels, operation, last, error);
}

/* A revision that is resumed keeps its manifests, so only its crds/ are read. */
static int read_chart(struct definitions *definitions, struct operation *operation,
                      const struct deploy_request *request, struct error **error)
{
    struct resolved_chart resolved;
    operation->crd_files = (struct chart_files){ 0 };
    if (render_resolve(&resolved, operation->arena, &request->source, base_of(operation), &operation->warnings, error) <
        0)
        return -1;
    chart_crds(&operation->crd_files, operation->arena, resolved.chart);
    if (crds_survey(definitions, operation, error) < 0)
        return -1;
    return operation->input.resumes ? 0 : render_revision(operation, request, &resolved, definitions, error);
}

static int read_saved_plan(struct definitions *definitions, struct operation *operation,
                           const struct deploy_request *request, struct error **error)
{
    operation->crd_files = request->saved->crds;
    if (!operation->input.resumes)
        saved_fill_revision(operation, request->saved);
    return crds_survey(definitions, operation, error);
}

/* Ownership */

/* The run that this one resumes checked ownership before its hooks ran, and a Job may create anything. */
static bool may_have_run_tasks(struct arena *arena, const struct plan_input *input)
{
    if (!input->resumes)
        return false;
    struct hook_calls calls = hook_calls_for(arena, &input->target, hook_event_before(input->operation), input->run);
    vector_each(call, &calls) {
        if (resource_is_task(call->resource))
            return true;
    }
    return false;
}

/* Whether the release made the object as a hook, in this run or an earlier one. */
static bool was_our_hook(const struct operation *operation, const struct resource *resource)
{
    json_object *live = resource->live;
    if (!hook_is_declared(live) || hook_is_foreign(live, operation->revision))
        return false;
    bool is_ours = object_annotation(live, HOOK_RELEASE) || hook_is_from_run(live, operation->input.run);
    vector_each(each, &operation->history)
        is_ours |= hook_is_from_run(live, &(*each)->run);
    vector_each(contents, &operation->input.earlier) {
        vector_each(hook, &contents->hooks)
            is_ours |= string_equal((*hook)->key, resource->key);
    }
    return is_ours;
}

/* Objects that the revision before did not have must be absent, or already marked as ours. */
static int check_ownership(struct operation *operation, struct error **error)
{
    const struct plan_input *input = &operation->input;
    struct revision *revision = operation->revision;
    cleanup_buffer struct buffer adopted = { 0 };
    buffer_add(&adopted, text_of(revision->run.adopted));
    bool takes_unmarked = may_have_run_tasks(operation->arena, input);
    struct table inherited = { 0 };
    if (input->operation == OPERATION_UPGRADE && input->earlier.count)
        contents_index(&inherited, operation->arena, &input->earlier.items[0].resources);

    vector_each(each, &input->target.resources) {
        json_object *live = (*each)->live;
        if (!live || object_is_being_deleted(live) || hook_is_from_run(live, input->run))
            continue;
        const struct resource *before = table_get(&inherited, text_of((*each)->key));
        enum owner owner = ownership_of(live, revision);
        if (before && owner == OWNER_OTHER_RELEASE)
            warnings_add(&operation->warnings, "%s is taken back from %s", resource_label(*each).text,
                         ownership_describe(operation->arena, live));
        if (before)
            continue;
        bool is_taken = operation->options->take_ownership || (takes_unmarked && owner == OWNER_NOBODY) ||
                        was_our_hook(operation, *each);
        if (!is_taken && ownership_check(live, revision, error) < 0)
            return -1;
        if (!input->resumes || owner != OWNER_THIS_RELEASE)
            ownership_note_adoption(&adopted, live);
    }
    revision->run.adopted = adopted.length ? arena_string(operation->arena, buffer_text(&adopted)) : NULL;
    return 0;
}

/* The rest */

/* The revisions whose objects this one replaces. An install has none, unless it takes over from a dead one. */
static struct revisions replaced_revisions(const struct operation *operation)
{
    int number = operation->revision->number;
    struct revisions prior = history_before(&operation->history, number);
    if (operation->input.operation == OPERATION_UPGRADE || recovery_is_unfinished_install(&prior))
        return operation_earlier(operation, number, base_of(operation));
    return (struct revisions){ 0 };
}

/* As in Helm, what follows an install that failed is an upgrade, which runs none of the install's hooks. */
static void warn_of_install_hooks(struct operation *operation)
{
    const struct contents_list *earlier = &operation->input.earlier;
    struct revisions prior = history_before(&operation->history, operation->revision->number);
    if (operation->input.operation != OPERATION_UPGRADE || history_last_good(&prior) || operation->options->no_hooks)
        return;
    struct strings missed = { 0 };
    vector_each(each, &operation->input.target.hooks) {
        const struct strings *events = &(*each)->hook->definition.events;
        bool is_owed = (strings_contain(events, "pre-install") && !strings_contain(events, "pre-upgrade")) ||
                       (strings_contain(events, "post-install") && !strings_contain(events, "post-upgrade"));
        vector_each(contents, earlier) {
            vector_each(old, &contents->hooks)
                is_owed &= !string_equal((*old)->key, (*each)->key) || (*old)->hook->last_run.state != HOOK_SUCCEEDED;
        }
        if (is_owed)
            vector_push(operation->arena, &missed, arena_strdup(operation->arena, resource_label(*each).text));
    }
    if (missed.count)
        warnings_add(&operation->warnings,
                     "this is an upgrade, since the install failed, so these install hooks do not run, and they never "
                     "succeeded: %s; to run them, uninstall the release and install it again",
                     strings_join(operation->arena, &missed, ", "));
}

/* A real run has learnt it from the lock, unless it may not take one. */
static int find_namespace(struct operation *operation, struct error **error)
{
    const struct operation_options *options = operation->options;
    struct plan_input *input = &operation->input;
    struct kube_ref ref = { &kube_namespaces, NULL, operation->cluster->namespace };
    if (operation->history.count)
        return 0;
    if (options->dry_run != DRY_RUN_NONE) {
        cleanup_error struct error *failure = NULL;
        kube_call(NULL, operation->cluster->client, &(struct kube_request){ KUBE_GET, ref }, &failure);
        input->namespace = error_is(failure, ERROR_NOT_FOUND) ? NAMESPACE_MISSING : NAMESPACE_EXISTS;
    } else if (operation->lock_refusal) {
        input->namespace = NAMESPACE_UNKNOWN;
    }
    if (input->namespace != NAMESPACE_MISSING || options->create_namespace)
        return 0;
    if (options->dry_run == DRY_RUN_NONE)
        return error_set_code(error, ERROR_NOT_FOUND,
                              "namespaces \"%s\" not found; create it, or add --create-namespace", ref.name);
    warnings_add(&operation->warnings,
                 "namespace %s does not exist, so the install would fail; create it, or add --create-namespace",
                 ref.name);
    return 0;
}

static int go_on_deploying(struct operation *operation, const struct deploy_request *request, struct error **error)
{
    struct definitions definitions = { 0 };
    if (!operation->input.failure &&
        (request->saved ? read_saved_plan : read_chart)(&definitions, operation, request, error) < 0)
        return -1;
    if (!operation->cluster->client)
        return 0;
    struct revisions replaced = replaced_revisions(operation);
    if (operation_survey(operation, &replaced, &definitions, error) < 0)
        return -1;
    if (operation->input.failure) {
        int result = operation_proceed(operation, error);
        return result < 0 && request->saved ? error_add(error, "\nto start afresh, make a new plan") : result;
    }

    const struct revision *revision = operation->revision;
    if (check_ownership(operation, error) < 0 || find_namespace(operation, error) < 0 ||
        operation_check_method(operation, operation->input.operation == OPERATION_UPGRADE || revision->run.adopted,
                               error) < 0)
        return -1;
    warn_of_install_hooks(operation);
    return operation_proceed(operation, error);
}

/* The last run was undoing this very request's failure, or has undone it. */
static int finish_undoing(struct operation *operation, const struct deploy_request *request,
                          const struct decision *decision, struct error **error)
{
    bool was_install = decision->operation == OPERATION_UNINSTALL;
    struct error *failure = NULL;
    operation->options = operation_undoing_options(operation);
    if (decision->action != RECOVERY_REPORT)
        (was_install ? operation_go_on_uninstalling : operation_go_on_rolling_back)(operation, &failure);
    else if (operation->revision->status == STATUS_FAILED)
        error_set(&failure, "%s", operation->revision->description);
    error_set(error, "that was in a run which was cut short; %s",
              request->saved ? "to try again, make a new plan" : "the same command will now start afresh");
    return operation_tell_undoing(operation, was_install, &failure, error);
}

static int deploy(struct operation *operation, const struct deploy_request *request, struct error **error)
{
    bool rehearses = operation->options->dry_run != DRY_RUN_NONE;
    struct request asked = { request->intent == DEPLOY_INSTALL ? OPERATION_INSTALL : OPERATION_UPGRADE,
                             request->intent == DEPLOY_EITHER, request->replace };
    struct decision decision;
    operation_open(operation, asked.operation);
    if (request->saved)
        asked.inputs = request->saved->revision.run.inputs;
    else if (render_digest(&asked.inputs, operation->arena, &request->source, error) < 0)
        return -1;
    /* As in Helm, a dry run of install does not ask whether the name is taken. */
    if ((!(rehearses && request->intent == DEPLOY_INSTALL) && operation_begin(operation, error) < 0) ||
        operation_load(operation, NULL, error) < 0)
        return -1;
    if (request->saved)
        saved_choose_options(operation, request->saved);
    if (operation_recover(&decision, operation, asked, request, error) < 0)
        return -1;

    if (decision.operation == OPERATION_ROLLBACK || decision.operation == OPERATION_UNINSTALL)
        return finish_undoing(operation, request, &decision, error);
    struct revision *revision = operation->revision;
    if (decision.action == RECOVERY_REPORT)
        return revision->status == STATUS_FAILED ? error_set(error, "%s", revision->description) : 0;
    if ((revision ? operation_labels(&revision->labels, operation, revision, error)
                  : start_revision(operation, request, asked.inputs, error)) < 0 ||
        go_on_deploying(operation, request, error) < 0)
        return -1;
    if (rehearses) {
        operation->revision = revision_copy(operation->arena, operation->revision);
        operation->revision->description = "Dry run complete";
    }
    return 0;
}

int operation_deploy(struct operation *operation, const struct deploy_request *request, struct error **error)
{
    int result = deploy(operation, request, error);
    if (operation->was_overtaken) {
        error_clear(error);
        result = deploy(operation, request, error);
    }
    return operation_close(operation, result, error);
}
