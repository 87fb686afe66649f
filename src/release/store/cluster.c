#include "release/store/cluster.h"

#include "base/memory.h"

static int choose_record_type(const struct kube_type **out, const char *driver, struct error **error)
{
    if (string_equal(driver, "") || string_equal(driver, "secret") || string_equal(driver, "secrets"))
        *out = &kube_secrets;
    else if (string_equal(driver, "configmap") || string_equal(driver, "configmaps"))
        *out = &kube_config_maps;
    else
        return error_set(error, "HELM_DRIVER=%s is not supported: use secret or configmap", driver);
    return 0;
}

int cluster_open(struct cluster *out, struct arena *arena, struct loop *loop, const struct kube_options *options,
                 const char *driver, const struct warnings *warnings, struct error **error)
{
    *out = (struct cluster){ 0 };
    if (choose_record_type(&out->record_type, driver, error) < 0 ||
        kube_client_open(&out->client, loop, options, warnings, error) < 0)
        return -1;
    out->namespace = kube_namespace(arena, options);
    return 0;
}

void cluster_close(struct cluster *cluster)
{
    if (cluster->discovery)
        kube_discovery_free(cluster->discovery);
    if (cluster->client)
        kube_client_free(cluster->client);
    *cluster = (struct cluster){ 0 };
}

struct kube_discovery *cluster_discovery(struct cluster *cluster)
{
    if (!cluster->discovery)
        cluster->discovery = kube_discovery_new(cluster->client);
    return cluster->discovery;
}

int cluster_capabilities(struct render_capabilities *capabilities, struct arena *arena, struct cluster *cluster,
                         struct error **error)
{
    struct kube_server_version version;
    struct strings served = { 0 };
    if (kube_discovery_version(&version, cluster_discovery(cluster), error) < 0 ||
        kube_discovery_api_versions(&served, cluster_discovery(cluster), error) < 0)
        return -1;
    vector_each(api_version, &served)
        vector_push(arena, &capabilities->api_versions, *api_version);
    capabilities->kube_version = version.git_version;
    capabilities->major = version.major;
    capabilities->minor = version.minor;
    capabilities->from_cluster = true;
    return 0;
}

static int find(struct value *out, struct arena *arena, const char *api_version, const char *kind,
                const char *namespace, const char *name, void *context, struct error **error)
{
    struct cluster *cluster = context;
    struct kube_request request = { *name ? KUBE_GET : KUBE_LIST,
                                    { NULL, *namespace ? namespace : NULL, *name ? name : NULL } };
    if (kube_discovery_find(&request.ref.type, cluster_discovery(cluster), api_version, kind, error) < 0)
        return -1;

    /* An object that needs a namespace cannot be found without one. */
    bool findable = !request.ref.type->namespaced || request.ref.namespace || !request.ref.name;
    cleanup_object json_object *object = NULL;
    cleanup_error struct error *failure = NULL;
    if (findable && kube_call(&object, cluster->client, &request, &failure) < 0 && !error_is(failure, ERROR_NOT_FOUND))
        return error_take(error, &failure);
    *out = object ? object_to_value(arena, object) : value_map(map_new(arena));
    return 0;
}

struct render_lookup cluster_lookup(struct cluster *cluster)
{
    return (struct render_lookup){ find, cluster };
}

json_object *cluster_new_object(struct kube_ref ref)
{
    json_object *object = must_allocate(json_object_new_object());
    object_set_string(object, "apiVersion", ref.type->api_version);
    object_set_string(object, "kind", ref.type->kind);
    object_set_string(object, "metadata.name", ref.name);
    if (ref.type->namespaced)
        object_set_string(object, "metadata.namespace", ref.namespace);
    return object;
}
