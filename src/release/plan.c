#include "release/plan.h"

#include "release/plan_phases.h"
#include "release/store/history.h"

static struct step saving(struct revision *revision, enum revision_status status, const char *description)
{
    return (struct step){ .barrier = true,
                          .record = { revision, .status = status, .description = description, revision->run.state } };
}

static struct step beginning(struct revision *revision, enum revision_status status, const char *description)
{
    struct step step = saving(revision, status, description);
    step.record.state = RUN_UNDER_WAY;
    return step;
}

static struct step concluding(struct revision *revision, enum revision_status status, const char *description)
{
    struct step step = saving(revision, status, description);
    step.record.state = RUN_ENDED;
    return step;
}

static void add_record_step(const struct planner *planner, struct step step)
{
    struct plan *plan = planner->plan;
    if (plan->phases.count == 0 || plan->phases.items[plan->phases.count - 1].kind != PHASE_RECORD)
        vector_push(planner->arena, &plan->phases, (struct phase){ PHASE_RECORD, "record" });
    vector_push(planner->arena, &plan->phases.items[plan->phases.count - 1].steps, step);
}

static void forget(const struct planner *planner, const struct revisions *releases)
{
    for (size_t i = 0; i < releases->count; i++)
        add_record_step(planner, (struct step){ .barrier = i == 0, .record = { releases->items[i], .forget = true } });
}

static const char *described(const struct planner *planner, const char *usual)
{
    const char *given = planner->input->options->description;
    return given && *given ? given : usual;
}

/* What every operation starts with: earlier hooks end, and a dead run's revision is closed. */
static void open_plan(const struct planner *planner)
{
    struct revision *abandoned = planner->input->abandoned;
    plan_settle(planner);
    if (abandoned)
        add_record_step(planner, saving(abandoned, STATUS_FAILED, "Abandoned: the run that was working on it died"));
}

/* Whether a run that died before it stored its own revision would need this one to start again. */
static bool is_needed_to_begin(const struct plan_input *input, const struct revision *old)
{
    return old == input->model || old->number == input->target.release->number - 1;
}

/* Helm prunes the history first, which makes room under a quota. So do we, as far as that loses nothing. */
static void plan_beginning(const struct planner *planner, const struct revisions *prior, const struct revisions *excess)
{
    const struct plan_input *input = planner->input;
    struct revisions early = { 0 }, late = { 0 };
    vector_each(each, excess)
        vector_push(planner->arena, is_needed_to_begin(input, *each) ? &late : &early, *each);
    forget(planner, &early);
    add_record_step(planner, beginning(input->target.release, input->target.release->status, NULL));
    forget(planner, &late);

    struct revision *last = revisions_last(prior);
    if (input->operation == OPERATION_INSTALL && last && last->status == STATUS_UNINSTALLED)
        add_record_step(planner, saving(last, STATUS_SUPERSEDED, "superseded by new release"));
}

static bool is_superseded(const struct plan_input *input, const struct revisions *prior, const struct revision *old)
{
    if (old->status == STATUS_DEPLOYED)
        return input->operation != OPERATION_INSTALL || input->earlier.count > 0;
    /* As in Helm, so is a failed base; but not one that is the base only since a dead run superseded the true one. */
    bool is_base = input->operation == OPERATION_UPGRADE && old == history_base(prior);
    return is_base && old->status == STATUS_FAILED && !(input->continues && history_last_good(prior));
}

static void plan_deployment(const struct planner *planner, const char *outcome)
{
    const struct plan_input *input = planner->input;
    struct revision *revision = input->target.release;
    struct revisions prior = history_before(input->history, revision->number), excess = { 0 };
    if (input->operation != OPERATION_INSTALL)
        excess = history_excess(planner->arena, &prior, input->options->history_max);

    open_plan(planner);
    plan_crds(planner);
    plan_beginning(planner, &prior, &excess);
    plan_hooks(planner, hook_event_before(input->operation), false);
    plan_apply(planner);
    plan_prune(planner);
    plan_await(planner);
    plan_hooks(planner, hook_event_after(input->operation), false);

    /* In this order, a run that dies in between leaves a pending revision to resume, never two deployed ones. */
    vector_each(each, &prior) {
        if (is_superseded(input, &prior, *each) && !revisions_find(&excess, (*each)->number))
            add_record_step(planner, saving(*each, STATUS_SUPERSEDED, NULL));
    }
    add_record_step(planner, concluding(revision, STATUS_DEPLOYED, outcome));
}

