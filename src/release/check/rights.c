/* Finds out what the user may do, and what a hook's ServiceAccount may once the steps before it have been taken. */
#include "release/check/checker.h"

#include "release/objects/references.h"

#define RBAC_GROUP "rbac.authorization.k8s.io"

static const struct kube_type own_reviews = { "authorization.k8s.io/v1", "SelfSubjectAccessReview",
                                              "selfsubjectaccessreviews" };
static const struct kube_type reviews = { "authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews" };
static const struct kube_type local_reviews = { "authorization.k8s.io/v1", "LocalSubjectAccessReview",
                                                "localsubjectaccessreviews", true };
static const struct kube_type roles = { RBAC_GROUP "/v1", "Role", "roles", true };
static const struct kube_type cluster_roles = { RBAC_GROUP "/v1", "ClusterRole", "clusterroles" };

/* Asking the server */

static json_object *new_review(const struct kube_type *type, const struct right *right)
{
    json_object *review = cluster_new_object((struct kube_ref){ type, type->namespaced ? right->namespace : NULL, "" });
    json_object *asked = object_make_map(review, "spec.resourceAttributes");
    object_remove(review, "metadata.name");
    object_set_string(asked, "verb", right->verb);
    object_set_string(asked, "group", right->group);
    object_set_string(asked, "resource", right->plural);
    object_set_string(asked, "subresource", right->subresource ? right->subresource : "");
    object_set_string(asked, "namespace", right->namespace ? right->namespace : "");
    object_set_string(asked, "name", right->name ? right->name : "");
    return review;
}

static enum permission ask(struct checker *checker, const struct kube_type *type, json_object *review)
{
    struct text question = arena_text(checker->arena, object_to_json(review));
    enum permission *permission = table_get(&checker->answers, question);
    if (permission)
        return *permission;
    permission = arena_make(checker->arena, enum permission);
    table_set(checker->arena, &checker->answers, question, permission);

    cleanup_object json_object *answer = NULL;
    struct kube_ref ref = { type, type->namespaced ? object_namespace(review) : NULL };
    struct kube_request request = { KUBE_CREATE, ref, review, .is_extra = true };
    if (kube_call(&answer, checker->cluster->client, &request, NULL) < 0)
        return *permission = PERMISSION_UNKNOWN;
    return *permission = object_get_bool(answer, "status.allowed", false) ? PERMISSION_GRANTED : PERMISSION_DENIED;
}

enum permission permission_of_user(struct checker *checker, const struct right *right)
{
    cleanup_object json_object *review = new_review(&own_reviews, right);
    return ask(checker, &own_reviews, review);
}

static enum permission ask_about_pods(struct checker *checker, const struct resource *pods, const struct right *right)
{
    const struct kube_type *type = right->namespace ? &local_reviews : &reviews;
    const char *home = pods->ref.namespace;
    const char *groups[] = { "system:authenticated", "system:serviceaccounts",
                             arena_printf(checker->arena, "system:serviceaccounts:%s", home) };
    cleanup_object json_object *review = new_review(type, right);
    json_object *listed = json_object_new_array();
    for (size_t i = 0; i < ARRAY_LENGTH(groups); i++)
        json_object_array_add(listed, json_object_new_string(groups[i]));
    object_set(review, "spec.groups", listed);
    object_set_string(
        review, "spec.user",
        arena_printf(checker->arena, "system:serviceaccount:%s:%s", home, object_service_account(pods->object)));
    return ask(checker, type, review);
}

/* A namespace's administrator may ask only about that namespace. What is denied there is not granted cluster-wide. */
static enum permission permission_now(struct checker *checker, const struct resource *pods, struct right right)
{
    enum permission permission = ask_about_pods(checker, pods, &right);
    if (permission != PERMISSION_UNKNOWN || right.namespace)
        return permission;
    right.namespace = pods->ref.namespace;
    return ask_about_pods(checker, pods, &right) == PERMISSION_DENIED ? PERMISSION_DENIED : PERMISSION_UNKNOWN;
}

/* Reading the plan's own roles and bindings */

static bool lists(json_object *rule, const char *field, const char *wanted)
{
    array_each(item, object_get(rule, field)) {
        if (text_is(object_text(item), "*") || text_is(object_text(item), wanted))
            return true;
    }
    return false;
}

