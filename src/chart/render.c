#include "chart/render.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/path.h"
#include "base/process.h"
#include "chart/capabilities.h"
#include "chart/schema/schema.h"
#include "chart/templates.h"
#include "template/template.h"

/* Each costs memory, however short it is. */
#define MAX_DOCUMENTS 250000

struct renderer {
    struct arena *arena;   /* for the result */
    struct arena *scratch; /* for the templates and their output */
    const struct chart *chart;
    const struct render_options *options;
};

static void gather_schema_problems(struct buffer *report, const struct chart *chart, struct map *values,
                                   const struct render_options *options)
{
    cleanup_buffer struct buffer problems = { 0 };
    cleanup_error struct error *failure = NULL;
    if (chart->schema.name &&
        schema_check(&problems, chart, values, &options->fetcher, &options->warnings, &failure) < 0)
        buffer_printf(&problems, "%s\n", failure->message);
    if (problems.length)
        buffer_printf(report, "%s:\n%s", chart->name, buffer_string(&problems));

    vector_each(subchart, &chart->subcharts) {
        struct value section = map_get(values, (*subchart)->name);
        if (section.kind == VALUE_MAP)
            gather_schema_problems(report, *subchart, section.map, options);
    }
}

int chart_check_schemas(const struct chart *chart, struct map *values, const struct render_options *options,
                        struct error **error)
{
    cleanup_buffer struct buffer report = { 0 };
    if (!options->skip_schema_validation)
        gather_schema_problems(&report, chart, values, options);
    if (report.length)
        return error_set(error, "values don't meet the specifications of the schema(s) in the following chart(s):\n%s",
                         buffer_string(&report));
    return 0;
}

static int run_templates(struct manifest_documents *files, const struct renderer *renderer, struct map *values,
                         struct error **error)
{
    const struct chart *chart = renderer->chart;
    const struct render_options *options = renderer->options;
    struct arena *scratch = renderer->scratch;
    if (chart->is_rendered) {
        vector_each(file, &chart->templates)
            vector_push(scratch, files,
                        (struct manifest_document){ path_join(scratch, chart->name, file->name), file->contents });
        return 0;
    }

    struct map *coalesced;
    struct value capabilities;
    if (values_coalesce(&coalesced, scratch, chart, values, &options->warnings, error) < 0 ||
        chart_check_schemas(chart, coalesced, options, error) < 0 ||
        capabilities_value(&capabilities, scratch, &options->capabilities, chart, error) < 0)
        return -1;
    return templates_run(files, scratch, chart, coalesced, capabilities, options, error);
}

/* Takes every NOTES.txt out of `files`. */
static struct text take_notes(struct manifest_documents *files, const struct renderer *renderer)
{
    const char *own = path_join(renderer->scratch, renderer->chart->name, "templates/NOTES.txt");
    cleanup_buffer struct buffer notes = { 0 };
    size_t kept = 0;
    vector_each(file, files) {
        if (!text_has_suffix(text_of(file->path), TEXT("NOTES.txt"))) {
            files->items[kept++] = *file;
        } else if (renderer->options->subchart_notes || string_equal(file->path, own)) {
            buffer_add_string(&notes, notes.length ? "\n" : "");
            buffer_add(&notes, file->contents);
        }
    }
    files->count = kept;
    return buffer_finish(&notes, renderer->arena);
}

static int split(struct manifest_documents *documents, struct arena *arena, struct text output, struct error **error)
{
    /* Output that is too short for so many separators is spared the counting. */
    if (documents->count + output.length / strlen("\n---") > MAX_DOCUMENTS &&
        documents->count + manifest_count(output) > MAX_DOCUMENTS)
        return error_set(error, "the output has more than the limit of %d YAML documents", MAX_DOCUMENTS);
    manifest_split(documents, arena, output);
    return 0;
}

