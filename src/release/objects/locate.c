#include "release/objects/locate.h"

#include "kube/fetch.h"
#include "release/objects/ownership.h"

static int find_type(struct resource *resource, struct cluster *cluster, const struct definitions *definitions,
                     enum mapping mapping, struct error **error)
{
    struct kube_discovery *discovery = cluster_discovery(cluster);
    const char *api_version = object_get_string(resource->object, "apiVersion", "");
    const char *kind = object_kind(resource->object);
    cleanup_error struct error *failure = NULL;
    resource->awaits_definition = false;
    if (kube_discovery_find(&resource->ref.type, discovery, api_version, kind, &failure) == 0)
        return 0;
    if (!error_is(failure, ERROR_NOT_FOUND))
        return error_take(error, &failure);

    resource->ref.type = definitions_find(definitions, api_version, kind);
    resource->awaits_definition = resource->ref.type != NULL;
    if (resource->ref.type || mapping == MAP_LENIENT)
        return 0;

    const struct kube_type *other = NULL;
    kube_discovery_find_preferred(&other, discovery, object_group(resource->object), kind, NULL);
    if (mapping == MAP_STORED) {
        resource->ref.type = other;
        return 0;
    }
    error_set_code(error, ERROR_NOT_FOUND, "no matches for kind \"%s\" in version \"%s\"", kind, api_version);
    return other ? error_add(error, "; this cluster serves it as %s", other->api_version)
                 : error_add(error, "; check the spelling, or install its CRD first");
}

int resources_map(const struct resources *resources, struct arena *arena, struct cluster *cluster,
                  const struct definitions *definitions, enum mapping mapping, struct error **error)
{
    vector_each(each, resources) {
        struct resource *resource = *each;
        if (find_type(resource, cluster, definitions, mapping, error) < 0)
            return error_wrap(error, "%s: %s", resource->path, resource_label(resource).text);

        const char *written = object_namespace(resource->object);
        bool namespaced = !resource->ref.type || resource->ref.type->namespaced;
        resource->ref.namespace = !namespaced ? NULL : *written ? arena_strdup(arena, written) : cluster->namespace;
        resource_set_name(resource, arena, arena_strdup(arena, object_name(resource->object)));
    }
    return 0;
}

/* Where the object can be read today. An instance of a version that is still to be defined may exist in another. */
static struct kube_ref readable_ref(const struct resource *resource, struct cluster *cluster)
{
    struct kube_ref ref = resource->ref;
    if (resource->awaits_definition &&
        kube_discovery_find_preferred(&ref.type, cluster_discovery(cluster), object_group(resource->object),
                                      object_kind(resource->object), NULL) < 0)
        ref.type = NULL;
    return ref;
}

struct arrivals {
    struct kube_fetch *fetches;
    struct resources resources; /* by the same index */
    const struct resource *last;
};

static void on_arrival(struct kube_fetch *fetch, json_object *object)
{
    struct arrivals *arrivals = fetch->context;
    struct resource *resource = arrivals->resources.items[fetch - arrivals->fetches];
    if (arrivals->last)
        object_share_metadata(object, arrivals->last->live);
    resource_set_live(resource, object);
    arrivals->last = resource;
}

int resources_fetch(const struct resources *resources, struct cluster *cluster, bool expected, struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct kube_fetch *fetches = arena_calloc(scratch, resources->count, sizeof *fetches);
    struct arrivals arrivals = { fetches };
    struct resources *readable = &arrivals.resources;
    vector_each(each, resources) {
        struct kube_ref ref = readable_ref(*each, cluster);
        resource_set_live(*each, NULL);
        if (!ref.type || !*ref.name)
            continue;
        /* A hook has no label to be listed by. */
        fetches[readable->count] = (struct kube_fetch){ ref, expected && !(*each)->hook, on_arrival, &arrivals };
        vector_push(scratch, readable, *each);
    }

    kube_fetch_all(cluster->client, fetches, readable->count, OWNERSHIP_SELECTOR);
    cleanup_error struct error *worst = NULL;
    for (size_t i = 0; i < readable->count; i++) {
        if (!fetches[i].error)
            continue;
        readable->items[i]->presence = PRESENCE_UNREADABLE;
        if (error_is(worst, ERROR_FORBIDDEN) && !error_is(fetches[i].error, ERROR_FORBIDDEN))
            error_clear(&worst);
        if (!worst)
            worst = steal_pointer(&fetches[i].error);
        error_free(fetches[i].error);
    }
    return worst ? error_take(error, &worst) : 0;
}
