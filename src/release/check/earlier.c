/* Finds the step of the plan that a refused one was asked about too early for. All dry runs meet the cluster as it is
 * now, where the real writes meet what the steps before them have made of it. */
#include "release/check/checker.h"

#include "release/objects/hook.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyz-" ASCII_DIGITS

static const struct kube_type policy_bindings = { "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding",
                                                  "validatingadmissionpolicybindings" };

static bool is_kind_among(const struct resource *resource, const char *kinds)
{
    for (struct text rest = text_of(kinds), kind; text_split(&kind, &rest, ' ');) {
        if (text_is(kind, object_kind(resource->object)))
            return true;
    }
    return false;
}

static bool is_same_kind(const struct resource *a, const struct resource *b)
{
    return text_equal(resource_group_and_kind(a), resource_group_and_kind(b));
}

static bool has_name(const char *words, const char *name)
{
    size_t length = strlen(name);
    for (const char *found = words; length && (found = strstr(found, name)); found++) {
        if ((found == words || !strchr(NAME_BYTES, found[-1])) && !strspn(found + length, NAME_BYTES))
            return true;
    }
    return false;
}

/* A chart gives many objects one name, so the refused object's own name alone points to no other. */
static bool is_named(const struct resource *earlier, const struct refusal *refusal)
{
    const char *denial = strstr(refusal->problem, " denied "), *words = denial ? denial : refusal->problem;
    bool may_be_another = !denial || string_equal(earlier->ref.name, refusal->step->resource->ref.name);
    return has_name(words, earlier->ref.name) && (!may_be_another || strcasestr(words, object_kind(earlier->object)));
}

static bool is_role_of(const struct resource *role, const struct resource *binding)
{
    return string_equal(object_get_string(binding->object, "roleRef.kind", ""), object_kind(role->object)) &&
           string_equal(object_get_string(binding->object, "roleRef.name", ""), role->ref.name);
}

/* Nobody can give themselves a right that they lack, except by `bind` or `escalate`; but some users have those. */
static bool may_grant_to_user(const struct checker *checker, const struct resource *earlier,
                              const struct refusal *refusal)
{
    if (is_kind_among(earlier, "Role ClusterRole"))
        return earlier->live && refusal_says(refusal, "attempting to grant");
    if (!is_kind_among(earlier, "RoleBinding ClusterRoleBinding"))
        return false;
    array_each(subject, object_get(earlier->object, "subjects")) {
        if (string_equal(object_kind(subject), "Group") ||
            refusal_says(refusal, arena_printf(checker->arena, "%s\"", object_get_string(subject, "name", ""))))
            return true;
    }
    return false;
}

/* The server says: ValidatingAdmissionPolicy 'NAME' with binding 'NAME' denied request. */
static bool is_policy_parameter(struct checker *checker, const struct resource *earlier, const struct refusal *refusal)
{
    const char *marker = "' with binding '", *name = strstr(refusal->problem, marker);
    if (!name || resource_pod_spec(earlier))
        return false;
    name += strlen(marker);
    name = arena_string(checker->arena, (struct text){ name, strcspn(name, "'") });
    json_object *binding = checker_read(checker, (struct kube_ref){ &policy_bindings, NULL, name });
    return object_get(binding, "spec.paramRef.selector") ||
           string_equal(object_get_string(binding, "spec.paramRef.name", "/"), earlier->ref.name);
}

/* A webhook may look at any object. These are the ones that webhooks and policies are known to look at. */
static bool may_sway_policy(struct checker *checker, const struct resource *earlier, bool is_deleted,
                            const struct refusal *refusal)
{
    const struct resource *refused = refusal->step->resource;
    if (is_kind_among(earlier, "Namespace LimitRange MutatingWebhookConfiguration ValidatingWebhookConfiguration "
                               "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding "
                               "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"))
        return true;
    if (is_kind_among(earlier, "StorageClass"))
        return is_kind_among(refused, "PersistentVolumeClaim");
    if (!refusal_says(refusal, " denied ") || resource_is_task(earlier))
        return false;
    /* What may not go while it is in use. */
    if (refusal->step->action == ACTION_DELETE && (is_deleted || resource_pod_spec(earlier)))
        return true;
    /* The webhook of a custom resource is its operator's, which is a new one by the time that has been waited for. */
    if (resource_pod_spec(earlier) && !group_is_built_in(object_group(refused->object)) &&
        (refused->needs.count || refused->hook))
        return true;
    if (is_same_kind(earlier, refused) ? is_deleted : !group_is_built_in(object_group(earlier->object)))
        return true;
    return is_named(earlier, refusal) || is_policy_parameter(checker, earlier, refusal);
}

