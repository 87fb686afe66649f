#include "release/recovery/recovery.h"

#include "gocompat/duration.h"
#include "release/objects/once.h"
#include "release/store/history.h"

#define MOST_NAMED 5

/* The situation, with its last revision at hand. */
struct facts {
    struct arena *arena;
    const struct situation *situation;
    const struct request *request;
    const struct revision *last; /* NULL if there is no history */
    const struct run *run;       /* the last revision's, or an empty one */
};

static struct facts facts_of(struct arena *arena, const struct situation *situation)
{
    static const struct run none = { 0 };
    const struct revision *last = revisions_last(situation->history);
    return (struct facts){ arena, situation, &situation->request, last, last ? &last->run : &none };
}

/* Whose run it was */

static bool is_unfinished(const struct run *run)
{
    return run->id && run->state != RUN_ENDED;
}

static bool is_before(struct timestamp a, struct timestamp b)
{
    return a.seconds != b.seconds ? a.seconds < b.seconds : a.nanoseconds <= b.nanoseconds;
}

/* Whether the run that died holding the lock is the one that wrote the last revision. Records of hookrun 0.1 do not
 * name the holder, but one machine's clock gave both times. */
static bool died_holding_lock(const struct facts *facts)
{
    const struct lock_facts *lock = &facts->situation->lock;
    if (!lock->dead_holder || !facts->run->id)
        return false;
    if (facts->run->holder)
        return string_equal(facts->run->holder, lock->dead_holder);
    return lock->dead_since.set && is_before(lock->dead_since, facts->last->last_deployed);
}

/* The one definition of "the same request". */
static bool asks_for(const struct request *request, enum operation_kind operation, const char *inputs)
{
    if (request->no_resume || request->output_changed)
        return false;
    switch (request->operation) {
    case OPERATION_INSTALL:
        return operation == OPERATION_INSTALL && string_equal(request->inputs, inputs);
    case OPERATION_UPGRADE:
        return (operation == OPERATION_INSTALL || operation == OPERATION_UPGRADE) &&
               string_equal(request->inputs, inputs);
    default: /* After a rollback that was cut short, "the one before" still means what it meant to that run. */
        return operation == request->operation && (!request->inputs || string_equal(request->inputs, inputs));
    }
}

static bool is_same_request(const struct facts *facts)
{
    return facts->run->id && asks_for(facts->request, facts->run->operation, facts->run->inputs);
}

/* The failed revision that the last run, a rollback, came after; or NULL. */
static const struct revision *rolled_over(const struct facts *facts)
{
    const struct revisions *history = facts->situation->history;
    size_t position = history->count;
    while (position > 0 && string_equal(history->items[position - 1]->run.id, facts->run->id))
        position--;
    return position && history->items[position - 1]->status == STATUS_FAILED ? history->items[position - 1] : NULL;
}

/* Whether the last run was undoing the failure of this very request. */
static bool was_undoing_it(const struct facts *facts)
{
    const struct run *run = facts->run;
    const struct request *request = facts->request;
    bool is_rollback = run->operation == OPERATION_ROLLBACK;
    if ((!is_rollback && run->operation != OPERATION_UNINSTALL) ||
        (request->operation != OPERATION_INSTALL && request->operation != OPERATION_UPGRADE))
        return false;
    if (run->undoes || run->holder)
        return run->undoes && asks_for(request, is_rollback ? OPERATION_UPGRADE : OPERATION_INSTALL, run->undoes);

    /* hookrun 0.1 did not note it, but its lock tells which command it was. */
    enum operation_kind command = facts->situation->lock.dead_command;
    if (!request->rollback_on_failure || command != request->operation)
        return false;
    const struct revision *failed = is_rollback ? rolled_over(facts) : NULL;
    return is_rollback ? failed && asks_for(request, failed->run.operation, failed->run.inputs) : !request->no_resume;
}

/* The conditions of the rules */

static bool may_be_alive(const struct facts *facts)
{
    /* We hold the lock, so a run that held it while it worked on this revision is no more. */
    bool is_dead = is_unfinished(facts->run) && !facts->run->unlocked && !facts->situation->lock.forbidden;
    return facts->last && revision_status_is_pending(facts->last->status) && !is_dead && !facts->request->force_pending;
}

