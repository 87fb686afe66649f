#include "release/plan/plan.h"

#include "release/objects/ownership.h"

const char *action_name(enum action action)
{
    static const char *const names[ACTIONS] = {
        [ACTION_JOIN] = "join",
        [ACTION_READ] = "read",
        [ACTION_FAIL] = "fail",
        [ACTION_UNDO] = "undo",
        [ACTION_SAVE] = "save",
        [ACTION_FORGET] = "forget",
        [ACTION_CHECKPOINT] = "checkpoint",
        [ACTION_SETTLE] = "settle",
        [ACTION_CLEAR] = "clear",
        [ACTION_RUN] = "run",
        [ACTION_REUSE] = "reuse",
        [ACTION_SKIP] = "skip",
        [ACTION_DISCARD] = "discard",
        [ACTION_STOP] = "stop",
        [ACTION_RESTORE_TTL] = "restore-ttl",
        [ACTION_CREATE_NAMESPACE] = "create",
        [ACTION_APPLY] = "apply",
        [ACTION_DELETE] = "delete",
        [ACTION_AWAIT] = "await",
        [ACTION_AWAIT_GONE] = "await-gone",
        [ACTION_LIST_LEFTOVERS] = "list-leftovers",
    };
    return names[action];
}

struct kube_apply step_apply_request(const struct plan *plan, const struct step *step, json_object *live)
{
    return (struct kube_apply){
        .ref = step->resource->ref,
        .method = step->apply.method,
        .desired = step->resource->object,
        .previous = step->apply.previous,
        .others = step->apply.others,
        .live = live,
        .autoscaled = step->apply.autoscaled,
        .force_conflicts = step->apply.force_conflicts,
        .rolls_back = plan->operation == OPERATION_ROLLBACK,
        .strict = step->apply.method == KUBE_SERVER_SIDE,
    };
}

json_object *step_hook_object(const struct plan *plan, const struct step *step, json_object *live)
{
    json_object *object = object_copy(step->resource->object);
    /* The stamp is what lets a delete policy act, so a Namespace gets it only from the run that creates it. */
    if (!live || !object_is(object, "", "Namespace") || hook_is_from_run(live, plan->run))
        hook_mark(object, step->hook.stamp, plan->revision);
    /* With its TTL the Job could vanish, and its result with it, while we are not looking. */
    if (step->hook.awaited && hook_has_ttl(object)) {
        object_set_annotation(object, HOOK_HELD_TTL, json_object_get_string(object_get(object, HOOK_TTL_FIELD)));
        object_remove(object, HOOK_TTL_FIELD);
    }
    return object;
}

struct kube_apply step_hook_request(const struct step *step, struct kube_ref ref, json_object *object,
                                    json_object *live)
{
    /* A revision that had the hook need not have run it, so none is the previous one for sure. */
    return (struct kube_apply){ ref,
                                step->hook.method,
                                object,
                                .live = live,
                                .others = step->hook.earlier,
                                .strict = step->hook.method == KUBE_SERVER_SIDE };
}

static enum clearing refuse_clearing(const struct step *step, const char *problem, struct error **refusal)
{
    error_set(refusal, "%s %s", resource_label(step->resource).text, problem);
    return CLEARING_REFUSED;
}

enum clearing step_clearing(const struct plan *plan, const struct step *step, json_object *live, struct error **refusal)
{
    const struct resource *hook = step->resource;
    bool is_task = resource_is_task(hook), is_leaving = object_is_being_deleted(live);
    bool is_running = hook_is_running(live), forced = plan->options->force_pending;
    /* What this very step made, in a run that was cut short, is taken up again. */
    if (!live || (hook_has_stamp(live, step->hook.stamp) && !(is_running && forced) &&
                  !(is_leaving && (is_running || !is_task))))
        return CLEARING_NONE;
    if (is_leaving)
        return CLEARING_DELETE;

    /* Applied over itself, a finished Job would pass without running: it has to go, whatever its policy. */
    bool is_leftover = is_task && hook_is_declared(live), is_kept = object_annotation(live, RESOURCE_POLICY);
    if (!is_task && (is_kept || object_is(live, "", "Namespace") || !hook_has_policy(hook, "before-hook-creation")))
        return CLEARING_NONE;
    if (!is_leftover && !hook_has_policy(hook, "before-hook-creation"))
        return refuse_clearing(
            step,
            "already exists and is not a hook; delete it, or give the hook the delete policy before-hook-creation",
            refusal);
    if (is_kept && !hook->policy)
        return refuse_clearing(step,
                               "was given " RESOURCE_POLICY " in the cluster, and the hook cannot run without "
                               "replacing it; remove that annotation, or the object",
                               refusal);
    if (ownership_of(live, plan->revision) == OWNER_OTHER_RELEASE) {
        cleanup_arena struct arena *arena = arena_new();
        return refuse_clearing(step,
                               arena_printf(arena,
                                            "belongs to %s, and this hook would replace it; give the hook another name",
                                            ownership_describe(arena, live)),
                               refusal);
    }
    return is_leftover && is_running && step->hook.awaited && !forced ? CLEARING_LET_END : CLEARING_DELETE;
}
