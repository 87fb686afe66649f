#include "release/objects/resource.h"

#include "chart/annotations.h"
#include "kube/apply.h"
#include "ready/ready.h"
#include "value/yaml.h"
#include "value/yaml_split.h"

#include <stdio.h>

static void release_resource(void *context)
{
    struct resource *resource = context;
    json_object_put(resource->object);
    json_object_put(resource->live);
}

void resource_set_live(struct resource *resource, json_object *object)
{
    json_object_get(object);
    json_object_put(resource->live);
    resource->live = object;
    resource->presence = object ? PRESENCE_SEEN : PRESENCE_ABSENT;
}

/* The server would refuse these too, but only after earlier objects had been written. */
static int check_metadata(json_object *object, struct error **error)
{
    static const char *const names[] = { "metadata.name", "metadata.generateName", "metadata.namespace" };
    static const char *const maps[] = { "metadata.labels", "metadata.annotations" };
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        if (object_get(object, names[i]) && !object_get_string(object, names[i], NULL))
            return error_set(error, "%s of a %s is not a string; put it in quotes", names[i], object_kind(object));
    }
    if (!*object_name(object) && !*object_get_string(object, "metadata.generateName", ""))
        return error_set(error, "a %s has no metadata.name; give it one, or check the value that should supply it",
                         object_kind(object));

    for (size_t i = 0; i < ARRAY_LENGTH(maps); i++) {
        json_object *map = object_get(object, maps[i]);
        if (!map)
            continue;
        if (!json_object_is_type(map, json_type_object))
            return error_set(error, "%s of %s/%s is not a map; check its indentation", maps[i], object_kind(object),
                             object_name(object));
        json_object_object_foreach(map, key, value) {
            if (value && !json_object_is_type(value, json_type_string))
                return error_set(error, "\"%s\" in %s of %s/%s is not a string; put its value in quotes", key, maps[i],
                                 object_kind(object), object_name(object));
        }
    }
    return 0;
}

const char *resource_key(struct arena *arena, struct text group, const char *kind, const char *namespace,
                         const char *name)
{
    return arena_printf(arena, "%.*s/%s/%s/%s", TEXT_ARG(group), kind, namespace ? namespace : "", name);
}

void resource_set_name(struct resource *resource, struct arena *arena, const char *name)
{
    resource->ref.name = name;
    resource->key = resource_key(arena, object_group(resource->object), object_kind(resource->object),
                                 resource->ref.namespace, name);
}

static struct resource *resource_new(struct arena *arena, struct resource fields)
{
    struct resource *resource = arena_make(arena, struct resource);
    *resource = fields;
    arena_defer(arena, release_resource, resource);
    return resource;
}

struct resource *resource_copy(struct arena *arena, const struct resource *resource)
{
    json_object_get(resource->object);
    json_object_get(resource->live);
    return resource_new(arena, *resource);
}

struct resource *resource_renamed(struct arena *arena, const struct resource *resource, const char *name)
{
    struct resource *copy = resource_new(arena, *resource);
    copy->object = object_copy(resource->object);
    copy->live = NULL;
    copy->presence = PRESENCE_UNREAD;
    object_set_string(copy->object, "metadata.name", name);
    resource_set_name(copy, arena, name);
    return copy;
}

static int add_object(struct resources *out, struct arena *arena, json_object *object, const char *path,
                      const char *policy, struct error **error)
{
    if (object_annotation(object, RESOURCE_POLICY))
        policy = arena_strdup(arena, object_annotation(object, RESOURCE_POLICY));
    if (!*object_kind(object) || !*object_get_string(object, "apiVersion", ""))
        return error_set(error, "a document has no %s; add it, or check for a stray \"---\"",
                         *object_kind(object) ? "apiVersion" : "kind");

    const char *api_version = object_get_string(object, "apiVersion", "");
    if (api_version[0] == '/' && api_version[1]) /* what a template makes of a group that is empty */
        object_set_string(object, "apiVersion", api_version + 1);

    struct text kind = text_of(object_kind(object));
    if (text_has_suffix(kind, TEXT("List")) && (object_get_array(object, "items") || !*object_name(object))) {
        array_each(item, object_get(object, "items")) {
            if (json_object_is_type(item, json_type_object) && !*object_kind(item) && kind.length > 4) {
                object_set_string(item, "kind", arena_string(arena, text_slice(kind, 0, kind.length - 4)));
                object_set_string(item, "apiVersion", object_get_string(object, "apiVersion", ""));
            }
            if (add_object(out, arena, item, path, policy, error) < 0)
                return -1;
        }
        return 0;
    }

    vector_push(arena, out, resource_new(arena, (struct resource){ json_object_get(object), path, policy }));
    return 0;
}

int resources_add(struct resources *out, struct arena *arena, json_object *object, const char *path,
                  struct error **error)
{
    return add_object(out, arena, object, path, NULL, error);
}

static int add_document(struct resources *out, struct arena *arena, const struct yaml_document *document,
                        const char *path, struct error **error)
{
    const char *source = manifest_source_path(arena, document->text);
    const struct yaml_options options = {
        .name = *source ? source : path,
        .lines_before = *source ? 0 : document->lines_before,
        .keep_integers = true,
    };
    cleanup_arena struct arena *scratch = arena_new();
    cleanup_object json_object *object = NULL;
    struct value value;
    if (yaml_read(&value, scratch, document->text, &options, error) < 0)
        return -1;
    if (object_from_value(&object, value, error) < 0 ||
        (object && resources_add(out, arena, object, options.name, error) < 0))
        return error_wrap(error, "%s", options.name);
    return 0;
}

