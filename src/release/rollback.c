/* Rollback: on request, or to undo an upgrade that has just failed. */
#include "release/prepare/preflight.h"
#include "release/prepare/prepare.h"
#include "release/store/history.h"
#include "release/store/store.h"

static void start_revision(struct operation *operation, struct plan_input *input, const struct revision *target)
{
    struct revision *revision = operation->release = operation_next_revision(operation, target);
    input->model = target;
    revision->first_deployed = revisions_last(&operation->history)->first_deployed;
    revision->apply_method = operation_apply_method(operation, target);
    operation_start_run(operation, input, arena_printf(operation->arena, "%d", target->number));
    operation_mark_pending(operation, revision);
}

static int build_plan(struct operation *operation, struct plan_input *input, struct error **error)
{
    struct revisions prior = history_before(&operation->history, operation->release->number);
    struct revisions earlier = operation_earlier(operation, revisions_last(&prior));
    if (operation_survey(operation, input, &earlier, &(struct definitions){ 0 }, error) < 0)
        return -1;
    operation->plan = plan_build(operation->arena, input);
    return 0;
}

static int roll_back(struct operation *operation, int revision, struct error **error)
{
    if (operation_begin(operation, "rollback", error) < 0)
        return -1;
    const struct revision *last = revisions_last(&operation->history);
    if (!last)
        return store_not_found(operation->cluster, operation->name, error);

    /* After a rollback that was cut short, "the one before the last" still means what it meant to that run. */
    bool same_request =
        last->run.operation == OPERATION_ROLLBACK &&
        (revision == 0 || string_equal(last->run.inputs, arena_printf(operation->arena, "%d", revision)));
    revision = revision ? revision : last->number - 1;
    const struct revision *target = revisions_find(&operation->history, revision);
    struct plan_input input = { OPERATION_ROLLBACK, operation->options, .history = &operation->history };
    if (operation_load(operation, target, error) < 0 || operation_recover(operation, &input, same_request, error) < 0)
        return -1;

    if (!input.continues && !target)
        return error_set_code(error, ERROR_NOT_FOUND,
                              "release has no %d version; `hookrun history %s` lists those that it has", revision,
                              operation->name);
    if (!input.continues)
        start_revision(operation, &input, target);

    operation_find_leftovers(operation, &input);
    if (operation_check_method(operation, true, error) < 0 || build_plan(operation, &input, error) < 0 ||
        preflight_check(operation, error) < 0)
        return -1;
    return operation_execute(NULL, operation, error);
}

int operation_rollback(struct operation *operation, int revision, struct error **error)
{
    int result = roll_back(operation, revision, error);
    operation_end(operation);
    return result;
}

int operation_undo_upgrade(struct operation *operation, struct error **error)
{
    struct operation_options options = *operation->options;
    options.history_max = 0;
    options.cleanup_on_fail = options.rollback_on_failure = false;
    struct operation undo = *operation;
    undo.options = &options;

    /* The upgrade may have pruned the history. */
    if (store_history(&undo.history, undo.arena, undo.cluster, undo.name, error) < 0)
        return -1;
    const struct revision *target = history_last_good(&undo.history);
    if (!target)
        return error_set(error, "there is no earlier revision that succeeded");
    if (operation_load(&undo, target, error) < 0)
        return -1;

    struct plan_input input = { OPERATION_ROLLBACK, &options, .history = &undo.history };
    start_revision(&undo, &input, target);
    return build_plan(&undo, &input, error) < 0 ? -1 : operation_execute(NULL, &undo, error);
}
