#include "ready/cause.h"

#define FAILED_PULL "Failed to pull image"
#define NO_CAUSE ((struct ready_verdict){ .status = READY_IN_PROGRESS })

struct container {
    const struct ready_input *input;
    json_object *pod, *status;
    const char *name;
    const char *noun; /* "container" or "init container" */
};

static void keep_worse(struct ready_verdict *worst, struct ready_verdict cause)
{
    if (cause.trouble > worst->trouble)
        *worst = cause;
}

/* Whether the message holds `secret "x" not found`, or the like. */
static bool names_missing_object(const char *message)
{
    static const char *const kinds[] = { "secret \"", "configmap \"", "serviceaccount \"" };
    for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++) {
        const char *kind = strstr(message, kinds[i]);
        if (kind && strstr(kind, "\" not found"))
            return true;
    }
    return strstr(message, "couldn't find key") || strstr(message, "references non-existent");
}

/* What an ordinary resource lacks may yet come from a later hook or an operator. Nothing more is applied while a hook
 * is awaited, so that one is stuck. */
static enum ready_trouble grade_message(const struct ready_input *input, const char *message)
{
    return input->hook && names_missing_object(message) ? TROUBLE_STUCK : TROUBLE_SLOW;
}

struct ready_verdict cause_from_event(const struct ready_input *input, json_object *event)
{
    if (!event)
        return NO_CAUSE;
    const char *message = related_event_message(event);
    return verdict_new(READY_IN_PROGRESS, grade_message(input, message), object_get_string(event, "reason", ""), "%s",
                       message);
}

/* The registry's own words, without what the kubelet puts before them. NULL if there are none. */
static const char *pull_detail(const char *message)
{
    if (text_has_prefix(text_of(message), TEXT("Back-off pulling image")) ||
        text_has_prefix(text_of(message), TEXT(FAILED_PULL))) {
        const char *end = strstr(message, "\": ");
        if (!end)
            return NULL;
        message = end + strlen("\": ");
    }
    static const char *const wrappers[] = { "ErrImagePull: ", " desc = " };
    for (size_t i = 0; i < ARRAY_LENGTH(wrappers); i++) {
        const char *wrapper = strstr(message, wrappers[i]);
        if (wrapper)
            message = wrapper + strlen(wrappers[i]);
    }
    return *message ? message : NULL;
}

/* Older kubelets give no detail while they back off, but the Event of the last attempt has it. */
static const char *pull_detail_from_events(const struct container *container)
{
    struct event_query query = { container->pod, .container = container->name, .opening = FAILED_PULL };
    return pull_detail(related_event_message(related_latest_event(container->input, query)));
}

/* The kubelet flips between two reasons for as long as a pull fails. They are one problem, and read the same. */
static struct ready_verdict failing_pull(const struct container *container, const char *message)
{
    struct ready_verdict cause =
        verdict_new(READY_IN_PROGRESS, TROUBLE_STUCK, "ImagePullBackOff", "%s %s cannot pull image %s (ErrImagePull)",
                    container->noun, container->name, object_get_string(container->status, "image", ""));
    const char *detail = pull_detail(message);
    verdict_add_detail(&cause, detail ? detail : pull_detail_from_events(container));
    return cause;
}

/* `end` is the container's "terminated" state, present or past. */
static struct ready_verdict bad_exit(const struct container *container, json_object *end, bool keeps_crashing)
{
    const char *reason = object_get_string(end, "reason", "Error");
    int code = (int)object_get_int(end, "exitCode", 0);
    bool out_of_memory = string_equal(reason, "OOMKilled");

    struct ready_verdict cause = keeps_crashing ? verdict_new(READY_IN_PROGRESS, TROUBLE_CRASH_LOOP, "CrashLoopBackOff",
                                                              "%s %s keeps crashing", container->noun, container->name)
                                                : verdict_slow(out_of_memory ? reason : "ContainerFailed",
                                                               "%s %s failed", container->noun, container->name);
    if (end)
        verdict_add(&cause, " with exit code %d", code);
    if (out_of_memory)
        verdict_add(&cause, ": out of memory (OOMKilled)");
    else if (!string_equal(reason, "Error") && !string_equal(reason, "Completed"))
        verdict_add_detail(&cause, object_get_string(end, "message", reason));

