/* Applies and deletes a release's ordinary objects. */
#include "release/execute/execution.h"

#include "release/objects/ownership.h"

static void report_change(const struct work *work, enum event_change change)
{
    reporter_emit(work->execution->reporter,
                  &(struct event){ EVENT_CHANGED, work->step->resource->ref, .change = change });
}

static void namespace_created(struct work *work)
{
    struct execution *execution = work->execution;
    const struct resource *namespace = work->step->resource;
    if (!work->error)
        resource_set_live(sighting_of(execution, namespace), work->reply.object);
    /* A user with rights in one namespace may not create it, and need not. */
    if (error_is(work->error, ERROR_CONFLICT) ||
        (error_is(work->error, ERROR_FORBIDDEN) && namespace->presence != PRESENCE_ABSENT))
        error_clear(&work->error);
    if (!work->error && namespace->presence == PRESENCE_ABSENT)
        execution->calls->enter_namespace(&execution->outcome->revision->run, execution->calls->context, &work->error);
    work_finish(work);
}

void run_create_namespace(struct work *work)
{
    const struct resource *namespace = work->step->resource;
    work_send(work, (struct kube_request){ KUBE_CREATE, namespace->ref, namespace->object }, namespace_created);
}

/* Applying */

static void applied(struct work *work)
{
    struct resource *sighting = sighting_of(work->execution, work->step->resource);
    json_object *result = work->reply.object;
    if (work_make_room(work, run_apply))
        return;
    if (work->error) {
        work_fail(work);
        return;
    }
    const char *version = "metadata.resourceVersion";
    bool existed = sighting->live, is_same = result && string_equal(object_get_string(result, version, "new"),
                                                                    object_get_string(sighting->live, version, "old"));
    resource_set_live(sighting, result);
    sighting->presence = result ? PRESENCE_SEEN : PRESENCE_WRITTEN;
    if (object_is_being_deleted(result)) {
        run_apply(work);
        return;
    }
    report_change(work, !existed ? CHANGE_CREATED : is_same ? CHANGE_UNCHANGED : CHANGE_CONFIGURED);
    work_succeed(work);
}

static void send_apply(struct work *work)
{
    struct execution *execution = work->execution;
    const struct resource *resource = work->step->resource;
    struct kube_apply apply = step_apply_request(execution->plan, work->step, sighting_of(execution, resource)->live);
    apply.discard_reply = !apply.live && !table_get(&execution->awaited, text_of(resource->key));
    work_apply(work, apply, applied);
}

/* What was in a Namespace, or was an instance of a CRD, has gone with it. */
static void forget_contents(struct execution *execution, const struct resource *container)
{
    bool is_namespace = object_is(container->object, "", "Namespace");
    if (!is_namespace && !resource_is_definition(container))
        return;
    vector_each(step, &execution->plan->steps) {
        const struct resource *resource = (*step)->resource;
        if (resource && (is_namespace ? string_equal(resource->ref.namespace, container->ref.name)
                                      : resource_is_instance_of(resource, container)))
            resource_set_live(sighting_of(execution, resource), NULL);
    }
}

static void apply_once_gone(struct work *work)
{
    if (work_is_still_there(work)) {
        if (work->error)
            error_wrap(&work->error, "%s is being deleted, and cannot be created again until it is gone",
                       resource_label(work->step->resource).text);
        work_fail(work);
        return;
    }
    forget_contents(work->execution, work->step->resource);
    send_apply(work);
}

/* An object that is being deleted takes writes, and then vanishes with them. */
void run_apply(struct work *work)
{
    if (work_is_still_there(work))
        work_await_gone(work, resource_timeout(work->step->resource, work->execution->options->timeout),
                        apply_once_gone);
    else
        send_apply(work);
}

/* Deleting */

static json_object *last_seen(const struct resource *resource, void *execution)
{
    return sighting_of(execution, resource)->live;
}

