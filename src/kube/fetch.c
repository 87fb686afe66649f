#include "kube/fetch.h"

#include "base/table.h"

/* Fewer GETs than this, sent together, cost about as much as a list, which makes the server read unrelated objects. */
#define FEWEST_TO_LIST 24
/* A list stops at this many items for each one that is wanted. Names alone are cheap. */
#define OBJECTS_PER_FETCH 2
#define NAMES_PER_FETCH 4

/* The fetches of one type and namespace that are all expected, or all not. */
struct group {
    struct kube_client *client;
    struct kube_batch *batch;
    VECTOR(struct kube_fetch *) fetches;
    bool expected, filtered;
};

static void on_object(struct kube_reply *reply, void *context)
{
    struct kube_fetch *fetch = context;
    fetch->object = json_object_get(reply->object);
    if (reply->status != 404)
        fetch->error = steal_pointer(&reply->error);
}

static void get_one(const struct group *group, struct kube_fetch *fetch)
{
    struct kube_request request = {
        .verb = KUBE_GET, .ref = fetch->ref, .batch = group->batch, .done = on_object, .context = fetch
    };
    kube_send(group->client, &request);
}

/* Whatever the list leaves in doubt is asked for by name. */
static void on_list(struct kube_reply *reply, void *context)
{
    struct group *group = context;
    cleanup_arena struct arena *arena = arena_new();
    struct table listed = { 0 };
    array_each(item, object_get(reply->object, "items"))
        table_set(arena, &listed, text_of(object_name(item)), item);

    bool is_whole = reply->object && !group->filtered && !*object_get_string(reply->object, "metadata.continue", "");
    vector_each(fetch, &group->fetches) {
        json_object *item = table_get(&listed, text_of((*fetch)->ref.name));
        if (item && group->expected)
            (*fetch)->object = json_object_get(item);
        else if (item || !is_whole)
            get_one(group, *fetch);
    }
}

static void fetch_group(struct group *group, const char *labels)
{
    const struct kube_ref *first = &group->fetches.items[0]->ref;
    if (group->fetches.count < FEWEST_TO_LIST || (first->type->namespaced && !first->namespace)) {
        vector_each(fetch, &group->fetches)
            get_one(group, *fetch);
        return;
    }
    group->filtered = group->expected && labels;
    struct kube_request request = {
        .verb = KUBE_LIST,
        .ref = { first->type, first->namespace },
        .labels = group->filtered ? labels : NULL,
        .limit = group->fetches.count * (group->expected ? OBJECTS_PER_FETCH : NAMES_PER_FETCH),
        .metadata_only = !group->expected,
        .batch = group->batch,
        .done = on_list,
        .context = group,
    };
    kube_send(group->client, &request);
}

static struct text group_key(struct arena *arena, const struct kube_fetch *fetch)
{
    const struct kube_ref *ref = &fetch->ref;
    const char *namespace = ref->type->namespaced && ref->namespace ? ref->namespace : "";
    return text_of(
        arena_printf(arena, "%d %s %s %s", fetch->expected, ref->type->api_version, ref->type->plural, namespace));
}

void kube_fetch_all(struct kube_client *client, struct kube_fetch *fetches, size_t count, const char *labels)
{
    cleanup_arena struct arena *arena = arena_new();
    struct kube_batch batch = { 0 };
    struct table by_key = { 0 };
    VECTOR(struct group *) groups = { 0 };

    for (size_t i = 0; i < count; i++) {
        struct text key = group_key(arena, &fetches[i]);
        struct group *group = table_get(&by_key, key);
        if (!group) {
            group = arena_make(arena, struct group);
            *group = (struct group){ .client = client, .batch = &batch, .expected = fetches[i].expected };
            table_set(arena, &by_key, key, group);
            vector_push(arena, &groups, group);
        }
        vector_push(arena, &group->fetches, &fetches[i]);
    }
    vector_each(group, &groups)
        fetch_group(*group, labels);
    kube_batch_wait(client, &batch);
}
