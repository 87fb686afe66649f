/* Finds a hook that may mend what the server refuses now. Charts ship hooks that delete a StatefulSet to get past an
 * immutable field, or that update a CRD. What a hook does cannot be known, but what it may do can. */
#include "release/check/checker.h"

#include "release/objects/hook.h"
#include "release/objects/references.h"

#define RBAC_GROUP "rbac.authorization.k8s.io"

static const struct kube_type reviews = { "authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews" };
static const struct kube_type local_reviews = { "authorization.k8s.io/v1", "LocalSubjectAccessReview",
                                                "localsubjectaccessreviews", true };
static const struct kube_type roles = { RBAC_GROUP "/v1", "Role", "roles", true };
static const struct kube_type cluster_roles = { RBAC_GROUP "/v1", "ClusterRole", "clusterroles" };

struct right {
    const char *verb, *group, *plural, *namespace, *name; /* the last two may be NULL */
};

/* Besides the rights to the refused object itself. */
static const struct {
    enum cause cause;
    const char *verb, *group, *plural;
    bool namespaced;
} remedies[] = {
    { CAUSE_QUOTA, "patch", "", "resourcequotas", true },
    { CAUSE_QUOTA, "delete", "", "resourcequotas", true },
    { CAUSE_QUOTA, "delete", "", "pods", true },
    { CAUSE_QUOTA, "patch", "apps", "deployments/scale", true },
    { CAUSE_QUOTA, "patch", "apps", "deployments", true },
    { CAUSE_POLICY, "patch", "", "namespaces" },
    { CAUSE_POLICY, "patch", "admissionregistration.k8s.io", "validatingwebhookconfigurations" },
    { CAUSE_POLICY, "delete", "admissionregistration.k8s.io", "validatingwebhookconfigurations" },
    { CAUSE_POLICY, "create", "", "secrets", true },
    { CAUSE_POLICY, "create", "", "configmaps", true },
    { CAUSE_MISSING, "create", "", "namespaces" },
    { CAUSE_MISSING, "create", "", "serviceaccounts", true },
    { CAUSE_MISSING, "create", RBAC_GROUP, "roles", true },
    { CAUSE_MISSING, "create", "scheduling.k8s.io", "priorityclasses" },
};

static bool lists(json_object *rule, const char *field, const char *wanted)
{
    array_each(item, object_get(rule, field)) {
        if (text_is(object_text(item), "*") || text_is(object_text(item), wanted))
            return true;
    }
    return false;
}

static bool role_grants(json_object *role, const struct right *right)
{
    array_each(rule, object_get(role, "rules")) {
        if (lists(rule, "verbs", right->verb) && lists(rule, "apiGroups", right->group) &&
            lists(rule, "resources", right->plural) &&
            (!array_length(object_get(rule, "resourceNames")) || !right->name ||
             lists(rule, "resourceNames", right->name)))
            return true;
    }
    return object_get(role, "aggregationRule") && !object_get(role, "metadata.uid");
}

/* The last step before `hook` that writes the object with this key. */
static const struct step *written_before(const struct checker *checker, const struct step *hook, const char *key)
{
    for (size_t i = hook->index; i-- > 0;) {
        const struct step *step = checker->plan->steps.items[i];
        if (step_changes(checker, step) && string_equal(step->resource->key, key))
            return step;
    }
    return NULL;
}

/* A role that cannot be read may grant anything. */
static bool binding_grants(struct checker *checker, const struct step *hook, const struct resource *binding,
                           const struct right *right)
{
    const char *kind = object_get_string(binding->object, "roleRef.kind", "");
    struct kube_ref ref = { string_equal(kind, "Role") ? &roles : &cluster_roles, NULL,
                            object_get_string(binding->object, "roleRef.name", "") };
    ref.namespace = ref.type->namespaced ? binding->ref.namespace : NULL;
    const char *key = resource_key(checker->arena, TEXT(RBAC_GROUP), kind, ref.namespace, ref.name);
    const struct step *written = written_before(checker, hook, key);
    if (written)
        return role_grants(written->resource->object, right);

    json_object *role = table_get(&checker->reviews, text_of(key));
    cleanup_error struct error *failure = NULL;
    if (!role && kube_call(&role, checker->cluster->client, &(struct kube_request){ KUBE_GET, ref }, &failure) == 0)
        table_set(checker->arena, &checker->reviews, text_of(key), object_keep(checker->arena, role));
    return role ? role_grants(role, right) : !error_is(failure, ERROR_NOT_FOUND);
}

