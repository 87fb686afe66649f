#include "kube/adjust.h"

#include "value/compare.h"
#include "value/quantity.h"

#define CLAIM_SIZE "spec.resources.requests.storage"

struct visit {
    const struct adjustment *how;
    json_object *object;
    const char *field;
};

static void cede(struct sides map, const struct visit *visit)
{
    json_object *live = object_member(map.live, visit->field);
    if (live && !visit->how->is_apply)
        json_object_object_add(map.desired, visit->field, object_copy(live));
    else
        json_object_object_del(map.desired, visit->field);
}

static void cede_aggregated_rules(struct sides role, const void *visit)
{
    if (object_get_map(role.desired, "aggregationRule") && object_get_map(role.live, "aggregationRule"))
        cede(role, visit);
}

/* Old servers demanded a caBundle, so charts still hold a newline in base64 for an injector to replace. */
static bool is_placeholder(json_object *map, const char *key)
{
    json_object *value;
    return json_object_object_get_ex(map, key, &value) &&
           (compare_is_blank(value) || text_is(object_text(value), "Cg=="));
}

/* A placeholder that replaces the chart's own value is meant to clear it. */
static void cede_if_filled(struct sides map, const void *context)
{
    const struct visit *visit = context;
    struct sides field = sides_member(map, visit->field);
    if (is_placeholder(map.desired, visit->field) && !compare_is_blank(field.live) &&
        !is_placeholder(map.live, visit->field) && (!field.previous || is_placeholder(map.previous, visit->field)))
        cede(map, visit);
}

/* The server keeps a deprecated copy of the name, from which it restores the name when that is removed. */
static void clear_service_account(struct sides pod, UNUSED const void *visit)
{
    static const char *const names[] = { "serviceAccountName", "serviceAccount" };
    bool was_set = false, is_set = false;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        struct sides name = sides_member(pod, names[i]);
        was_set |= name.live && compare_equal(name.previous, name.live);
        is_set |= !compare_is_blank(name.desired);
    }
    if (was_set && !is_set) {
        object_set_string(pod.desired, names[0], "");
        object_set_string(pod.desired, names[1], "");
    } else if (was_set && !object_member(pod.desired, names[0]) &&
               !compare_equal(object_member(pod.desired, names[1]), object_member(pod.live, names[0]))) {
        object_set(pod.desired, names[0], object_copy(object_member(pod.desired, names[1])));
    }
}

static void keep_size(struct sides claim, const void *context)
{
    const struct visit *visit = context;
    struct sides size = sides_get(claim, CLAIM_SIZE);
    if (quantity_compare(size.desired, size.live) >= 0 ||
        (visit->how->may_shrink && quantity_compare(size.desired, size.previous) < 0))
        return;
    warnings_add(visit->how->warnings, "%s/%s keeps its size of %s, not the manifest's %s: a claim cannot shrink",
                 object_kind(visit->object), object_name(visit->object), json_object_get_string(size.live),
                 json_object_get_string(size.desired));
    object_set(claim.desired, CLAIM_SIZE, object_copy(size.live));
}

/* The templates cannot change at all, so they are in the same order. One that is larger was made so by replacing the
 * StatefulSet, after its claims were enlarged. */
static void keep_template_sizes(struct sides spec, const void *visit)
{
    struct sides templates = sides_member(spec, "volumeClaimTemplates");
    for (size_t i = 0; i < MIN(array_length(templates.desired), array_length(templates.live)); i++) {
        json_object *previous =
            i < array_length(templates.previous) ? json_object_array_get_idx(templates.previous, i) : NULL;
        keep_size((struct sides){ previous, json_object_array_get_idx(templates.desired, i),
                                  json_object_array_get_idx(templates.live, i) },
                  visit);
    }
}

static const struct rule {
    const char *group, *kind; /* NULL for every built-in kind that has pods */
    const char *place;
    sides_visitor *adjust;
    const char *field;
} rules[] = {
    { "rbac.authorization.k8s.io", "ClusterRole", "", cede_aggregated_rules, "rules" },
    { "admissionregistration.k8s.io", "MutatingWebhookConfiguration", "webhooks[name].clientConfig", cede_if_filled,
      "caBundle" },
    { "admissionregistration.k8s.io", "ValidatingWebhookConfiguration", "webhooks[name].clientConfig", cede_if_filled,
      "caBundle" },
    { "apiextensions.k8s.io", "CustomResourceDefinition", "spec.conversion.webhook.clientConfig", cede_if_filled,
      "caBundle" },
    { "apiregistration.k8s.io", "APIService", "spec", cede_if_filled, "caBundle" },
    { "", "ServiceAccount", "", cede_if_filled, "secrets" },
    { "", "PersistentVolumeClaim", "spec", cede_if_filled, "volumeName" },
    { "", "PersistentVolumeClaim", "", keep_size },
    { "apps", "StatefulSet", "spec", keep_template_sizes },
    { NULL, NULL, "POD", clear_service_account },
};

static bool applies_to(const struct rule *rule, json_object *object)
{
    if (rule->kind)
        return object_is(object, rule->group, rule->kind);
    /* A Job's pods cannot change. */
    return text_is(object_group(object), "apps") || object_is(object, "batch", "CronJob") ||
           object_is(object, "", "ReplicationController");
}

bool adjust_concerns(json_object *desired)
{
    for (size_t i = 0; i < ARRAY_LENGTH(rules); i++) {
        if (applies_to(&rules[i], desired))
            return true;
    }
    return false;
}

json_object *adjust_desired(struct sides object, const struct adjustment *how)
{
    object.desired = object_copy(object.desired);
    struct visit visit = { how, object.desired, "replicas" };
    if (how->keeps_replicas && object_get_map(object.desired, "spec"))
        cede(sides_member(object, "spec"), &visit);
    for (const struct rule *rule = rules; rule < rules + ARRAY_LENGTH(rules); rule++) {
        visit.field = rule->field;
        if (applies_to(rule, object.desired))
            sides_visit(object, rule->place, rule->adjust, &visit);
    }
    return object.desired;
}
