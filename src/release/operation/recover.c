/* Gathers what recovery decides from, and sets the operation up for its decision. */
#include "release/operation/stages.h"

#include "release/lock/lock.h"
#include "release/operation/render.h"
#include "release/recovery/edits.h"
#include "release/store/history.h"
#include "release/store/journal.h"

#define MOST_NAMED 10

/* What is gathered only when an earlier run may go on. */
struct closer_look {
    const struct revision *journal_owner;
    struct strings differing; /* the objects that the chart would now render otherwise */
};

static struct lock_facts lock_facts_of(const struct operation *operation)
{
    struct lock_facts facts = { operation->lock_refusal != NULL };
    const struct lock_predecessor *dead = operation->lock ? lock_predecessor(operation->lock) : NULL;
    if (dead) {
        facts.dead_holder = dead->holder;
        facts.dead_command = operation_named(dead->purpose);
        facts.dead_since = dead->since;
    }
    return facts;
}

/* A revision that inherited a run, and died before it stored anything, has its progress in the one before. */
static int read_progress(struct situation *situation, struct closer_look *look, const struct operation *operation,
                         struct error **error)
{
    const struct revisions *history = &operation->history;
    const char *run_id = revisions_last(history)->run.id;
    for (size_t i = history->count; i-- > 0 && string_equal(history->items[i]->run.id, run_id);) {
        cleanup_error struct error *failure = NULL;
        if (journal_read(&situation->progress, operation->arena, operation->cluster, history->items[i], &failure) < 0)
            return error_is(failure, ERROR_FORBIDDEN) ? 0 : error_take(error, &failure);
        if (situation->progress.stored.version) {
            look->journal_owner = history->items[i];
            break;
        }
    }
    return 0;
}

static int find_edits(struct situation *situation, struct operation *operation, struct contents *contents,
                      struct error **error)
{
    struct revisions prior = history_before(&operation->history, contents->revision->number);
    struct revision *before = history_last_good(&prior);
    struct contents earlier = { 0 };
    if (before && before->loaded)
        contents_read_stored(&earlier, operation->arena, operation->cluster, before, &(struct strings){ 0 }, NULL);
    if (resources_fetch(&contents->resources, operation->cluster, true, error) < 0)
        return -1;
    situation->edited = edits_after_run(operation->arena, situation, contents, &(struct contents_list){ &earlier, 1 });
    return 0;
}

static int look_closer(struct situation *situation, struct closer_look *look, struct operation *operation,
                       const struct deploy_request *deployment, struct error **error)
{
    struct revision *last = revisions_last(&operation->history);
    const struct run *run = &last->run;
    struct contents contents;
    if (read_progress(situation, look, operation, error) < 0 ||
        contents_read_stored(&contents, operation->arena, operation->cluster, last, &(struct strings){ 0 }, error) < 0)
        return -1;
    situation->hooks = hook_calls_of_run(operation->arena, &contents, run);
    struct resources hooks = { 0 };
    vector_each(call, &situation->hooks)
        vector_push(operation->arena, &hooks, call->resource);
    /* One that may not be read could not have been created either. */
    cleanup_error struct error *failure = NULL;
    if (resources_fetch(&hooks, operation->cluster, false, &failure) < 0 && !error_is(failure, ERROR_FORBIDDEN))
        return error_take(error, &failure);

    bool has_failed = run->state == RUN_FAILING || (run->state == RUN_ENDED && last->status == STATUS_FAILED);
    if (has_failed || !operation_deploys(run->operation))
        return 0;
    if (deployment && deployment->saved && run->operation != OPERATION_ROLLBACK) {
        situation->request.output_changed = !saved_holds_as(deployment->saved, last);
    } else if (deployment && run->operation != OPERATION_ROLLBACK) {
        struct rerendering rerendering;
        if (render_again(&rerendering, operation, deployment, last, error) < 0)
            return -1;
        situation->request.output_changed = rerendering.post_render_changed;
        look->differing = rerendering.differing;
    }
    return find_edits(situation, operation, &contents, error);
}

/* A dead run's revision counts as failed from now on. The plan stores that. */
static void abandon_last(struct operation *operation)
{
    struct revision **last = &operation->history.items[operation->history.count - 1];
    *last = revision_copy(operation->arena, *last);
    (*last)->status = STATUS_FAILED;
    (*last)->description = "Abandoned: the run that was working on it died";
    (*last)->run.state = RUN_INTERRUPTED;
    operation->input.abandoned = *last;
}