static bool uninstall_got_to_its_end(const struct facts *facts)
{
    return !facts->last && facts->request->operation == OPERATION_UNINSTALL && !facts->request->no_resume &&
           facts->situation->lock.dead_command == OPERATION_UNINSTALL;
}

static bool can_be_resumed(const struct facts *facts)
{
    return is_unfinished(facts->run) && (is_same_request(facts) || was_undoing_it(facts));
}

static bool is_before_deleting(const struct facts *facts)
{
    return can_be_resumed(facts) && facts->request->operation == OPERATION_UNINSTALL &&
           facts->last->status != STATUS_UNINSTALLING;
}

static bool uninstall_was_called_off(const struct facts *facts)
{
    return is_before_deleting(facts) && facts->run->state == RUN_INTERRUPTED;
}

static bool pre_delete_results_are_stale(const struct facts *facts)
{
    if (!is_before_deleting(facts))
        return false;
    vector_each(call, &facts->situation->hooks) {
        const struct step_result *result = progress_find_hook(&facts->situation->progress, call->stamp);
        json_object *live = call->resource->live;
        int64_t ended = facts->situation->now;
        if (step_result_is_final(result))
            ended = result->outcome.completed.seconds;
        else if (hook_has_stamp(live, call->stamp) && !hook_is_running(live))
            ended = moment_of(live).seconds;
        else if (result && !hook_has_stamp(live, call->stamp))
            ended = result->outcome.started.seconds;
        if (SECONDS(facts->situation->now - ended) > PRE_DELETE_RESULTS_LAST)
            return true;
    }
    return false;
}

/* The first Job or Pod that was started, or must have been, and of which neither a result nor the object is left. */
static const struct hook_call *lost_hook(const struct facts *facts)
{
    const struct situation *situation = facts->situation;
    const struct hook_call *untraced = NULL;
    bool has_journal = situation->progress.stored.version != 0;
    vector_each(call, &situation->hooks) {
        const struct step_result *result = progress_find_hook(&situation->progress, call->stamp);
        bool is_there = hook_has_stamp(call->resource->live, call->stamp);
        bool is_behind = facts->last->status == STATUS_UNINSTALLING && string_equal(call->event, "pre-delete");
        if (is_there && untraced && !has_journal && !string_equal(call->event, untraced->event))
            return untraced;
        if (is_there || is_behind || step_result_is_final(result) || !resource_is_task(call->resource))
            continue;
        if (result)
            return call;
        if (!untraced && !once_is_done(facts->run->once, call->resource))
            untraced = call;
    }
    return NULL;
}

static bool journal_is_lost(const struct facts *facts)
{
    bool was_there = false;
    vector_each(each, facts->situation->history)
        was_there |= (*each)->run.journaled && string_equal((*each)->run.id, facts->run->id);
    return was_there && !facts->situation->progress.stored.version;
}

static bool is_failing(const struct facts *facts)
{
    if (!is_same_request(facts) || facts->last->status != STATUS_FAILED || !operation_deploys(facts->run->operation))
        return false;
    /* hookrun 0.1 did not note that it was about to undo. */
    return facts->run->state == RUN_FAILING ||
           (!facts->run->holder && facts->request->rollback_on_failure && died_holding_lock(facts));
}

static bool an_outcome_is_unknown(const struct facts *facts)
{
    return can_be_resumed(facts) && (journal_is_lost(facts) || lost_hook(facts));
}

static bool was_undoing(const struct facts *facts)
{
    return is_unfinished(facts->run) && was_undoing_it(facts);
}

static bool objects_were_edited(const struct facts *facts)
{
    return can_be_resumed(facts) && facts->situation->edited.count;
}

static bool died_after_its_end(const struct facts *facts)
{
    return !is_unfinished(facts->run) && died_holding_lock(facts) && (is_same_request(facts) || was_undoing_it(facts));
}

static bool got_to_its_end(const struct facts *facts)
{
    return died_after_its_end(facts) && facts->situation->edited.count == 0 &&
           (operation_deploys(facts->run->operation) || facts->last->status == STATUS_UNINSTALLED);
}

static bool was_left_half_done(const struct facts *facts)
{
    if (!facts->last)
        return false;
    bool half_uninstalled = facts->last->status == STATUS_UNINSTALLING &&
                            facts->request->operation != OPERATION_UNINSTALL &&
                            (facts->run->id || facts->request->force_pending);
    return revision_status_is_pending(facts->last->status) || half_uninstalled;
}