static int split_files(struct manifest_documents *documents, struct arena *arena,
                       const struct manifest_documents *files, struct error **error)
{
    vector_each(file, files) {
        size_t first = documents->count;
        if (split(documents, arena, file->contents, error) < 0)
            return error_wrap(error, "%s", file->path);
        for (size_t i = first; i < documents->count; i++)
            documents->items[i].path = file->path;
    }
    return 0;
}

static struct text join_documents(struct arena *arena, const struct manifest_documents *documents)
{
    cleanup_buffer struct buffer joined = { 0 };
    vector_each(document, documents)
        if (text_trim_start(document->contents).length)
            manifest_add(&joined, document->path, document->contents);
    return buffer_finish(&joined, arena);
}

/* Helm 4 puts a plugin's output back into files, and so the last document of each ends in one line break. */
static void end_files(struct manifest_documents *documents, struct arena *arena)
{
    vector_each(document, documents)
        if (document + 1 == documents->items + documents->count || !string_equal(document[1].path, document->path))
            document->contents = text_of(arena_printf(arena, "%.*s\n", TEXT_ARG(text_trim_end(document->contents))));
}

/* The program sees hooks too. A document keeps its path for as long as the program keeps its "# Source:" line. */
static int post_render(struct manifest_documents *documents, struct text *input, const struct renderer *renderer,
                       struct error **error)
{
    struct arena *scratch = renderer->scratch;
    struct process process = {
        .arguments = renderer->options->post_renderer,
        .environment = renderer->options->plugin_environment,
        .input = *input = join_documents(renderer->arena, documents),
        .output_limit = TEMPLATE_MEMORY_LIMIT,
    };
    cleanup_buffer struct buffer output = { 0 };
    if (process_run(&output, &process, error) < 0)
        return error_wrap(error, "error while running post render on files");
    if (process.input.length && !text_trim(buffer_text(&output)).length)
        return error_set(error, "post-renderer \"%s\" produced empty output", process.arguments.items[0]);

    struct manifest_documents results = { 0 };
    if (split(&results, scratch, buffer_finish(&output, scratch), error) < 0)
        return error_wrap(error, "post-renderer \"%s\"", process.arguments.items[0]);
    documents->count = 0;
    vector_each(result, &results) {
        struct text source_line;
        if (*result->path)
            text_split(&source_line, &result->contents, '\n');
        else
            result->path = arena_printf(scratch, "generated-by-postrender-%zu.yaml", documents->count);
        vector_push(scratch, documents, *result);
    }
    if (renderer->options->plugin_environment.count)
        end_files(documents, scratch);
    return 0;
}

struct headed_document {
    struct manifest_document document;
    struct manifest_head head;
};

struct headed_documents {
    struct headed_document *items;
    size_t count, capacity;
};

static int compare_kinds(const void *a, const void *b)
{
    return manifest_compare_install(((const struct headed_document *)a)->head.kind,
                                    ((const struct headed_document *)b)->head.kind);
}

static int read_head(size_t index, struct arena *arena, void *documents, struct error **error)
{
    struct headed_document *headed = &((struct headed_documents *)documents)->items[index];
    if (manifest_read_head(&headed->head, arena, headed->document.contents, error) < 0)
        return error_wrap(error, "YAML parse error on %s", headed->document.path);
    return 0;
}

/* Checking that all of the output is YAML takes longer than rendering it, so the processors share that. */
static int sort_documents(struct headed_documents *out, struct arena *arena, const struct manifest_documents *documents,
                          struct error **error)
{
    vector_each(document, documents)
        vector_push(arena, out, (struct headed_document){ *document });
    if (parallel_each(arena, out->count, read_head, out, error) < 0)
        return -1;
    vector_sort(out, compare_kinds);
    return 0;
}

/* Helm refuses these only on their way to a cluster. Taken for empty, one would prune all that it held before. */
static int check_lists(const struct headed_documents *documents, struct error **error)
{
    vector_each(headed, documents)
        if (headed->head.lacks_items && !manifest_is_hook(&headed->head))
            return error_set(error, "%s: a %s has no list of items; write `items: []` if it is meant to be empty",
                             headed->document.path, headed->head.kind);
    return 0;
}

