#include "release/prepare/revision.h"

#include "base/encoding.h"
#include "release/store/store.h"
#include "value/json.h"

/* Packaging a chart again rewrites Chart.yaml, dates its lock anew and changes the bytes of its subcharts' archives.
 * So the metadata counts by what it says, and subcharts by their files. */
static bool survives_packaging(const struct chart_file *file)
{
    return !text_has_prefix(text_of(file->name), TEXT("charts/")) && !string_equal(file->name, "Chart.yaml") &&
           !string_equal(file->name, "Chart.lock") && !string_equal(file->name, "requirements.lock");
}

static void list_files(struct buffer *listing, struct arena *arena, const struct chart *chart)
{
    struct strings lines = { 0 };
    vector_each(file, &chart->raw) {
        if (!survives_packaging(file))
            continue;
        struct buffer line = { 0 };
        buffer_printf(&line, "%s ", file->name);
        sha256_hex(&line, file->contents);
        vector_push(arena, &lines, buffer_finish(&line, arena).data);
    }
    vector_each(subchart, &chart->subcharts) {
        struct buffer line = { 0 };
        list_files(&line, arena, *subchart);
        vector_push(arena, &lines, buffer_finish(&line, arena).data);
    }
    strings_sort(&lines);
    json_write(listing, value_map(chart->metadata), 0, NULL);
    buffer_printf(listing, "{%s}", strings_join(arena, &lines, "\n"));
}

int revision_digest(const char **out, struct arena *arena, const struct deploy_request *deployment,
                    struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    cleanup_buffer struct buffer inputs = { 0 };
    list_files(&inputs, scratch, deployment->chart);
    if (deployment->chart->is_rendered) {
        vector_each(file, &deployment->chart->templates)
            sha256_hex(&inputs, file->contents);
    }
    buffer_printf(&inputs, "\n%d\n%s\n", deployment->reuse,
                  strings_join(scratch, &deployment->render.post_renderer, "\n"));
    if (json_write(&inputs, value_map(deployment->values), 0, error) < 0)
        return -1;

    struct buffer digest = { 0 };
    sha256_hex(&digest, buffer_text(&inputs));
    *out = buffer_finish(&digest, arena).data;
    return 0;
}

/* --reuse-values freezes the defaults too: the new chart's are replaced by what the old revision saw. */
static int freeze_defaults(struct chart *chart, struct operation *operation, const struct revision *base,
                           struct error **error)
{
    struct chart old = revision_stored_chart(operation->arena, base);
    struct map *config = base->config ? base->config : map_new(operation->arena);
    return values_coalesce(&chart->values, operation->arena, &old, config, &operation->warnings, error);
}

int revision_values(struct map **out, struct operation *operation, const struct deploy_request *deployment,
                    const struct revision *base, struct error **error)
{
    struct value values, reused;
    bool reuses = base && base->config && deployment->reuse != REUSE_NOTHING &&
                  (deployment->reuse != REUSE_IF_NONE_GIVEN || deployment->values->count == 0);
    if (value_copy(&values, operation->arena, value_map(deployment->values), error) < 0 ||
        (reuses && value_copy(&reused, operation->arena, value_map(base->config), error) < 0))
        return -1;
    if (reuses)
        values_fill(values.map, reused.map, &operation->warnings);
    *out = values.map;

    if (base && deployment->reuse == REUSE_ALL && freeze_defaults(deployment->chart, operation, base, error) < 0)
        return -1;
    /* A run that loses the race to create the namespace plans a second time, with the chart that it has resolved. */
    if (operation->chart_resolved)
        return 0;
    operation->chart_resolved = true;
    return chart_resolve_dependencies(deployment->chart, operation->arena, values.map, &operation->warnings, error);
}

struct foreseen_cluster {
    struct render_lookup lookup;
    const struct definitions *definitions;
};

/* A kind that crds/ is about to define has no objects yet, which is no error. */
static int find_foreseen(struct value *out, struct arena *arena, const char *api_version, const char *kind,
                         const char *namespace, const char *name, void *context, struct error **error)
{
    const struct foreseen_cluster *cluster = context;
    cleanup_error struct error *failure = NULL;
    if (cluster->lookup.find(out, arena, api_version, kind, namespace, name, cluster->lookup.context, &failure) == 0)
        return 0;
    if (!error_is(failure, ERROR_NOT_FOUND) || !definitions_find(cluster->definitions, api_version, kind))
        return error_take(error, &failure);
    *out = value_map(map_new(arena));
    if (!*name)
        map_set(out->map, TEXT("items"), value_list(list_new(arena, 0)));
    return 0;
}

static int describe_cluster(struct render_options *render, struct operation *operation,
                            const struct definitions *definitions, struct error **error)
{
    struct strings *served = &render->capabilities.api_versions;
    if (cluster_capabilities(&render->capabilities, operation->arena, operation->cluster, error) < 0)
        return -1;
    vector_each(api_version, &definitions->api_versions) {
        if (!strings_contain(served, *api_version))
            vector_push(operation->arena, served, *api_version);
    }
    return 0;
}

int revision_render(struct operation *operation, const struct deploy_request *deployment, struct map *values,
                    const struct definitions *definitions, struct error **error)
{
    struct revision *revision = operation->release;
    struct render_options render = deployment->render;
    render.namespace = revision->namespace;
    render.revision = revision->number;
    render.is_upgrade = revision->status == STATUS_PENDING_UPGRADE;
    render.warnings = operation->warnings;

    struct foreseen_cluster foreseen = { cluster_lookup(operation->cluster), definitions };
    if (operation->cluster->client && describe_cluster(&render, operation, definitions, error) < 0)
        return -1;
    if (operation->options->dry_run != DRY_RUN_CLIENT)
        render.lookup = (struct render_lookup){ find_foreseen, &foreseen };

    struct rendering rendering = { 0 };
    if (chart_render(&rendering, operation->arena, deployment->chart, values, &render, error) < 0)
        return -1;
    revision->chart = chart_to_record(operation->arena, deployment->chart);
    revision->config = values;
    revision->manifest = rendering.manifest;
    revision->notes = rendering.notes;
    vector_each(hook, &rendering.hooks)
        vector_push(operation->arena, &revision->hooks, (struct hook){ *hook });
    return 0;
}

int revision_labels(struct map **out, const struct operation *operation, const struct revision *last,
                    struct error **error)
{
    *out = last && last->labels ? map_clone(operation->arena, last->labels) : map_new(operation->arena);
    if (!operation->options->labels)
        return 0;
    map_each(label, operation->options->labels) {
        if (store_label_is_reserved(label->key))
            return error_set(error, "user supplied labels contains system reserved label name: %.*s",
                             TEXT_ARG(label->key));
        if (last && text_is(value_text(label->value), "null"))
            map_remove(*out, label->key);
        else
            map_set(*out, label->key, label->value);
    }
    return 0;
}
