/* Applies and deletes a release's ordinary objects, a kind at a time. */
#include "release/execute/execution.h"

#include "kube/interrupt.h"
#include "release/objects/ownership.h"

struct sweep {
    struct execution *execution;
    const struct phase *phase;
    struct kube_batch batch;
    struct failures failures;
    bool halted; /* later kinds are not begun */
};

struct errand {
    struct sweep *sweep;
    struct resource *resource;
};

typedef int step_starter(struct errand *errand, struct step *step, struct error **error);

static void report_change(const struct errand *errand, enum event_change change)
{
    reporter_emit(errand->sweep->execution->reporter,
                  &(struct event){ EVENT_CHANGED, errand->resource->ref, .change = change });
}

static void note_failure(struct errand *errand, struct error **error)
{
    if (!error_is(*error, ERROR_INTERRUPTED))
        failures_add(&errand->sweep->failures, error);
}

static int run_sweep(struct execution *execution, struct phase *phase, step_starter *start, struct error **error)
{
    struct kube_client *client = execution->cluster->client;
    struct sweep sweep = { execution, phase };
    struct errand *errands = arena_calloc(execution->arena, phase->steps.count, sizeof *errands);
    int result = 0;
    for (size_t i = 0; i < phase->steps.count && result == 0; i++) {
        struct step *step = &phase->steps.items[i];
        if (step->barrier && ((result = interrupt_wait(client, &sweep.batch, error)) < 0 || sweep.halted))
            break;
        errands[i] = (struct errand){ &sweep, step->resource };
        result = start(&errands[i], step, error);
    }
    if (result == 0)
        result = interrupt_wait(client, &sweep.batch, error);
    kube_batch_wait(client, &sweep.batch);
    return failures_finish(&sweep.failures, error) < 0 ? -1 : result;
}

static void applied(struct kube_reply *reply, void *context)
{
    struct errand *errand = context;
    struct sweep *sweep = errand->sweep;
    struct resource *resource = errand->resource;
    if (reply->error) {
        sweep->halted |= !resource->live && !sweep->phase->keeps_going;
        note_failure(errand, &reply->error);
        return;
    }

    const char *version = "metadata.resourceVersion";
    bool unchanged = reply->object && string_equal(object_get_string(reply->object, version, "new"),
                                                   object_get_string(resource->live, version, "old"));
    report_change(errand, !resource->live ? CHANGE_CREATED : unchanged ? CHANGE_UNCHANGED : CHANGE_CONFIGURED);
    resource_set_live(resource, reply->object);
    if (resource_is_definition(resource))
        vector_push(sweep->execution->arena, &sweep->execution->unestablished, resource);
}

/* Whether anything will look at what the server makes of the object. */
static bool needs_reply(const struct execution *execution, const struct resource *resource)
{
    bool awaited =
        execution->options->wait != WAIT_HOOKS_ONLY && !ready_on_creation(resource->object, execution->waiter.rules);
    return awaited || resource->live || resource_is_definition(resource);
}

static int start_apply(struct errand *errand, struct step *step, struct error **error)
{
    struct execution *execution = errand->sweep->execution;
    struct resource *resource = step->resource;
    if (step->apply.is_done && resource->live)
        return 0;
    if (resource->awaits_definition && await_definitions(execution, error) < 0)
        return -1;
    resource->awaits_definition = false;

    struct kube_apply apply = phase_apply_request(errand->sweep->phase, step);
    apply.discard_reply = !needs_reply(execution, resource);
    apply.batch = &errand->sweep->batch;
    apply.done = applied;
    apply.context = errand;
    kube_apply(execution->cluster->client, &apply);
    return 0;
}

int run_apply(struct execution *execution, struct phase *phase, struct error **error)
{
    if (run_sweep(execution, phase, start_apply, error) < 0)
        return -1;
    return phase->establishes ? await_definitions(execution, error) : 0;
}

/* An object that a finalizer or a grace period holds comes back marked. A Namespace has finalizers in its spec. */
static bool lingers(json_object *object)
{
    return object_is_being_deleted(object) && (array_length(object_get(object, "metadata.finalizers")) ||
                                               array_length(object_get(object, "spec.finalizers")) ||
                                               object_get_int(object, "metadata.deletionGracePeriodSeconds", 0) > 0);
}

int take_deletion(struct resource *resource, struct kube_reply *reply, struct error **error)
{
    /* A conflict on the UID means that the name has passed to another object, so ours is gone too. */
    if (reply->error && !error_is(reply->error, ERROR_NOT_FOUND) && !error_is(reply->error, ERROR_CONFLICT))
        return error_take(error, &reply->error);
    resource_set_live(resource, !reply->error && lingers(reply->object) ? reply->object : NULL);
    return 0;
}

static void deleted(struct kube_reply *reply, void *context)
{
    struct errand *errand = context;
    cleanup_error struct error *failure = NULL;
    if (take_deletion(errand->resource, reply, &failure) < 0)
        note_failure(errand, &failure);
    else
        report_change(errand, CHANGE_DELETED);
}

static void explain_sparing(const struct errand *errand, enum fate fate)
{
    struct execution *execution = errand->sweep->execution;
    const struct resource *resource = errand->resource;
    const char *policy = plan_policy(errand->sweep->phase, resource);
    if (fate == FATE_KEPT && !text_equal_ignoring_case(text_trim(text_of(policy)), TEXT("keep")))
        warnings_add(&execution->warnings, "%s is kept, though its " RESOURCE_POLICY " is \"%s\" and not \"keep\"",
                     resource_label(resource).text, policy);
    if (fate == FATE_FOREIGN && ownership_of(resource->live, execution->plan->release) == OWNER_OTHER_RELEASE)
        warnings_add(&execution->warnings, "%s is not deleted: it now belongs to %s", resource_label(resource).text,
                     ownership_describe(execution->arena, resource->live));
    else if (fate == FATE_FOREIGN)
        warnings_add(&execution->warnings, "%s is not deleted: it is not marked as this release's",
                     resource_label(resource).text);
}

static int start_removal(struct errand *errand, struct step *step, UNUSED struct error **error)
{
    struct execution *execution = errand->sweep->execution;
    struct resource *resource = step->resource;
    step->fate = plan_fate(execution->plan, errand->sweep->phase, step);
    if (step->fate != FATE_DELETE) {
        explain_sparing(errand, step->fate);
        if (resource->live)
            report_change(errand, CHANGE_KEPT);
        resource_set_live(resource, NULL); /* so that nothing waits for it to go */
        return 0;
    }

    kube_send(execution->cluster->client, &(struct kube_request){
                                              .verb = KUBE_DELETE,
                                              .ref = resource->ref,
                                              .propagation = execution->options->propagation,
                                              .uid = object_uid(resource->live),
                                              .batch = &errand->sweep->batch,
                                              .done = deleted,
                                              .context = errand,
                                          });
    return 0;
}

int run_remove(struct execution *execution, struct phase *phase, struct error **error)
{
    return run_sweep(execution, phase, start_removal, error);
}