int resources_read(struct resources *out, struct arena *arena, struct text manifest, const char *path,
                   struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct yaml_documents documents = { 0 };
    if (yaml_split(&documents, scratch, manifest, path, error) < 0)
        return -1;
    vector_each(document, &documents) {
        if (add_document(out, arena, document, path, error) < 0)
            return -1;
    }
    return 0;
}

int resources_parse(struct resources *out, struct arena *arena, struct text manifest, const char *path,
                    struct error **error)
{
    size_t first = out->count;
    if (resources_read(out, arena, manifest, path, error) < 0)
        return -1;
    for (size_t i = first; i < out->count; i++) {
        if (check_metadata(out->items[i]->object, error) < 0)
            return error_wrap(error, "%s", out->items[i]->path);
    }
    return 0;
}

struct resource_label resource_label(const struct resource *resource)
{
    struct resource_label label;
    const char *name = object_name(resource->object);
    snprintf(label.text, sizeof label.text, "%s/%s", object_kind(resource->object),
             *name ? name : object_get_string(resource->object, "metadata.generateName", ""));
    return label;
}

bool resource_is_definition(const struct resource *resource)
{
    return object_is(resource->object, "apiextensions.k8s.io", "CustomResourceDefinition");
}

bool resource_is_namespace(const struct resource *resource, const char *name)
{
    return object_is(resource->object, "", "Namespace") && string_equal(object_name(resource->object), name);
}

bool resource_is_task(const struct resource *resource)
{
    return ready_runs_to_end(object_get_string(resource->object, "apiVersion", ""), object_kind(resource->object));
}

json_object *resource_pod_spec(const struct resource *resource)
{
    json_object *spec =
        object_get(resource->object, object_is(resource->object, "", "Pod") ? "spec" : "spec.template.spec");
    return object_get_array(spec, "containers") ? spec : NULL;
}

bool resource_is_autoscaled(const struct resource *resource, const struct resources *others)
{
    if (!object_get(resource->live, "spec.replicas"))
        return false;
    vector_each(other, others) {
        if (kube_scales((*other)->object, resource->object) &&
            string_equal((*other)->ref.namespace, resource->ref.namespace))
            return true;
    }
    return false;
}

bool resource_is_awaited(const struct resource *resource)
{
    return !string_equal(object_annotation(resource->object, WAIT_ANNOTATION), "false");
}

int64_t resource_timeout(const struct resource *resource, int64_t usual)
{
    const char *given = object_annotation(resource->object, TIMEOUT_ANNOTATION);
    int64_t timeout;
    return given && annotation_read_timeout(&timeout, given, NULL) == 0 ? timeout : usual;
}

static void warn_of_misplaced(const struct resource *resource, const struct warnings *warnings)
{
    static const char *const keys[] = { NEEDS_ANNOTATION, ONCE_ANNOTATION, TIMEOUT_ANNOTATION };
    json_object *pods = object_get_map(resource->object, "spec.template");
    for (size_t i = 0; pods && i < ARRAY_LENGTH(keys); i++) {
        if (object_annotation(pods, keys[i]) && !object_annotation(resource->object, keys[i]))
            warnings_add(warnings, "%s: %s has %s on its pods, where it does nothing; move it to metadata.annotations",
                         resource->path, resource_label(resource).text, keys[i]);
    }
    const char *once = object_annotation(resource->object, ONCE_ANNOTATION);
    if (once && (!resource->hook || !*once))
        warnings_add(warnings, "%s: %s has " ONCE_ANNOTATION ", which does nothing %s", resource->path,
                     resource_label(resource).text, resource->hook ? "while it is empty" : "except on a hook");
}

int resource_check_annotations(const struct resource *resource, const struct warnings *warnings, struct error **error)
{
    json_object *annotations = object_get_map(resource->object, "metadata.annotations");
    warn_of_misplaced(resource, warnings);
    if (!annotations)
        return 0;
    json_object_object_foreach(annotations, key, value) {
        const char *meant = annotation_meant_by(key);
        if (meant)
            warnings_add(warnings, "%s: %s has the unknown annotation %s; did you mean %s?", resource->path,
                         resource_label(resource).text, key, meant);
        if (string_equal(key, TIMEOUT_ANNOTATION) && value &&
            annotation_read_timeout(&(int64_t){ 0 }, object_text(value).data, error) < 0)
            return error_wrap(error, "%s: %s", resource->path, resource_label(resource).text);
    }
    return ready_check_annotations(resource->object, error) < 0 ? error_wrap(error, "%s", resource->path) : 0;
}

bool resource_holds_data(const struct resource *resource)
{
    return object_is(resource->object, "", "PersistentVolumeClaim") ||
           object_is(resource->object, "", "PersistentVolume") || object_is(resource->object, "", "Namespace") ||
           resource_is_definition(resource);
}

struct text resource_group_and_kind(const struct resource *resource)
{
    const char *kind = strchr(resource->key, '/') + 1;
    return (struct text){ resource->key, (size_t)(kind - resource->key) + strcspn(kind, "/") };
}

bool resource_is_instance_of(const struct resource *resource, const struct resource *definition)
{
    return object_is(resource->object, object_get_string(definition->object, "spec.group", "-"),
                     object_get_string(definition->object, "spec.names.kind", ""));
}
