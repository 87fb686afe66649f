#include "wait/evidence.h"

#include "base/table.h"
#include "ready/status.h"
#include "wait/event_feed.h"
#include "wait/label_feed.h"

/* No selector finds the pods that mount a claim. But while it is unbound they are among the few unscheduled ones. */
#define UNSCHEDULED_PODS "status.phase=Pending,spec.nodeName="

static const struct kube_type replica_sets = { "apps/v1", "ReplicaSet", "replicasets", true };
static const struct kube_type storage_classes = { "storage.k8s.io/v1", "StorageClass", "storageclasses", false };

/* A StorageClass or CRD, which is read once for all who need it. */
struct lookup {
    struct gatherer *gatherer;
    struct kube_ref table_of; /* what to ask for as a Table if the object may not be read; no type for nothing */
    VECTOR(struct evidence *) readers;
    json_object *object;
    bool complete;
};

struct gatherer {
    struct arena *arena;
    struct kube_client *client;
    struct warnings warnings;
    struct label_feed *labels;
    struct event_feed *events;
    struct table lookups; /* by kind and name */
    struct kube_batch requests;
    VECTOR(json_object *) lent;
};

/* A pod or ReplicaSet. */
struct part {
    json_object *object; /* NULL once it is gone */
    struct event_topic *events;
};

struct evidence {
    struct gatherer *gatherer;
    struct kube_ref ref;
    struct evidence_listener listener;
    struct subscription pods, replica_sets, claim_users;
    struct lookup *storage_class, *definition;
    struct event_topic *events;
    VECTOR(struct part *) parts;
    struct table parts_by_uid;
    bool closed;
};

static void on_changed(void *context)
{
    struct evidence *evidence = context;
    if (!evidence->closed)
        evidence->listener.changed(evidence->listener.context);
}

struct gatherer *gatherer_new(struct arena *arena, struct kube_client *client, struct warnings warnings)
{
    struct gatherer *gatherer = arena_make(arena, struct gatherer);
    *gatherer = (struct gatherer){ .arena = arena, .client = client, .warnings = warnings };
    gatherer->labels = label_feed_new(arena, client, &gatherer->warnings);
    gatherer->events = event_feed_new(arena, client, &gatherer->warnings, on_changed);
    return gatherer;
}

void gatherer_dispatch(struct gatherer *gatherer)
{
    label_feed_dispatch(gatherer->labels);
}

void gatherer_close(struct gatherer *gatherer)
{
    kube_batch_drop(gatherer->client, &gatherer->requests);
}

static void on_looked_up(struct kube_reply *reply, void *context);

static void send_lookup(struct lookup *lookup, struct kube_ref ref, bool as_table)
{
    struct kube_request request = {
        .verb = KUBE_GET,
        .ref = ref,
        .as_table = as_table,
        .batch = &lookup->gatherer->requests,
        .done = on_looked_up,
        .context = lookup,
    };
    kube_send(lookup->gatherer->client, &request);
}

static void on_looked_up(struct kube_reply *reply, void *context)
{
    struct lookup *lookup = context;
    if (error_is(reply->error, ERROR_FORBIDDEN) && lookup->table_of.type) {
        send_lookup(lookup, lookup->table_of, true);
        lookup->table_of.type = NULL;
        return;
    }
    if (!reply->error && reply->object)
        lookup->object = object_keep(lookup->gatherer->arena, json_object_get(reply->object));
    lookup->complete = true;
    vector_each(reader, &lookup->readers)
        on_changed(*reader);
}

static struct lookup *look_up(struct evidence *evidence, const struct kube_type *type, const char *name)
{
    struct gatherer *gatherer = evidence->gatherer;
    struct text key = text_of(arena_printf(gatherer->arena, "%s %s", type->kind, name));
    struct lookup *lookup = table_get(&gatherer->lookups, key);
    if (!lookup) {
        lookup = arena_make(gatherer->arena, struct lookup);
        lookup->gatherer = gatherer;
        if (type == &kube_definitions)
            lookup->table_of = evidence->ref;
        table_set(gatherer->arena, &gatherer->lookups, key, lookup);
        send_lookup(lookup, (struct kube_ref){ type, NULL, name }, false);
    }
    vector_push(gatherer->arena, &lookup->readers, evidence);
    return lookup;
}

static void drop_events(const struct evidence *evidence, struct event_topic **topic)
{
    if (*topic)
        event_topic_drop(steal_pointer(topic), evidence);
}

static void store_part(struct evidence *evidence, json_object *object, bool gone)
{
    struct arena *arena = evidence->gatherer->arena;
    struct text uid = text_of(object_uid(object));
    struct part *part = table_get(&evidence->parts_by_uid, uid);
    if (!part) {
        part = arena_make(arena, struct part);
        table_set(arena, &evidence->parts_by_uid, arena_text(arena, uid), part);
        vector_push(arena, &evidence->parts, part);
    }
    json_object *before = part->object;
    part->object = gone ? NULL : json_object_get(object);
    json_object_put(before);
    if (gone)
        drop_events(evidence, &part->events);
}

static void on_part(json_object *object, bool gone, void *context)
{
    if (object)
        store_part(context, object, gone);
    on_changed(context);
}

static void on_pod(json_object *pod, bool gone, void *context)
{
    struct evidence *evidence = context;
    if (pod)
        evidence->listener.saw_pod(pod, evidence->listener.context);
    on_part(pod, gone, evidence);
}

