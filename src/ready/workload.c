/* Controllers that keep a number of pods running. Each has two rules: kstatus's, and Helm 3's for --wait=legacy. */
#include "ready/checkers.h"

#include "ready/cause.h"

#include <inttypes.h>

/* A count that has to reach a number. */
struct goal {
    int64_t have, need;
    const char *reason, *state;
    const char *field; /* of the status; NULL for its count of ready pods */
};

static int64_t count(const struct ready_input *input, const char *path)
{
    return status_count(input->object, path, 0);
}

static int64_t wanted_replicas(const struct ready_input *input)
{
    return status_count(input->object, "spec.replicas", 1);
}

/* Waits for the first of the goals that is not met. They end with a zeroed row. */
static struct ready_verdict pursue(const struct goal *goals, int64_t ready, int64_t wanted)
{
    for (const struct goal *goal = goals; goal->reason; goal++) {
        if (goal->have >= goal->need)
            continue;
        struct ready_verdict verdict =
            verdict_waiting(goal->reason, "%" PRId64 " of %" PRId64 " pods %s", goal->have, goal->need, goal->state);
        if (goal->field)
            verdict_set_field(&verdict, "status.%s", goal->field);
        return verdict;
    }
    return verdict_current("Ready", "%" PRId64 " of %" PRId64 " pods ready", ready, wanted);
}

static struct ready_verdict await_surplus(int64_t surplus)
{
    return verdict_by("status.replicas", verdict_waiting("ExtraPods", "%" PRId64 " old pod%s still to stop", surplus,
                                                         plural_ending((size_t)surplus)));
}

/* In kstatus, StatefulSets and ReplicaSets share the verdict of a crashing pod, and other workloads do not. */
static struct ready_verdict inherit_crash(const struct ready_input *input, struct ready_verdict verdict)
{
    if (verdict.trouble == TROUBLE_CRASH_LOOP && !input->legacy)
        verdict.status = READY_FAILED;
    return verdict;
}

/* A field that holds a number, or a percentage of `total`. */
static int64_t share(json_object *field, int64_t total, int64_t fallback, bool round_up)
{
    struct text text = text_of(object_get_string(field, "", ""));
    int64_t percent = 0;
    if (!text_has_suffix(text, TEXT("%")) || !text_to_integer(&percent, text_slice(text, 0, text.length - 1)))
        return status_count(field, "", fallback);
    return (total * MAX(0, MIN(percent, 100)) + (round_up ? 99 : 0)) / 100;
}

static bool updates_on_delete(json_object *object)
{
    return string_equal(object_get_string(object, "spec.updateStrategy.type", ""), "OnDelete");
}

static struct ready_verdict not_rolled_out(void)
{
    return verdict_by("spec.updateStrategy.type",
                      verdict_current("OnDelete", "its pods are updated only when they are deleted"));
}

static int64_t deployment_max_unavailable(json_object *deployment, int64_t wanted)
{
    json_object *rolling = object_get(deployment, "spec.strategy.rollingUpdate");
    if (!rolling || string_equal(object_get_string(deployment, "spec.strategy.type", ""), "Recreate"))
        return 0;
    int64_t unavailable = share(object_get(rolling, "maxUnavailable"), wanted, 0, false);
    int64_t surge = share(object_get(rolling, "maxSurge"), wanted, 0, true);
    return unavailable == 0 && surge == 0 ? 1 : unavailable;
}

/* The ready pods of the new revision. Without its ReplicaSet, the fewest that the counts allow. */
static int64_t deployment_new_ready(const struct ready_input *input, json_object *new_set)
{
    if (new_set)
        return status_count(new_set, "status.readyReplicas", 0);
    int64_t old = MAX(0, count(input, "status.replicas") - count(input, "status.updatedReplicas"));
    int64_t ready = MIN(count(input, "status.readyReplicas") - old, count(input, "status.updatedReplicas"));
    return MAX(0, ready);
}

static struct ready_verdict legacy_deployment(const struct ready_input *input, json_object *new_set, int64_t wanted)
{
    if (!status_is_observed(input->object) || status_is_stale(new_set, object_get(new_set, "status")))
        return status_unobserved();

    /* Helm 3 passes one replica with maxUnavailable 1 when nothing runs at all. */
    int64_t need = MAX(wanted - deployment_max_unavailable(input->object, wanted), MIN(wanted, 1));
    int64_t ready = deployment_new_ready(input, new_set);
    return pursue((struct goal[]){ { ready, need, "LessReady", "ready" }, { 0 } }, ready, wanted);
}

