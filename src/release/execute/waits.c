/* Waits for a release's ordinary objects to be ready, or gone. */
#include "release/execute/execution.h"

#include "release/objects/ownership.h"

static int await_ready(struct execution *execution, const struct resources *resources,
                       const struct waiter_options *options, struct error **error)
{
    cleanup_waiter struct waiter *waiter = waiter_new(execution->cluster->client, execution->reporter, options);
    vector_each(each, resources) {
        /* The reply was not asked for where the manifest says all that matters. */
        json_object *object = (*each)->live ? (*each)->live : (*each)->object;
        waiter_add(waiter,
                   &(struct await){ (*each)->ref, AWAIT_READY, object, .timeout = execution->options->timeout });
    }
    return waiter_run(waiter, 0, error);
}

int await_definitions(struct execution *execution, struct error **error)
{
    struct resources definitions = execution->unestablished;
    if (definitions.count == 0)
        return 0;
    execution->unestablished = (struct resources){ 0 };
    if (await_ready(execution, &definitions, &execution->waiter, error) < 0)
        return -1;
    kube_discovery_refresh(cluster_discovery(execution->cluster));
    return 0;
}

int run_await(struct execution *execution, struct phase *phase, struct error **error)
{
    struct waiter_options options = execution->waiter;
    options.labels = OWNERSHIP_SELECTOR;
    options.legacy = execution->options->wait == WAIT_LEGACY;
    options.started_jobs = !execution->options->wait_for_jobs;
    struct resources resources = phase_resources(execution->arena, phase);
    return await_ready(execution, &resources, &options, error);
}

int await_gone(struct execution *execution, const struct resources *resources, int64_t timeout, struct error **error)
{
    cleanup_waiter struct waiter *waiter = NULL;
    vector_each(each, resources) {
        if (!(*each)->live)
            continue;
        if (!waiter)
            waiter = waiter_new(execution->cluster->client, execution->reporter, &execution->waiter);
        waiter_add(waiter, &(struct await){ (*each)->ref, AWAIT_GONE, (*each)->live, .timeout = timeout });
    }
    if (waiter && waiter_run(waiter, 0, error) < 0)
        return -1;
    vector_each(each, resources)
        resource_set_live(*each, NULL);
    return 0;
}

int run_await_gone(struct execution *execution, struct phase *phase, struct error **error)
{
    struct resources resources = phase_resources(execution->arena, phase);
    if (await_gone(execution, &resources, execution->options->timeout, error) == 0)
        return 0;
    if (phase->tolerant)
        return -1;
    return error_add(error, "\nthe rest of the release is left in place, since its operator may still be needed; run "
                            "the same command again to go on");
}