/* A revision that was recorded as failed stays so, and a new one takes over its run. */
static void take_up(struct operation *operation, const struct decision *decision, const struct situation *situation,
                    const struct closer_look *look)
{
    const struct revision *last = revisions_last(&operation->history);
    struct plan_input *input = &operation->input;
    bool goes_on = decision->action != RECOVERY_FAIL && operation_deploys(last->run.operation);
    struct revision *revision = revision_copy(operation->arena, last);
    if (goes_on && last->status == STATUS_FAILED) {
        revision = operation_next_revision(operation, last);
        revision->run = last->run;
        revision->run.journaled = false;
        operation_mark_pending(operation, revision);
    }
    if (goes_on)
        revision->apply_method = operation_apply_method(operation, revision);
    /* A stopped run that was undoing another is pressed on in the same way. */
    bool reapplies = goes_on && situation->edited.count;
    revision->run.round += reapplies;
    operation_sign(operation, &revision->run);

    struct progress *progress = arena_make(operation->arena, struct progress);
    *progress = situation->progress;
    operation->revision = revision;
    input->run = &revision->run;
    input->resumes = true;
    input->progress = progress;
    input->inherits_progress = look->journal_owner && look->journal_owner->number != revision->number;
    input->last_hooks_began = goes_on && !reapplies && edits_last_hooks_began(&last->run, progress, &situation->hooks);
    if (decision->action == RECOVERY_FAIL) {
        input->failure = decision->reason;
        input->failed_phase = decision->failed_phase;
    }
}

static void warn_of_differences(struct operation *operation, const struct strings *differing)
{
    if (differing->count)
        warnings_add(&operation->warnings,
                     "going on with the stored manifest, though the chart would now render these differently: %s; "
                     "--no-resume renders afresh",
                     strings_name_some(operation->arena, differing, MOST_NAMED));
}

/* The plan has no step for them, since they must not run again whatever the journal has. */
static void tell_of_pre_delete_hooks(const struct operation *operation, const struct situation *situation)
{
    vector_each(call, &situation->hooks) {
        const struct step_result *result = progress_find_hook(&situation->progress, call->stamp);
        if (string_equal(call->event, "pre-delete") && step_result_is_final(result))
            reporter_say(operation->reporter, EVENT_NOTICE, "%s is not run again: %s",
                         resource_label(call->resource).text,
                         step_result_describe(operation->arena, result, situation->now));
    }
}

static int refuse(const struct operation *operation, const struct decision *decision, struct error **error)
{
    if (decision->code != ERROR_NOT_FOUND)
        return error_set_code(error, decision->code, "%s", decision->reason);
    return error_set_code(error, ERROR_NOT_FOUND, "\"%s\" has no deployed releases in namespace %s; %s",
                          operation->name, operation->cluster->namespace, decision->reason);
}

int operation_recover(struct decision *out, struct operation *operation, struct request request,
                      const struct deploy_request *deployment, struct error **error)
{
    const struct operation_options *options = operation->options;
    const struct revision *last = revisions_last(&operation->history);
    request.rollback_on_failure = options->rollback_on_failure;
    request.force_pending = options->force_pending;
    request.no_resume = options->no_resume;
    struct situation situation = { &operation->history, lock_facts_of(operation), request, timestamp_now().seconds };
    struct closer_look look = { 0 };
    if (recovery_looks_closer(&situation) && look_closer(&situation, &look, operation, deployment, error) < 0)
        return -1;

    *out = recovery_decide(operation->arena, &situation);
    if (out->action == RECOVERY_REFUSE)
        return refuse(operation, out, error);
    if (deployment && deployment->saved && saved_admit(operation, deployment->saved, out, error) < 0)
        return -1;
    if (last && revision_status_is_pending(last->status) && options->dry_run != DRY_RUN_NONE)
        warnings_add(&operation->warnings, "revision %d is %s; this supposes that its run is dead", last->number,
                     revision_status_name(last->status));
    if (out->reason && out->action != RECOVERY_FAIL)
        reporter_say(operation->reporter, EVENT_NOTICE, "%s", out->reason);

    operation->input.operation = out->operation;
    operation->input.deleting_began = last && last->status == STATUS_UNINSTALLING &&
                                      last->run.operation == OPERATION_UNINSTALL && !options->no_resume;
    if (out->action == RECOVERY_SUPERSEDE)
        abandon_last(operation);
    else if (out->action == RECOVERY_REPORT)
        operation->revision = revisions_last(&operation->history);
    else if (out->action != RECOVERY_START)
        take_up(operation, out, &situation, &look);
    if (out->action == RECOVERY_RESUME || out->action == RECOVERY_REAPPLY)
        warn_of_differences(operation, &look.differing);
    if (out->action == RECOVERY_RESUME && operation->input.deleting_began)
        tell_of_pre_delete_hooks(operation, &situation);
    return 0;
}