/* After a rollback the condition lingers until the counts next change, still naming the ReplicaSet that timed out. */
static bool is_past_deadline(json_object *progressing, json_object *new_set)
{
    if (!string_equal(condition_reason(progressing), "ProgressDeadlineExceeded"))
        return false;
    struct text message = text_of(condition_message(progressing)), before = TEXT("ReplicaSet \"");
    if (!new_set || !text_has_prefix(message, before))
        return true;
    struct text rest = text_from(message, before.length), name;
    return text_split(&name, &rest, '"') && text_is(name, object_name(new_set));
}

static struct ready_verdict deployment_state(const struct ready_input *input, json_object *new_set, int64_t wanted)
{
    json_object *deployment = input->object, *progressing = condition_find(deployment, "Progressing");
    int64_t replicas = count(input, "status.replicas"), updated = count(input, "status.updatedReplicas");
    int64_t ready = count(input, "status.readyReplicas");

    if (is_past_deadline(progressing, new_set))
        return verdict_by(
            "status.conditions[Progressing]",
            verdict_failed("ProgressDeadlineExceeded", "made no progress within its progressDeadlineSeconds"));

    const struct goal goals[] = {
        { replicas, wanted, "LessReplicas", "created", "replicas" },
        { updated, wanted, "LessUpdated", "updated", "updatedReplicas" },
        { replicas > wanted ? deployment_new_ready(input, new_set) : ready, wanted, "LessReady", "ready" },
        { count(input, "status.availableReplicas"), updated, "LessAvailable", "available", "availableReplicas" },
        { 0 },
    };
    struct ready_verdict verdict = pursue(goals, ready, wanted);
    if (verdict.status != READY_CURRENT)
        return verdict;
    if (replicas > wanted)
        return await_surplus(replicas - wanted);

    bool has_deadline = status_count(deployment, "spec.progressDeadlineSeconds", INT32_MAX) != INT32_MAX;
    if (has_deadline &&
        !string_equal(condition_reason(condition_if_true(deployment, "Progressing")), "NewReplicaSetAvailable"))
        return verdict_by("status.conditions[Progressing]",
                          verdict_waiting("ReplicaSetNotAvailable", "its new ReplicaSet is not yet available"));
    if (!condition_if_true(deployment, "Available"))
        return verdict_by("status.conditions[Available]",
                          verdict_waiting("DeploymentNotAvailable", "not yet reported as available"));
    return verdict;
}

struct ready_verdict check_deployment(const struct ready_input *input)
{
    if (object_get_bool(input->object, "spec.paused", false))
        return status_paused("spec.paused");

    json_object *new_set = related_new_replica_set(input);
    int64_t wanted = wanted_replicas(input);
    struct ready_verdict verdict =
        input->legacy ? legacy_deployment(input, new_set, wanted) : deployment_state(input, new_set, wanted);
    bool lacks_pods = new_set ? status_count(new_set, "status.replicas", 0) < status_count(new_set, "spec.replicas", 1)
                              : count(input, "status.updatedReplicas") < wanted;
    return cause_explain(input, verdict, lacks_pods);
}

static struct ready_verdict stateful_set_state(const struct ready_input *input, int64_t ready, int64_t wanted)
{
    json_object *set = input->object;
    json_object *partition = object_get(set, "spec.updateStrategy.rollingUpdate.partition");
    int64_t kept = status_count(partition, "", 0), replicas = count(input, "status.replicas");
    /* Any partition, even 0, excuses the revisions in kstatus. Helm 3 wants one that keeps a pod back. */
    bool compares_revisions = input->legacy ? kept == 0 : !partition;
    bool counts_updated = input->legacy || partition;

    if (input->legacy && !status_is_observed(set))
        return status_unobserved();
    const struct goal goals[] = {
        { replicas, input->legacy ? 0 : wanted, "LessReplicas", "created", "replicas" },
        { ready, wanted, "LessReady", "ready" },
        { count(input, "status.updatedReplicas"), counts_updated ? wanted - kept : 0, "LessUpdated", "updated",
          "updatedReplicas" },
        { count(input, "status.currentReplicas"), counts_updated ? 0 : wanted, "LessCurrent", "current",
          "currentReplicas" },
        { 0 },
    };
    struct ready_verdict verdict = pursue(goals, ready, wanted);
    if (verdict.status != READY_CURRENT)
        return verdict;

    int64_t surplus = (input->legacy ? ready : replicas) - wanted;
    if (surplus > 0)
        return await_surplus(surplus);
    if (compares_revisions && !string_equal(object_get_string(set, "status.currentRevision", ""),
                                            object_get_string(set, "status.updateRevision", "")))
        return verdict_by("status.currentRevision",
                          verdict_waiting("RevisionMismatch", "not all pods are of the new revision"));
    return verdict;
}

