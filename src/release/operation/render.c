#include "release/operation/render.h"

#include "base/encoding.h"
#include "release/store/history.h"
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

int render_digest(const char **out, struct arena *arena, const struct deploy_request *request, struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    cleanup_buffer struct buffer inputs = { 0 };
    list_files(&inputs, scratch, request->chart);
    if (request->chart->is_rendered) {
        vector_each(file, &request->chart->templates)
            sha256_hex(&inputs, file->contents);
    }
    buffer_printf(&inputs, "\n%d\n%s\n", request->reuse, strings_join(scratch, &request->render.post_renderer, "\n"));
    if (json_write(&inputs, value_map(request->values), 0, error) < 0)
        return -1;

    struct buffer digest = { 0 };
    sha256_hex(&digest, buffer_text(&inputs));
    *out = buffer_finish(&digest, arena).data;
    return 0;
}

/* Takes out of `defaults` what a null in `given` has taken out of the reused values, or that would show through. */
static void remove_nulled(struct map *defaults, const struct map *given, const struct map *merged)
{
    map_each(entry, given) {
        const struct value *left = merged ? map_find(merged, entry->key) : NULL;
        const struct value *usual = map_find(defaults, entry->key);
        if (entry->value.kind == VALUE_NIL && !left)
            map_remove(defaults, entry->key);
        else if (entry->value.kind == VALUE_MAP && usual && usual->kind == VALUE_MAP && usual->map && entry->value.map)
            remove_nulled(usual->map, entry->value.map, left && left->kind == VALUE_MAP ? left->map : NULL);
    }
}

/* --reuse-values freezes the defaults too: the new chart's are replaced by what the old revision saw. */
static int freeze_defaults(struct resolved_chart *resolved, struct arena *arena, const struct map *given,
                           const struct revision *base, const struct warnings *warnings, struct error **error)
{
    struct chart old = revision_stored_chart(arena, base);
    struct map *config = base->config ? base->config : map_new(arena);
    if (values_coalesce(&resolved->chart->values, arena, &old, config, warnings, error) < 0)
        return -1;
    remove_nulled(resolved->chart->values, given, resolved->values);
    return 0;
}

int render_resolve(struct resolved_chart *out, struct arena *arena, const struct deploy_request *request,
                   const struct revision *base, const struct warnings *warnings, struct error **error)
{
    struct value values, reused;
    bool reuses = base && base->config && request->reuse != REUSE_NOTHING &&
                  (request->reuse != REUSE_IF_NONE_GIVEN || request->values->count == 0);
    if (value_copy(&values, arena, value_map(request->values), error) < 0 ||
        (reuses && value_copy(&reused, arena, value_map(base->config), error) < 0))
        return -1;
    if (reuses)
        values_fill(values.map, reused.map, warnings);
    *out = (struct resolved_chart){ chart_copy(arena, request->chart), values.map };
    if (base && request->reuse == REUSE_ALL && freeze_defaults(out, arena, request->values, base, warnings, error) < 0)
        return -1;
    return chart_resolve_dependencies(out->chart, arena, out->values, warnings, error);
}

struct foreseen_cluster {
    struct render_lookup lookup;
    const struct definitions *definitions;
    struct mask *mask;
};

/* A chart may copy what it reads of another's Secret to where it would be shown. */
static void learn_secrets(struct mask *mask, struct value found)
{
    cleanup_object json_object *object = NULL;
    if (object_from_value(&object, found, NULL) == 0)
        mask_add_secret(mask, object);
}

