#include "kube/defaults.h"

static const struct {
    const char *key;
    const char *value; /* NULL for any: the server allocates it */
} defaults[] = {
    { "allocateLoadBalancerNodePorts", "true" },
    { "apiGroup", "rbac.authorization.k8s.io" },
    { "apiVersion", "v1" },
    { "backoffLimit", "6" },
    { "clusterIPs" },
    { "completionMode", "NonIndexed" },
    { "concurrencyPolicy", "Allow" },
    { "defaultMode", "420" },
    { "dnsPolicy", "ClusterFirst" },
    { "enableServiceLinks", "true" },
    { "externalTrafficPolicy", "Cluster" },
    { "failedJobsHistoryLimit", "1" },
    { "failureThreshold", "3" },
    { "imagePullPolicy", "IfNotPresent" },
    { "internalTrafficPolicy", "Cluster" },
    { "kubernetes.io/metadata.name" },
    { "maxSurge", "25%" },
    { "maxSurge", "0" },
    { "maxUnavailable", "25%" },
    { "partition", "0" },
    { "periodSeconds", "10" },
    { "phase", "Pending" },
    { "podManagementPolicy", "OrderedReady" },
    { "progressDeadlineSeconds", "600" },
    { "protocol", "TCP" },
    { "restartPolicy", "Always" },
    { "revisionHistoryLimit", "10" },
    { "schedulerName", "default-scheduler" },
    { "scheme", "HTTP" },
    { "scope", "*" },
    { "serviceAccount" }, /* a copy of serviceAccountName */
    { "sessionAffinity", "None" },
    { "successThreshold", "1" },
    { "successfulJobsHistoryLimit", "3" },
    { "suspend", "false" },
    { "terminationGracePeriodSeconds", "30" },
    { "terminationMessagePath", "/dev/termination-log" },
    { "terminationMessagePolicy", "File" },
    { "timeoutSeconds", "1" },
    { "timeoutSeconds", "10800" },
    { "type", "ClusterIP" },
    { "type", "Opaque" },
    { "type", "RollingUpdate" },
    { "volumeMode", "Filesystem" },
    { "volumeName" },
    { "whenDeleted", "Retain" },
    { "whenScaled", "Retain" },
};

bool default_is_known(const char *key, json_object *value)
{
    for (size_t i = 0; i < ARRAY_LENGTH(defaults); i++) {
        if (string_equal(defaults[i].key, key) &&
            (!defaults[i].value || string_equal(defaults[i].value, json_object_get_string(value))))
            return true;
    }
    return false;
}
