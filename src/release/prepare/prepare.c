/* Begins, runs and ends an operation. */
#include "release/prepare/prepare.h"

#include "release/executor.h"
#include "release/lock/lock.h"
#include "release/store/store.h"

static int take_lock(struct operation *operation, const char *purpose, struct error **error)
{
    const struct operation_options *options = operation->options;
    struct lock_request request = { operation->name, purpose, options->lease_duration, options->lock_timeout,
                                    options->timeout };
    cleanup_error struct error *failure = NULL;
    loop_catch_signals(kube_client_loop(operation->cluster->client));
    lock_acquire(&operation->lock, operation->cluster, operation->reporter, &request, &failure);

    operation->namespace_missing = error_is(failure, ERROR_NOT_FOUND);
    operation->lock_forbidden = error_is(failure, ERROR_FORBIDDEN);
    return !failure || operation->namespace_missing || operation->lock_forbidden ? 0 : error_take(error, &failure);
}

int operation_begin(struct operation *operation, const char *purpose, struct error **error)
{
    operation->warnings = reporter_warnings(operation->reporter);
    kube_client_set_patience(operation->cluster->client, operation->options->timeout);
    if (release_name_check(operation->name, error) < 0)
        return -1;
    cluster_discovery(operation->cluster);
    if (operation->options->dry_run == DRY_RUN_NONE && take_lock(operation, purpose, error) < 0)
        return -1;
    /* What appears in a namespace that was missing a moment ago is another run's, and we hold no lock. */
    operation->history = (struct revisions){ 0 };
    if (!operation->namespace_missing &&
        store_history(&operation->history, operation->arena, operation->cluster, operation->name, error) < 0)
        return -1;
    if (operation->lock_forbidden)
        warnings_add(&operation->warnings,
                     "running without a lock, since you may not use Leases in namespace %s: "
                     "runs are not queued, and one that dies needs --force-pending",
                     operation->cluster->namespace);
    return 0;
}

void operation_end(struct operation *operation)
{
    if (operation->lock)
        lock_release(steal_pointer(&operation->lock));
}

/* As in Helm, a rollback that got its objects applied keeps them, whatever fails afterwards. */
static bool is_cleaned_up(const struct plan *plan)
{
    bool failed_in_apply = plan->failed->kind == PHASE_APPLY || plan->failed->kind == PHASE_REMOVE;
    return plan->operation == OPERATION_UPGRADE || (plan->operation == OPERATION_ROLLBACK && failed_in_apply);
}

int operation_execute(bool *recorded, struct operation *operation, struct error **error)
{
    if (operation->options->dry_run != DRY_RUN_NONE ||
        executor_run(operation->plan, operation->arena, operation->cluster, operation->reporter, error) == 0)
        return 0;
    if (operation->release->status != STATUS_FAILED)
        return -1;

    loop_acknowledge_signal(kube_client_loop(operation->cluster->client));
    struct error *failure = NULL;
    if (operation->options->cleanup_on_fail && is_cleaned_up(operation->plan) &&
        executor_run(plan_cleanup(operation->arena, operation->plan), operation->arena, operation->cluster,
                     operation->reporter, &failure) < 0) {
        error_wrap(&failure, "cleaning up failed too");
        return error_take(error, &failure);
    }
    if (recorded)
        *recorded = true;
    return -1;
}