static bool always(UNUSED const struct facts *facts)
{
    return true;
}

/* What the user is told */

static void why_refused(struct decision *decision, const struct facts *facts)
{
    const struct revision *last = facts->last;
    const char *reason = "Helm started it and takes no lock";
    if (facts->run->id)
        reason = facts->situation->lock.forbidden ? "without the right to use Leases there is no telling"
                                                  : "its run had no lock";
    decision->code = ERROR_CONFLICT;
    decision->reason =
        arena_printf(facts->arena,
                     "another operation (install/upgrade/rollback) is in progress: revision %d has "
                     "been %s for %s, and may still be alive, as %s; if you know that it is dead, add "
                     "--force-pending",
                     last->number, revision_status_name(last->status),
                     duration_label(SECONDS(facts->situation->now - last->last_deployed.seconds)).text, reason);
}

static void why_afresh(struct decision *decision, UNUSED const struct facts *facts)
{
    decision->reason = "an earlier uninstall was cut short before it deleted anything; the release has gone on "
                       "serving, so its pre-delete hooks run afresh";
}

static void why_unknown(struct decision *decision, const struct facts *facts)
{
    const struct hook_call *lost = lost_hook(facts);
    const char *what = "the outcome of its hooks is unknown, since its journal has been deleted";
    if (lost)
        what =
            arena_printf(facts->arena, "the outcome of the %s hook %s is unknown, since it is gone and left no result",
                         lost->event, resource_label(lost->resource).text);
    decision->failed_phase = lost ? lost->event : hook_event_before(facts->run->operation);
    decision->reason = arena_printf(facts->arena,
                                    "the %s of revision %d was cut short, and %s\ncheck what was done; the same "
                                    "command will then start afresh, and run every hook",
                                    operation_name(facts->run->operation), facts->last->number, what);
}

static void why_failing(struct decision *decision, const struct facts *facts)
{
    decision->failed_phase = facts->run->failed_phase;
    decision->reason = facts->last->description;
}

static void why_resumed(struct decision *decision, const struct facts *facts)
{
    bool is_new_revision = facts->last->status == STATUS_FAILED && operation_deploys(facts->run->operation);
    decision->reason = arena_printf(facts->arena, "%s the %s that was cut short at revision %d",
                                    is_new_revision ? "continuing" : "resuming", operation_name(facts->run->operation),
                                    facts->last->number);
}

static void why_reapplied(struct decision *decision, const struct facts *facts)
{
    struct strings names = { 0 };
    vector_each(each, &facts->situation->edited)
        vector_push(facts->arena, &names, arena_strdup(facts->arena, resource_label(*each).text));
    why_resumed(decision, facts);
    decision->reason = arena_printf(facts->arena,
                                    "%s; %s changed since, and not by its hooks, so the manifest is applied again and "
                                    "the %s hooks run again",
                                    decision->reason, strings_name_some(facts->arena, &names, MOST_NAMED),
                                    hook_event_after(facts->run->operation));
}

static void why_reported(struct decision *decision, const struct facts *facts)
{
    decision->reason = "the same command was cut short just after it had finished, so nothing is done again";
    if (facts->last)
        decision->reason = arena_printf(facts->arena, "revision %d is %s: %s", facts->last->number,
                                        revision_status_name(facts->last->status), decision->reason);
}

static void why_superseded(struct decision *decision, const struct facts *facts)
{
    decision->reason =
        arena_printf(facts->arena, "revision %d was left %s by a run that is gone%s; it counts as failed",
                     facts->last->number, revision_status_name(facts->last->status),
                     facts->request->output_changed ? ", and the post-renderer's output has changed" : "");
}

/* The first that holds decides. */
static const struct {
    bool (*when)(const struct facts *facts);
    enum recovery_action then;
    void (*why)(struct decision *decision, const struct facts *facts);
} rules[] = {
    { .when = may_be_alive, .then = RECOVERY_REFUSE, .why = why_refused },
    { .when = is_failing, .then = RECOVERY_FAIL, .why = why_failing },
    { .when = got_to_its_end, .then = RECOVERY_REPORT, .why = why_reported },
    { .when = uninstall_got_to_its_end, .then = RECOVERY_REPORT, .why = why_reported },
    { .when = uninstall_was_called_off, .then = RECOVERY_START, .why = why_afresh },
    { .when = pre_delete_results_are_stale, .then = RECOVERY_START, .why = why_afresh },
    { .when = an_outcome_is_unknown, .then = RECOVERY_FAIL, .why = why_unknown },
    { .when = was_undoing, .then = RECOVERY_FINISH_UNDOING, .why = why_resumed },
    { .when = objects_were_edited, .then = RECOVERY_REAPPLY, .why = why_reapplied },
    { .when = can_be_resumed, .then = RECOVERY_RESUME, .why = why_resumed },
    { .when = was_left_half_done, .then = RECOVERY_SUPERSEDE, .why = why_superseded },
    { .when = always, .then = RECOVERY_START },
};

