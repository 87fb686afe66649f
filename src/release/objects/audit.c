#include "release/objects/audit.h"

#include "kube/openapi.h"
#include "release/objects/contents.h"
#include "release/objects/ownership.h"
#include "secrets/conceal.h"

struct auditor {
    struct arena *arena;
    struct cluster *cluster;
    const struct audit_request *request;
    struct resources resources;
    struct table later; /* of resources, by key */
    struct mask *mask;
};

const char *audit_state_name(enum audit_state state)
{
    static const char *const names[] = { "changed", "missing", "terminating" };
    return names[state];
}

static int read_objects(struct resources *out, const struct auditor *auditor, const struct revision *revision,
                        struct error **error)
{
    struct resources hooks = { 0 };
    if (resources_parse(out, auditor->arena, revision->manifest, "the manifest", error) < 0 ||
        resources_map(out, auditor->arena, auditor->cluster, NULL, MAP_STORED, error) < 0)
        return error_wrap(error, "revision %d", revision->number);
    vector_each(each, out) {
        ownership_mark((*each)->object, revision);
        mask_add_secret(auditor->mask, (*each)->object);
    }
    vector_each(hook, &revision->hooks)
        resources_read(&hooks, auditor->arena, hook->definition.contents, hook->definition.path, NULL);
    vector_each(each, &hooks)
        mask_add_secret(auditor->mask, (*each)->object);
    return 0;
}

static void conceal_field(const struct auditor *auditor, struct drift_field *field)
{
    cleanup_buffer struct buffer path = { 0 };
    mask_apply(&path, auditor->mask, text_of(field->path));
    field->path = field->is_secret ? field->path : arena_string(auditor->arena, buffer_text(&path));

    field->expected = object_copy(field->expected);
    field->actual = object_copy(field->actual);
    conceal_field_change(&field->expected, &field->actual, auditor->mask, field->is_secret);
    object_keep(auditor->arena, field->expected);
    object_keep(auditor->arena, field->actual);
}

static bool has_removal(const struct drift_fields *fields)
{
    vector_each(field, fields) {
        if (field->change == DRIFT_REMOVED)
            return true;
    }
    return false;
}

static struct drift_fields find_fields(const struct auditor *auditor, const struct resource *resource)
{
    const struct resource *later = table_get(&auditor->later, text_of(resource->key));
    struct drift_input input = { resource->object, resource->live, later ? later->object : NULL,
                                 .ignored = auditor->request->ignored_managers,
                                 .autoscaled = resource_is_autoscaled(resource, &auditor->resources) };
    struct drift_fields fields = drift_find(auditor->arena, &input);
    /* A client-side write loses a misspelt field without a trace. Only then is the schema worth its download. */
    if (has_removal(&fields) && group_is_built_in(object_group(resource->object))) {
        input.schema = kube_schema_await(auditor->cluster->client, resource->ref.type);
        fields = drift_find(auditor->arena, &input);
    }
    vector_each(field, &fields)
        conceal_field(auditor, field);
    return fields;
}

static void examine(struct audit *audit, const struct auditor *auditor, const struct resource *resource)
{
    struct audit_finding finding = { resource };
    const char *api_version = object_get_string(resource->object, "apiVersion", "");
    if (!resource->live || object_is_being_deleted(resource->live)) {
        finding.state = resource->live ? AUDIT_TERMINATING : AUDIT_MISSING;
        /* Such a Job is meant to go. */
        if (object_is(resource->object, "batch", "Job") && object_get(resource->object, "spec.ttlSecondsAfterFinished"))
            return;
    } else if (!string_equal(resource->ref.type->api_version, api_version)) {
        warnings_add(auditor->request->warnings, "the fields of %s are not compared: the cluster no longer serves %s",
                     resource_label(resource).text, api_version);
    } else {
        finding.fields = find_fields(auditor, resource);
    }
    if (finding.state != AUDIT_CHANGED || finding.fields.count)
        vector_push(auditor->arena, &audit->findings, finding);
}

int audit_take(struct audit *out, struct arena *arena, struct cluster *cluster, const struct audit_request *request,
               struct error **error)
{
    struct auditor auditor = { arena, cluster, request, .mask = mask_new(arena) };
    struct resources later = { 0 };
    if (read_objects(&auditor.resources, &auditor, request->revision, error) < 0 ||
        resources_fetch(&auditor.resources, cluster, true, error) < 0)
        return -1;
    if (request->later && read_objects(&later, &auditor, request->later, NULL) == 0)
        contents_index(&auditor.later, arena, &later);

    struct table last = { 0 };
    contents_index(&last, arena, &auditor.resources);
    vector_each(each, &auditor.resources)
        mask_add_secret(auditor.mask, (*each)->live);
    *out = (struct audit){ .compared = last.count };
    vector_each(each, &auditor.resources) {
        if (table_get(&last, text_of((*each)->key)) == *each)
            examine(out, &auditor, *each);
    }
    return 0;
}
