#include "ready/related.h"

#include "ready/status.h"

#define DEPLOYMENT_REVISION "deployment.kubernetes.io/revision"

bool related_next(json_object **item, struct related_cursor *cursor)
{
    while (cursor->position < cursor->input->related_count) {
        *item = cursor->input->related[cursor->position++];
        if (string_equal(object_kind(*item), cursor->kind))
            return true;
    }
    return false;
}

/* Names are reused, so only the UID is proof. Objects written by hand have none, and go by kind and name. */
static bool refers_to(json_object *reference, const char *namespace, json_object *object)
{
    const char *uid = object_get_string(reference, "uid", "");
    if (*uid && *object_uid(object))
        return string_equal(uid, object_uid(object));
    return string_equal(object_get_string(reference, "name", ""), object_name(object)) &&
           string_equal(object_get_string(reference, "kind", ""), object_kind(object)) &&
           string_equal(namespace, object_namespace(object));
}

static bool is_owned_by(json_object *object, json_object *owner)
{
    array_each(reference, object_get(object, "metadata.ownerReferences"))
        if (refers_to(reference, object_namespace(object), owner))
            return true;
    return false;
}

json_object *related_new_replica_set(const struct ready_input *input)
{
    const char *revision = object_annotation(input->object, DEPLOYMENT_REVISION);
    related_each(set, input, "ReplicaSet")
        if (string_equal(object_annotation(set, DEPLOYMENT_REVISION), revision) && is_owned_by(set, input->object))
            return set;
    return NULL;
}

struct pod_set related_newest_pods(const struct ready_input *input)
{
    json_object *object = input->object;
    const char *kind = object_kind(object);

    if (string_equal(kind, "Deployment"))
        return (struct pod_set){ related_new_replica_set(input) };
    if (string_equal(kind, "StatefulSet"))
        return (struct pod_set){ object, "controller-revision-hash",
                                 object_get_string(object, "status.updateRevision", "") };
    if (string_equal(kind, "DaemonSet")) {
        const char *generation = object_annotation(object, "deprecated.daemonset.template.generation");
        json_object *old_field = object_get(object, "spec.templateGeneration");
        return (struct pod_set){ object, "pod-template-generation",
                                 old_field ? json_object_get_string(old_field) : generation };
    }
    return (struct pod_set){ object };
}

bool revision_has_pod(const struct pod_set *revision, json_object *pod)
{
    return revision->owner && is_owned_by(pod, revision->owner) && !object_is_being_deleted(pod) &&
           (!revision->label || string_equal(object_label(pod, revision->label), revision->value));
}

static void add_labels(struct strings *terms, struct arena *arena, json_object *labels)
{
    if (!labels)
        return;
    json_object_object_foreach(labels, key, value)
        if (json_object_is_type(value, json_type_string))
            vector_push(arena, terms, arena_printf(arena, "%s=%s", key, json_object_get_string(value)));
}

static const char *requirement_term(struct arena *arena, json_object *requirement)
{
    const char *key = object_get_string(requirement, "key", "");
    const char *test = object_get_string(requirement, "operator", "");
    if (string_equal(test, "Exists"))
        return key;
    if (string_equal(test, "DoesNotExist"))
        return arena_printf(arena, "!%s", key);

    struct strings values = { 0 };
    array_each(value, object_get(requirement, "values"))
        vector_push(arena, &values, object_get_string(value, "", ""));
    return arena_printf(arena, "%s %s (%s)", key, string_equal(test, "NotIn") ? "notin" : "in",
                        strings_join(arena, &values, ","));
}

const char *related_pod_selector(struct arena *arena, json_object *object)
{
    bool is_plain_map = string_equal(object_kind(object), "ReplicationController");
    struct strings terms = { 0 };

    add_labels(&terms, arena, object_get_map(object, is_plain_map ? "spec.selector" : "spec.selector.matchLabels"));
    array_each(requirement, object_get(object, "spec.selector.matchExpressions"))
        vector_push(arena, &terms, requirement_term(arena, requirement));
    /* The old API versions default the selector to the template's labels. */
    if (terms.count == 0)
        add_labels(&terms, arena, object_get_map(object, "spec.template.metadata.labels"));

    strings_sort(&terms);
    return terms.count > 0 ? strings_join(arena, &terms, ",") : NULL;
}

/* A field path reads "spec.containers{NAME}". */
static bool names_container(json_object *reference, const char *container)
{
    const char *brace = strchr(object_get_string(reference, "fieldPath", ""), '{');
    size_t length = strlen(container);
    return !brace || (strncmp(brace + 1, container, length) == 0 && brace[1 + length] == '}');
}

static bool event_matches(json_object *event, const struct event_query *query)
{
    json_object *reference = object_get(event, "involvedObject");
    if (!reference)
        reference = object_get(event, "regarding");
    return refers_to(reference, object_get_string(reference, "namespace", ""), query->about) &&
           (!query->type || string_equal(object_get_string(event, "type", ""), query->type)) &&
           (!query->reason || string_equal(object_get_string(event, "reason", ""), query->reason)) &&
           (!query->container || names_container(reference, query->container)) &&
           text_has_prefix(text_of(related_event_message(event)), text_of(query->opening));
}

/* Times are in whole seconds. An Event's name ends in the nanosecond when it first happened, which breaks ties. */
static bool is_later(json_object *event, json_object *other)
{
    int64_t time = related_event_time(event), other_time = related_event_time(other);
    return time != other_time ? time > other_time : strcmp(object_name(event), object_name(other)) > 0;
}

json_object *related_latest_event(const struct ready_input *input, struct event_query query)
{
    json_object *latest = NULL;
    related_each(event, input, "Event")
        if (event_matches(event, &query) && (!latest || is_later(event, latest)))
            latest = event;
    return latest;
}

int64_t related_event_time(json_object *event)
{
    static const char *const fields[] = {
        "series.lastObservedTime",    "lastTimestamp", "deprecatedLastTimestamp", "eventTime",
        "metadata.creationTimestamp",
    };
    int64_t time = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(fields) && time == 0; i++)
        time = status_time(event, fields[i]);
    return time;
}

const char *related_event_message(json_object *event)
{
    return object_get_string(event, "message", object_get_string(event, "note", ""));
}
