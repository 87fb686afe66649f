#include "kube/fetch.h"

#include "base/table.h"

/* Fewer GETs than this, sent together, cost about as much as a list, which makes the server read unrelated objects. */
#define FEWEST_TO_LIST 24
/* A list stops at this many items for each one that is wanted. Names alone are cheap. */
#define OBJECTS_PER_FETCH 2
#define NAMES_PER_FETCH 4

struct member {
    struct kube_fetch *fetch;
    struct member *namesake; /* another that asks for the same object */
    bool is_listed;
};

/* The fetches of one type and namespace that are all expected, or all not. */
struct group {
    struct kube_client *client;
    struct kube_batch *batch;
    VECTOR(struct member *) members;
    struct table by_name;
    bool expected, filtered;
};

static void deliver(struct kube_fetch *fetch, json_object *object)
{
    if (fetch->arrived)
        fetch->arrived(fetch, object);
    else
        fetch->object = json_object_get(object);
}

static void on_object(struct kube_reply *reply, void *context)
{
    struct kube_fetch *fetch = context;
    if (reply->status != 404)
        fetch->error = steal_pointer(&reply->error);
    if (reply->object)
        deliver(fetch, reply->object);
}

static void get_one(const struct group *group, struct kube_fetch *fetch)
{
    struct kube_request request = {
        .verb = KUBE_GET, .ref = fetch->ref, .batch = group->batch, .done = on_object, .context = fetch
    };
    kube_send(group->client, &request);
}

static void on_item(json_object *item, void *context)
{
    const struct group *group = context;
    for (struct member *member = table_get(&group->by_name, text_of(object_name(item))); member;
         member = member->namesake) {
        if (group->expected && !member->is_listed)
            deliver(member->fetch, item);
        member->is_listed = true;
    }
}

/* Whatever the list leaves in doubt is asked for by name. */
static void on_list(struct kube_reply *reply, void *context)
{
    const struct group *group = context;
    bool is_whole = reply->object && !group->filtered && !*object_get_string(reply->object, "metadata.continue", "");
    vector_each(member, &group->members)
        if ((*member)->is_listed ? !group->expected : !is_whole)
            get_one(group, (*member)->fetch);
}

static void fetch_group(struct group *group, const char *labels)
{
    const struct kube_ref *first = &group->members.items[0]->fetch->ref;
    if (group->members.count < FEWEST_TO_LIST || (first->type->namespaced && !first->namespace)) {
        vector_each(member, &group->members)
            get_one(group, (*member)->fetch);
        return;
    }
    group->filtered = group->expected && labels;
    struct kube_request request = {
        .verb = KUBE_LIST,
        .ref = { first->type, first->namespace },
        .labels = group->filtered ? labels : NULL,
        .limit = group->members.count * (group->expected ? OBJECTS_PER_FETCH : NAMES_PER_FETCH),
        .metadata_only = !group->expected,
        .each = on_item,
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
        struct member *member = arena_make(arena, struct member);
        *member = (struct member){ &fetches[i], table_get(&group->by_name, text_of(fetches[i].ref.name)) };
        table_set(arena, &group->by_name, text_of(fetches[i].ref.name), member);
        vector_push(arena, &group->members, member);
    }
    vector_each(group, &groups)
        fetch_group(*group, labels);
    kube_batch_wait(client, &batch);
}
