#include "release/executor.h"

#include "kube/interrupt.h"
#include "release/execute/execution.h"

/* Whoever cancelled us, or the outage that failed us, will not wait long for the record of it. */
#define FAILURE_PATIENCE SECONDS(15)

static int (*const runners[])(struct execution *, struct phase *, struct error **) = {
    [PHASE_SETTLE] = run_settle,         [PHASE_RECORD] = run_records, [PHASE_HOOKS] = run_hooks,
    [PHASE_APPLY] = run_apply,           [PHASE_REMOVE] = run_remove,  [PHASE_AWAIT] = run_await,
    [PHASE_AWAIT_GONE] = run_await_gone,
};

static bool is_shown(const struct phase *phase)
{
    return phase->kind != PHASE_RECORD;
}

static void announce(const struct execution *execution)
{
    const struct plan *plan = execution->plan;
    if (plan->operation == OPERATION_NONE)
        return;
    struct event event = { EVENT_STARTED,
                           .started = { operation_name(plan->operation), plan->release->name, plan->release->namespace,
                                        plan->release->number, .mask = plan->mask } };
    vector_each(phase, &plan->phases) {
        if (is_shown(phase))
            vector_push(execution->arena, &event.started.phases, phase->name);
    }
    reporter_emit(execution->reporter, &event);
}

static int run_phase(struct execution *execution, struct phase *phase, struct error **error)
{
    struct event event = { EVENT_PHASE_STARTED, .phase = { phase->name, phase->steps.count } };
    if (is_shown(phase))
        reporter_emit(execution->reporter, &event);

    int result = 0;
    if (phase->rereads) {
        struct resources resources = phase_resources(execution->arena, phase);
        result =
            resources_fetch(&resources, execution->cluster, execution->plan->operation != OPERATION_INSTALL, error);
    }
    if (result == 0)
        result = runners[phase->kind](execution, phase, error);

    event.type = EVENT_PHASE_FINISHED;
    event.phase.failed = result < 0;
    if (is_shown(phase))
        reporter_emit(execution->reporter, &event);
    return result;
}

/* Once all the work is done, a signal is too late to change the outcome. */
static int check_signal(const struct execution *execution, const struct phase *phase, struct error **error)
{
    const struct plan *plan = execution->plan;
    if (phase->kind == PHASE_RECORD && execution->begun && phase == &plan->phases.items[plan->phases.count - 1])
        return 0;
    return interrupt_check(kube_client_loop(execution->cluster->client), error);
}

/* Ends the plan at `phase`, and moves *failure to *error. */
static int give_up(struct execution *execution, const struct phase *phase, struct error **failure, struct error **error)
{
    struct error *unrecorded = NULL;
    execution->plan->failed = phase;
    if (execution->begun && !execution->unsaved) {
        kube_client_set_patience(execution->cluster->client, FAILURE_PATIENCE);
        record_failure(execution, *failure, &unrecorded);
    }
    error_take(error, failure);
    error_take(error, &unrecorded);
    return -1;
}

static int run_phases(struct execution *execution, struct error **error)
{
    int result = 0;
    vector_each(phase, &execution->plan->phases) {
        struct error *failure = NULL;
        if (check_signal(execution, phase, &failure) == 0 && run_phase(execution, phase, &failure) == 0)
            continue;
        if (!phase->tolerant || error_is(failure, ERROR_INTERRUPTED))
            return give_up(execution, phase, &failure, error);
        result = error_take(error, &failure);
    }
    return result;
}

int executor_run(struct plan *plan, struct arena *arena, struct cluster *cluster, struct reporter *reporter,
                 struct error **error)
{
    struct execution execution = {
        .plan = plan,
        .options = plan->options,
        .arena = arena,
        .cluster = cluster,
        .reporter = reporter,
        .warnings = reporter_warnings(reporter),
        .waiter = plan->options->waiter,
        .begun = plan->operation == OPERATION_TEST,
    };
    execution.waiter.mask = plan->mask;
    CLEANUP(journal_close)
    struct journal *journal =
        journal_open(arena, cluster, plan->release, plan->progress, plan->continues, &execution.warnings);
    execution.journal = journal;

    kube_client_set_patience(cluster->client, plan->options->timeout);
    announce(&execution);
    return run_phases(&execution, error);
}
