/* Kubernetes's own kinds that run no pods. */
#include "ready/checkers.h"

#include "ready/cause.h"

#include <inttypes.h>

/* The latest Warning explains it or, if there is none, the latest Event with the reason `otherwise`. */
static struct ready_verdict explained_by_event(const struct ready_input *input, struct ready_verdict verdict,
                                               const char *otherwise)
{
    json_object *event = related_latest_event(input, (struct event_query){ input->object, "Warning" });
    if (!event && otherwise)
        event = related_latest_event(input, (struct event_query){ input->object, .reason = otherwise });
    struct ready_verdict cause = cause_from_event(input, event);
    verdict_explain(&verdict, &cause);
    return verdict;
}

const char *check_claim_class(json_object *claim)
{
    const char *name = object_annotation(claim, "volume.beta.kubernetes.io/storage-class");
    if (!name)
        name = object_get_string(claim, "spec.storageClassName", "");
    return *name ? name : NULL;
}

static bool binds_on_first_use(const struct ready_input *input)
{
    json_object *claim = input->object;
    if (*object_get_string(claim, "spec.volumeName", ""))
        return false;
    related_each(storage_class, input, "StorageClass")
        if (string_equal(object_name(storage_class), check_claim_class(claim)))
            return string_equal(object_get_string(storage_class, "volumeBindingMode", ""), "WaitForFirstConsumer");
    return related_latest_event(input, (struct event_query){ claim, NULL, "WaitForFirstConsumer" });
}

static bool mounts_claim(json_object *pod, json_object *claim)
{
    array_each(volume, object_get(pod, "spec.volumes"))
        if (string_equal(object_get_string(volume, "persistentVolumeClaim.claimName", ""), object_name(claim)))
            return string_equal(object_namespace(pod), object_namespace(claim));
    return false;
}

static bool is_in_use(const struct ready_input *input)
{
    related_each(pod, input, "Pod")
        if (mounts_claim(pod, input->object) && !ready_has_finished(pod) && !object_is_being_deleted(pod))
            return true;
    return object_annotation(input->object, "volume.kubernetes.io/selected-node");
}

struct ready_verdict check_volume_claim(const struct ready_input *input)
{
    const char *phase = object_get_string(input->object, "status.phase", "Pending");
    if (string_equal(phase, "Bound"))
        return verdict_current("Bound", "bound");
    if (string_equal(phase, "Lost"))
        return verdict_slow("ClaimLost", "its volume is lost");
    if (!input->legacy && binds_on_first_use(input) && !is_in_use(input))
        return verdict_current("WaitForFirstConsumer", "will be bound when a pod first uses it");

    /* That no volume matches is reported as a Normal Event. */
    return explained_by_event(input, verdict_waiting("NotBound", "%s, not yet Bound", phase), "FailedBinding");
}

/* "" if it has none. */
static const char *external_address(json_object *service)
{
    array_each(ingress, object_get(service, "status.loadBalancer.ingress")) {
        const char *address = object_get_string(ingress, "ip", "");
        if (!*address)
            address = object_get_string(ingress, "hostname", "");
        if (*address)
            return address;
    }
    array_each(address, object_get(service, "spec.externalIPs"))
        return object_get_string(address, "", "");
    return "";
}

struct ready_verdict check_service(const struct ready_input *input)
{
    json_object *service = input->object;
    const char *type = object_get_string(service, "spec.type", "ClusterIP");
    const char *cluster_ip = object_get_string(service, "spec.clusterIP", "");

    if (string_equal(type, "ExternalName"))
        return verdict_current("ExternalName", "points to %s", object_get_string(service, "spec.externalName", ""));
    if (input->legacy && !*cluster_ip)
        return verdict_waiting("NoClusterIP", "has no cluster IP yet");
    if (string_equal(type, "LoadBalancer")) {
        const char *address = external_address(service);
        if (*address)
            return verdict_by("status.loadBalancer",
                              verdict_current("LoadBalancerReady", "has the address %s", address));
        struct ready_verdict verdict = verdict_waiting("NoAddress", "its load balancer has no address yet");
        return explained_by_event(input, verdict_by("status.loadBalancer", verdict), NULL);
    }
    if (string_equal(cluster_ip, "None"))
        return verdict_current("Headless", "headless");
    return *cluster_ip ? verdict_current("ClusterIP", "has the cluster IP %s", cluster_ip)
                       : verdict_current("Exists", "exists");
}

struct ready_verdict check_definition(const struct ready_input *input)
{
    json_object *refused = condition_if_false(input->object, "NamesAccepted");
    json_object *not_established = condition_if_false(input->object, "Established");

    /* Helm 3 takes a conflict of names as the end of the wait, and as no failure. */
    if (refused && input->legacy)
        return condition_verdict(READY_CURRENT, TROUBLE_NONE, refused);
    if (refused)
        return condition_verdict(READY_FAILED, TROUBLE_FINAL, refused);
    if (condition_if_true(input->object, "Established"))
        return verdict_current("Established", "established");
    if (not_established && !input->legacy && !string_equal(condition_reason(not_established), "Installing"))
        return condition_verdict(READY_FAILED, TROUBLE_FINAL, not_established);
    return verdict_waiting("Installing", "not yet established");
}

/* A budget that is not met still guards its pods, and a hook's may come before them. So it need only be in force. */
struct ready_verdict check_disruption_budget(const struct ready_input *input)
{
    json_object *budget = input->object;
    if (!status_is_observed(budget))
        return status_unobserved();
    return verdict_current("Observed", "in force, with %" PRId64 " healthy pods of %" PRId64 " needed",
                           status_count(budget, "status.currentHealthy", 0),
                           status_count(budget, "status.desiredHealthy", 0));
}

struct ready_verdict check_api_service(const struct ready_input *input)
{
    json_object *available = condition_find(input->object, "Available");
    if (!available)
        return verdict_waiting("NotAvailable", "not yet reported as available");
    if (string_equal(condition_status(available), "True"))
        return verdict_current("Available", "available");
    return condition_verdict(READY_IN_PROGRESS, TROUBLE_SLOW, available);
}

struct ready_verdict check_namespace(const struct ready_input *input)
{
    if (string_equal(object_get_string(input->object, "status.phase", ""), "Terminating"))
        return verdict_new(READY_TERMINATING, TROUBLE_NONE, "Terminating", "being deleted");
    return verdict_current("Active", "active");
}

struct ready_verdict check_node(const struct ready_input *input)
{
    json_object *ready = condition_find(input->object, "Ready");
    if (ready && !string_equal(condition_status(ready), "True"))
        return condition_verdict(READY_IN_PROGRESS, TROUBLE_SLOW, ready);
    return ready ? verdict_current("Ready", "ready") : verdict_current("Exists", "exists");
}