static void plan_removal(const struct planner *planner)
{
    const struct plan_input *input = planner->input;
    struct revision *revision = input->target.release;
    open_plan(planner);

    /* The revision keeps its status while these hooks run, so that one that fails leaves the release as it was. */
    struct hook_calls hooks = hook_calls_for(planner->arena, &input->target, "pre-delete", input->run_id);
    bool past_hooks = revision->status == STATUS_UNINSTALLING && input->continues;
    if (hooks.count && !input->options->no_hooks && !past_hooks) {
        add_record_step(planner, beginning(revision, revision->status, NULL));
        plan_hooks(planner, "pre-delete", false);
    }
    add_record_step(planner, beginning(revision, STATUS_UNINSTALLING, "Deletion in progress (or silently failed)"));
    plan_delete(planner);
    plan_hooks(planner, "post-delete", true);
    plan_delete_namespace(planner);
}

static void plan_uninstall(const struct planner *planner)
{
    const struct plan_input *input = planner->input;
    struct revision *revision = input->target.release;
    struct revisions prior = history_before(input->history, revision->number);
    if (revision->status != STATUS_UNINSTALLED)
        plan_removal(planner);

    if (input->options->keep_history) {
        vector_each(each, &prior) {
            if ((*each)->status == STATUS_DEPLOYED)
                add_record_step(planner, saving(*each, STATUS_SUPERSEDED, NULL));
        }
        add_record_step(planner,
                        concluding(revision, STATUS_UNINSTALLED, described(planner, "Uninstallation complete")));
    } else {
        /* The last record goes last: until then it tells a second run what is left to do. */
        forget(planner, &prior);
        forget(planner, &(struct revisions){ &revision, 1 });
    }
    plan_await_namespace(planner);
}

static void plan_test(const struct planner *planner)
{
    struct revision *revision = planner->input->target.release;
    plan_hooks(planner, "test", false);
    if (planner->plan->phases.count)
        add_record_step(planner, saving(revision, revision->status, NULL));
}

static void learn_secrets(struct mask *mask, const struct contents *contents)
{
    vector_each(each, &contents->resources) {
        mask_add_secret(mask, (*each)->object);
        mask_add_secret(mask, (*each)->live);
    }
    vector_each(each, &contents->hooks)
        mask_add_secret(mask, (*each)->object);
}

struct plan *plan_build(struct arena *arena, const struct plan_input *input)
{
    struct plan *plan = arena_make(arena, struct plan);
    *plan = (struct plan){ input->operation, input->target.release, input->run_id,   input->options,
                           input->progress,  mask_new(arena),       input->continues };
    learn_secrets(plan->mask, &input->target);
    vector_each(contents, &input->earlier)
        learn_secrets(plan->mask, contents);

    struct planner planner = { arena, input, plan };
    switch (input->operation) {
    case OPERATION_INSTALL:
        plan_deployment(&planner, described(&planner, "Install complete"));
        break;
    case OPERATION_UPGRADE:
        plan_deployment(&planner, described(&planner, "Upgrade complete"));
        break;
    case OPERATION_ROLLBACK:
        plan_deployment(&planner, NULL);
        break;
    case OPERATION_UNINSTALL:
        plan_uninstall(&planner);
        break;
    default:
        plan_test(&planner);
    }
    return plan;
}

struct plan *plan_cleanup(struct arena *arena, const struct plan *failed)
{
    struct plan *plan = arena_make(arena, struct plan);
    *plan = (struct plan){ OPERATION_NONE,  failed->release,  failed->run_id,
                           failed->options, failed->progress, failed->mask };

    struct phase cleanup = { PHASE_REMOVE, "cleanup", .policy = POLICY_IGNORED, .rereads = true };
    vector_each(phase, &failed->phases) {
        vector_each(step, &phase->steps) {
            if (phase->kind == PHASE_APPLY && step->apply.is_new)
                vector_push(arena, &cleanup.steps, (struct step){ step->resource });
        }
    }
    plan_add_phase(&(struct planner){ arena, NULL, plan }, &cleanup);
    return plan;
}

struct kube_apply phase_apply_request(const struct phase *phase, const struct step *step)
{
    return (struct kube_apply){
        .ref = step->resource->ref,
        .method = phase->method,
        .desired = step->resource->object,
        .previous = step->apply.previous,
        .live = step->resource->live,
        .force_conflicts = phase->force_conflicts,
        .migrate = phase->migrate,
        .strict = phase->method == KUBE_SERVER_SIDE,
    };
}

struct resources phase_resources(struct arena *arena, const struct phase *phase)
{
    struct resources resources = { 0 };
    vector_each(step, &phase->steps)
        vector_push(arena, &resources, step->resource);
    return resources;
}