static bool lists_resource(json_object *rule, const struct right *right)
{
    cleanup_buffer struct buffer path = { 0 };
    buffer_add_string(&path, right->plural);
    if (right->subresource)
        buffer_printf(&path, "/%s", right->subresource);
    return lists(rule, "resources", buffer_string(&path));
}

/* The rules of an aggregated role are filled in once it exists. */
static bool role_grants(json_object *role, const struct right *right)
{
    array_each(rule, object_get(role, "rules")) {
        if (lists(rule, "verbs", right->verb) && lists(rule, "apiGroups", right->group) &&
            lists_resource(rule, right) &&
            (!array_length(object_get(rule, "resourceNames")) || !right->name ||
             lists(rule, "resourceNames", right->name)))
            return true;
    }
    return object_get(role, "aggregationRule") && !object_get(role, "metadata.uid");
}

static bool is_rbac(const struct step *step, const char *kind, const char *cluster_kind)
{
    return (step->action == ACTION_APPLY || step->action == ACTION_RUN) &&
           (object_is(step->resource->object, RBAC_GROUP, kind) ||
            object_is(step->resource->object, RBAC_GROUP, cluster_kind));
}

static bool reaches(const struct resource *role_or_binding, const struct right *right)
{
    return !role_or_binding->ref.namespace || string_equal(role_or_binding->ref.namespace, right->namespace);
}

static struct kube_ref role_of(const struct resource *binding)
{
    bool is_local = string_equal(object_get_string(binding->object, "roleRef.kind", ""), "Role");
    return (struct kube_ref){ is_local ? &roles : &cluster_roles, is_local ? binding->ref.namespace : NULL,
                              object_get_string(binding->object, "roleRef.name", "") };
}

static bool binds(const struct resource *binding, const struct resource *role)
{
    struct kube_ref ref = role_of(binding);
    return string_equal(ref.name, role->ref.name) && string_equal(ref.namespace, role->ref.namespace);
}

static enum permission permission_by_binding(struct checker *checker, const struct step *pods,
                                             const struct resource *binding, const struct right *right)
{
    const struct resource *resource = pods->resource;
    if (!reaches(binding, right) || !binding_covers(binding->object, binding->ref.namespace, resource->ref.namespace,
                                                    object_service_account(resource->object)))
        return PERMISSION_DENIED;
    json_object *role = NULL;
    for (size_t i = 0; i < pods->index; i++) {
        const struct step *step = checker->plan->steps.items[i];
        if (is_rbac(step, "Role", "ClusterRole") && binds(binding, step->resource))
            role = step->resource->object;
    }
    role = role ? role : checker_read(checker, role_of(binding));
    return !role ? PERMISSION_UNKNOWN : role_grants(role, right) ? PERMISSION_GRANTED : PERMISSION_DENIED;
}

/* A role that no binding of the release names is there for one outside it, or for aggregation. */
static bool is_bound_elsewhere(const struct checker *checker, const struct resource *role)
{
    vector_each(step, &checker->plan->steps) {
        if (is_rbac(*step, "RoleBinding", "ClusterRoleBinding") && binds((*step)->resource, role))
            return false;
    }
    return true;
}

static enum permission permission_given(struct checker *checker, const struct step *pods, const struct right *right)
{
    enum permission most = PERMISSION_DENIED;
    vector_each(each, &checker->plan->steps) {
        const struct step *step = *each;
        bool is_earlier = step->index < pods->index;
        enum permission given = PERMISSION_DENIED;
        if (is_rbac(step, "RoleBinding", "ClusterRoleBinding") && (is_earlier || step->resource->live))
            given = permission_by_binding(checker, pods, step->resource, right);
        else if (is_earlier && is_rbac(step, "Role", "ClusterRole") && step_changes(checker, step) &&
                 reaches(step->resource, right) && role_grants(step->resource->object, right) &&
                 is_bound_elsewhere(checker, step->resource))
            given = PERMISSION_UNKNOWN;
        most = MAX(most, given);
    }
    return most;
}

enum permission permission_of_pods(struct checker *checker, const struct step *step, const struct right *right)
{
    enum permission given = permission_given(checker, step, right);
    enum permission held = given == PERMISSION_GRANTED ? given : permission_now(checker, step->resource, *right);
    return MAX(given, held);
}
