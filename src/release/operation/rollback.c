/* Rollback: on request, or to undo an upgrade that has just failed. */
#include "release/operation/stages.h"

#include "release/store/history.h"
#include "release/store/store.h"

static void start_revision(struct operation *operation, const struct revision *target)
{
    struct revision *revision = operation->revision = operation_next_revision(operation, target);
    operation->input.model = target;
    revision->first_deployed = revisions_last(&operation->history)->first_deployed;
    revision->apply_method = operation_apply_method(operation, target);
    operation_start_run(operation, arena_printf(operation->arena, "%d", target->number));
}

int operation_go_on_rolling_back(struct operation *operation, struct error **error)
{
    int number = operation->revision->number;
    struct revisions prior = history_before(&operation->history, number);
    struct revisions earlier = operation_earlier(operation, number, revisions_last(&prior));
    if (operation_survey(operation, &earlier, &(struct definitions){ 0 }, error) < 0)
        return -1;
    return operation_proceed(operation, error);
}

/* A rollback takes back objects, and not what Jobs did. */
static void warn_of_effects(struct operation *operation, const struct revision *target)
{
    struct strings hooks = { 0 };
    size_t older = history_before(&operation->history, target->number + 1).count;
    struct revisions since = { operation->history.items + older, operation->history.count - older };
    store_load(&since, operation->arena, operation->cluster, RECORD_WHOLE, NULL);
    vector_each(each, &since) {
        const struct revision *revision = *each;
        for (size_t i = 0; i < revision->hooks.count; i++) {
            const struct hook *hook = &revision->hooks.items[i];
            const struct manifest_hook *definition = &hook->definition;
            const char *label = arena_printf(operation->arena, "%s/%s", definition->kind, definition->name);
            if (hook->last_run.state == HOOK_SUCCEEDED && hook_ran_in(hook, revision) &&
                !strings_contain(&definition->events, "test") &&
                (string_equal(definition->kind, "Job") || string_equal(definition->kind, "Pod")) &&
                !strings_contain(&hooks, label))
                vector_push(operation->arena, &hooks, label);
        }
    }
    if (hooks.count)
        warnings_add(&operation->warnings, "these hooks have succeeded since revision %d, and their effects remain: %s",
                     target->number, strings_join(operation->arena, &hooks, ", "));
}

static int roll_back(struct operation *operation, int number, struct error **error)
{
    if (operation_begin(operation, error) < 0)
        return -1;
    const struct revision *last = revisions_last(&operation->history);
    if (!last)
        return store_not_found(operation->cluster, operation->name, error);

    struct request request = { OPERATION_ROLLBACK,
                               .inputs = number ? arena_printf(operation->arena, "%d", number) : NULL };
    struct decision decision;
    int wanted = number ? number : last->number - 1;
    if (operation_load(operation, revisions_find(&operation->history, wanted), error) < 0 ||
        operation_recover(&decision, operation, request, NULL, error) < 0)
        return -1;
    if (decision.action == RECOVERY_REPORT)
        return last->status == STATUS_FAILED ? error_set(error, "%s", last->description) : 0;

    const struct revision *target = revisions_find(&operation->history, wanted);
    if (!operation->revision && !target && !wanted)
        return error_set_code(
            error, ERROR_NOT_FOUND,
            "%s has only revision 1, so there is none to go back to; `hookrun uninstall %s` removes it",
            operation->name, operation->name);
    if (!operation->revision && !target)
        return store_no_revision(&operation->history, wanted, error);
    if (!operation->revision) {
        start_revision(operation, target);
        warn_of_effects(operation, target);
    }
    return operation_check_method(operation, true, error) < 0 ? -1 : operation_go_on_rolling_back(operation, error);
}

int operation_rollback(struct operation *operation, int number, struct error **error)
{
    operation_open(operation, OPERATION_ROLLBACK);
    return operation_close(operation, roll_back(operation, number, error), error);
}

int operation_undo_upgrade(struct operation *undo, const struct revision *failed, struct error **error)
{
    const struct revision *target = history_last_good(&undo->history);
    if (!target)
        return error_set(
            error,
            "there is no earlier revision that succeeded; mend the chart and upgrade again, or uninstall the release");
    if (operation_load(undo, target, error) < 0)
        return -1;
    start_revision(undo, target);
    undo->revision->run.undoes = failed->run.inputs;
    return operation_go_on_rolling_back(undo, error);
}