/* A kind that crds/ is about to define has no objects yet, which is no error. */
static int find_foreseen(struct value *out, struct arena *arena, const char *api_version, const char *kind,
                         const char *namespace, const char *name, void *context, struct error **error)
{
    const struct foreseen_cluster *cluster = context;
    cleanup_error struct error *failure = NULL;
    if (cluster->lookup.find(out, arena, api_version, kind, namespace, name, cluster->lookup.context, &failure) == 0) {
        if (string_equal(kind, "Secret"))
            learn_secrets(cluster->mask, *out);
        return 0;
    }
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

static int render(struct rendering *out, struct operation *operation, struct render_options options,
                  const struct resolved_chart *resolved, const struct definitions *definitions, struct error **error)
{
    struct foreseen_cluster foreseen = { cluster_lookup(operation->cluster), definitions, operation->mask };
    options.namespace = operation->cluster->namespace;
    if (operation->cluster->client && describe_cluster(&options, operation, definitions, error) < 0)
        return -1;
    if (operation->options->dry_run != DRY_RUN_CLIENT)
        options.lookup = (struct render_lookup){ find_foreseen, &foreseen };
    return chart_render(out, operation->arena, resolved->chart, resolved->values, &options, error);
}

int render_revision(struct operation *operation, const struct deploy_request *request,
                    const struct resolved_chart *resolved, const struct definitions *definitions, struct error **error)
{
    struct revision *revision = operation->revision;
    struct render_options options = request->render;
    options.revision = revision->number;
    options.is_upgrade = revision->run.operation == OPERATION_UPGRADE;
    options.warnings = operation->warnings;
    struct rendering rendering;
    if (render(&rendering, operation, options, resolved, definitions, error) < 0)
        return -1;
    revision->chart = chart_to_record(operation->arena, resolved->chart);
    revision->config = resolved->values;
    revision->manifest = rendering.manifest;
    revision->notes = rendering.notes;
    if (operation->options->dry_run == DRY_RUN_NONE)
        revision->run.post_render = rerender_digest(operation->arena, &rendering);
    vector_each(hook, &rendering.hooks)
        vector_push(operation->arena, &revision->hooks, (struct hook){ *hook });
    return 0;
}

static bool is_as_stored(const struct rendering *rendering, const struct revision *stored)
{
    bool is_same = text_equal(rendering->manifest, stored->manifest) && rendering->hooks.count == stored->hooks.count;
    for (size_t i = 0; is_same && i < stored->hooks.count; i++)
        is_same = text_equal(rendering->hooks.items[i].contents, stored->hooks.items[i].definition.contents);
    return is_same;
}

int render_again(struct rerendering *out, struct operation *operation, const struct deploy_request *request,
                 const struct revision *stored, struct error **error)
{
    /* The run may have begun some revisions ago. */
    struct revisions prior = operation->history;
    struct render_options options = request->render;
    while (prior.count && string_equal(revisions_last(&prior)->run.id, stored->run.id))
        options.revision = prior.items[--prior.count]->number;
    options.is_upgrade = stored->run.operation == OPERATION_UPGRADE;
    options.warnings = (struct warnings){ 0 };
    struct revision *base = options.is_upgrade ? history_base(&prior) : NULL;

    *out = (struct rerendering){ 0 };
    struct resolved_chart resolved;
    struct rendering first, second;
    const struct definitions none = { 0 };
    cleanup_error struct error *failure = NULL;
    if ((!base || store_load(&(struct revisions){ &base, 1 }, operation->arena, operation->cluster, RECORD_WHOLE,
                             &failure) == 0) &&
        render_resolve(&resolved, operation->arena, request, base, NULL, &failure) == 0 &&
        render(&first, operation, options, &resolved, &none, &failure) == 0 && !is_as_stored(&first, stored) &&
        render(&second, operation, options, &resolved, &none, &failure) == 0)
        *out = rerender_compare(operation->arena, stored, &first, &second);
    /* What a post-renderer makes is part of the request, so without it there is no telling what is asked. */
    if (failure && (options.post_renderer.count || error_is(failure, ERROR_INTERRUPTED)))
        return error_take(error, &failure);
    if (failure)
        warnings_add(&operation->warnings,
                     "going on with the stored manifest, though the chart would not render now: %s", failure->message);
    return 0;
}
