#include "release/objects/references.h"

#include "base/memory.h"
#include "value/compare.h"

#define RBAC_GROUP "rbac.authorization.k8s.io"
#define STORAGE_GROUP "storage.k8s.io"

/* Where an item of a list names an object: the path of the reference, and in that the field with the name. */
struct mention {
    const char *path, *name, *kind;
};

static const struct mention in_volumes[] = {
    { "secret", "secretName", "Secret" },
    { "secret", "name", "Secret" }, /* in a projected volume */
    { "csi.nodePublishSecretRef", "name", "Secret" },
    { "azureFile", "secretName", "Secret" },
    { "cephfs.secretRef", "name", "Secret" },
    { "cinder.secretRef", "name", "Secret" },
    { "flexVolume.secretRef", "name", "Secret" },
    { "iscsi.secretRef", "name", "Secret" },
    { "rbd.secretRef", "name", "Secret" },
    { "configMap", "name", "ConfigMap" },
    { "persistentVolumeClaim", "claimName", "PersistentVolumeClaim" },
    { 0 },
};

static const struct mention in_environments[] = {
    { "secretRef", "name", "Secret" },
    { "configMapRef", "name", "ConfigMap" },
    { "valueFrom.secretKeyRef", "name", "Secret" },
    { "valueFrom.configMapKeyRef", "name", "ConfigMap" },
    { 0 },
};

struct search {
    struct arena *arena;
    const char *namespace;
    struct references found;
};

static void note(struct search *search, enum reference_kind how, const char *group, const char *kind,
                 const char *namespace, const char *name)
{
    if (name && *name)
        vector_push(search->arena, &search->found,
                    (struct reference){ resource_key(search->arena, text_of(group), kind, namespace, name), how });
}

static void note_mentions(struct search *search, json_object *list, const struct mention *mentions)
{
    array_each(item, list) {
        for (const struct mention *mention = mentions; mention->path; mention++) {
            json_object *source = object_get(item, mention->path);
            note(search, object_get_bool(source, "optional", false) ? REFERENCE_USE : REFERENCE_START, "",
                 mention->kind, search->namespace, object_get_string(source, mention->name, NULL));
        }
    }
}

static void note_claim(struct search *search, json_object *claim)
{
    note(search, REFERENCE_START, STORAGE_GROUP, "StorageClass", NULL,
         object_get_string(claim, "spec.storageClassName", NULL));
    note(search, REFERENCE_START, "", "PersistentVolume", NULL, object_get_string(claim, "spec.volumeName", NULL));
}

static void note_pull_secrets(struct search *search, json_object *holder)
{
    /* The image may be public, or on the node already. */
    array_each(secret, object_get(holder, "imagePullSecrets"))
        note(search, REFERENCE_USE, "", "Secret", search->namespace, object_get_string(secret, "name", NULL));
}

static void note_pods(struct search *search, json_object *object)
{
    static const char *const container_lists[] = { "initContainers", "containers" };
    json_object *spec = object_get(object_pod_template(object), "spec");
    enum reference_kind how = object_is(object, "", "Pod") ? REFERENCE_ADMISSION : REFERENCE_START;
    const char *account = object_service_account(object);
    note(search, string_equal(account, "default") ? REFERENCE_USE : how, "", "ServiceAccount", search->namespace,
         account);
    note(search, how, "scheduling.k8s.io", "PriorityClass", NULL, object_get_string(spec, "priorityClassName", NULL));
    note(search, how, "node.k8s.io", "RuntimeClass", NULL, object_get_string(spec, "runtimeClassName", NULL));

    note_mentions(search, object_get(spec, "volumes"), in_volumes);
    array_each(volume, object_get(spec, "volumes")) {
        note_mentions(search, object_get(volume, "projected.sources"), in_volumes);
        note_claim(search, object_get(volume, "ephemeral.volumeClaimTemplate"));
    }
    for (size_t i = 0; i < ARRAY_LENGTH(container_lists); i++) {
        array_each(container, object_get(spec, container_lists[i])) {
            note_mentions(search, object_get(container, "env"), in_environments);
            note_mentions(search, object_get(container, "envFrom"), in_environments);
        }
    }
    note_pull_secrets(search, spec);
    array_each(claim, object_get(object, "spec.volumeClaimTemplates"))
        note_claim(search, claim);
}

