/* --create-namespace. */
#include "release/prepare/prepare.h"

#include "release/objects/ownership.h"

/* The release's own namespace, if the chart holds it; otherwise NULL. */
static struct resource *namespace_in(const struct plan *plan)
{
    vector_each(phase, &plan->phases) {
        vector_each(step, &phase->steps) {
            if (phase->kind == PHASE_APPLY && resource_is_namespace(step->resource, plan->release->namespace))
                return step->resource;
        }
    }
    return NULL;
}

int operation_create_namespace(struct operation *operation, struct error **error)
{
    const char *name = operation->cluster->namespace;
    if (!operation->options->create_namespace)
        return error_set_code(error, ERROR_NOT_FOUND,
                              "namespaces \"%s\" not found; create it, or add --create-namespace", name);

    struct kube_ref ref = { &kube_namespaces, NULL, name };
    cleanup_object json_object *namespace = cluster_new_object(ref), *created = NULL;
    object_set_label(namespace, "name", name);
    /* Unmarked, the chart's own Namespace would be refused as somebody else's by a run that resumes this one. */
    struct resource *own = namespace_in(operation->plan);
    if (own)
        ownership_mark(namespace, operation->release);

    cleanup_error struct error *failure = NULL;
    kube_call(&created, operation->cluster->client, &(struct kube_request){ KUBE_CREATE, ref, namespace }, &failure);
    if (own && created)
        resource_set_live(own, created);

    /* A user with rights in one namespace may not create it, and need not. */
    bool harmless =
        error_is(failure, ERROR_CONFLICT) || (error_is(failure, ERROR_FORBIDDEN) && !operation->namespace_missing);
    return failure && !harmless ? error_take(error, &failure) : 0;
}
