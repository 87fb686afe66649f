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

int render_digest(const char **out, struct arena *arena, const struct render_source *source, struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    cleanup_buffer struct buffer inputs = { 0 };
    list_files(&inputs, scratch, source->chart);
    if (source->chart->is_rendered) {
        vector_each(file, &source->chart->templates)
            sha256_hex(&inputs, file->contents);
    }
    buffer_printf(&inputs, "\n%d\n%s\n", source->reuse, strings_join(scratch, &source->options.post_renderer, "\n"));
    if (json_write(&inputs, value_map(source->values), 0, error) < 0)
        return -1;

    struct buffer digest = { 0 };
    sha256_hex(&digest, buffer_text(&inputs));
    *out = buffer_finish(&digest, arena).data;
    return 0;
}

static struct render_view view_of(struct operation *operation, const struct definitions *definitions)
{
    return (struct render_view){ operation->cluster, definitions,
                                 operation->options->dry_run == DRY_RUN_CLIENT ? LOOKUP_NOTHING : LOOKUP_STRICT,
                                 operation->mask, &operation->secrets_read };
}

int render_revision(struct operation *operation, const struct deploy_request *request,
                    const struct resolved_chart *resolved, const struct definitions *definitions, struct error **error)
{
    struct revision *revision = operation->revision;
    const struct render_view view = view_of(operation, definitions);
    struct render_options options = request->source.options;
    options.revision = revision->number;
    options.is_upgrade = revision->run.operation == OPERATION_UPGRADE;
    options.warnings = operation->warnings;
    struct rendering rendering;
    if (render_release(&rendering, operation->arena, resolved, options, &view, error) < 0)
        return -1;
    render_fill_revision(revision, operation->arena, resolved, &rendering);
    if (operation->options->dry_run == DRY_RUN_NONE || operation->options->previews)
        revision->run.post_render = rerender_digest(operation->arena, &rendering);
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
    struct render_options options = request->source.options;
    while (prior.count && string_equal(revisions_last(&prior)->run.id, stored->run.id))
        options.revision = prior.items[--prior.count]->number;
    options.is_upgrade = stored->run.operation == OPERATION_UPGRADE;
    options.warnings = (struct warnings){ 0 };
    struct revision *base = options.is_upgrade ? history_base(&prior) : NULL;

    *out = (struct rerendering){ 0 };
    struct resolved_chart resolved;
    struct rendering first, second;
    const struct definitions none = { 0 };
    const struct render_view view = view_of(operation, &none);
    cleanup_error struct error *failure = NULL;
    if ((!base || store_load(&(struct revisions){ &base, 1 }, operation->arena, operation->cluster, RECORD_WHOLE,
                             &failure) == 0) &&
        render_resolve(&resolved, operation->arena, &request->source, base, NULL, &failure) == 0 &&
        render_release(&first, operation->arena, &resolved, options, &view, &failure) == 0 &&
        !is_as_stored(&first, stored) &&
        render_release(&second, operation->arena, &resolved, options, &view, &failure) == 0)
        *out = rerender_compare(operation->arena, stored, &first, &second);
    /* What a post-renderer makes is part of the request, so without it there is no telling what is asked. */
    if (failure && (options.post_renderer.count || error_is(failure, ERROR_INTERRUPTED)))
        return error_take(error, &failure);
    if (failure)
        warnings_add(&operation->warnings,
                     "going on with the stored manifest, though the chart would not render now: %s", failure->message);
    return 0;
}
