/* Uninstall: on request, or to undo an install that has just failed. */
#include "release/prepare/prepare.h"
#include "release/store/history.h"
#include "release/store/journal.h"
#include "release/store/store.h"

/* With a `claimant`, the objects that it adopted are spared. */
static int plan_and_execute(struct operation *operation, struct plan_input *input, const struct revision *claimant,
                            struct error **error)
{
    struct revision *revision = operation->release;
    struct strings events = operation_events(operation, OPERATION_UNINSTALL);
    input->target.release = revision;
    if (revision->status != STATUS_UNINSTALLED &&
        (contents_read_stored(&input->target, operation->arena, operation->cluster, revision, &events, error) < 0 ||
         resources_fetch(&input->target.resources, operation->cluster, true, error) < 0))
        return -1;
    vector_each(each, &input->target.resources)
        (*each)->claimant = claimant;

    operation->plan = plan_build(operation->arena, input);
    return operation_execute(NULL, operation, error);
}

/* The revision's journal has the logs of its other hooks, which ours must join and not replace. */
static void start_run(struct operation *operation, struct plan_input *input)
{
    struct progress *progress = arena_make(operation->arena, struct progress);
    if (operation->release->hooks.count)
        journal_read(progress, operation->arena, operation->cluster, operation->release, NULL);
    input->progress = progress;
    operation_start_run(operation, input, NULL);
}

/* Old revisions are only deleted, so one that is corrupt does not stand in the way. */
static int load_revisions(struct operation *operation, struct error **error)
{
    struct revisions wanted = { 0 }, unsettled = history_unsettled(operation->arena, &operation->history);
    vector_each(each, &operation->history) {
        if (*each == revisions_last(&operation->history) || (*each)->status == STATUS_DEPLOYED)
            vector_push(operation->arena, &wanted, *each);
    }
    if (store_load(&wanted, operation->arena, operation->cluster, RECORD_WHOLE, error) < 0)
        return -1;
    store_load(&unsettled, operation->arena, operation->cluster, RECORD_WHOLE, NULL);
    return 0;
}

static int uninstall(struct operation *operation, struct error **error)
{
    if (operation_begin(operation, "uninstall", error) < 0)
        return -1;
    struct revision *last = revisions_last(&operation->history);
    if (!last)
        return operation->options->ignore_not_found ? 0 : store_not_found(operation->cluster, operation->name, error);
    if (load_revisions(operation, error) < 0)
        return -1;
    if (last->status == STATUS_UNINSTALLED && operation->options->keep_history)
        return error_set(error,
                         "the release named \"%s\" is already deleted; leave out --keep-history to forget it too",
                         last->name);

    struct plan_input input = { OPERATION_UNINSTALL, operation->options, .history = &operation->history };
    if (operation_recover(operation, &input, last->run.operation == OPERATION_UNINSTALL, error) < 0)
        return -1;
    operation->release = last;
    operation_find_leftovers(operation, &input);
    if (!input.continues)
        start_run(operation, &input);
    return plan_and_execute(operation, &input, NULL, error);
}

int operation_uninstall(struct operation *operation, struct error **error)
{
    int result = uninstall(operation, error);
    operation_end(operation);
    return result;
}

int operation_undo_install(struct operation *operation, struct error **error)
{
    const struct revision installed = *operation->release;
    struct operation_options options = *operation->options;
    options.rollback_on_failure = false;
    struct operation undo = *operation;
    undo.options = &options;
    struct plan_input input = { OPERATION_UNINSTALL, &options, .history = &undo.history };
    start_run(&undo, &input);
    return plan_and_execute(&undo, &input, &installed, error);
}
