#include "release/objects/ownership.h"

#define MANAGER_LABEL "app.kubernetes.io/managed-by"
#define NAME_ANNOTATION "meta.helm.sh/release-name"
#define NAMESPACE_ANNOTATION "meta.helm.sh/release-namespace"

/* Enough of a UID to tell an object from the others, and little enough for thousands to fit in an annotation. */
#define SHORT_UID "%.8s"

void ownership_mark(json_object *object, const struct revision *revision)
{
    object_set_label(object, MANAGER_LABEL, "Helm");
    object_set_annotation(object, NAME_ANNOTATION, revision->name);
    object_set_annotation(object, NAMESPACE_ANNOTATION, revision->namespace);
}

enum owner ownership_of(json_object *live, const struct revision *revision)
{
    const char *name = object_annotation(live, NAME_ANNOTATION);
    const char *namespace = object_annotation(live, NAMESPACE_ANNOTATION);
    if (!name || !namespace)
        return OWNER_NOBODY;
    bool same = string_equal(name, revision->name) && string_equal(namespace, revision->namespace);
    return same ? OWNER_THIS_RELEASE : OWNER_OTHER_RELEASE;
}

const char *ownership_describe(struct arena *arena, json_object *live)
{
    return arena_printf(arena, "release %s in namespace %s", object_annotation(live, NAME_ANNOTATION),
                        object_annotation(live, NAMESPACE_ANNOTATION));
}

int ownership_check(json_object *live, const struct revision *revision, struct error **error)
{
    enum owner owner = ownership_of(live, revision);
    if (owner == OWNER_THIS_RELEASE && string_equal(object_label(live, MANAGER_LABEL), "Helm"))
        return 0;

    cleanup_arena struct arena *arena = arena_new();
    const char *reason = "it lacks the annotations " NAME_ANNOTATION " and " NAMESPACE_ANNOTATION;
    if (owner == OWNER_OTHER_RELEASE)
        reason = arena_printf(arena, "it belongs to %s", ownership_describe(arena, live));
    else if (owner == OWNER_THIS_RELEASE)
        reason = "it lacks the label " OWNERSHIP_SELECTOR;
    return error_set(error,
                     "%s \"%s\" in namespace \"%s\" exists and cannot be imported into the current release: invalid "
                     "ownership metadata: %s; delete it, or adopt it with --take-ownership",
                     object_kind(live), object_name(live), object_namespace(live), reason);
}

void ownership_note_adoption(struct buffer *list, json_object *live)
{
    buffer_printf(list, "%s" SHORT_UID, list->length ? "," : "", object_uid(live));
}

bool ownership_was_adopted(json_object *live, const struct revision *revision)
{
    const struct run *run = &revision->run;
    if (run->operation == OPERATION_INSTALL || run->operation == OPERATION_UPGRADE) {
        cleanup_buffer struct buffer entry = { 0 };
        ownership_note_adoption(&entry, live);
        return run->adopted && strstr(run->adopted, buffer_string(&entry));
    }
    /* Helm keeps no list, nor does a rollback, so the object's age has to tell. */
    struct timestamp created;
    return timestamp_parse(&created, object_text(object_get(live, "metadata.creationTimestamp"))) &&
           created.seconds < revision->last_deployed.seconds;
}
