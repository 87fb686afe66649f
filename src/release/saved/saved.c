#include "release/saved/saved.h"

#include "base/encoding.h"
#include "chart/names.h"
#include "release/saved/envelope.h"
#include "release/saved/options.h"
#include "value/json.h"

#include <limits.h>

static const char *const mark_names[CLUSTER_MARKS] = {
    [MARK_KUBE_SYSTEM] = "kubeSystem",
    [MARK_NAMESPACE] = "namespace",
    [MARK_ACCOUNT] = "serviceAccount",
    [MARK_ADDRESS] = "address",
};

/* Writing */

static void put_flag(struct map *fields, const char *name, bool flag)
{
    fields_put(fields, name, flag ? value_bool(true) : VALUE_NONE);
}

static struct map *write_assumptions(struct arena *arena, const struct assumptions *assumed)
{
    struct map *cluster = map_new_ordered(arena), *last = map_new_ordered(arena), *fields = map_new_ordered(arena);
    for (size_t mark = 0; mark < CLUSTER_MARKS; mark++)
        fields_put_string(cluster, mark_names[mark], assumed->cluster.marks[mark]);
    fields_put(last, "revision", value_int(assumed->last.number));
    fields_put_string(last, "uid", assumed->last.uid);
    fields_put_string(last, "status", assumed->last.number ? revision_status_name(assumed->last.status) : NULL);
    fields_put_string(last, "holder", assumed->last.holder);

    struct list *steps = list_new(arena, assumed->steps.count);
    vector_each(each, &assumed->steps) {
        struct map *step = map_new_ordered(arena);
        fields_put_string(step, "id", each->id);
        fields_put_string(step, "action", each->action);
        fields_put_string(step, "digest", each->digest);
        put_flag(step, "destroys", each->destroys);
        put_flag(step, "mayLapse", each->may_lapse);
        list_push(arena, steps, value_map(step));
    }
    fields_put(fields, "cluster", value_map(cluster));
    fields_put(fields, "last", value_map(last));
    fields_put(fields, "steps", value_list(steps));
    return fields;
}

static struct list *write_files(struct arena *arena, const struct chart_files *files)
{
    struct list *list = list_new(arena, files->count);
    vector_each(each, files) {
        struct map *file = map_new_ordered(arena);
        fields_put_string(file, "name", each->name);
        fields_put(file, "data", value_bytes(each->contents));
        list_push(arena, list, value_map(file));
    }
    return list;
}

int saved_plan_write(struct buffer *out, const struct saved_plan *plan, const char *key, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer record = { 0 }, json = { 0 };
    const struct revision *revision = &plan->revision;
    if (record_encode(&record, revision, error) < 0)
        return -1;

    struct map *fields = map_new_ordered(arena);
    fields_put_string(fields, "name", revision->name);
    fields_put_string(fields, "namespace", revision->namespace);
    fields_put(fields, "revision", value_int(revision->number));
    fields_put_string(fields, "operation", operation_name(revision->run.operation));
    fields_put_string(fields, "driver", plan->in_config_maps ? "configmap" : "secret");
    fields_put_string(fields, "inputs", revision->run.inputs);
    fields_put_string(fields, "postRender", revision->run.post_render);
    if (revision->run.subcharts) /* that there are none is worth knowing */
        map_set(fields, TEXT("subcharts"), value_cstring(revision->run.subcharts));
    fields_put(fields, "options", value_map(saved_options_write(arena, &plan->options)));
    fields_put(fields, "assumed", value_map(write_assumptions(arena, &plan->assumed)));
    fields_put_strings(fields, "secretsRead", &plan->secrets_read);
    fields_put_strings(fields, "secretValues", &plan->secret_values);
    fields_put(fields, "crds", value_list(write_files(arena, &plan->crds)));
    fields_put(fields, "record", value_string(buffer_text(&record)));
    if (json_write(&json, value_map(fields), JSON_INDENT, error) < 0)
        return -1;
    buffer_add_byte(&json, '\n');
    return envelope_seal(out, buffer_text(&json), key, error);
}

/* Reading */

static int read_number(struct fields_reader *reader, const struct map *fields)
{
    int64_t number = fields_int(reader, fields, "revision");
    return number > 0 && number < INT_MAX ? (int)number : 0;
}