static bool may_free_quota(const struct resource *earlier, bool is_deleted, const struct resource *refused)
{
    if (is_kind_among(earlier, "ResourceQuota LimitRange"))
        return true;
    if (is_kind_among(refused, "Pod") && resource_pod_spec(earlier))
        return earlier->live != NULL;
    return is_same_kind(earlier, refused) && earlier->live && (is_deleted || is_kind_among(earlier, "Service"));
}

/* The server names the port or the address that is taken. */
static bool holds_what_is_taken(json_object *service, const struct refusal *refusal)
{
    array_each(address, object_get(service, "spec.clusterIPs")) {
        if (has_name(refusal->problem, object_text(address).data))
            return true;
    }
    array_each(port, object_get(service, "spec.ports")) {
        json_object *number = object_get(port, "nodePort");
        if (number && has_name(refusal->problem, json_object_get_string(number)))
            return true;
    }
    json_object *number = object_get(service, "spec.healthCheckNodePort");
    return number && has_name(refusal->problem, json_object_get_string(number));
}

/* The refused object is deleted first, or is written by a hook first. */
static bool is_in_its_own_way(const struct resource *earlier, const struct refusal *refusal)
{
    if (earlier != refusal->step->resource)
        return refusal->cause != CAUSE_MANIFEST && refusal->cause != CAUSE_RIGHTS;
    if (refusal->cause == CAUSE_POLICY)
        return refusal_says(refusal, "already") || strcasestr(refusal->problem, "duplicate");
    if (refusal->cause == CAUSE_TAKEN)
        return holds_what_is_taken(earlier->live, refusal);
    return earlier->live && refusal->cause == CAUSE_QUOTA;
}

/* Something outside the release that is waited for, and does not exist yet. */
static bool awaits_arrival(const struct step *step)
{
    return step->action == ACTION_AWAIT && step->await.missing && !step->resource->live;
}

static bool explains(struct checker *checker, const struct step *step, const struct refusal *refusal)
{
    const struct resource *earlier = step->resource, *refused = refusal->step->resource;
    bool is_deleted = step_deletes(checker, step) || step_discards(step);
    if (!is_deleted && !step_changes(checker, step) && !awaits_arrival(step))
        return false;
    if (string_equal(earlier->key, refused->key))
        return is_in_its_own_way(earlier, refusal);
    if (resource_is_definition(earlier) && resource_is_instance_of(refused, earlier))
        return refusal->cause != CAUSE_CONFLICT && refusal->cause != CAUSE_RIGHTS;

    switch (refusal->cause) {
    case CAUSE_MANIFEST: /* a request above the default limit */
        return is_kind_among(earlier, "LimitRange") && is_kind_among(refused, "Pod") && refusal_says(refusal, "limit");
    case CAUSE_RIGHTS:
        return may_grant_to_user(checker, earlier, refusal);
    case CAUSE_QUOTA:
        return may_free_quota(earlier, is_deleted, refused);
    case CAUSE_POLICY:
        return may_sway_policy(checker, earlier, is_deleted, refusal);
    case CAUSE_MISSING:
        return is_role_of(earlier, refused) || is_named(earlier, refusal);
    case CAUSE_TAKEN:
        return holds_what_is_taken(earlier->live, refusal);
    default:
        return false;
    }
}

/* Whether that makes room enough is for quota.c to add up. */
static bool frees_record(const struct checker *checker, const struct step *step, const struct refusal *refusal)
{
    return step->action == ACTION_FORGET && refusal->cause == CAUSE_QUOTA &&
           object_is(refusal->step->resource->object, "", checker->cluster->record_type->kind);
}

const struct step *find_explanation(struct checker *checker, const struct refusal *refusal)
{
    for (size_t i = 0; i < refusal->step->index; i++) {
        const struct step *step = checker->plan->steps.items[i];
        if (step->resource ? explains(checker, step, refusal) : frees_record(checker, step, refusal))
            return step;
    }
    return NULL;
}