static bool is_being_given(struct checker *checker, const struct step *hook, const struct right *right)
{
    const struct resource *pods = hook->resource;
    for (size_t i = 0; i < hook->index; i++) {
        const struct step *step = checker->plan->steps.items[i];
        if (!step_changes(checker, step) || !text_is(object_group(step->resource->object), RBAC_GROUP))
            continue;
        const struct resource *binding = step->resource;
        if (binding_covers(binding->object, binding->ref.namespace, pods->ref.namespace,
                           object_service_account(pods->object)) &&
            (!binding->ref.namespace || string_equal(binding->ref.namespace, right->namespace)) &&
            binding_grants(checker, hook, binding, right))
            return true;
    }
    return false;
}

/* True also when the user may not ask. */
static bool may_have(struct checker *checker, const struct resource *pods, const struct right *right)
{
    struct arena *arena = checker->arena;
    struct kube_ref ref = { right->namespace ? &local_reviews : &reviews, right->namespace, "" };
    cleanup_object json_object *review = cluster_new_object(ref), *answer = NULL;
    json_object *groups = json_object_new_array(), *asked = object_make_map(review, "spec.resourceAttributes");
    json_object_array_add(groups, json_object_new_string("system:authenticated"));
    json_object_array_add(groups, json_object_new_string("system:serviceaccounts"));
    json_object_array_add(
        groups, json_object_new_string(arena_printf(arena, "system:serviceaccounts:%s", pods->ref.namespace)));
    object_remove(review, "metadata.name");
    object_set(review, "spec.groups", groups);
    object_set_string(
        review, "spec.user",
        arena_printf(arena, "system:serviceaccount:%s:%s", pods->ref.namespace, object_service_account(pods->object)));
    struct text subresource = text_of(right->plural), plural;
    text_split(&plural, &subresource, '/');
    object_set_string(asked, "verb", right->verb);
    object_set_string(asked, "group", right->group);
    object_set_string(asked, "resource", arena_string(arena, plural));
    object_set_string(asked, "subresource", subresource.data ? subresource.data : "");
    object_set_string(asked, "namespace", right->namespace ? right->namespace : "");
    object_set_string(asked, "name", right->name ? right->name : "");

    struct text question = arena_text(arena, object_to_json(review));
    const char *verdict = table_get(&checker->reviews, question);
    if (!verdict) {
        ref.name = NULL;
        kube_call(&answer, checker->cluster->client,
                  &(struct kube_request){ KUBE_CREATE, ref, review, .is_extra = true }, NULL);
        verdict = object_get_bool(answer, "status.allowed", !answer) ? "yes" : "no";
        table_set(arena, &checker->reviews, question, (void *)verdict);
    }
    return string_equal(verdict, "yes");
}

static bool has_right(struct checker *checker, const struct step *hook, struct right right)
{
    return is_being_given(checker, hook, &right) || may_have(checker, hook->resource, &right);
}

static bool may_mend(struct checker *checker, const struct step *hook, const struct resource *refused, enum cause cause)
{
    static const char *const verbs[] = { "delete", "patch", "update" };
    const char *group = arena_string(checker->arena, object_group(refused->object));
    const char *namespace = refused->ref.namespace;
    bool is_about_object = cause == CAUSE_IMMUTABLE || cause == CAUSE_CONFLICT;
    for (size_t i = 0; i < ARRAY_LENGTH(verbs); i++) {
        if (cause != CAUSE_MANIFEST && has_right(checker, hook,
                                                 (struct right){ verbs[i], group, refused->ref.type->plural, namespace,
                                                                 is_about_object ? refused->ref.name : NULL }))
            return true;
        /* A custom resource is judged by its CRD. */
        if (!group_is_built_in(text_of(group)) && cause != CAUSE_CONFLICT &&
            has_right(checker, hook,
                      (struct right){ verbs[i], "apiextensions.k8s.io", kube_definitions.plural, NULL,
                                      arena_printf(checker->arena, "%s.%s", refused->ref.type->plural, group) }))
            return true;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(remedies); i++) {
        if (remedies[i].cause == cause &&
            has_right(checker, hook,
                      (struct right){ remedies[i].verb, remedies[i].group, remedies[i].plural,
                                      remedies[i].namespaced ? namespace : NULL }))
            return true;
    }
    return false;
}

const struct step *find_mender(struct checker *checker, const struct step *step, enum cause cause)
{
    if (cause == CAUSE_RIGHTS || !step->resource || !step->resource->ref.type)
        return NULL;
    for (size_t i = 0; i < step->index; i++) {
        const struct step *earlier = checker->plan->steps.items[i];
        /* By the time of a post-hook, the release's own workloads have had their say too. */
        bool has_run = earlier->action == ACTION_RUN || (earlier->action == ACTION_APPLY && step->resource->hook);
        if (has_run && earlier->resource != step->resource && resource_pod_spec(earlier->resource) &&
            may_mend(checker, earlier, step->resource, cause))
            return earlier;
    }
    return NULL;
}
