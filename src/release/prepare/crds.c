#include "release/prepare/crds.h"

#define MOST_NAMED 5

static int parse_files(struct resources *out, struct arena *arena, const struct chart *chart, struct error **error)
{
    struct chart_files files = { 0 };
    chart_crds(&files, arena, chart);
    vector_each(file, &files) {
        size_t before = out->count;
        if (resources_parse(out, arena, file->contents, file->name, error) < 0)
            return -1;
        if (out->count == before)
            return error_set(error, "%s holds no objects; remove it, or pass --skip-crds", file->name);
    }
    return 0;
}

/* The server drops fields that are empty or false. */
static bool is_blank(json_object *field)
{
    switch (json_object_get_type(field)) {
    case json_type_object:
        return json_object_object_length(field) == 0;
    case json_type_array:
        return array_length(field) == 0;
    default:
        return !json_object_get_boolean(field);
    }
}

static bool says_the_same(json_object *ours, json_object *theirs)
{
    if (!ours || !theirs)
        return is_blank(ours) && is_blank(theirs);
    if (json_object_is_type(ours, json_type_array) && array_length(ours) == array_length(theirs)) {
        for (size_t i = 0; i < array_length(ours); i++) {
            if (!says_the_same(json_object_array_get_idx(ours, i), json_object_array_get_idx(theirs, i)))
                return false;
        }
        return true;
    }
    if (!object_get_map(ours, "") || !object_get_map(theirs, ""))
        return json_object_equal(ours, theirs);

    json_object_object_foreach(ours, key, field) {
        if (!says_the_same(field, object_member(theirs, key)))
            return false;
    }
    json_object_object_foreach(theirs, their_key, their_field) {
        if (!object_member(ours, their_key) && !is_blank(their_field))
            return false;
    }
    return true;
}

static bool is_outdated(const struct resource *resource)
{
    static const char *const compared[] = { "spec.versions", "spec.scope", "spec.names.kind", "spec.names.shortNames",
                                            "spec.names.categories" };
    for (size_t i = 0; i < ARRAY_LENGTH(compared); i++) {
        if (!says_the_same(object_get(resource->object, compared[i]), object_get(resource->live, compared[i])))
            return true;
    }
    return !resource->live;
}

/* Helm does not look at crds/ on an upgrade, so nothing that goes wrong here may stop one. */
static void warn_if_outdated(struct operation *operation, const struct chart *chart)
{
    cleanup_arena struct arena *arena = arena_new();
    struct resources crds = { 0 };
    if (parse_files(&crds, arena, chart, NULL) < 0 ||
        resources_map(&crds, arena, operation->cluster, NULL, MAP_STRICT, NULL) < 0 ||
        resources_fetch(&crds, operation->cluster, true, NULL) < 0)
        return;

    struct strings names = { 0 };
    size_t count = 0;
    vector_each(each, &crds) {
        if (is_outdated(*each) && count++ < MOST_NAMED)
            vector_push(arena, &names, (*each)->ref.name);
    }
    if (count > MOST_NAMED)
        vector_push(arena, &names, arena_printf(arena, "and %zu more", count - MOST_NAMED));
    if (count)
        warnings_add(&operation->warnings,
                     "the chart's crds/ differ from the cluster's, and an upgrade leaves them as they "
                     "are; add --upgrade-crds to apply them: %s",
                     strings_join(arena, &names, ", "));
}

int crds_survey(struct plan_input *input, struct definitions *definitions, struct operation *operation,
                const struct chart *chart, struct error **error)
{
    if (operation->options->skip_crds || !operation->cluster->client)
        return 0;
    if (input->operation != OPERATION_INSTALL && !operation->options->upgrade_crds) {
        warn_if_outdated(operation, chart);
        return 0;
    }
    if (parse_files(&input->crds, operation->arena, chart, error) < 0)
        return -1;
    definitions_add(definitions, operation->arena, &input->crds);
    if (resources_map(&input->crds, operation->arena, operation->cluster, definitions, MAP_STRICT, error) < 0)
        return -1;
    return resources_fetch(&input->crds, operation->cluster, false, error);
}