static bool is_binding(json_object *object)
{
    return object_is(object, RBAC_GROUP, "RoleBinding") || object_is(object, RBAC_GROUP, "ClusterRoleBinding");
}

struct references references_of(struct arena *arena, json_object *object, const char *namespace)
{
    struct search search = { arena, namespace };
    note(&search, REFERENCE_ADMISSION, "", "Namespace", NULL, namespace);
    if (object_pod_template(object)) {
        note_pods(&search, object);
    } else if (object_is(object, "", "PersistentVolumeClaim")) {
        note_claim(&search, object);
    } else if (object_is(object, "", "ServiceAccount")) {
        note_pull_secrets(&search, object);
    } else if (is_binding(object)) {
        const char *kind = object_get_string(object, "roleRef.kind", "");
        note(&search, REFERENCE_USE, RBAC_GROUP, kind, string_equal(kind, "Role") ? namespace : NULL,
             object_get_string(object, "roleRef.name", NULL));
    } else if (object_is(object, "networking.k8s.io", "Ingress")) {
        note(&search, REFERENCE_START, "networking.k8s.io", "IngressClass", NULL,
             object_get_string(object, "spec.ingressClassName", NULL));
    } else if (object_is(object, "apiregistration.k8s.io", "APIService")) {
        note(&search, REFERENCE_START, "", "Service", object_get_string(object, "spec.service.namespace", ""),
             object_get_string(object, "spec.service.name", NULL));
    }
    return search.found;
}

json_object *object_pod_template(json_object *object)
{
    static const char *const paths[] = { "spec.template", "spec.jobTemplate.spec.template" };
    if (object_is(object, "", "Pod"))
        return object;
    for (size_t i = 0; i < ARRAY_LENGTH(paths); i++) {
        json_object *template = object_get(object, paths[i]);
        if (object_get_array(template, "spec.containers"))
            return template;
    }
    return NULL;
}

const char *object_service_account(json_object *object)
{
    json_object *spec = object_get(object_pod_template(object), "spec");
    const char *account = object_get_string(spec, "serviceAccountName", "");
    account = *account ? account : object_get_string(spec, "serviceAccount", "");
    return *account ? account : "default";
}

bool binding_covers(json_object *binding, const char *home, const char *namespace, const char *account)
{
    cleanup_free char *user = xprintf("system:serviceaccount:%s:%s", namespace, account);
    cleanup_free char *group = xprintf("system:serviceaccounts:%s", namespace);
    array_each(subject, object_get(binding, "subjects")) {
        const char *name = object_get_string(subject, "name", "");
        if (string_equal(object_kind(subject), "ServiceAccount")
                ? string_equal(name, account) && string_equal(object_get_string(subject, "namespace", home), namespace)
                : string_equal(name, user) || string_equal(name, group) ||
                      string_equal(name, "system:serviceaccounts") || string_equal(name, "system:authenticated"))
            return true;
    }
    return false;
}

static struct resources *shelf(struct table *table, struct arena *arena, const char *key)
{
    struct resources *resources = table_get(table, text_of(key));
    if (!resources) {
        resources = arena_make(arena, struct resources);
        table_set(arena, table, text_of(key), resources);
    }
    return resources;
}

static const char *label_pair(struct arena *arena, const char *key, json_object *value)
{
    return arena_printf(arena, "%s=%.*s", key, TEXT_ARG(object_text(value)));
}

/* Any of its labels would find it. The one that the fewest others go by leaves the fewest to compare. */
static void add_service(struct roster *roster, struct arena *arena, struct resource *service)
{
    json_object *selector = object_get_map(service->object, "spec.selector");
    struct resources *emptiest = NULL;
    if (!selector)
        return;
    json_object_object_foreach(selector, key, value) {
        struct resources *others = shelf(&roster->services, arena, label_pair(arena, key, value));
        emptiest = !emptiest || others->count < emptiest->count ? others : emptiest;
    }
    if (emptiest)
        vector_push(arena, emptiest, service);
}

static void add_binding(struct roster *roster, struct arena *arena, struct resource *binding)
{
    array_each(subject, object_get(binding->object, "subjects")) {
        struct resources *others = shelf(&roster->bindings, arena, object_get_string(subject, "name", ""));
        vector_push(arena, others, binding);
    }
}