    verdict_set_culprit(&cause, object_name(container->pod), container->name);
    cause.culprit.has_exit_code = end != NULL;
    cause.culprit.exit_code = code;
    cause.culprit.restarted = end != object_get(container->status, "state.terminated");
    return cause;
}

static struct ready_verdict cause_while_waiting(const struct container *container, json_object *waiting)
{
    const char *reason = object_get_string(waiting, "reason", ""), *message = object_get_string(waiting, "message", "");
    if (!*reason || string_equal(reason, "ContainerCreating") || string_equal(reason, "PodInitializing"))
        return NO_CAUSE;
    if (string_equal(reason, "CrashLoopBackOff"))
        return bad_exit(container, object_get(container->status, "lastState.terminated"), true);
    if (string_equal(reason, "ErrImagePull") || string_equal(reason, "ImagePullBackOff") ||
        string_equal(reason, "RegistryUnavailable") || string_equal(reason, "SignatureValidationFailed"))
        return failing_pull(container, message);

    bool is_final = string_equal(reason, "InvalidImageName") || string_equal(reason, "ErrImageNeverPull");
    struct ready_verdict cause =
        verdict_new(READY_IN_PROGRESS, is_final ? TROUBLE_FINAL : grade_message(container->input, message), reason,
                    "%s %s cannot start", container->noun, container->name);
    verdict_add_detail(&cause, *message ? message : reason);
    return cause;
}

static struct ready_verdict cause_while_running(const struct container *container, json_object *running)
{
    if (object_get_bool(container->status, "ready", false))
        return NO_CAUSE;

    struct event_query query = { container->pod, "Warning", "Unhealthy", container->name };
    json_object *probe = related_latest_event(container->input, query);
    if (probe && related_event_time(probe) >= status_time(running, "startedAt")) {
        struct ready_verdict cause =
            verdict_slow("Unhealthy", "%s %s: %s", container->noun, container->name, related_event_message(probe));
        verdict_set_culprit(&cause, object_name(container->pod), container->name);
        return cause;
    }

    json_object *last_end = object_get(container->status, "lastState.terminated");
    if (object_get_int(last_end, "exitCode", 0) == 0)
        return NO_CAUSE;
    /* Between crashes it reads as it did, but this may be the run that works. */
    struct ready_verdict cause = bad_exit(container, last_end, status_count(container->status, "restartCount", 0) > 1);
    cause.trouble = TROUBLE_SLOW;
    return cause;
}

static struct ready_verdict cause_in_container(const struct container *container)
{
    json_object *waiting = object_get(container->status, "state.waiting");
    json_object *running = object_get(container->status, "state.running");
    json_object *end = object_get(container->status, "state.terminated");
    if (waiting)
        return cause_while_waiting(container, waiting);
    if (running)
        return cause_while_running(container, running);
    if (object_get_int(end, "exitCode", 0) == 0)
        return NO_CAUSE;

    bool will_restart = !string_equal(object_get_string(container->pod, "status.phase", ""), "Failed");
    return bad_exit(container, end, will_restart && status_count(container->status, "restartCount", 0) > 0);
}

static const struct {
    const char *path, *noun;
} container_lists[] = {
    { "status.initContainerStatuses", "init container" },
    { "status.containerStatuses", "container" },
};

/* When the container ended, in seconds since 1970; INT64_MAX if it has not. */
static int64_t end_time(json_object *status)
{
    json_object *end = object_get(status, "state.terminated");
    return end ? status_time(end, "finishedAt") : INT64_MAX;
}

/* A native sidecar is an init container that the kubelet stops, often with exit code 143, once the work has ended.
 * No other init container can end after one that comes later. */
