/* Finds a hook that may mend what the server refuses now. Charts ship hooks that delete a StatefulSet to get past an
 * immutable field, or that update a CRD. What a hook does cannot be known, but what it may do can. */
#include "release/check/checker.h"

#include "release/objects/hook.h"

#define RBAC_GROUP "rbac.authorization.k8s.io"
#define ADMISSION_GROUP "admissionregistration.k8s.io"

/* Besides the rights to the refused object itself. */
static const struct {
    enum cause cause;
    struct right right;
    bool is_cluster_wide;
} remedies[] = {
    { CAUSE_RIGHTS, { "create", RBAC_GROUP, "rolebindings" } },
    { CAUSE_QUOTA, { "patch", "", "resourcequotas" } },
    { CAUSE_QUOTA, { "delete", "", "resourcequotas" } },
    { CAUSE_QUOTA, { "delete", "", "pods" } },
    { CAUSE_QUOTA, { "patch", "apps", "deployments" } },
    { CAUSE_QUOTA, { "patch", "apps", "deployments", .subresource = "scale" } },
    { CAUSE_QUOTA, { "delete", "apps", "deployments" } },
    { CAUSE_QUOTA, { "patch", "apps", "statefulsets", .subresource = "scale" } },
    { CAUSE_QUOTA, { "delete", "apps", "statefulsets" } },
    { CAUSE_POLICY, { "patch", "", "namespaces" } },
    { CAUSE_POLICY, { "create", "", "secrets" } },
    { CAUSE_POLICY, { "create", "", "configmaps" } },
    { CAUSE_POLICY, { "patch", "storage.k8s.io", "storageclasses" }, true },
    { CAUSE_POLICY, { "patch", ADMISSION_GROUP, "validatingwebhookconfigurations" }, true },
    { CAUSE_POLICY, { "delete", ADMISSION_GROUP, "validatingwebhookconfigurations" }, true },
    { CAUSE_MISSING, { "create", "", "serviceaccounts" } },
    { CAUSE_MISSING, { "create", RBAC_GROUP, "roles" } },
    { CAUSE_MISSING, { "create", "", "namespaces" }, true },
    { CAUSE_MISSING, { "create", "scheduling.k8s.io", "priorityclasses" }, true },
};

struct rights {
    struct right *items;
    size_t count, capacity;
};

static void add_rights_to(struct rights *out, struct arena *arena, struct right object)
{
    static const char *const verbs[] = { "delete", "patch", "update" };
    for (size_t i = 0; i < ARRAY_LENGTH(verbs); i++) {
        object.verb = verbs[i];
        vector_push(arena, out, object);
    }
}

/* Any one of them is enough. */
static struct rights rights_that_mend(struct arena *arena, const struct refusal *refusal)
{
    const struct kube_ref *ref = &refusal->step->resource->ref;
    const char *group = arena_string(arena, group_of(ref->type->api_version)), *plural = ref->type->plural;
    enum cause cause = refusal->cause;
    struct rights rights = { 0 };
    if (cause != CAUSE_MANIFEST && cause != CAUSE_RIGHTS)
        add_rights_to(&rights, arena, (struct right){ NULL, group, plural, ref->namespace, ref->name });
    /* A custom resource is judged by its CRD. */
    if (!group_is_built_in(text_of(group)) && cause != CAUSE_CONFLICT && cause != CAUSE_RIGHTS)
        add_rights_to(&rights, arena,
                      (struct right){ NULL, "apiextensions.k8s.io", kube_definitions.plural, NULL,
                                      arena_printf(arena, "%s.%s", plural, group) });
    for (size_t i = 0; i < ARRAY_LENGTH(remedies); i++) {
        struct right right = remedies[i].right;
        right.namespace = remedies[i].is_cluster_wide ? NULL : ref->namespace;
        if (remedies[i].cause == cause)
            vector_push(arena, &rights, right);
    }
    return rights;
}

/* By the time of a post-hook, the release's own workloads have had their say too. So may its Jobs by the time of an
 * object that has needs. */
static bool runs_pods_before(const struct step *earlier, const struct step *step)
{
    bool runs = earlier->action == ACTION_RUN || earlier->action == ACTION_SETTLE;
    if (earlier->action == ACTION_APPLY)
        runs = step->resource->hook || (step->resource->needs.count && resource_is_task(earlier->resource));
    return runs && earlier->resource != step->resource && resource_pod_spec(earlier->resource);
}

struct mender find_mender(struct checker *checker, const struct refusal *refusal)
{
    const struct step *step = refusal->step;
    struct mender best = { 0 };
    if (!step->resource || !step->resource->ref.type)
        return best;
    struct rights rights = rights_that_mend(checker->arena, refusal);
    for (size_t i = 0; i < step->index; i++) {
        const struct step *earlier = checker->plan->steps.items[i];
        for (size_t r = 0; r < rights.count && runs_pods_before(earlier, step); r++) {
            enum permission permission = permission_of_pods(checker, earlier, &rights.items[r]);
            if (permission == PERMISSION_GRANTED)
                return (struct mender){ earlier, permission };
            /* A user who lacks a right mostly lacks the right to ask too, and would never be told in time. */
            if (permission == PERMISSION_UNKNOWN && !best.step && refusal->cause != CAUSE_RIGHTS)
                best = (struct mender){ earlier, permission };
        }
    }
    return best;
}
