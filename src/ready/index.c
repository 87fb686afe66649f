#include "ready/index.h"

/* From a Deployment to its ReplicaSets, their pods, and the Events about those. */
#define MOST_STEPS 3

/* The objects that have a bearing on one subject: an object, or a kind. */
struct bearing {
    VECTOR(json_object *) objects;
    size_t lent_at;
};

static struct bearing *find(const struct ready_index *index, struct buffer *key, const char *namespace,
                            const char *kind, const char *name)
{
    buffer_printf(key, "%s/%s/%s", namespace, kind, name);
    return table_get(&index->by_subject, buffer_text(key));
}

static void file_under(struct ready_index *index, json_object *object, const char *namespace, const char *kind,
                       const char *name)
{
    cleanup_buffer struct buffer key = { 0 };
    struct bearing *bearing = find(index, &key, namespace, kind, name);
    if (!bearing) {
        bearing = arena_make(index->arena, struct bearing);
        table_set(index->arena, &index->by_subject, buffer_finish(&key, index->arena), bearing);
    }
    vector_push(index->arena, &bearing->objects, object);
}

static void file_by_reference(struct ready_index *index, json_object *object, json_object *reference)
{
    if (reference)
        file_under(index, object, object_get_string(reference, "namespace", object_namespace(object)),
                   object_get_string(reference, "kind", ""), object_get_string(reference, "name", ""));
}

void ready_index_add(struct ready_index *index, json_object *object)
{
    array_each(owner, object_get(object, "metadata.ownerReferences"))
        file_by_reference(index, object, owner);
    file_by_reference(index, object, object_get(object, "involvedObject"));
    file_by_reference(index, object, object_get(object, "regarding"));
    array_each(volume, object_get(object, "spec.volumes")) {
        const char *claim = object_get_string(volume, "persistentVolumeClaim.claimName", NULL);
        if (claim)
            file_under(index, object, object_namespace(object), "PersistentVolumeClaim", claim);
    }
    if (string_equal(object_kind(object), "StorageClass"))
        file_under(index, object, "", "PersistentVolumeClaim", "");
    if (string_equal(object_kind(object), "CustomResourceDefinition"))
        file_under(index, object, "", object_get_string(object, "spec.names.kind", ""), "");
}

/* Each subject's objects are added once, whatever cycles the references make. */
static void collect(struct ready_index *index, const char *namespace, const char *kind, const char *name)
{
    cleanup_buffer struct buffer key = { 0 };
    struct bearing *bearing = find(index, &key, namespace, kind, name);
    if (!bearing || bearing->lent_at == index->loans)
        return;
    bearing->lent_at = index->loans;
    vector_each(object, &bearing->objects)
        vector_push(index->arena, &index->found, *object);
}

static void collect_about(struct ready_index *index, json_object *subject)
{
    collect(index, object_namespace(subject), object_kind(subject), object_name(subject));
}

void ready_index_lend(struct ready_index *index, struct ready_input *input)
{
    index->loans++;
    index->found.count = 0;
    collect_about(index, input->object);
    size_t next = 0;
    for (int step = 1; step < MOST_STEPS; step++)
        for (size_t end = index->found.count; next < end; next++)
            collect_about(index, index->found.items[next]);
    collect(index, "", object_kind(input->object), "");
    input->related = index->found.items;
    input->related_count = index->found.count;
}