struct evidence *evidence_open(struct gatherer *gatherer, struct kube_ref ref, struct evidence_listener listener)
{
    struct evidence *evidence = arena_make(gatherer->arena, struct evidence);
    *evidence = (struct evidence){
        .gatherer = gatherer,
        .ref = ref,
        .listener = listener,
        .pods = { on_pod, evidence },
        .replica_sets = { on_part, evidence },
        .claim_users = { on_part, evidence },
    };
    return evidence;
}

void evidence_close(struct evidence *evidence)
{
    evidence->closed = true;
    subscription_cancel(&evidence->pods);
    subscription_cancel(&evidence->replica_sets);
    subscription_cancel(&evidence->claim_users);
    drop_events(evidence, &evidence->events);
    vector_each(part, &evidence->parts) {
        drop_events(evidence, &(*part)->events);
        json_object_put(steal_pointer(&(*part)->object));
    }
}

static bool is_in_difficulty(json_object *part)
{
    if (!part || object_is_being_deleted(part))
        return false;
    if (string_equal(object_kind(part), replica_sets.kind))
        return object_get_int(part, "status.replicas", 0) < object_get_int(part, "spec.replicas", 0);
    return !string_equal(object_get_string(part, "status.phase", ""), "Succeeded") && !condition_if_true(part, "Ready");
}

static void follow_events(struct evidence *evidence, struct event_topic **topic, json_object *object)
{
    if (!*topic)
        *topic = event_feed_follow(evidence->gatherer->events, object, evidence);
}

static void subscribe(struct evidence *evidence, struct subscription *subscription, const struct kube_type *type,
                      const char *labels, const char *fields)
{
    struct kube_ref collection = { type, evidence->ref.namespace };
    if (!subscription->started)
        label_feed_subscribe(evidence->gatherer->labels, subscription, collection, labels, fields);
}

void evidence_gather(struct evidence *evidence, json_object *object, const struct ready_needs *needs, bool part_events)
{
    if (needs->pod_selector)
        subscribe(evidence, &evidence->pods, &kube_pods, needs->pod_selector, NULL);
    if (needs->pod_selector && needs->replica_sets)
        subscribe(evidence, &evidence->replica_sets, &replica_sets, needs->pod_selector, NULL);
    if (needs->claim_users)
        subscribe(evidence, &evidence->claim_users, &kube_pods, NULL, UNSCHEDULED_PODS);
    if (needs->storage_class && !evidence->storage_class)
        evidence->storage_class = look_up(evidence, &storage_classes, needs->storage_class);
    if (needs->definition && !evidence->definition) {
        const char *name = arena_printf(evidence->gatherer->arena, "%s.%.*s", evidence->ref.type->plural,
                                        TEXT_ARG(object_group(object)));
        evidence->definition = look_up(evidence, &kube_definitions, name);
    }
    if (needs->events)
        follow_events(evidence, &evidence->events, object);
    if (!part_events || !needs->pod_selector)
        return;
    vector_each(part, &evidence->parts) {
        if (is_in_difficulty((*part)->object))
            follow_events(evidence, &(*part)->events, (*part)->object);
        else
            drop_events(evidence, &(*part)->events);
    }
}

static void lend(struct gatherer *gatherer, json_object *object, const struct event_topic *topic)
{
    if (object)
        vector_push(gatherer->arena, &gatherer->lent, object);
    if (topic)
        vector_each(event, &topic->events)
            vector_push(gatherer->arena, &gatherer->lent, *event);
}

void evidence_lend(struct evidence *evidence, struct ready_input *input)
{
    struct gatherer *gatherer = evidence->gatherer;
    gatherer->lent.count = 0;
    lend(gatherer, evidence->storage_class ? evidence->storage_class->object : NULL, NULL);
    lend(gatherer, evidence->definition ? evidence->definition->object : NULL, NULL);
    lend(gatherer, NULL, evidence->events);
    vector_each(part, &evidence->parts)
        lend(gatherer, (*part)->object, (*part)->events);
    input->related = gatherer->lent.items;
    input->related_count = gatherer->lent.count;
}

static bool is_outstanding(const struct subscription *subscription)
{
    return subscription->started && !subscription->complete;
}

static bool is_missing(const struct lookup *lookup)
{
    return lookup && !lookup->complete;
}

bool evidence_is_decisive(const struct evidence *evidence, bool current)
{
    if (current)
        return !is_missing(evidence->definition) && !is_outstanding(&evidence->claim_users);
    return !is_missing(evidence->storage_class) && !is_outstanding(&evidence->replica_sets);
}

static bool has_all_events(const struct evidence *evidence)
{
    vector_each(part, &evidence->parts)
        if ((*part)->events && !event_topic_is_complete((*part)->events))
            return false;
    return !evidence->events || event_topic_is_complete(evidence->events);
}

bool evidence_is_complete(const struct evidence *evidence, bool with_events)
{
    return evidence_is_decisive(evidence, true) && evidence_is_decisive(evidence, false) &&
           !is_outstanding(&evidence->pods) && (!with_events || has_all_events(evidence));
}

bool evidence_knows_pods(const struct evidence *evidence)
{
    return evidence->pods.complete && !evidence->pods.broken;
}
