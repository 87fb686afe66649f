/* From a survey to the end: plan, check, execute, and undo. */
#include "release/operation/stages.h"

#include "chart/annotations.h"
#include "release/store/store.h"

static int build(struct operation *operation, struct error **error)
{
    struct plan_input *input = &operation->input;
    cleanup_error struct error *failure = NULL;
    input->options = operation->options;
    input->now = timestamp_now().seconds;
    if (plan_build(&operation->plan, operation->arena, input, &failure) == 0)
        return 0;
    operation->plan = NULL;
    if (input->operation == OPERATION_INSTALL || input->operation == OPERATION_UPGRADE)
        return error_take(error, &failure);
    /* A revision that is stored already cannot be mended. */
    warnings_add(&operation->warnings, "going on without " NEEDS_ANNOTATION ": %s", failure->message);
    needs_forget(&input->target);
    return plan_build(&operation->plan, operation->arena, input, error);
}

/* Checking */

/* Until a Job or Pod has run, a first install has done nothing that uninstalling would not take back. */
static bool runs_task_first(const struct plan *plan)
{
    vector_each(step, &plan->steps) {
        if ((*step)->action == ACTION_RUN && resource_is_task((*step)->resource) &&
            string_equal((*step)->phase->name, hook_event_before(plan->operation)))
            return true;
    }
    return false;
}

static unsigned depth_of_check(const struct operation *operation)
{
    const struct operation_options *options = operation->options;
    const struct plan *plan = operation->plan;
    if (!operation_deploys(plan->operation) || operation->input.failure)
        return 0;
    /* Undoing is better tried than refused. */
    if (plan->run->undoes)
        return CHECK_IMMUTABLE;
    unsigned depth = CHECK_DATA | (options->skip_preflight ? 0 : CHECK_ORDER);
    if (options->previews)
        return depth | CHECK_WRITES;
    if (options->dry_run == DRY_RUN_CLIENT)
        return depth;
    if (options->skip_preflight)
        return depth | CHECK_IMMUTABLE;
    bool is_worth_it =
        plan->operation != OPERATION_INSTALL || options->dry_run == DRY_RUN_SERVER || runs_task_first(plan);
    return depth | (is_worth_it ? CHECK_WRITES : CHECK_IMMUTABLE);
}

/* What must be recreated is an input of the plan. Returns whether there is more, so that it has to be built again. */
static bool learn_from_check(struct operation *operation)
{
    struct plan_input *input = &operation->input;
    size_t known = input->recreated.count;
    vector_each(step, &operation->plan->steps) {
        if (operation->check.findings[(*step)->index].wants_recreation)
            table_set(operation->arena, &input->recreated, text_of((*step)->resource->key), operation);
    }
    return input->recreated.count != known;
}

static int plan_and_check(struct operation *operation, struct error **error)
{
    do {
        if (build(operation, error) < 0 || check_plan(&operation->check, operation->arena, operation->cluster,
                                                      operation->plan, depth_of_check(operation), error) < 0)
            return -1;
    } while (learn_from_check(operation));
    if (operation_deploys(operation->plan->operation) && check_record_size(operation->revision, error) < 0)
        return -1;
    vector_each(warning, &operation->check.warnings)
        warnings_add(&operation->warnings, "%s", *warning);
    if (operation->held_to && saved_check_steps(operation, error) < 0)
        return -1;
    bool shows_refusals = operation->options->previews && operation->options->dry_run != DRY_RUN_NONE;
    return shows_refusals ? 0 : check_report_refusals(&operation->check, operation->plan, error);
}

/* Executing */

/* The lock lives in the namespace, which is created only once the chart has proved sound. */
static int enter_namespace(struct run *run, void *context, struct error **error)
{
    struct operation *operation = context;
    operation->input.namespace = NAMESPACE_EXISTS;
    if (operation_begin(operation, error) < 0)
        return -1;
    operation_sign(operation, run);
    operation->was_overtaken = operation->history.count > 0;
    return operation->was_overtaken ? error_set(error, "another run has installed the release meanwhile") : 0;
}