static bool was_stopped(json_object *pod, json_object *sidecar)
{
    bool is_later = false;
    for (size_t i = 0; i < ARRAY_LENGTH(container_lists) && end_time(sidecar) != INT64_MAX; i++) {
        array_each(status, object_get(pod, container_lists[i].path)) {
            if (is_later && end_time(status) <= end_time(sidecar))
                return true;
            is_later |= status == sidecar;
        }
    }
    return false;
}

/* Of containers in equal trouble the first to end speaks, since the others may have failed for want of it. */
static struct ready_verdict cause_in_containers(const struct ready_input *input, json_object *pod)
{
    struct ready_verdict worst = NO_CAUSE;
    int64_t first_end = INT64_MAX;
    for (size_t i = 0; i < ARRAY_LENGTH(container_lists); i++) {
        array_each(status, object_get(pod, container_lists[i].path)) {
            struct container container = {
                input, pod, status, object_get_string(status, "name", ""), container_lists[i].noun,
            };
            struct ready_verdict cause = i == 0 && was_stopped(pod, status) ? NO_CAUSE : cause_in_container(&container);
            if (cause.trouble > worst.trouble || (cause.trouble == worst.trouble && end_time(status) < first_end)) {
                worst = cause;
                first_end = end_time(status);
            }
        }
    }
    return worst;
}

/* A pod ends only when all of its containers have, which a plain sidecar never does. */
static void explain_lingering(struct ready_verdict *cause, json_object *pod)
{
    const char *policy = object_get_string(pod, "spec.restartPolicy", "Always"), *ended = NULL, *running = NULL;
    array_each(status, object_get(pod, "status.containerStatuses")) {
        json_object *end = object_get(status, "state.terminated");
        if (end && (string_equal(policy, "Never") || object_get_int(end, "exitCode", 0) == 0))
            ended = object_get_string(status, "name", "");
        if (object_get(status, "state.running") && !running)
            running = object_get_string(status, "name", "");
    }
    if (!ended || !running || string_equal(policy, "Always"))
        return;
    if (cause->trouble == TROUBLE_NONE)
        *cause = verdict_slow("ContainerStillRunning", "container %s has ended", ended);
    verdict_add(
        cause,
        ", but container %s still runs; if it is a sidecar, make it an init container with restartPolicy: Always",
        running);
}

/* Whether the pod's volumes and network are in place, so that Events about them are history. */
static bool is_set_up(const struct ready_input *input, json_object *pod)
{
    for (size_t i = 0; i < ARRAY_LENGTH(container_lists); i++)
        array_each(status, object_get(pod, container_lists[i].path))
            if (object_get(status, "state.running") || object_get(status, "state.terminated"))
                return true;
    return condition_if_true(pod, "PodReadyToStartContainers") || *object_get_string(pod, "status.podIP", "") ||
           related_latest_event(input, (struct event_query){ pod, "Normal", "Pulling" });
}

/* A pod that cannot be set up just stays in ContainerCreating. Only its Events say why. */
static struct ready_verdict cause_in_setup(const struct ready_input *input, json_object *pod)
{
    static const char *const reasons[] = {
        "FailedCreatePodSandBox", "FailedAttachVolume", "FailedMount", "FailedMapVolume", "NetworkNotReady",
    };
    if (is_set_up(input, pod))
        return NO_CAUSE;

    json_object *latest = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(reasons); i++) {
        json_object *event = related_latest_event(input, (struct event_query){ pod, "Warning", reasons[i] });
        if (event && (!latest || related_event_time(event) > related_event_time(latest)))
            latest = event;
    }
    return cause_from_event(input, latest);
}

json_object *cause_unschedulable(json_object *pod)
{
    json_object *scheduled = condition_if_false(pod, "PodScheduled");
    return string_equal(condition_reason(scheduled), "Unschedulable") ? scheduled : NULL;
}

static struct ready_verdict cause_in_scheduling(json_object *scheduled)
{
    /* The scheduler goes on to say how it could not make room either, which is long and never the point. */
    struct text message = text_of(condition_message(scheduled));
    static const char *const sequels[] = { " no new claims to deallocate", " preemption:" };
    for (size_t i = 0; i < ARRAY_LENGTH(sequels); i++) {
        size_t start = text_find(message, text_of(sequels[i]));
        message.length = MIN(message.length, start);
    }

