/* Saves and forgets revisions. */
#include "base/utf8.h"
#include "release/execute/execution.h"

#include "release/store/store.h"

#define LONGEST_CAUSE 600

/* A write that fails leaves the revision as the cluster has it. */
static int save(struct execution *execution, struct revision *revision, enum revision_status status,
                const char *description, enum run_state state, struct error **error)
{
    struct revision changed = *revision;
    changed.status = status;
    changed.description = description ? description : revision->description;
    changed.run.state = state;
    if (status == STATUS_UNINSTALLING)
        changed.deleted = timestamp_now();
    if (store_save(&changed, execution->arena, execution->cluster, error) < 0)
        return -1;
    *revision = changed;
    return 0;
}

static int run_save(struct execution *execution, const struct step *step, struct error **error)
{
    struct revision *revision = step->record.release;
    execution->unsaved =
        save(execution, revision, step->record.status, step->record.description, step->record.state, error) < 0;
    if (execution->unsaved)
        return -1;
    if (revision != execution->plan->release)
        return 0;
    execution->begun = step->record.state == RUN_UNDER_WAY;
    /* Inherited results are stored before the revision that they came from can be forgotten. */
    return journal_flush(execution->journal, error);
}

static void forgotten(struct kube_reply *reply, void *context)
{
    if (reply->error && !error_is(reply->error, ERROR_NOT_FOUND))
        failures_add(context, &reply->error);
}

static void forget(struct execution *execution, const struct revision *revision, struct kube_batch *batch,
                   struct failures *failures)
{
    struct kube_request request = { KUBE_DELETE,          store_ref(execution->arena, execution->cluster, revision),
                                    .uid = revision->uid, .discard_reply = true,
                                    .batch = batch,       .done = forgotten,
                                    .context = failures };
    kube_send(execution->cluster->client, &request);
    execution->begun &= revision != execution->plan->release;

    /* The garbage collector would remove the journal, but only some time after we had said that all was gone. */
    if (revision->run.id && (!revision->loaded || revision->hooks.count))
        kube_send(execution->cluster->client,
                  &(struct kube_request){ KUBE_DELETE, journal_ref(execution->arena, revision), .discard_reply = true,
                                          .batch = batch });
}

int run_records(struct execution *execution, struct phase *phase, struct error **error)
{
    struct kube_batch batch = { 0 };
    struct failures failures = { 0 };
    vector_each(step, &phase->steps) {
        if (step->barrier)
            kube_batch_wait(execution->cluster->client, &batch);
        if (step->barrier && failures.count)
            break;
        if (step->record.forget)
            forget(execution, step->record.release, &batch, &failures);
        else if (run_save(execution, step, error) < 0)
            return -1;
    }
    kube_batch_wait(execution->cluster->client, &batch);
    return failures_finish(&failures, error) < 0 ? error_wrap(error, "removing old revisions") : 0;
}

/* The first line only: the rest may hold logs, and the description is shown in tables. */
static struct text headline(const struct error *cause)
{
    struct text line = utf8_cut((struct text){ cause->message, strcspn(cause->message, "\n") }, LONGEST_CAUSE);
    return text_has_suffix(line, TEXT(":")) ? text_slice(line, 0, line.length - 1) : line;
}

/* As Helm words it. */
static const char *subject_of(const struct plan *plan)
{
    if (plan->operation == OPERATION_UPGRADE)
        return "Upgrade";
    return plan->operation == OPERATION_ROLLBACK && plan->failed->kind != PHASE_AWAIT ? "Rollback" : "Release";
}

int record_failure(struct execution *execution, const struct error *cause, struct error **error)
{
    enum operation_kind operation = execution->plan->operation;
    struct revision *revision = execution->plan->release;
    /* A run that is left as interrupted can be continued: an uninstall that has begun deleting always can. */
    bool continuable = error_is(cause, ERROR_INTERRUPTED) || revision->status == STATUS_UNINSTALLING;
    enum run_state state = continuable ? RUN_INTERRUPTED : RUN_ENDED;

    if (operation == OPERATION_TEST)
        return save(execution, revision, revision->status, NULL, revision->run.state, error);
    if (operation == OPERATION_UNINSTALL)
        return save(execution, revision, revision->status, NULL, state, error);
    const char *description = arena_printf(execution->arena, "%s \"%s\" failed: %.*s", subject_of(execution->plan),
                                           revision->name, TEXT_ARG(headline(cause)));
    if (save(execution, revision, STATUS_FAILED, description, state, error) < 0)
        return error_add(error, "\nrevision %d is still pending; run the same command again to resume it",
                         revision->number);
    return 0;
}