int operation_tell_undoing(const struct operation *operation, bool was_install, struct error **failure,
                           struct error **error)
{
    if (!*failure)
        return error_wrap(error, "release %s failed, and has been %s due to rollback-on-failure being set",
                          operation->name, was_install ? "uninstalled" : "rolled back");
    error_wrap(failure, "%s failed too", was_install ? "uninstalling" : "rolling back");
    return error_take(error, failure);
}

static bool undo(const struct revision *failed, void *context, struct error **error)
{
    const struct operation *operation = context;
    bool is_install = operation->plan->operation == OPERATION_INSTALL;
    struct operation *undoing = arena_make(operation->arena, struct operation);
    *undoing = *operation;
    undoing->options = operation_undoing_options(operation);
    operation_open(undoing, is_install ? OPERATION_UNINSTALL : OPERATION_ROLLBACK);

    /* The failed run has changed the history, and may have pruned it. */
    struct error *failure = NULL;
    if (store_history(&undoing->history, undoing->arena, undoing->cluster, undoing->name, &failure) == 0)
        (is_install ? operation_undo_install : operation_undo_upgrade)(undoing, failed, &failure);
    operation_tell_undoing(operation, is_install, &failure, error);
    return undoing->outcome.recorded;
}

/* The run could not record its end, and much may have happened since it last looked. */
static int advise(struct operation *operation, struct error **error)
{
    const struct revision *ours = operation->revision;
    struct revisions history;
    if (store_history(&history, operation->arena, operation->cluster, operation->name, NULL) < 0)
        return error_add(error,
                         "\nrevision %d may still be pending; if `hookrun status %s` says so, run the same command "
                         "again to resume it",
                         ours->number, ours->name);
    const struct revision *stored = revisions_find(&history, ours->number), *last = revisions_last(&history);
    if (!last)
        return error_add(error, "\nthe release has been uninstalled meanwhile");
    if (stored == last && revision_status_is_pending(last->status) && string_equal(last->run.holder, ours->run.holder))
        return error_add(error, "\nrevision %d is still pending; run the same command again to resume it",
                         ours->number);
    if (stored == last && string_equal(last->run.holder, ours->run.holder))
        return error_add(error, "\nrevision %d is %s all the same", last->number, revision_status_name(last->status));
    return error_add(error,
                     "\nanother run has taken over, and revision %d is now %s; look at `hookrun history %s` first, "
                     "since repeating this command would deploy over its work",
                     last->number, revision_status_name(last->status), ours->name);
}

static void note_kept(struct operation *operation)
{
    vector_each(each, &operation->plan->steps) {
        const struct step *step = *each;
        if (step->action == ACTION_DELETE && step->removal.reason == REMOVAL_UNINSTALL &&
            removal_fate(&step->removal, operation->revision, NULL, NULL) == FATE_KEPT)
            vector_push(operation->arena, &operation->outcome.kept, (struct resource *)step->resource);
    }
}

int operation_proceed(struct operation *operation, struct error **error)
{
    if (plan_and_check(operation, error) < 0)
        return -1;
    if (operation->options->dry_run != DRY_RUN_NONE) {
        note_kept(operation);
        return operation->input.failure ? error_set(error, "%s", operation->input.failure) : 0;
    }

    struct executor_calls calls = { enter_namespace, undo, operation };
    int result = executor_run(&operation->outcome, operation->arena, operation->plan, operation->cluster,
                              operation->reporter, &calls, error);
    operation->revision = operation->outcome.revision;
    if (result < 0 && operation->outcome.recorded && revision_status_is_pending(operation->revision->status) &&
        operation_deploys(operation->plan->operation))
        return advise(operation, error);
    return result;
}
