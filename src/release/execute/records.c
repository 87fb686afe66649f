/* Saves and forgets revisions, stores progress, and takes the steps that follow a failure. */
#include "release/execute/execution.h"

#include "base/utf8.h"
#include "release/store/store.h"

#define LONGEST_CAUSE 600
/* Whoever cancelled us, or the outage that failed us, will not wait long for the record of it. */
#define FAILURE_PATIENCE SECONDS(15)

/* The revision as the cluster has it now. */
static struct revision *stored_form(struct execution *execution, const struct revision *revision)
{
    if (revision->number == execution->outcome->revision->number)
        return execution->outcome->revision;
    struct revision *known = revisions_find(&execution->others, revision->number);
    if (!known) {
        known = revision_copy(execution->arena, revision);
        vector_push(execution->arena, &execution->others, known);
    }
    return known;
}

/* The first line only: the rest may hold logs, and the description is shown in tables. */
static const char *describe_failure(struct execution *execution, const struct error *cause)
{
    const struct plan *plan = execution->plan;
    cleanup_buffer struct buffer masked = { 0 };
    mask_apply(&masked, plan->mask, (struct text){ cause->message, strcspn(cause->message, "\n") });
    struct text line = utf8_cut(buffer_text(&masked), LONGEST_CAUSE);
    line.length -= text_has_suffix(line, TEXT(":"));

    const char *subject = "Release"; /* as Helm words it */
    if (plan->operation == OPERATION_UPGRADE)
        subject = "Upgrade";
    else if (plan->operation == OPERATION_ROLLBACK && !string_equal(execution->first_failure->phase->name, "wait"))
        subject = "Rollback";
    return arena_printf(execution->arena, "%s \"%s\" failed: %.*s", subject, plan->revision->name, TEXT_ARG(line));
}

static void note_failure(struct revision *changed, const struct work *work)
{
    struct execution *execution = work->execution;
    const struct step *failed = execution->first_failure;
    const struct revision *stored = execution->outcome->revision;
    bool was_signal = error_is(*execution_error(execution), ERROR_INTERRUPTED);
    if (execution->plan->operation == OPERATION_UNINSTALL) {
        /* One that has begun deleting can always be continued, unless that is just what has been ruled out. */
        changed->status = stored->status;
        if (was_signal || (stored->status == STATUS_UNINSTALLING && failed->action != ACTION_FAIL))
            changed->run.state = RUN_INTERRUPTED;
        return;
    }
    if (was_signal && !execution->options->rollback_on_failure)
        changed->run.state = RUN_INTERRUPTED;
    changed->run.failed_phase =
        changed->run.state == RUN_FAILING && !was_signal && *failed->phase->name ? failed->phase->name : NULL;
    if (stored->status != STATUS_FAILED || stored->run.state == RUN_INTERRUPTED)
        changed->description = describe_failure(execution, execution->error);
    if (execution->succeeded.count)
        execution_note(execution, "these hooks had succeeded, and their effects remain: %s",
                       strings_join(execution->arena, &execution->succeeded, ", "));
}

/* Makes *changed what the step stores. False if there is nothing to store. */
static bool prepare_save(struct revision *changed, struct work *work)
{
    struct execution *execution = work->execution;
    const struct step *step = work->step;
    if (step->record.kind == SAVE_JOURNALED) {
        changed->run.journaled = true;
        return journal_flush(execution->journal, &work->error) == 0 && journal_exists(execution->journal);
    }
    if (step->record.kind == SAVE_CLOSING && changed->run.state != RUN_FAILING)
        return false;
    changed->status = step->record.status;
    changed->description = step->record.description ? step->record.description : changed->description;
    changed->run.state = step->record.state;
    changed->run.failed_phase = NULL;
    if (step->record.kind == SAVE_FAILURE)
        note_failure(changed, work);
    else if (changed->status == STATUS_UNINSTALLING)
        changed->deleted = timestamp_now();
    return true;
}

/* A write that fails leaves the revision as the cluster has it. */
void run_save(struct work *work)
{
    struct execution *execution = work->execution;
    struct outcome *outcome = execution->outcome;
    struct revision *revision = stored_form(execution, work->step->record.revision), changed = *revision;
    if (work->step->record.kind == SAVE_FAILURE)
        kube_client_set_patience(execution->cluster->client, FAILURE_PATIENCE);
    if (prepare_save(&changed, work) && store_save(&changed, execution->arena, execution->cluster, &work->error) == 0) {
        *revision = changed;
        outcome->recorded |= revision == outcome->revision;
    }
    if (work->step->record.kind == SAVE_FAILURE && !work->error)
        kube_client_set_patience(execution->cluster->client, execution->options->timeout);
    if (!work_make_room(work, run_save))
        work_finish(work);
}

/* A journal goes after its record, which could not be resumed without it. The garbage collector would remove it too,
 * but only some time after we had said that all was gone. */
static void forgotten(struct work *work)
{
    struct execution *execution = work->execution;
    const struct revision *revision = work->step->record.revision;
    if (error_is(work->error, ERROR_NOT_FOUND))
        error_clear(&work->error);
    if (work->error)
        error_wrap(&work->error, "removing old revisions");
    else if (revision->run.id && (!revision->loaded || revision->hooks.count))
        kube_send(execution->cluster->client,
                  &(struct kube_request){ KUBE_DELETE, journal_ref(execution->arena, revision), .discard_reply = true,
                                          .is_extra = true, .batch = &execution->batches[execution->interrupted] });
    work_finish(work);
}

void run_forget(struct work *work)
{
    struct execution *execution = work->execution;
    const struct revision *revision = work->step->record.revision;
    work_send(work,
              (struct kube_request){ KUBE_DELETE, store_ref(execution->arena, execution->cluster, revision),
                                     .uid = revision->uid, .discard_reply = true },
              forgotten);
}

void run_checkpoint(struct work *work)
{
    journal_flush(work->execution->journal, &work->error);
    work_finish(work);
}

void run_join(struct work *work)
{
    struct execution *execution = work->execution;
    const struct step *step = work->step;
    if (step->is_journaled)
        journal_add(execution->journal,
                    &(struct step_result){ hook_run_id(execution->arena, execution->plan->run, step->phase->name),
                                           step->id,
                                           { HOOK_SUCCEEDED, .completed = timestamp_now() } },
                    false);
    work_succeed(work);
}

void run_fail(struct work *work)
{
    error_set(&work->error, "%s", work->step->note);
    work_fail(work);
}

void run_undo(struct work *work)
{
    struct execution *execution = work->execution;
    if (execution->discovery_is_stale)
        kube_discovery_refresh(cluster_discovery(execution->cluster));
    bool has_begun =
        execution->calls->undo(execution->outcome->revision, execution->calls->context, execution_error(execution));
    (has_begun ? work_succeed : work_fail)(work);
}