static const char *read_optional(struct fields_reader *reader, const struct map *fields, const char *name)
{
    return map_get(fields, name).kind == VALUE_NIL ? NULL : fields_string(reader, fields, name);
}

static struct assumptions read_assumptions(struct fields_reader *reader, const struct map *fields)
{
    const struct map *cluster = fields_map(reader, fields, "cluster"), *last = fields_map(reader, fields, "last");
    struct assumptions assumed = { .last = {
                                       .number = read_number(reader, last),
                                       .uid = fields_string(reader, last, "uid"),
                                       .status = revision_status_named(fields_text(reader, last, "status")),
                                       .holder = fields_string(reader, last, "holder"),
                                   } };
    for (size_t mark = 0; mark < CLUSTER_MARKS; mark++)
        assumed.cluster.marks[mark] = fields_string(reader, cluster, mark_names[mark]);
    const struct list *steps = fields_maps(reader, fields, "steps");
    vector_each(each, steps) {
        struct assumed_step step = {
            .id = fields_string(reader, each->map, "id"),
            .action = fields_string(reader, each->map, "action"),
            .digest = fields_string(reader, each->map, "digest"),
            .destroys = fields_bool(reader, each->map, "destroys"),
            .may_lapse = fields_bool(reader, each->map, "mayLapse"),
        };
        vector_push(reader->arena, &assumed.steps, step);
    }
    return assumed;
}

static int read_files(struct chart_files *out, struct fields_reader *reader, const struct list *files,
                      struct error **error)
{
    vector_each(each, files) {
        cleanup_buffer struct buffer contents = { 0 };
        const char *name = fields_string(reader, each->map, "name");
        if (base64_decode(&contents, fields_text(reader, each->map, "data"), error) < 0)
            return error_wrap(error, "%s", name);
        vector_push(reader->arena, out, (struct chart_file){ name, buffer_finish(&contents, reader->arena) });
    }
    return 0;
}

static int read_revision(struct revision *out, struct fields_reader *reader, const struct map *fields,
                         struct error **error)
{
    *out = (struct revision){ fields_string(reader, fields, "name"), fields_string(reader, fields, "namespace"),
                              read_number(reader, fields) };
    out->run = (struct run){
        .operation = operation_named(fields_text(reader, fields, "operation")),
        .inputs = fields_string(reader, fields, "inputs"),
        .post_render = read_optional(reader, fields, "postRender"),
        .subcharts = read_optional(reader, fields, "subcharts"),
    };
    if (!name_is_subdomain(text_of(out->namespace)) || !out->number || !*out->run.inputs ||
        (out->run.operation != OPERATION_INSTALL && out->run.operation != OPERATION_UPGRADE))
        return error_set(error, "it does not say what to install or upgrade");
    if (release_name_check(out->name, error) < 0)
        return -1;
    if (record_decode(out, reader->arena, fields_text(reader, fields, "record"), RECORD_WHOLE, error) < 0)
        return error_wrap(error, "its record");
    return 0;
}

int saved_plan_read(struct saved_plan *out, struct arena *arena, struct text file, const char *key,
                    struct error **error)
{
    struct text json;
    struct value document;
    if (envelope_open(&json, arena, file, key, error) < 0 ||
        json_read(&document, arena, json, JSON_KEEP_INTEGERS, error) < 0 || json_expect(document, VALUE_MAP, error) < 0)
        return -1;

    const struct map *fields = document.kind == VALUE_MAP ? document.map : NULL;
    struct fields_reader reader = { arena };
    *out = (struct saved_plan){
        .in_config_maps = text_is(fields_text(&reader, fields, "driver"), "configmap"),
        .assumed = read_assumptions(&reader, fields_map(&reader, fields, "assumed")),
        .secrets_read = fields_strings(&reader, fields, "secretsRead"),
        .secret_values = fields_strings(&reader, fields, "secretValues"),
    };
    if (read_revision(&out->revision, &reader, fields, error) < 0 ||
        read_files(&out->crds, &reader, fields_maps(&reader, fields, "crds"), error) < 0 ||
        saved_options_read(&out->options, &reader, fields_map(&reader, fields, "options"), error) < 0)
        return -1;
    return fields_check(&reader, error);
}
