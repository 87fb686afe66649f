/* Adds up what a plan takes of each ResourceQuota. A dry run shows only that each object fits alone. */
#include "release/check/checker.h"

#include "release/objects/hook.h"
#include "release/store/store.h"
#include "value/quantity.h"

#include <math.h>

static const struct kube_type quotas = { "v1", "ResourceQuota", "resourcequotas", true };

/* What an object takes, as a quota would name it. */
static double amount_at(json_object *object, const char *key)
{
    double amount;
    return quantity_read(&amount, object_member(object, key)) ? amount : 0;
}

static double container_usage(json_object *container, struct text side, const char *name)
{
    json_object *limits = object_get(container, "resources.limits"),
                *requests = object_get(container, "resources.requests");
    return amount_at(text_is(side, "requests.") && object_member(requests, name) ? requests : limits, name);
}

static double pod_usage(json_object *spec, const char *counted)
{
    if (string_equal(counted, "pods") || string_equal(counted, "count/pods"))
        return 1;
    struct text name = text_of(counted), side = TEXT("requests.");
    if (text_take(&name, TEXT("limits.")))
        side = TEXT("limits.");
    else
        text_take(&name, side);
    double sum = 0, most_at_first = 0;
    array_each(container, object_get(spec, "containers"))
        sum += container_usage(container, side, name.data);
    array_each(container, object_get(spec, "initContainers")) {
        double usage = container_usage(container, side, name.data);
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

static bool counts_type(const struct kube_type *type, const char *counted)
{
    struct text name = text_of(counted), group = group_of(type->api_version);
    if (!text_take(&name, TEXT("count/")) && group.length)
        return false;
    return text_take(&name, text_of(type->plural)) && (!group.length || text_take_byte(&name, '.')) &&
           text_equal(name, group);
}

/* What the server charges when it stores the object. */
static double usage_of(const struct kube_type *type, json_object *object, const char *counted)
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

/* What it charges when a controller creates the object's pods. */
static double usage_of_pods(json_object *object, json_object *live, const char *counted)
{
    if (!object_is(object, "apps", "Deployment") && !object_is(object, "apps", "StatefulSet"))
        return 0;
    int64_t replicas = object_get_int(object, "spec.replicas", object_get_int(live, "spec.replicas", 1));
    return (double)replicas * pod_usage(object_get(object, "spec.template.spec"), counted);
}

struct limit {
    struct checker *checker;
    json_object *quota;
    const char *counted;
    double room;               /* what is left of it at this step */
    double pods;               /* how much more the workloads want in the end */
    const struct step *grower; /* the last that wants more for its pods */
    struct table present;      /* by key: what the plan has made of an object */
};

static const char *describe_excess(const struct limit *limit, const char *what, double excess)
{
    const char *hard = json_object_get_string(object_member(object_get(limit->quota, "status.hard"), limit->counted));
    return arena_printf(
        limit->checker->arena,
        "together with the rest of the release, %s the quota %s: %s is limited to %s, and that is %.15g too little",
        what, object_name(limit->quota), limit->counted, hard, round(excess * 1000) / 1000);
}

/* Returns how much more the step's object takes after it than before. */
static double growth_by(struct limit *limit, const struct step *step, json_object *after)
{
    const struct resource *resource = step->resource;
    json_object **present = table_get(&limit->present, text_of(resource->key));
    if (!present) {
        present = arena_make(limit->checker->arena, json_object *);
        *present = resource->live;
        table_set(limit->checker->arena, &limit->present, text_of(resource->key), (void *)present);
    }
    json_object *before = *present;
    *present = after;
    double pods = usage_of_pods(after, resource->live, limit->counted) - usage_of_pods(before, before, limit->counted);
    limit->pods += pods;
    limit->grower = pods > 0 ? step : limit->grower;
    return usage_of(resource->ref.type, after, limit->counted) - usage_of(resource->ref.type, before, limit->counted);
}

static double growth_of_step(struct limit *limit, const struct step *step)
{
    const struct checker *checker = limit->checker;
    const char *namespace = object_namespace(limit->quota);
    if (step->action == ACTION_SAVE || step->action == ACTION_FORGET) {
        bool is_counted = string_equal(namespace, checker->cluster->namespace) &&
                          counts_type(checker->cluster->record_type, limit->counted);
        bool is_new =
            !step->record.revision->uid && step->record.state == RUN_UNDER_WAY && step->record.kind == SAVE_PLAIN;
        return !is_counted ? 0 : step->action == ACTION_FORGET ? -1 : is_new;
    }
    if (!step->resource || !step->resource->ref.type || !string_equal(step->resource->ref.namespace, namespace))
        return 0;
    if (step_changes(checker, step))
        return growth_by(limit, step, step->resource->object);
    bool deletes = step_deletes(checker, step) || (step->action == ACTION_DISCARD && !step->hook.after_failure);
    return deletes ? growth_by(limit, step, NULL) : 0;
}

static void add_up(struct limit *limit)
{
    struct checker *checker = limit->checker;
    vector_each(each, &checker->plan->steps) {
        const struct step *step = *each;
        double growth = step->phase->follows_failure ? 0 : growth_of_step(limit, step);
        if (growth > 0 && growth - limit->room > 1e-6) {
            refuse_unless_mended(checker, step, CAUSE_QUOTA,
                                 describe_excess(limit, step->resource ? "it exceeds" : "the release's record exceeds",
                                                 growth - limit->room));
            return;
        }
        /* A Pod that has run to its end takes nothing but its name. */
        bool ends = step->action == ACTION_RUN && object_is(step->resource->object, "", "Pod") &&
                    !string_equal(limit->counted, "count/pods");
        if (ends)
            growth_by(limit, step, NULL);
        limit->room -= ends ? 0 : growth;
    }
    /* The workloads are written all the same, and their pods come when there is room. */
    if (limit->grower && limit->pods - limit->room > 1e-6) {
        const char *problem = describe_excess(limit, "its pods exceed", limit->pods - limit->room);
        if (checker->plan->options->wait != WAIT_HOOKS_ONLY && resource_is_awaited(limit->grower->resource))
            refuse_unless_mended(checker, limit->grower, CAUSE_QUOTA, problem);
        else
            checker_find(checker, limit->grower, CHECK_DOUBTFUL, "%s", problem);
    }
}

/* One that the plan changes, or that counts only some pods, is left to the server. */
static void check_quota(struct checker *checker, json_object *quota)
{
    json_object *hard = object_get_map(quota, "status.hard");
    if (!hard || object_get(quota, "spec.scopes") || object_get(quota, "spec.scopeSelector"))
        return;
    const char *key = resource_key(checker->arena, TEXT(""), quotas.kind, object_namespace(quota), object_name(quota));
    vector_each(step, &checker->plan->steps) {
        if ((step_changes(checker, *step) || step_deletes(checker, *step)) && string_equal((*step)->resource->key, key))
            return;
    }
    json_object_object_foreach(hard, counted, most) {
        (void)most;
        add_up(&(struct limit){ checker, quota, counted,
                                amount_at(hard, counted) - amount_at(object_get(quota, "status.used"), counted) });
    }
}

void check_quotas(struct checker *checker)
{
    struct strings namespaces = { 0 };
    vector_each(each, &checker->plan->steps) {
        const struct step *step = *each;
        if (!step_changes(checker, step) || !step->resource->ref.namespace)
            continue;
        json_object *object = step->resource->object;
        bool may_grow = !step->resource->live || resource_pod_spec(step->resource) ||
                        object_is(object, "", "Service") || object_is(object, "", "PersistentVolumeClaim");
        if (may_grow && !strings_contain(&namespaces, step->resource->ref.namespace))
            vector_push(checker->arena, &namespaces, step->resource->ref.namespace);
    }
    /* A user who may not list them is left with what the dry runs have shown. */
    vector_each(namespace, &namespaces) {
        cleanup_object json_object *list = NULL;
        kube_call(&list, checker->cluster->client,
                  &(struct kube_request){ KUBE_LIST, { &quotas, *namespace }, .is_extra = true }, NULL);
        array_each(quota, object_get(list, "items"))
            check_quota(checker, quota);
    }
}
