/* Google's Config Connector: every group that ends in cnrm.cloud.google.com.
 * Checked against GoogleCloudPlatform/k8s-config-connector: the reasons in pkg/k8s/constants.go, and
 * ControllerResourceStatus in operator/pkg/apis/core/customize. */
#include "ready/checkers.h"

#include "ready/status.h"

static bool is_failure(const char *reason)
{
    static const char *const failures[] = { "ManagementConflict", "UpdateFailed", "DeleteFailed", "DependencyInvalid" };
    for (size_t i = 0; i < ARRAY_LENGTH(failures); i++)
        if (string_equal(reason, failures[i]))
            return true;
    return false;
}

/* The kinds that configure the operator itself have no conditions. */
static struct ready_verdict check_operator(json_object *object)
{
    if (object_get_bool(object, "status.healthy", false))
        return verdict_current("Healthy", "healthy");
    struct ready_verdict verdict = verdict_waiting("NotHealthy", "not yet healthy");
    array_each(problem, object_get(object, "status.errors"))
        verdict_add_detail(&verdict, object_get_string(problem, "", ""));
    return verdict;
}

struct ready_verdict check_config_connector(const struct ready_input *input)
{
    json_object *object = input->object;
    struct text group = object_group(object);
    if (text_is(group, "core.cnrm.cloud.google.com") || text_is(group, "customize.core.cnrm.cloud.google.com"))
        return verdict_by("status.healthy", check_operator(object));

    if (!object_get(object, "status.observedGeneration"))
        return verdict_by("status.observedGeneration", verdict_new(READY_UNKNOWN, TROUBLE_NONE, "NotObserved",
                                                                   "Config Connector has not reported on it yet"));
    if (status_is_stale(object, object_get(object, "status")))
        return status_unobserved();

    json_object *ready = condition_find(object, "Ready");
    if (!ready)
        return verdict_waiting("NoReadyCondition", "has no Ready condition yet");
    if (string_equal(condition_status(ready), "True"))
        return condition_verdict(READY_CURRENT, TROUBLE_NONE, ready);
    /* The operator tries again after each of these. */
    if (is_failure(condition_reason(ready)))
        return condition_verdict(READY_FAILED, TROUBLE_STUCK, ready);
    return condition_verdict(READY_IN_PROGRESS, TROUBLE_NONE, ready);
}