void roster_add(struct roster *roster, struct arena *arena, const struct resources *resources)
{
    vector_each(each, resources) {
        json_object *object = (*each)->object;
        table_set(arena, &roster->by_key, text_of((*each)->key), *each);
        if (resource_is_definition(*each))
            table_set(arena, &roster->definitions,
                      text_of(arena_printf(arena, "%s/%s", object_get_string(object, "spec.group", ""),
                                           object_get_string(object, "spec.names.kind", ""))),
                      *each);
        else if (is_binding(object))
            add_binding(roster, arena, *each);
        else if (object_is(object, "", "Service"))
            add_service(roster, arena, *each);
        else if (object_is(object, "", "PersistentVolume"))
            vector_push(arena, &roster->volumes, *each);
    }
}

struct resource *roster_find(const struct roster *roster, const char *key)
{
    return table_get(&roster->by_key, text_of(key));
}

static struct resource *roster_find_definition(const struct roster *roster, const struct resource *resource)
{
    return table_get(&roster->definitions, resource_group_and_kind(resource));
}

static void add_found(struct resources *out, struct arena *arena, struct resource *resource)
{
    if (resource)
        vector_push(arena, out, resource);
}

void roster_add_preconditions(struct resources *out, struct arena *arena, const struct roster *roster,
                              const struct resource *resource)
{
    struct references references = references_of(arena, resource->object, resource->ref.namespace);
    vector_each(reference, &references) {
        if (reference->kind == REFERENCE_ADMISSION && !string_equal(reference->key, resource->key))
            add_found(out, arena, roster_find(roster, reference->key));
    }
    add_found(out, arena, roster_find_definition(roster, resource));
}

static void add_volumes(struct resources *out, struct arena *arena, const struct roster *roster, json_object *claim)
{
    const char *class = object_get_string(claim, "spec.storageClassName", NULL);
    vector_each(each, &roster->volumes) {
        const char *reserved = object_get_string((*each)->object, "spec.claimRef.name", NULL);
        if (reserved ? string_equal(reserved, object_name(claim))
                     : class && string_equal(class, object_get_string((*each)->object, "spec.storageClassName", "")))
            vector_push(arena, out, *each);
    }
}

static void add_bindings(struct resources *out, struct arena *arena, const struct roster *roster, const char *namespace,
                         const char *account)
{
    const char *subjects[] = { account, arena_printf(arena, "system:serviceaccount:%s:%s", namespace, account),
                               arena_printf(arena, "system:serviceaccounts:%s", namespace), "system:serviceaccounts",
                               "system:authenticated" };
    for (size_t i = 0; i < ARRAY_LENGTH(subjects); i++) {
        const struct resources *bindings = table_get(&roster->bindings, text_of(subjects[i]));
        for (size_t j = 0; bindings && j < bindings->count; j++) {
            struct resource *binding = bindings->items[j];
            if (binding_covers(binding->object, binding->ref.namespace, namespace, account))
                vector_push(arena, out, binding);
        }
    }
}

void roster_add_support(struct resources *out, struct arena *arena, const struct roster *roster, json_object *object,
                        const char *namespace)
{
    struct references references = references_of(arena, object, namespace);
    vector_each(reference, &references)
        add_found(out, arena, roster_find(roster, reference->key));
    if (object_is(object, "", "PersistentVolumeClaim"))
        add_volumes(out, arena, roster, object);
    array_each(claim, object_get(object, "spec.volumeClaimTemplates"))
        add_volumes(out, arena, roster, claim);
    if (object_is(object, "", "ServiceAccount"))
        add_bindings(out, arena, roster, namespace, object_name(object));
    else if (object_pod_template(object))
        add_bindings(out, arena, roster, namespace, object_service_account(object));
}

void roster_add_services(struct resources *out, struct arena *arena, const struct roster *roster,
                         const struct resource *resource)
{
    json_object *labels = object_get_map(object_pod_template(resource->object), "metadata.labels");
    if (!labels)
        return;
    json_object_object_foreach(labels, key, value) {
        const struct resources *services = table_get(&roster->services, text_of(label_pair(arena, key, value)));
        for (size_t i = 0; services && i < services->count; i++) {
            struct resource *service = services->items[i];
            if (compare_holds(labels, object_get(service->object, "spec.selector")) &&
                string_equal(service->ref.namespace, resource->ref.namespace))
                vector_push(arena, out, service);
        }
    }
}
