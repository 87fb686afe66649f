/* Uninstall: on request, or to undo an install that has just failed. */
#include "release/operation/stages.h"

#include "release/store/history.h"
#include "release/store/journal.h"
#include "release/store/store.h"

/* The revision's journal has the logs of its other hooks, which ours must join and not replace. */
static void start_run(struct operation *operation, const struct revision *last)
{
    struct progress *progress = arena_make(operation->arena, struct progress);
    operation->revision = revision_copy(operation->arena, last);
    if (last->hooks.count)
        journal_read(progress, operation->arena, operation->cluster, last, NULL);
    operation->input.progress = progress;
    operation_start_run(operation, NULL);
}

/* After a failed upgrade, the cluster has objects of the revisions before the last too. */
static struct revisions earlier_revisions(struct operation *operation)
{
    struct revision *revision = operation->revision;
    struct revisions all = { 0 }, readable = { 0 };
    bool replaced_them = revision_succeeded(revisions_last(&operation->history));
    struct revisions prior = history_before(&operation->history, revision->number);
    const struct revision *base = history_base(&prior);
    if (!replaced_them && base && base->status != STATUS_SUPERSEDED)
        all = operation_earlier(operation, revision->number, NULL);
    /* Old revisions are only deleted, so one that is corrupt does not stand in the way. */
    store_load(&all, operation->arena, operation->cluster, RECORD_WHOLE, NULL);
    vector_each(each, &all) {
        if ((*each)->loaded)
            vector_push(operation->arena, &readable, *each);
    }
    return readable;
}

int operation_go_on_uninstalling(struct operation *operation, struct error **error)
{
    struct plan_input *input = &operation->input;
    struct revisions earlier = { 0 };
    if (input->run->undoes) {
        /* What the install adopted is spared, as its list says. */
        struct revision *installed = revision_copy(operation->arena, operation->revision);
        installed->run.operation = OPERATION_INSTALL;
        input->undone = installed;
    } else {
        earlier = earlier_revisions(operation);
    }
    input->target.revision = operation->revision;
    if (operation->revision->status != STATUS_UNINSTALLED &&
        operation_survey(operation, &earlier, &(struct definitions){ 0 }, error) < 0)
        return -1;
    return operation_proceed(operation, error);
}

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
    struct decision decision;
    if (operation_begin(operation, error) < 0 || load_revisions(operation, error) < 0 ||
        operation_recover(&decision, operation, (struct request){ OPERATION_UNINSTALL }, NULL, error) < 0)
        return -1;
    const struct revision *last = revisions_last(&operation->history);
    if (decision.action == RECOVERY_REPORT && (!last || operation->options->keep_history))
        return 0;
    if (!last)
        return operation->options->ignore_not_found ? 0 : store_not_found(operation->cluster, operation->name, error);
    if (last->status == STATUS_UNINSTALLED && operation->options->keep_history)
        return error_set(error,
                         "the release named \"%s\" is already deleted; leave out --keep-history to forget it too",
                         last->name);
    if (!operation->input.resumes)
        start_run(operation, last);
    return operation_go_on_uninstalling(operation, error);
}

int operation_uninstall(struct operation *operation, struct error **error)
{
    operation_open(operation, OPERATION_UNINSTALL);
    return operation_close(operation, uninstall(operation, error), error);
}

int operation_undo_install(struct operation *undo, const struct revision *failed, struct error **error)
{
    start_run(undo, failed);
    undo->revision->run.undoes = failed->run.inputs;
    undo->revision->run.adopted = failed->run.adopted;
    return load_revisions(undo, error) < 0 ? -1 : operation_go_on_uninstalling(undo, error);
}
