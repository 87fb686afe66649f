#include "cli/output/release_template.h"

#include "base/encoding.h"
#include "chart/metadata.h"
#include "cli/output/summary.h"
#include "template/functions/times.h"
#include "template/template.h"

#define STRUCT_TYPE(go_name, ...)                                                   \
    {                                                                               \
        .name = (go_name), .kind = "struct", .fields = (const struct value_field[]) \
        {                                                                           \
            __VA_ARGS__,                                                            \
            {                                                                       \
                0                                                                   \
            }                                                                       \
        }                                                                           \
    }

static const struct value_type release_type =
    STRUCT_TYPE("v1.Release", { "Name" }, { "Info" }, { "Chart" }, { "Config" }, { "Manifest" }, { "Hooks" },
                { "Version" }, { "Namespace" }, { "Labels" }, { "ApplyMethod" });
static const struct value_type info_type =
    STRUCT_TYPE("v1.Info", { "FirstDeployed" }, { "LastDeployed" }, { "Deleted" }, { "Description" }, { "Status" },
                { "Notes" }, { "Resources" });
static const struct value_type chart_type = STRUCT_TYPE("v2.Chart", { "Metadata" }, { "Templates" }, { "Values" },
                                                        { "Schema" }, { "Files" }, { "Name" }, { "AppVersion" });
static const struct value_type file_type = STRUCT_TYPE("common.File", { "Name" }, { "Data" });
static const struct value_type hook_type =
    STRUCT_TYPE("v1.Hook", { "Name" }, { "Kind" }, { "Path" }, { "Manifest" }, { "Events" }, { "LastRun" },
                { "Weight" }, { "DeletePolicies" }, { "OutputLogPolicies" });
static const struct value_type run_type =
    STRUCT_TYPE("v1.HookExecution", { "StartedAt" }, { "CompletedAt" }, { "Phase" });

/* `fields` has one value for each of the type's. */
static struct value make_struct(struct arena *arena, const struct value_type *type, const struct value *fields)
{
    struct value made = value_struct_new(arena, type, NULL);
    for (size_t i = 0; type->fields[i].name; i++)
        made.structure->fields[i] = fields[i];
    return made;
}
#define MAKE(arena, type, ...) make_struct(arena, &(type), (const struct value[]){ __VA_ARGS__ })

static struct value expose_time(struct arena *arena, struct timestamp time)
{
    return time_value(arena, summary_zoned_time(arena, time));
}

static struct value expose_map(struct arena *arena, struct map *map)
{
    return value_map(map ? map : map_new(arena));
}

static struct value expose_strings(struct arena *arena, const struct strings *strings)
{
    struct list *list = list_new(arena, strings->count);
    vector_each(string, strings)
        list_push(arena, list, value_cstring(*string));
    return value_list(list);
}

/* Damaged base64 gives what could be read of it. */
static struct value expose_bytes(struct arena *arena, struct value encoded)
{
    struct buffer bytes = { 0 };
    base64_decode(&bytes, value_text(encoded), NULL);
    return value_bytes(buffer_finish(&bytes, arena));
}

static struct value expose_files(struct arena *arena, const struct map *chart, const char *key)
{
    struct list *files = list_new(arena, 0);
    vector_each(file, shape_list(chart, key))
        list_push(arena, files,
                  MAKE(arena, file_type, value_at(*file, "name"), expose_bytes(arena, value_at(*file, "data"))));
    return value_list(files);
}

static int expose_chart(struct value *out, struct arena *arena, const struct revision *revision, struct error **error)
{
    const struct map *chart = revision->chart.kind == VALUE_MAP ? revision->chart.map : NULL;
    struct map *metadata;
    if (shape_read(&metadata, arena, &metadata_shape, map_get(chart, "metadata"), error) < 0)
        return error_wrap(error, "reading the stored chart's metadata");
    *out =
        MAKE(arena, chart_type, value_map(shape_expose(arena, &metadata_shape, metadata)),
             expose_files(arena, chart, "templates"), expose_map(arena, revision_stored_chart(arena, revision).values),
             expose_bytes(arena, map_get(chart, "schema")), expose_files(arena, chart, "files"),
             value_string(revision_chart_field(revision, "name")),
             value_string(revision_chart_field(revision, "appVersion")));
    return 0;
}

static struct value expose_hooks(struct arena *arena, const struct revision *revision)
{
    struct list *hooks = list_new(arena, revision->hooks.count);
    vector_each(each, &revision->hooks) {
        const struct manifest_hook *hook = &each->definition;
        struct value run =
            MAKE(arena, run_type, expose_time(arena, each->last_run.started),
                 expose_time(arena, each->last_run.completed), value_cstring(hook_state_name(each->last_run.state)));
        list_push(arena, hooks,
                  MAKE(arena, hook_type, value_cstring(hook->name), value_cstring(hook->kind),
                       value_cstring(hook->path), value_string(hook->contents), expose_strings(arena, &hook->events),
                       run, value_int(hook->weight), expose_strings(arena, &hook->delete_policies),
                       expose_strings(arena, &hook->log_policies)));
    }
    return value_list(hooks);
}

static struct value expose_info(struct arena *arena, const struct revision *revision)
{
    return MAKE(arena, info_type, expose_time(arena, revision->first_deployed),
                expose_time(arena, revision->last_deployed), expose_time(arena, revision->deleted),
                value_cstring(revision->description), value_cstring(revision_status_name(revision->status)),
                value_string(revision->notes), expose_map(arena, NULL));
}

int release_template_format(struct buffer *out, struct text source, const struct revision *revision, struct map *labels,
                            struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct value chart;
    if (expose_chart(&chart, arena, revision, error) < 0)
        return -1;
    struct map *top = map_new(arena);
    map_set(top, TEXT("Release"),
            MAKE(arena, release_type, value_cstring(revision->name), expose_info(arena, revision), chart,
                 expose_map(arena, revision->config), value_string(revision->manifest), expose_hooks(arena, revision),
                 value_int(revision->number), value_cstring(revision->namespace), expose_map(arena, labels),
                 value_cstring(revision->apply_method)));

    struct template_set *set = template_set_new(arena, &(struct template_options){ 0 });
    if (template_parse(set, "--template", source, error) < 0)
        return -1;
    return template_execute(out, set, "--template", value_map(top), error);
}
