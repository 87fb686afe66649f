#include "kube/exclusive.h"

#include "value/compare.h"

#define CONTAINERS "POD.containers|initContainers[name]"

/* At `place`, `field` may be set only while `selector` has one of `values`. */
static const struct dependent {
    const char *kind, *place, *field, *selector;
    const char *values;   /* NULL if the field was derived from the selector, and so needs it to stay as it is */
    const char *fallback; /* the selector's default */
} dependents[] = {
    { "Deployment", "spec.strategy", "rollingUpdate", "type", "RollingUpdate", "RollingUpdate" },
    { "StatefulSet", "spec.updateStrategy", "rollingUpdate", "type", "RollingUpdate", "RollingUpdate" },
    { "ReplicationController", "spec", "selector", "template.metadata.labels" },
    { "CustomResourceDefinition", "spec.conversion", "webhook", "strategy", "Webhook", "None" },
    { "CustomResourceDefinition", "spec", "conversion", "conversion.strategy", "Webhook", "None" },
    { "Service", "spec", "allocateLoadBalancerNodePorts", "type", "LoadBalancer", "ClusterIP" },
    { "Service", "spec", "loadBalancerClass", "type", "LoadBalancer", "ClusterIP" },
    { "Service", "spec", "loadBalancerSourceRanges", "type", "LoadBalancer", "ClusterIP" },
    { "Service", "spec", "healthCheckNodePort", "type", "LoadBalancer", "ClusterIP" },
    { "Service", "spec", "healthCheckNodePort", "externalTrafficPolicy", "Local", "Cluster" },
    { "Service", "spec", "externalTrafficPolicy", "type", "LoadBalancer NodePort", "ClusterIP" },
    { "Service", "spec", "clusterIP", "type", "LoadBalancer NodePort ClusterIP", "ClusterIP" },
    { "Service", "spec", "clusterIPs", "type", "LoadBalancer NodePort ClusterIP", "ClusterIP" },
    { "Service", "spec", "ipFamilies", "type", "LoadBalancer NodePort ClusterIP", "ClusterIP" },
    { "Service", "spec", "ipFamilyPolicy", "type", "LoadBalancer NodePort ClusterIP", "ClusterIP" },
    { "Service", "spec", "sessionAffinityConfig", "sessionAffinity", "ClientIP", "None" },
    { "PriorityLevelConfiguration", "spec", "limited", "type", "Limited" },
    { "PriorityLevelConfiguration", "spec", "exempt", "type", "Exempt" },
    { "PriorityLevelConfiguration", "spec.limited.limitResponse", "queuing", "type", "Queue" },
    { NULL, "POD.securityContext.seccompProfile|appArmorProfile", "localhostProfile", "type", "Localhost" },
    { NULL, CONTAINERS ".securityContext.seccompProfile|appArmorProfile", "localhostProfile", "type", "Localhost" },
};

/* At `place`, only one of `members` may be set. */
static const struct choice {
    const char *kind, *place;
    const char *members; /* NULL for all but "name" */
} choices[] = {
    { NULL, "POD.volumes[name]" },
    { NULL, CONTAINERS ".livenessProbe|readinessProbe|startupProbe", "exec httpGet tcpSocket grpc" },
    { NULL, CONTAINERS ".lifecycle.postStart|preStop" },
    { NULL, CONTAINERS ".env[name]" },
    { NULL, CONTAINERS ".env[name].valueFrom" },
    { NULL, "POD.resourceClaims[name]" },
    { "PodDisruptionBudget", "spec", "minAvailable maxUnavailable" },
    { "Ingress", "spec.defaultBackend" },
    { "Ingress", "spec.defaultBackend.service.port", "name number" },
    { "MutatingWebhookConfiguration", "webhooks[name].clientConfig", "url service" },
    { "ValidatingWebhookConfiguration", "webhooks[name].clientConfig", "url service" },
    { "CustomResourceDefinition", "spec.conversion.webhook.clientConfig", "url service" },
};

struct search {
    const struct dependent *dependent;
    const struct choice *choice;
    bool overrules;
    bool *found;
};

static bool is_among(const char *word, const char *words)
{
    for (struct text rest = text_of(words), each; text_split(&each, &rest, ' ');) {
        if (text_is(each, word))
            return true;
    }
    return false;
}

static void drop(struct sides map, const char *key, const struct search *search)
{
    if (!object_member(map.live, key) || !compare_is_blank(object_member(map.desired, key)))
        return;
    json_object_object_add(map.desired, key, NULL);
    *search->found = true;
}

static bool is_allowed(const struct dependent *dependent, struct sides map)
{
    struct sides selector = sides_get(map, dependent->selector);
    if (!dependent->values)
        return compare_equal(selector.desired, selector.live);
    json_object *outcome = selector.desired || selector.previous ? selector.desired : selector.live;
    const char *value = compare_is_blank(outcome) ? dependent->fallback : json_object_get_string(outcome);
    return !value || is_among(value, dependent->values);
}

static void drop_dependent(struct sides map, const void *context)
{
    const struct search *search = context;
    if (!is_allowed(search->dependent, map))
        drop(map, search->dependent->field, search);
}

static bool is_alternative(const struct choice *choice, const char *key)
{
    return choice->members ? is_among(key, choice->members) : !string_equal(key, "name");
}

static void drop_alternatives(struct sides map, const void *context)
{
    const struct search *search = context;
    const char *chosen = NULL;
    json_object_object_foreach(map.desired, key, value) {
        if (value && is_alternative(search->choice, key) && !(chosen && compare_is_blank(value)))
            chosen = key;
    }
    if (!chosen || (object_member(map.previous, chosen) && !search->overrules))
        return;
    json_object_object_foreach(map.live, other, other_value) {
        (void)other_value;
        if (is_alternative(search->choice, other) && !string_equal(other, chosen))
            drop(map, other, search);
    }
}

static void drop_node_port(struct sides port, const void *context)
{
    drop(port, "nodePort", context);
}

bool exclusive_drop(struct sides object, bool overrules)
{
    static const struct dependent node_port = { "Service",   "spec.ports[port]",      "nodePort",
                                                "spec.type", "LoadBalancer NodePort", "ClusterIP" };
    const char *kind = object_kind(object.desired);
    bool found = false;
    struct search search = { .overrules = overrules, .found = &found };
    if (!group_is_built_in(object_group(object.desired)))
        return false;

    for (search.dependent = dependents; search.dependent < dependents + ARRAY_LENGTH(dependents); search.dependent++) {
        if (!search.dependent->kind || string_equal(search.dependent->kind, kind))
            sides_visit(object, search.dependent->place, drop_dependent, &search);
    }
    for (search.choice = choices; search.choice < choices + ARRAY_LENGTH(choices); search.choice++) {
        if (!search.choice->kind || string_equal(search.choice->kind, kind))
            sides_visit(object, search.choice->place, drop_alternatives, &search);
    }
    /* Its selector is not beside it. */
    if (string_equal(node_port.kind, kind) && !is_allowed(&node_port, object))
        sides_visit(object, node_port.place, drop_node_port, &search);
    return found;
}