static void add_hook(struct rendering *out, const struct renderer *renderer, const struct headed_document *headed)
{
    struct arena *arena = renderer->arena;
    struct manifest_hook hook;
    manifest_read_hook(&hook, arena, &headed->head);
    const char *unknown = manifest_unknown_event(&hook);
    if (unknown) {
        warnings_add(&renderer->options->warnings, "%s: %s/%s is left out, because \"%s\" is not a hook event",
                     headed->document.path, hook.kind, hook.name, unknown);
        return;
    }
    hook.name = arena_strdup(arena, hook.name);
    hook.kind = arena_strdup(arena, hook.kind);
    hook.path = arena_strdup(arena, headed->document.path);
    hook.contents = arena_text(arena, headed->document.contents);
    vector_push(arena, &out->hooks, hook);
}

static void add_document(struct rendering *out, const struct renderer *renderer, const struct headed_document *headed)
{
    struct manifest_document document = headed->document;
    document.path = arena_strdup(renderer->arena, document.path);
    vector_push(renderer->arena, &out->documents, document);
}

/* Writes the documents out as one text, and points them into it. */
static void write_manifest(struct rendering *out, struct arena *arena)
{
    cleanup_buffer struct buffer manifest = { 0 };
    cleanup_free size_t *ends = xcalloc(out->documents.count, sizeof(*ends));
    size_t size = 0;
    vector_each(document, &out->documents)
        size += manifest_size(document->path, document->contents);
    buffer_reserve(&manifest, size);
    for (size_t i = 0; i < out->documents.count; i++) {
        manifest_add(&manifest, out->documents.items[i].path, out->documents.items[i].contents);
        ends[i] = manifest.length - strlen("\n");
    }
    out->manifest = buffer_finish(&manifest, arena);
    for (size_t i = 0; i < out->documents.count; i++) {
        struct text *contents = &out->documents.items[i].contents;
        *contents = text_slice(out->manifest, ends[i] - contents->length, ends[i]);
    }
}

static int assemble(struct rendering *out, const struct renderer renderer, struct manifest_documents files,
                    struct error **error)
{
    struct arena *arena = renderer.arena, *scratch = renderer.scratch;
    const struct chart *chart = renderer.chart;
    const struct render_options *options = renderer.options;
    struct manifest_documents documents = { 0 };
    out->notes = chart->is_rendered ? TEXT("") : take_notes(&files, &renderer);
    if (split_files(&documents, scratch, &files, error) < 0 ||
        (options->post_renderer.count && post_render(&documents, &out->before_post_render, &renderer, error) < 0))
        return -1;

    struct headed_documents sorted = { 0 };
    if (sort_documents(&sorted, scratch, &documents, error) < 0) {
        out->invalid_yaml = join_documents(arena, options->post_renderer.count ? &documents : &files);
        return -1;
    }

    if (options->capabilities.from_cluster && check_lists(&sorted, error) < 0)
        return -1;

    struct chart_files crds = { 0 };
    if (options->include_crds)
        chart_crds(&crds, arena, chart);
    vector_each(crd, &crds)
        vector_push(arena, &out->documents, (struct manifest_document){ crd->name, crd->contents });
    vector_each(headed, &sorted)
        (manifest_is_hook(&headed->head) ? add_hook : add_document)(out, &renderer, headed);
    write_manifest(out, arena);
    return 0;
}

int chart_render(struct rendering *out, struct arena *arena, const struct chart *chart, struct map *values,
                 const struct render_options *options, struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    const struct renderer renderer = { arena, scratch, chart, options };
    struct manifest_documents files = { 0 };
    *out = (struct rendering){ 0 };
    return run_templates(&files, &renderer, values, error) < 0 ? -1 : assemble(out, renderer, files, error);
}

int chart_assemble(struct rendering *out, struct arena *arena, const struct chart *chart,
                   struct manifest_documents files, const struct render_options *options, struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    *out = (struct rendering){ 0 };
    return assemble(out, (struct renderer){ arena, scratch, chart, options }, files, error);
}
