#include "release/objects/definitions.h"

#include "base/memory.h"

static void add_definition(struct definitions *definitions, struct arena *arena, json_object *spec)
{
    array_each(version, object_get(spec, "versions")) {
        if (!object_get_bool(version, "served", false))
            continue;
        struct kube_type *type = arena_make(arena, struct kube_type);
        type->api_version =
            arena_printf(arena, "%s/%s", object_get_string(spec, "group", ""), object_get_string(version, "name", ""));
        type->kind = object_get_string(spec, "names.kind", "");
        type->plural = object_get_string(spec, "names.plural", "");
        type->namespaced = !string_equal(object_get_string(spec, "scope", ""), "Cluster");

        const char *key = arena_printf(arena, "%s/%s", type->api_version, type->kind);
        table_set(arena, &definitions->types, text_of(key), type);
        vector_push(arena, &definitions->api_versions, type->api_version);
        vector_push(arena, &definitions->api_versions, key);
    }
}

void definitions_add(struct definitions *definitions, struct arena *arena, const struct resources *resources)
{
    vector_each(each, resources) {
        if (resource_is_definition(*each))
            add_definition(definitions, arena, object_get((*each)->object, "spec"));
    }
}

const struct kube_type *definitions_find(const struct definitions *definitions, const char *api_version,
                                         const char *kind)
{
    cleanup_free char *key = xprintf("%s/%s", api_version, kind);
    return definitions ? table_get(&definitions->types, text_of(key)) : NULL;
}
