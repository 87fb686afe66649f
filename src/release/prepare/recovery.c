/* Deals with what earlier runs left: a revision that is still pending, and their progress. */
#include "release/prepare/prepare.h"

#include "gocompat/duration.h"
#include "release/store/journal.h"

static int refuse_pending(const struct operation *operation, const struct revision *last, struct error **error)
{
    const char *reason = "Helm started it and takes no lock";
    if (last->run.id)
        reason =
            operation->lock_forbidden ? "without the right to use Leases there is no telling" : "its run had no lock";
    int64_t age = SECONDS(timestamp_now().seconds - last->last_deployed.seconds);
    return error_set_code(
        error, ERROR_CONFLICT,
        "another operation (install/upgrade/rollback) is in progress: revision %d has been %s for %s, and "
        "may still be alive, as %s; if you know that it is dead, add --force-pending",
        last->number, revision_status_name(last->status), duration_label(age).text, reason);
}

/* A revision that inherited a run, and died before it stored anything, has its progress in the one before. */
static int read_progress(struct progress *out, struct operation *operation, const char *run_id, struct error **error)
{
    const struct revisions *history = &operation->history;
    for (size_t i = history->count; i-- > 0 && string_equal(history->items[i]->run.id, run_id) && out->count == 0;) {
        cleanup_error struct error *failure = NULL;
        if (journal_read(out, operation->arena, operation->cluster, history->items[i], &failure) < 0)
            return error_is(failure, ERROR_FORBIDDEN) ? 0 : error_take(error, &failure);
    }
    return 0;
}

/* A revision that was recorded as failed stays so, and a new one takes over its run. */
static struct revision *heir_of(const struct operation *operation, const struct revision *last)
{
    struct revision *heir = operation_next_revision(operation, last);
    heir->run = last->run;
    operation_mark_pending(operation, heir);
    return heir;
}

static int continue_run(struct operation *operation, struct plan_input *input, struct revision *last,
                        struct error **error)
{
    bool resumes = revision_status_is_pending(last->status) || last->run.operation == OPERATION_UNINSTALL;
    reporter_say(operation->reporter, EVENT_NOTICE, "%s the %s that was cut short at revision %d",
                 resumes ? "resuming" : "continuing", operation_name(last->run.operation), last->number);
    struct revision *revision = operation->release = resumes ? last : heir_of(operation, last);
    revision->run.unlocked = operation->lock_forbidden;
    if (revision->run.operation != OPERATION_UNINSTALL)
        revision->apply_method = operation_apply_method(operation, revision);

    struct progress *progress = arena_make(operation->arena, struct progress);
    input->operation = revision->run.operation;
    input->run_id = revision->run.id;
    input->continues = true;
    input->progress = progress;
    return read_progress(progress, operation, revision->run.id, error);
}

static void abandon(struct operation *operation, struct plan_input *input, struct revision *last)
{
    reporter_say(operation->reporter, EVENT_NOTICE,
                 "revision %d was left %s by a run that is gone; it counts as failed", last->number,
                 revision_status_name(last->status));
    last->status = STATUS_FAILED;
    last->run.state = RUN_INTERRUPTED;
    input->abandoned = last;
}

int operation_recover(struct operation *operation, struct plan_input *input, bool same_request, struct error **error)
{
    struct revision *last = revisions_last(&operation->history);
    if (!last)
        return 0;

    /* We hold the lock, so a run that held it while it worked on this revision is no more. */
    bool unfinished = last->run.id && last->run.state != RUN_ENDED;
    bool known_dead = unfinished && !last->run.unlocked && !operation->lock_forbidden;
    bool pending = revision_status_is_pending(last->status), forced = operation->options->force_pending;
    if (pending && !known_dead && !forced)
        return refuse_pending(operation, last, error);
    if (pending && operation->options->dry_run != DRY_RUN_NONE)
        warnings_add(&operation->warnings, "revision %d is %s; this supposes that its run is dead", last->number,
                     revision_status_name(last->status));
    if (unfinished && same_request)
        return continue_run(operation, input, last, error);

    bool half_uninstalled = last->status == STATUS_UNINSTALLING && (unfinished || forced);
    if (pending || (half_uninstalled && input->operation != OPERATION_UNINSTALL))
        abandon(operation, input, last);
    return 0;
}
