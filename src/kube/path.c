#include "kube/path.h"

#include "base/encoding.h"

static int add_segment(struct buffer *out, const char *what, const char *segment, struct error **error)
{
    if (!segment || !*segment)
        return error_set(error, "the %s is empty", what);
    if (string_equal(segment, ".") || string_equal(segment, "..") || strpbrk(segment, "/%"))
        return error_set(error, "a %s may not be \".\" or \"..\", or hold \"/\" or \"%%\"", what);
    buffer_add_byte(out, '/');
    url_encode(out, text_of(segment));
    return 0;
}

void kube_path_of_group(struct buffer *out, const char *api_version)
{
    buffer_add_string(out, strchr(api_version, '/') ? "/apis" : "/api");
    for (struct text rest = text_of(api_version), part; text_split(&part, &rest, '/');) {
        buffer_add_byte(out, '/');
        url_encode(out, part);
    }
}

int kube_path(struct buffer *out, const struct kube_ref *ref, struct error **error)
{
    kube_path_of_group(out, ref->type->api_version);
    if (ref->type->namespaced && (ref->namespace || ref->name)) {
        buffer_add_string(out, "/namespaces");
        if (add_segment(out, "namespace", ref->namespace, error) < 0)
            return -1;
    }
    if (add_segment(out, "resource", ref->type->plural, error) < 0)
        return -1;
    return ref->name ? add_segment(out, "name", ref->name, error) : 0;
}

void kube_path_add_query(struct buffer *path, const char *key, const char *value)
{
    if (!value || !*value)
        return;
    buffer_printf(path, "%c%s=", strchr(buffer_string(path), '?') ? '&' : '?', key);
    url_encode(path, text_of(value));
}

struct kube_ref kube_ref_copy(struct arena *arena, const struct kube_ref *ref)
{
    return (struct kube_ref){
        .type = ref->type,
        .namespace = ref->type->namespaced ? arena_strdup(arena, ref->namespace) : NULL,
        .name = arena_strdup(arena, ref->name),
    };
}

int kube_ref_wrap(struct error **error, const char *action, const struct kube_ref *ref)
{
    cleanup_buffer struct buffer label = { 0 };
    if (ref->name)
        buffer_printf(&label, "%s \"%s\"", ref->type->kind, ref->name);
    else
        buffer_add_string(&label, ref->type->plural);
    if (ref->namespace && ref->type->namespaced)
        buffer_printf(&label, " in namespace \"%s\"", ref->namespace);
    return error_wrap(error, "%s %s", action, buffer_string(&label));
}

void kube_type_stamp(json_object *object, const struct kube_type *type)
{
    if (!object_is_map(object))
        return;
    object_set_string(object, "apiVersion", type->api_version);
    object_set_string(object, "kind", type->kind);
}
