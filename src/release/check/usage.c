#include "release/check/usage.h"

#include "ready/ready.h"
#include "release/objects/hook.h"
#include "release/objects/references.h"
#include "value/quantity.h"

#include <math.h>

double amount_at(json_object *object, const char *key)
{
    double amount;
    return quantity_read(&amount, object_member(object, key)) ? amount : 0;
}

/* "cpu" is short for "requests.cpu", and a request that is left out is as large as the limit. */
static double container_usage(json_object *container, const char *counted)
{
    json_object *limits = object_get(container, "resources.limits"),
                *requests = object_get(container, "resources.requests");
    struct text name = text_of(counted);
    if (text_take(&name, TEXT("limits.")))
        return amount_at(limits, name.data);
    text_take(&name, TEXT("requests."));
    return amount_at(object_member(requests, name.data) ? requests : limits, name.data);
}

static bool counts_pods(const char *counted)
{
    return string_equal(counted, "pods") || string_equal(counted, "count/pods");
}

static double pod_usage(json_object *spec, const char *counted)
{
    if (counts_pods(counted))
        return 1;
    double sum = 0, most_at_first = 0;
    array_each(container, object_get(spec, "containers"))
        sum += container_usage(container, counted);
    array_each(container, object_get(spec, "initContainers")) {
        double usage = container_usage(container, counted);
        if (string_equal(object_get_string(container, "restartPolicy", ""), "Always"))
            sum += usage;
        else
            most_at_first = fmax(most_at_first, usage);
    }
    return fmax(sum, most_at_first);
}

static double claim_usage(json_object *claim, const char *counted)
{
    struct text name = text_of(counted), class = object_text(object_get(claim, "spec.storageClassName"));
    if (class.length && text_take(&name, class) && !text_take(&name, TEXT(".storageclass.storage.k8s.io/")))
        name = text_of(counted);
    if (text_is(name, "requests.storage"))
        return amount_at(object_get(claim, "spec.resources.requests"), "storage");
    return text_is(name, "persistentvolumeclaims") && name.data != counted;
}

static double service_usage(json_object *service, const char *counted)
{
    const char *type = object_get_string(service, "spec.type", "");
    bool is_balanced = string_equal(type, "LoadBalancer");
    if (string_equal(counted, "services.loadbalancers"))
        return is_balanced;
    bool has_ports = string_equal(type, "NodePort") ||
                     (is_balanced && object_get_bool(service, "spec.allocateLoadBalancerNodePorts", true));
    return has_ports && string_equal(counted, "services.nodeports")
               ? (double)array_length(object_get(service, "spec.ports"))
               : 0;
}

bool counts_type(const struct kube_type *type, const char *counted)
{
    struct text name = text_of(counted), group = group_of(type->api_version);
    if (!text_take(&name, TEXT("count/")) && group.length)
        return false;
    return text_take(&name, text_of(type->plural)) && (!group.length || text_take_byte(&name, '.')) &&
           text_equal(name, group);
}

double usage_of(const struct kube_type *type, json_object *object, const char *counted)
{
    if (!object)
        return 0;
    if (object_is(object, "", "Pod"))
        return ready_has_finished(object) && !string_equal(counted, "count/pods")
                   ? 0
                   : pod_usage(object_get(object, "spec"), counted);
    if (counts_type(type, counted))
        return 1;
    if (object_is(object, "", "PersistentVolumeClaim"))
        return claim_usage(object, counted);
    return object_is(object, "", "Service") ? service_usage(object, counted) : 0;
}

static bool has_replicas(json_object *object)
{
    return object_is(object, "apps", "Deployment") || object_is(object, "apps", "StatefulSet");
}

double usage_of_pods(json_object *object, json_object *live, const char *counted)
{
    if (!has_replicas(object))
        return 0;
    int64_t replicas = object_get_int(object, "spec.replicas", object_get_int(live, "spec.replicas", 1));
    return (double)replicas * pod_usage(object_get(object, "spec.template.spec"), counted);
}

bool usage_of_pods_is_known(json_object *object, const char *counted)
{
    json_object *spec = object_get(object, "spec.template.spec");
    if (!has_replicas(object))
        return !object_pod_template(object) && group_is_built_in(object_group(object));
    /* A LimitRange fills in what a container leaves open. */
    array_each(container, object_get(spec, "containers")) {
        if (!counts_pods(counted) && container_usage(container, counted) == 0)
            return false;
    }
    return !object_get_bool(object, "spec.paused", false) &&
           !string_equal(object_get_string(object, "spec.updateStrategy.type", ""), "OnDelete");
}