    struct ready_verdict cause = verdict_slow(condition_reason(scheduled), "cannot be scheduled");
    if (message.length > 0)
        verdict_add(&cause, ": %.*s", TEXT_ARG(message));
    return cause;
}

struct ready_verdict cause_in_pod(const struct ready_input *input, json_object *pod)
{
    const char *phase = object_get_string(pod, "status.phase", "");
    if (string_equal(phase, "Succeeded"))
        return NO_CAUSE;

    struct ready_verdict cause = cause_in_containers(input, pod);
    const char *reason = object_get_string(pod, "status.reason", "");
    if (string_equal(phase, "Failed") && *reason) {
        /* Evicted, or past its deadline: how the containers then ended is beside the point. */
        struct ready_verdict ending = verdict_slow(reason, "%s", reason);
        verdict_add_detail(&ending, object_get_string(pod, "status.message", ""));
        ending.culprit = cause.culprit;
        return ending;
    }
    explain_lingering(&cause, pod);
    if (cause.trouble != TROUBLE_NONE)
        return cause;

    json_object *scheduled = condition_if_false(pod, "PodScheduled");
    return scheduled ? cause_in_scheduling(scheduled) : cause_in_setup(input, pod);
}

/* Of pods in equal trouble the newest speaks, being a Job's latest attempt. Names keep the choice steady. */
static bool is_newer(json_object *pod, json_object *other)
{
    int64_t time = status_time(pod, "metadata.creationTimestamp");
    int64_t other_time = status_time(other, "metadata.creationTimestamp");
    return time != other_time ? time > other_time : strcmp(object_name(pod), object_name(other)) < 0;
}

/* `newest_pod` is when the controller last succeeded, which overcomes the failures before it. */
static struct ready_verdict cause_in_creation(const struct ready_input *input, json_object *owner, int64_t newest_pod)
{
    const char *standing = condition_message(condition_if_true(owner, "ReplicaFailure"));
    if (*standing)
        return verdict_new(READY_IN_PROGRESS, grade_message(input, standing), "FailedCreate", "%s", standing);

    json_object *event = related_latest_event(input, (struct event_query){ owner, "Warning", "FailedCreate" });
    return newest_pod > 0 && newest_pod >= related_event_time(event) ? NO_CAUSE : cause_from_event(input, event);
}

static struct ready_verdict cause_in_revision(const struct ready_input *input, const struct pod_set *revision,
                                              bool lacks_pods)
{
    struct ready_verdict worst = NO_CAUSE;
    json_object *worst_pod = NULL;
    int64_t newest_pod = 0;

    related_each(pod, input, "Pod") {
        if (!revision_has_pod(revision, pod))
            continue;
        int64_t created = status_time(pod, "metadata.creationTimestamp");
        newest_pod = MAX(newest_pod, created);

        struct ready_verdict cause = cause_in_pod(input, pod);
        if (cause.trouble > worst.trouble ||
            (worst_pod && cause.trouble == worst.trouble && is_newer(pod, worst_pod))) {
            worst = cause;
            worst_pod = pod;
        }
    }
    if (worst_pod) {
        struct ready_verdict named = verdict_waiting(worst.reason, "pod %s", object_name(worst_pod));
        verdict_explain(&named, &worst);
        worst = named;
    }
    /* A Deployment repeats its ReplicaSet's ReplicaFailure, which serves when the set cannot be read. */
    if (lacks_pods)
        keep_worse(&worst, cause_in_creation(input, revision->owner ? revision->owner : input->object, newest_pod));
    return worst;
}

struct ready_verdict cause_explain(const struct ready_input *input, struct ready_verdict verdict, bool lacks_pods)
{
    if (verdict.status != READY_CURRENT) {
        struct pod_set revision = related_newest_pods(input);
        struct ready_verdict cause = cause_in_revision(input, &revision, lacks_pods);
        verdict_explain(&verdict, &cause);
    }
    return verdict;
}
