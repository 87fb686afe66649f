#include "release/objects/inventory.h"

#include "ready/ready.h"
#include "release/objects/locate.h"
#include "secrets/conceal.h"

#define RELATED_PODS "v1/Pod(related)"

struct entry {
    const char *heading;
    struct kube_request request;
    json_object *found;
    struct error *error;
};

struct entries {
    struct entry *items;
    size_t count, capacity;
};

static const char *heading_of(struct arena *arena, const struct kube_type *type)
{
    const char *slash = strchr(type->api_version, '/');
    return arena_printf(arena, "%s/%s", slash ? slash + 1 : type->api_version, type->kind);
}

/* As in Helm, a Job that leaves its selector to the server shows no pods. */
static const char *pod_selector_of(struct arena *arena, json_object *object)
{
    return object_get(object, "spec.selector") ? ready_needs(arena, &(struct ready_input){ object }).pod_selector
                                               : NULL;
}

static struct entries list_entries(struct arena *arena, const struct resources *resources)
{
    struct entries entries = { 0 };
    vector_each(each, resources) {
        struct kube_ref ref = (*each)->ref;
        if (!ref.type || !ref.name || !*ref.name)
            continue;
        vector_push(arena, &entries, (struct entry){ heading_of(arena, ref.type), { KUBE_GET, ref } });

        const char *selector = pod_selector_of(arena, (*each)->object);
        if (selector)
            vector_push(
                arena, &entries,
                (struct entry){ RELATED_PODS, { KUBE_LIST, { &kube_pods, ref.namespace }, .labels = selector } });
    }
    return entries;
}

static void on_reply(struct kube_reply *reply, void *context)
{
    struct entry *entry = context;
    entry->found = json_object_get(reply->object);
    if (reply->status != 404)
        entry->error = steal_pointer(&reply->error);
}

static void read_entries(struct entries *entries, struct kube_client *client, enum inventory_form form)
{
    struct kube_batch batch = { 0 };
    vector_each(entry, entries) {
        struct kube_request request = entry->request;
        request.as_table = form == INVENTORY_TABLES;
        request.batch = &batch;
        request.done = on_reply;
        request.context = entry;
        kube_send(client, &request);
    }
    kube_batch_wait(client, &batch);
}

static void hide_values(json_object *secret)
{
    cleanup_arena struct arena *arena = arena_new();
    struct mask *mask = mask_new(arena);
    mask_add_secret(mask, secret);
    /* Other tools keep copies of the object in annotations too. Its name and labels are no secret, even if a value
     * happens to be the same. */
    conceal_change(NULL, object_get_map(secret, "metadata.annotations"), mask);
    conceal_change(NULL, secret, NULL);
}

static void file_entry(json_object *inventory, struct entry *entry)
{
    if (object_is(entry->found, "", "Secret"))
        hide_values(entry->found);
    if (!object_member(inventory, entry->heading))
        json_object_object_add(inventory, entry->heading, json_object_new_array());
    json_object_array_add(object_member(inventory, entry->heading), json_object_get(entry->found));
}

/* Pods follow their workload's entry. They are shown if it exists, and once. */
static bool is_shown(const struct entry *entry, struct table *selectors, struct arena *arena)
{
    const struct kube_request *request = &entry->request;
    if (request->verb != KUBE_LIST)
        return true;
    struct text key = text_of(arena_printf(arena, "%s %s", request->ref.namespace, request->labels));
    if (!entry[-1].found || table_get(selectors, key))
        return false;
    table_set(arena, selectors, key, entry[-1].found);
    return true;
}

int inventory_take(json_object **out, struct arena *arena, struct cluster *cluster, const struct revision *revision,
                   enum inventory_form form, const struct warnings *warnings, struct error **error)
{
    struct resources resources = { 0 };
    if (resources_read(&resources, arena, revision->manifest, "the stored manifest", error) < 0 ||
        resources_map(&resources, arena, cluster, NULL, MAP_STORED, error) < 0)
        return -1;
    struct entries entries = list_entries(arena, &resources);
    read_entries(&entries, cluster->client, form);

    *out = object_keep(arena, json_object_new_object());
    struct table selectors = { 0 };
    vector_each(entry, &entries) {
        cleanup_error struct error *failure = entry->error;
        object_keep(arena, entry->found);
        if (!is_shown(entry, &selectors, arena))
            continue;
        if (failure)
            warnings_add(warnings, "%s", failure->message);
        else if (entry->found)
            file_entry(*out, entry);
    }
    return 0;
}