static void explain_sparing(const struct work *work, enum fate fate, json_object *live)
{
    struct execution *execution = work->execution;
    const struct resource *resource = work->step->resource;
    const char *policy = removal_policy(work->step->removal.reason, resource, live);
    struct resource_label label = resource_label(resource);
    if (work->step->removal.reason == REMOVAL_LEFTOVER)
        return;
    if (fate == FATE_KEPT)
        vector_push(execution->arena, &execution->outcome->kept, sighting_of(execution, resource));
    if (fate == FATE_KEPT && !text_equal_ignoring_case(text_trim(text_of(policy)), TEXT("keep")))
        warnings_add(&execution->warnings, "%s is kept, though its " RESOURCE_POLICY " is \"%s\" and not \"keep\"",
                     label.text, policy);
    else if (fate == FATE_FOREIGN && ownership_of(live, execution->plan->revision) == OWNER_OTHER_RELEASE)
        warnings_add(&execution->warnings, "%s is not deleted: it now belongs to %s", label.text,
                     ownership_describe(execution->arena, live));
    else if (fate == FATE_FOREIGN)
        warnings_add(&execution->warnings, "%s is not deleted: it is not marked as this release's", label.text);
    else if (fate == FATE_HOLDS_KEPT || fate == FATE_HOLDS_DATA)
        warnings_add(&execution->warnings, "%s is not deleted: %s", label.text, fate_name(fate));
}

static void deleted(struct work *work)
{
    if (!work->error)
        report_change(work, CHANGE_DELETED);
    work_finish(work);
}

void run_delete(struct work *work)
{
    struct execution *execution = work->execution;
    const struct removal *removal = &work->step->removal;
    json_object *live = last_seen(removal->resource, execution);
    enum fate fate = removal_fate(removal, execution->plan->revision, last_seen, execution);
    if (fate == FATE_DELETE) {
        work_delete(work, removal->propagation ? removal->propagation : execution->options->propagation, deleted);
        return;
    }
    explain_sparing(work, fate, live);
    if (live && (removal->reason != REMOVAL_LEFTOVER || fate != FATE_FOREIGN))
        report_change(work, CHANGE_KEPT);
    work_succeed(work);
}

/* Only a courtesy, so what cannot be read is left out. */
void run_list_leftovers(struct work *work)
{
    struct execution *execution = work->execution;
    const struct removal *removals = work->step->leftovers.items;
    struct resources resources = { 0 };
    for (size_t i = 0; i < work->step->leftovers.count && !execution->options->prune_hooks; i++)
        vector_push(execution->arena, &resources, (struct resource *)removals[i].resource);
    if (!execution->interrupted)
        execution_read(execution, &resources, NULL);

    struct strings names = { 0 };
    bool can_be_pruned = false;
    for (size_t i = 0; i < work->step->leftovers.count; i++) {
        json_object *live = last_seen(removals[i].resource, execution);
        enum fate fate = removal_fate(&removals[i], execution->plan->revision, last_seen, execution);
        if (!hook_is_declared(live) || object_is_being_deleted(live) ||
            hook_is_foreign(live, execution->plan->revision) ||
            ownership_of(live, execution->plan->revision) != OWNER_NOBODY)
            continue;
        can_be_pruned |= fate == FATE_DELETE;
        vector_push(execution->arena, &names,
                    arena_printf(execution->arena, fate == FATE_DELETE ? "%s" : "%s (%s)",
                                 resource_label(removals[i].resource).text,
                                 fate == FATE_FOREIGN ? "it is not provably this release's" : fate_name(fate)));
    }
    if (names.count)
        reporter_say(execution->reporter, EVENT_NOTICE, "hooks that %s have left these in the cluster: %s%s",
                     execution->plan->operation == OPERATION_UNINSTALL ? "the release ran" : "the chart no longer has",
                     strings_join(execution->arena, &names, ", "),
                     can_be_pruned ? "; with --prune-hooks such objects are deleted" : "");
    work_succeed(work);
}