/* What a new run is */

static bool has_deployed(const struct revisions *history)
{
    const struct revision *base = history_base(history);
    return base && base->status == STATUS_DEPLOYED;
}

bool recovery_is_unfinished_install(const struct revisions *history)
{
    const struct revision *last = revisions_last(history);
    if (!last || has_deployed(history))
        return false;
    const struct run *run = &last->run;
    if (run->operation == OPERATION_UNINSTALL)
        return is_unfinished(run) && (run->undoes || (!run->holder && last->status == STATUS_FAILED));
    return last->status == STATUS_PENDING_INSTALL || (last->status == STATUS_FAILED && run->state != RUN_ENDED &&
                                                      (run->operation == OPERATION_INSTALL || last->number == 1));
}

static void refuse(struct decision *decision, enum error_code code, const char *reason)
{
    decision->action = RECOVERY_REFUSE;
    decision->code = code;
    decision->reason = reason;
}

static void choose_install_or_upgrade(struct decision *decision, const struct facts *facts)
{
    const struct revisions *history = facts->situation->history;
    const struct revision *last = facts->last;
    const struct request *request = facts->request;
    bool is_absent = !last || last->status == STATUS_UNINSTALLED;
    bool has_failed = last && (last->status == STATUS_FAILED || decision->action == RECOVERY_SUPERSEDE);

    if (recovery_is_unfinished_install(history) || (request->may_install && is_absent)) {
        decision->operation = OPERATION_INSTALL;
    } else if (request->operation == OPERATION_UPGRADE) {
        if (!has_failed && !history_base(history))
            refuse(decision, ERROR_NOT_FOUND,
                   is_absent ? "add --install to install it" : "finish uninstalling it, or add --force-pending");
    } else if (last && !(request->replace && (is_absent || has_failed))) {
        refuse(decision, ERROR_CONFLICT,
               arena_printf(facts->arena,
                            "cannot reuse a name that is still in use: revision %d of %s is %s; use `hookrun upgrade "
                            "--install`%s",
                            last->number, last->name, revision_status_name(last->status),
                            (is_absent || has_failed) && !has_deployed(history) ? ", or add --replace" : ""));
    }
}

bool recovery_looks_closer(const struct situation *situation)
{
    struct facts facts = facts_of(NULL, situation);
    return !may_be_alive(&facts) && (can_be_resumed(&facts) || died_after_its_end(&facts));
}

struct decision recovery_decide(struct arena *arena, const struct situation *situation)
{
    struct facts facts = facts_of(arena, situation);
    size_t chosen = 0;
    while (!rules[chosen].when(&facts))
        chosen++;

    struct decision decision = { rules[chosen].then, situation->request.operation };
    if (rules[chosen].why)
        rules[chosen].why(&decision, &facts);
    bool is_new_run = decision.action == RECOVERY_START || decision.action == RECOVERY_SUPERSEDE;
    if (is_new_run && (decision.operation == OPERATION_INSTALL || decision.operation == OPERATION_UPGRADE))
        choose_install_or_upgrade(&decision, &facts);
    else if (!is_new_run && facts.run->id)
        decision.operation = facts.run->operation;
    return decision;
}

const char *recovery_describe_unfinished(struct arena *arena, const struct revision *revision)
{
    const struct run *run = &revision->run;
    if (!is_unfinished(run))
        return NULL;
    const char *state = "is under way, or was killed";
    if (run->state != RUN_UNDER_WAY)
        state = run->state == RUN_INTERRUPTED ? "was interrupted" : "failed, and what follows a failure is not done";
    return arena_printf(arena, "the %s%s %s; if it is not running, run the same command again",
                        operation_name(run->operation), run->undoes ? " that undoes a failure" : "", state);
}