/* An ordered StatefulSet replaces no pod while one is unready, not even the one that the update would mend. */
static void explain_blocked_update(const struct ready_input *input, struct ready_verdict *verdict)
{
    if (string_equal(object_get_string(input->object, "spec.podManagementPolicy", ""), "Parallel"))
        return;
    struct pod_set new_pods = related_newest_pods(input), all_pods = { input->object };
    related_each(pod, input, "Pod") {
        if (!revision_has_pod(&all_pods, pod) || revision_has_pod(&new_pods, pod) ||
            cause_in_pod(input, pod).trouble == TROUBLE_NONE)
            continue;
        struct ready_verdict cause = verdict_slow(
            "UpdateBlocked", "pod %s of an earlier revision is not ready, and holds up the update until it is deleted",
            object_name(pod));
        verdict_explain(verdict, &cause);
        return;
    }
}

struct ready_verdict check_stateful_set(const struct ready_input *input)
{
    if (updates_on_delete(input->object))
        return not_rolled_out();

    int64_t ready = count(input, "status.readyReplicas"), wanted = wanted_replicas(input);
    struct ready_verdict verdict = stateful_set_state(input, ready, wanted);
    verdict = cause_explain(input, verdict, count(input, "status.replicas") < wanted);
    if (verdict.status == READY_IN_PROGRESS && verdict.trouble == TROUBLE_NONE)
        explain_blocked_update(input, &verdict);
    return inherit_crash(input, verdict);
}

static int64_t count_unschedulable(const struct ready_input *input)
{
    struct pod_set revision = related_newest_pods(input);
    int64_t total = 0;
    related_each(pod, input, "Pod")
        total += revision_has_pod(&revision, pod) && cause_unschedulable(pod);
    return total;
}

struct ready_verdict check_daemon_set(const struct ready_input *input)
{
    json_object *set = input->object;
    if (updates_on_delete(set))
        return not_rolled_out();
    if (!object_get(set, "status.observedGeneration") || !object_get(set, "status.desiredNumberScheduled"))
        return status_unobserved();

    int64_t desired = count(input, "status.desiredNumberScheduled"), ready = count(input, "status.numberReady");
    int64_t scheduled = count(input, "status.currentNumberScheduled");
    int64_t excused = input->hook ? count_unschedulable(input) : 0, wanted = MAX(0, desired - excused);
    int64_t spare = share(object_get(set, "spec.updateStrategy.rollingUpdate.maxUnavailable"), wanted, 1, true);
    const struct goal goals[] = {
        { scheduled, input->legacy ? 0 : wanted, "LessCurrent", "created", "currentNumberScheduled" },
        { count(input, "status.updatedNumberScheduled"), wanted, "LessUpdated", "updated", "updatedNumberScheduled" },
        { ready, input->legacy ? wanted - spare : wanted, "LessReady", "ready" },
        { count(input, "status.numberAvailable"), input->legacy ? 0 : wanted, "LessAvailable", "available",
          "numberAvailable" },
        { 0 },
    };
    struct ready_verdict verdict = pursue(goals, ready, wanted);
    if (verdict.status == READY_CURRENT && excused > 0)
        verdict_add(&verdict, "; not waiting for %" PRId64 " that cannot be scheduled", excused);
    return cause_explain(input, verdict, scheduled < desired);
}

struct ready_verdict check_replica_set(const struct ready_input *input)
{
    json_object *set = input->object;
    int64_t replicas = count(input, "status.replicas"), ready = count(input, "status.readyReplicas");
    int64_t wanted = wanted_replicas(input);
    const struct goal goals[] = {
        { count(input, "status.fullyLabeledReplicas"), wanted, "LessLabelled", "created", "fullyLabeledReplicas" },
        { ready, wanted, "LessReady", "ready" },
        { count(input, "status.availableReplicas"), wanted, "LessAvailable", "available", "availableReplicas" },
        { 0 },
    };
    /* Helm 3 asks only that the pods there are be ready. */
    const struct goal legacy_goals[] = { { ready, replicas, "LessReady", "ready" }, { 0 } };

    struct ready_verdict verdict = pursue(input->legacy ? legacy_goals : goals, ready, wanted);
    bool failing = condition_if_true(set, "ReplicaFailure");
    if (input->legacy && !status_is_observed(set))
        verdict = status_unobserved();
    else if (!input->legacy && verdict.status == READY_CURRENT && failing)
        verdict = verdict_waiting("ReplicaFailure", "cannot create or delete its pods");
    else if (!input->legacy && verdict.status == READY_CURRENT && replicas > wanted)
        verdict = await_surplus(replicas - wanted);
    return inherit_crash(input, cause_explain(input, verdict, failing || replicas < wanted));
}
