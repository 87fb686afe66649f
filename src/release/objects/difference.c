#include "release/objects/difference.h"

#include "base/diff.h"
#include "secrets/conceal.h"
#include "value/compare.h"
#include "value/yaml.h"

json_object *difference_copy_without_noise(json_object *object)
{
    static const char *const fields[] = {
        "metadata.creationTimestamp",
        "metadata.generation",
        "metadata.managedFields",
        "metadata.resourceVersion",
        "metadata.selfLink",
        "metadata.uid",
        "status",
    };
    static const char *const counters[] = { "deployment.kubernetes.io/revision",
                                            "deprecated.daemonset.template.generation" };
    if (!object)
        return NULL;
    json_object *copy = object_copy(object), *annotations = object_get_map(copy, "metadata.annotations");
    for (size_t i = 0; i < ARRAY_LENGTH(fields); i++)
        object_remove(copy, fields[i]);
    for (size_t i = 0; annotations && i < ARRAY_LENGTH(counters); i++)
        json_object_object_del(annotations, counters[i]);
    if (compare_is_empty(annotations))
        object_remove(copy, "metadata.annotations");
    return copy;
}

static int add_yaml(struct buffer *out, json_object *object, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    return object ? yaml_write(out, object_to_value(arena, object), YAML_PLAIN, error) : 0;
}

int difference_add(struct buffer *out, json_object *before, json_object *after, const struct mask *mask,
                   struct error **error)
{
    cleanup_object json_object *old = difference_copy_without_noise(before),
                               *new = difference_copy_without_noise(after);
    if (compare_equal(old, new))
        return 0;
    /* Values are hidden before YAML can fold or escape them. */
    conceal_change(old, new, mask);
    cleanup_buffer struct buffer old_yaml = { 0 }, new_yaml = { 0 };
    if (add_yaml(&old_yaml, old, error) < 0 || add_yaml(&new_yaml, new, error) < 0)
        return -1;
    diff_unified(out, buffer_text(&old_yaml), buffer_text(&new_yaml));
    return 0;
}
