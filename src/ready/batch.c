/* Things that run to an end: Jobs and Pods. */
#include "ready/checkers.h"

#include "ready/cause.h"

#include <inttypes.h>

/* How long kstatus lets a new pod go without a node before it calls that a failure, in seconds. */
#define SCHEDULING_GRACE 15

bool ready_runs_to_end(const char *api_version, const char *kind)
{
    return (string_equal(kind, "Pod") && string_equal(api_version, "v1")) ||
           (string_equal(kind, "Job") && text_has_prefix(text_of(api_version), TEXT("batch/")));
}

bool ready_has_finished(json_object *object)
{
    const char *phase = object_get_string(object, "status.phase", "");
    if (string_equal(object_kind(object), "Pod"))
        return string_equal(phase, "Succeeded") || string_equal(phase, "Failed");
    return string_equal(object_kind(object), "Job") &&
           (condition_if_true(object, "Complete") || condition_if_true(object, "Failed"));
}

/* `condition` is Failed, or FailureTarget, which comes first, while the last pods are still being stopped. */
static struct ready_verdict failing_job(json_object *condition)
{
    const char *reason = condition_reason(condition), *message = condition_message(condition);
    struct ready_verdict verdict = string_equal(condition_type(condition), "Failed")
                                       ? verdict_failed(*reason ? reason : "JobFailed", "failed")
                                       : verdict_slow(reason, "failing");
    verdict_add_detail(&verdict, *message ? message : reason);
    return verdict;
}

static struct ready_verdict unfinished_job(const struct ready_input *input, int64_t succeeded, int64_t completions)
{
    json_object *job = input->object;
    bool suspended = object_get_bool(job, "spec.suspend", false);
    bool started = *object_get_string(job, "status.startTime", "");

    if (input->started_jobs && !input->hook && (started || suspended))
        return suspended ? verdict_current("Suspended", "suspended") : verdict_current("Started", "started");
    if (suspended)
        return verdict_slow("Suspended", "suspended, so it will not run until it is resumed");
    if (!started)
        return verdict_waiting("JobNotStarted", "not started yet");
    if (completions > 1)
        return verdict_waiting("JobInProgress", "%" PRId64 " of %" PRId64 " completions", succeeded, completions);
    return verdict_waiting("JobInProgress", "not finished");
}

static struct ready_verdict job_state(const struct ready_input *input)
{
    json_object *job = input->object;
    int64_t succeeded = status_count(job, "status.succeeded", 0),
            completions = status_count(job, "spec.completions", 1);
    json_object *failed = condition_if_true(job, "Failed"), *failing = condition_if_true(job, "FailureTarget");

    if (condition_if_true(job, "Complete"))
        return verdict_current("Complete", "completed");
    if (input->legacy && input->started_jobs)
        return verdict_current("Exists", "exists");
    if (failed || failing)
        return failing_job(failed ? failed : failing);
    if (input->legacy && status_count(job, "status.failed", 0) > status_count(job, "spec.backoffLimit", 6))
        return verdict_failed("BackoffLimitExceeded", "failed more often than its backoffLimit allows");
    /* Helm 3 does not wait for a work queue, which is a Job with a parallelism but no number of completions. */
    bool is_queue = object_get(job, "spec.parallelism") && !object_get(job, "spec.completions");
    if (input->legacy && (is_queue || succeeded >= completions))
        return verdict_current("Complete", "needs no more completions");
    return unfinished_job(input, succeeded, completions);
}

struct ready_verdict check_job(const struct ready_input *input)
{
    return cause_explain(input, job_state(input), status_count(input->object, "status.active", 0) == 0);
}

static struct ready_verdict pod_state(const struct ready_input *input)
{
    json_object *pod = input->object;
    const char *phase = object_get_string(pod, "status.phase", "Pending");

    if (string_equal(phase, "Failed"))
        return verdict_failed("PodFailed", "failed");
    if (string_equal(phase, "Succeeded") && input->legacy)
        return verdict_slow("PodCompleted", "completed, but --wait=legacy waits for it to be Ready");
    if (string_equal(phase, "Succeeded"))
        return verdict_current("Succeeded", "completed");
    if (!string_equal(phase, "Running"))
        return verdict_waiting("PodPending", "not started yet");
    if (input->hook && string_equal(object_get_string(pod, "spec.restartPolicy", ""), "Always"))
        return verdict_slow("PodRunning", "running, and cannot finish because its restartPolicy is Always");
    if (input->hook)
        return verdict_waiting("PodRunning", "not finished");
    if (condition_if_true(pod, "Ready"))
        return verdict_by("status.conditions[Ready]", verdict_current("Ready", "running and ready"));
    return verdict_by("status.conditions[Ready]", verdict_waiting("PodNotReady", "not ready"));
}

struct ready_verdict check_pod(const struct ready_input *input)
{
    json_object *pod = input->object;
    struct ready_verdict verdict = pod_state(input);
    if (verdict.status == READY_CURRENT)
        return verdict;

    struct ready_verdict cause = cause_in_pod(input, pod);
    verdict_explain(&verdict, &cause);
    if (input->hook || input->legacy)
        return verdict;

    /* kstatus calls these two Failed. Their grade still lets the wait go on. */
    if (cause.trouble == TROUBLE_CRASH_LOOP && string_equal(object_get_string(pod, "status.phase", ""), "Running"))
        verdict.status = READY_FAILED;
    int64_t created = status_time(pod, "metadata.creationTimestamp");
    if (cause_unschedulable(pod) && input->now >= created + SCHEDULING_GRACE)
        verdict.status = READY_FAILED;
    else if (cause_unschedulable(pod))
        verdict.changes_at = created + SCHEDULING_GRACE;
    return verdict;
}
