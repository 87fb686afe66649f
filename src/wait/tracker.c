#include "wait/tracker.h"

#include "base/table.h"
#include "wait/selector.h"

/* How many objects of one kind and namespace get a watch each. Sharing without a selector brings in unrelated objects,
 * so it is put off for longer. */
#define MOST_ALONE 4
#define MOST_ALONE_WITHOUT_LABELS 32

/* Objects of one kind and namespace that were dispatched together. */
struct tracker_group {
    struct tracker *tracker;
    VECTOR(struct tracked *) members;
    struct table by_name;
    struct kube_watch *watch;
    const char *labels;
    size_t sharing;
};

struct tracker {
    struct arena *arena;
    struct kube_client *client;
    const char *labels;
    VECTOR(struct tracker_group *) collected;
    struct table collected_by_key;
};

struct tracker *tracker_new(struct arena *arena, struct kube_client *client, const char *labels)
{
    struct tracker *tracker = arena_make(arena, struct tracker);
    *tracker = (struct tracker){ .arena = arena, .client = client, .labels = arena_strdup(arena, labels) };
    return tracker;
}

static void tell(struct tracked *tracked, enum kube_change change, json_object *object, const struct error *error)
{
    tracked->heard = true;
    tracked->known = NULL;
    tracked->notify(change, object, error, tracked->context);
}

static void on_own_change(enum kube_change change, json_object *object, const struct error *error, void *context)
{
    struct tracked *tracked = context;
    if (change != KUBE_SYNCED)
        tell(tracked, change, object, error);
    else if (!tracked->heard && !tracked->known)
        tell(tracked, KUBE_REMOVED, NULL, NULL);
}

static void leave_group(struct tracked *tracked)
{
    struct tracker_group *group = steal_pointer(&tracked->group);
    if (group && --group->sharing == 0)
        kube_watch_stop(steal_pointer(&group->watch));
}

static void watch_alone(struct tracker *tracker, struct tracked *tracked)
{
    leave_group(tracked);
    tracked->heard = false;
    struct kube_watch_request request = {
        .ref = tracked->ref, .known = tracked->known, .notify = on_own_change, .context = tracked
    };
    tracked->watch = kube_watch_start(tracker->client, &request);
}

/* An object that a selector does not find may only lack the labels, and a Job may have come and gone since it was
 * read. A watch of its own settles both. */
static void on_missing(struct tracker_group *group, struct tracked *tracked, json_object *last_seen)
{
    bool certain = tracked->leaving || (!group->labels && !tracked->known);
    if (certain)
        tell(tracked, KUBE_REMOVED, last_seen, NULL);
    else
        watch_alone(group->tracker, tracked);
}

static void on_shared_change(enum kube_change change, json_object *object, UNUSED const struct error *error,
                             void *context)
{
    struct tracker_group *group = context;
    if (object) {
        struct tracked *tracked = table_get(&group->by_name, text_of(object_name(object)));
        if (!tracked || !tracked->group)
            return;
        if (change == KUBE_CHANGED)
            tell(tracked, change, object, NULL);
        else
            on_missing(group, tracked, object);
        return;
    }
    vector_each(member, &group->members) {
        if (!(*member)->group)
            continue;
        if (change == KUBE_BROKEN) /* whoever may not list may still be allowed to get */
            watch_alone(group->tracker, *member);
        else if (!(*member)->heard)
            on_missing(group, *member, NULL);
    }
}

static const char *choose_labels(struct tracker *tracker, const struct tracker_group *group)
{
    VECTOR(json_object *) objects = { 0 };
    bool leaving = false;
    vector_each(member, &group->members) {
        vector_push(tracker->arena, &objects, (*member)->active ? (*member)->known : NULL);
        leaving |= (*member)->leaving;
    }
    const char *common = selector_in_common(tracker->arena, objects.items, objects.count);
    return common || leaving ? common : tracker->labels;
}

static void dispatch_group(struct tracker *tracker, struct tracker_group *group)
{
    group->labels = choose_labels(tracker, group);
    bool share = group->members.count > (group->labels ? MOST_ALONE : MOST_ALONE_WITHOUT_LABELS);
    vector_each(member, &group->members) {
        struct tracked *tracked = *member;
        struct text name = text_of(tracked->ref.name);
        if (!tracked->active)
            continue;
        if (share && !table_get(&group->by_name, name)) {
            table_set(tracker->arena, &group->by_name, name, tracked);
            tracked->group = group;
            group->sharing++;
        } else {
            watch_alone(tracker, tracked);
        }
    }
    if (!group->sharing)
        return;
    struct kube_ref first = group->members.items[0]->ref;
    struct kube_watch_request request = {
        .ref = { first.type, first.namespace }, .labels = group->labels, .notify = on_shared_change, .context = group
    };
    group->watch = kube_watch_start(tracker->client, &request);
}

void tracker_add(struct tracker *tracker, struct tracked *tracked)
{
    const struct kube_type *type = tracked->ref.type;
    struct text key = text_of(arena_printf(tracker->arena, "%s %s %s", type->api_version, type->kind,
                                           type->namespaced ? tracked->ref.namespace : ""));
    struct tracker_group *group = table_get(&tracker->collected_by_key, key);
    if (!group) {
        group = arena_make(tracker->arena, struct tracker_group);
        group->tracker = tracker;
        table_set(tracker->arena, &tracker->collected_by_key, key, group);
        vector_push(tracker->arena, &tracker->collected, group);
    }
    vector_push(tracker->arena, &group->members, tracked);
    tracked->active = true;
}

void tracker_dispatch(struct tracker *tracker)
{
    vector_each(group, &tracker->collected)
        dispatch_group(tracker, *group);
    tracker->collected.count = 0;
    tracker->collected_by_key = (struct table){ 0 };
}

void tracker_stop(struct tracked *tracked)
{
    tracked->active = false;
    leave_group(tracked);
    if (tracked->watch)
        kube_watch_stop(steal_pointer(&tracked->watch));
}
