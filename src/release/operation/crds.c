#include "release/operation/crds.h"

#include "value/compare.h"

#define MOST_NAMED 5

static int parse_files(struct resources *out, struct arena *arena, const struct chart_files *files,
                       struct error **error)
{
    vector_each(file, files) {
        size_t before = out->count;
        if (resources_parse(out, arena, file->contents, file->name, error) < 0)
            return -1;
        if (out->count == before)
            return error_set(error, "%s holds no objects; remove it, or pass --skip-crds", file->name);
    }
    return 0;
}

static bool is_outdated(const struct resource *resource)
{
    static const char *const compared[] = { "spec.versions", "spec.scope", "spec.names.kind", "spec.names.shortNames",
                                            "spec.names.categories" };
    for (size_t i = 0; i < ARRAY_LENGTH(compared); i++) {
        if (!compare_alike(object_get(resource->object, compared[i]), object_get(resource->live, compared[i])))
            return true;
    }
    return !resource->live;
}

/* Helm does not look at crds/ on an upgrade, so nothing that goes wrong here may stop one. */
static void warn_if_outdated(struct operation *operation)
{
    cleanup_arena struct arena *arena = arena_new();
    struct resources crds = { 0 };
    if (parse_files(&crds, arena, &operation->crd_files, NULL) < 0 ||
        resources_map(&crds, arena, operation->cluster, NULL, MAP_STRICT, NULL) < 0 ||
        resources_fetch(&crds, operation->cluster, true, NULL) < 0)
        return;

    struct strings names = { 0 };
    vector_each(each, &crds) {
        if (is_outdated(*each))
            vector_push(arena, &names, (*each)->ref.name);
    }
    if (names.count)
        warnings_add(&operation->warnings,
                     "the chart's crds/ differ from the cluster's, and an upgrade leaves them as they "
                     "are; add --upgrade-crds to apply them: %s",
                     strings_name_some(arena, &names, MOST_NAMED));
}

int crds_survey(struct definitions *definitions, struct operation *operation, struct error **error)
{
    struct plan_input *input = &operation->input;
    if (operation->options->skip_crds || !operation->cluster->client)
        return 0;
    if (input->operation != OPERATION_INSTALL && !operation->options->upgrade_crds) {
        warn_if_outdated(operation);
        return 0;
    }
    if (parse_files(&input->crds, operation->arena, &operation->crd_files, error) < 0)
        return -1;
    definitions_add(definitions, operation->arena, &input->crds);
    if (resources_map(&input->crds, operation->arena, operation->cluster, definitions, MAP_STRICT, error) < 0)
        return -1;
    return resources_fetch(&input->crds, operation->cluster, false, error);
}
