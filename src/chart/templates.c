#include "chart/templates.h"

#include "base/path.h"
#include "base/table.h"
#include "chart/metadata.h"
#include "chart/objects.h"
#include "template/template.h"

#include <netdb.h>
#include <sys/socket.h>

/* What the templates of one chart share. */
struct scope {
    struct map *dot;
    const char *base_path;
};

struct source {
    const char *path;
    size_t depth; /* the slashes in its path */
    struct text contents;
    const struct scope *scope;
};

struct runner {
    struct arena *arena;
    struct value release, capabilities;
    VECTOR(struct source *) sources;
    struct table sources_by_path;
};

static int function_lookup(struct value *result, const struct template_call *call, struct error **error)
{
    const struct render_lookup *lookup = &((const struct render_options *)call->context)->lookup;
    if (!lookup->find) {
        *result = value_map(map_new(call->arena));
        return 0;
    }
    const char *words[4];
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++)
        words[i] = arena_string(call->arena, call_text(call, i));
    return lookup->find(result, call->arena, words[0], words[1], words[2], words[3], lookup->context, error);
}

/* Off unless it is asked for: a chart could leak values through the names that it looks up. */
static int function_host_by_name(struct value *result, const struct template_call *call, struct error **error)
{
    *result = value_cstring("");
    if (!((const struct render_options *)call->context)->enable_dns)
        return 0;

    const char *name = arena_string(call->arena, call_text(call, 0));
    struct addrinfo *found;
    char address[NI_MAXHOST];
    int status = getaddrinfo(name, NULL, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found);
    if (status == 0) {
        status = getnameinfo(found->ai_addr, found->ai_addrlen, address, sizeof(address), NULL, 0, NI_NUMERICHOST);
        freeaddrinfo(found);
    }
    if (status != 0)
        return error_set(error, "cannot look up %s: %s", name, gai_strerror(status));
    *result = value_cstring(arena_strdup(call->arena, address));
    return 0;
}

/* A chart is linted without the values that it demands of its user, so its demands only warn. */
static int lint_required(struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    *result = call->count > 1 ? call->arguments[1] : VALUE_NONE;
    if (result->kind == VALUE_NIL || (result->kind == VALUE_STRING && !result->length)) {
        warnings_add(&((const struct render_options *)call->context)->warnings, "%s: %.*s",
                     call->count > 1 ? "missing required value" : "the chart would fail", TEXT_ARG(call_text(call, 0)));
        *result = value_cstring("");
    }
    return 0;
}

const struct template_function chart_functions[] = {
    { "required", lint_required, { ARG_STRING, ARG_ANY } },
    { "fail", lint_required, { ARG_STRING } },
    { "lookup", function_lookup, { ARG_STRING, ARG_STRING, ARG_STRING, ARG_STRING } },
    { "getHostByName", function_host_by_name, { ARG_STRING } },
    { 0 },
};

static struct value release_value(struct arena *arena, const struct render_options *options)
{
    struct map *release = map_new(arena);
    map_set(release, TEXT("Name"), value_cstring(options->release_name));
    map_set(release, TEXT("Namespace"), value_cstring(options->namespace));
    map_set(release, TEXT("IsUpgrade"), value_bool(options->is_upgrade));
    map_set(release, TEXT("IsInstall"), value_bool(!options->is_upgrade && !options->is_lint));
    map_set(release, TEXT("Revision"), value_int(options->revision));
    map_set(release, TEXT("Service"), value_cstring("Helm"));
    return value_map(release);
}

static bool is_partial(const char *path)
{
    return text_has_prefix(path_base(text_of(path)), TEXT("_"));
}

/* Of two subcharts with one name, the later one's templates replace the other's. */
static void add_source(struct runner *runner, const char *path, struct text contents, const struct scope *scope)
{
    struct source *source = table_get(&runner->sources_by_path, text_of(path));
    if (!source) {
        source = arena_make(runner->arena, struct source);
        table_set(runner->arena, &runner->sources_by_path, text_of(path), source);
        vector_push(runner->arena, &runner->sources, source);
    }
    *source = (struct source){ .path = path, .contents = contents, .scope = scope };
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        source->depth++;
}

/* Gathers the templates of the chart and its subcharts, and returns the dot that the chart's own start with. */
static struct map *add_chart(struct runner *runner, const struct chart *chart, struct map *values)
{
    struct arena *arena = runner->arena;
    struct map *metadata = shape_expose(arena, &metadata_shape, chart->metadata), *subcharts = map_new(arena);
    map_set(metadata, TEXT("IsRoot"), value_bool(!chart->parent));
    vector_each(subchart, &chart->subcharts) {
        /* As in Helm the name is read as a path, so a subchart with a dot in its name finds no values. */
        struct value section = value_at(value_map(values), (*subchart)->name);
        struct map *dot = add_chart(runner, *subchart, section.kind == VALUE_MAP ? section.map : map_new(arena));
        map_set(subcharts, text_of((*subchart)->name), value_map(dot));
    }

    const char *folder = chart_full_path(arena, chart);
    struct scope *scope = arena_make(arena, struct scope);
    *scope = (struct scope){ map_new(arena), path_join(arena, folder, "templates") };
    map_set(scope->dot, TEXT("Values"), objects_values(values));
    map_set(scope->dot, TEXT("Release"), runner->release);
    map_set(scope->dot, TEXT("Chart"), value_map(metadata));
    map_set(scope->dot, TEXT("Capabilities"), runner->capabilities);
    map_set(scope->dot, TEXT("Files"), objects_files(arena, &chart->files));
    map_set(scope->dot, TEXT("Subcharts"), value_map(subcharts));

    const bool is_library = chart_is_library(chart);
    vector_each(file, &chart->templates)
        if (!is_library || is_partial(file->name))
            add_source(runner, path_join(arena, folder, file->name), file->contents, scope);
    return scope->dot;
}

/* Deepest first and then backwards by name, so that of two definitions the parent chart's, and then the one in the
 * earlier file, is parsed last and wins. Templates run in this order too, which shows when they change values. */
static int compare_sources(const void *a, const void *b)
{
    const struct source *source = *(struct source *const *)a, *other = *(struct source *const *)b;
    if (source->depth != other->depth)
        return source->depth > other->depth ? -1 : 1;
    return strcmp(other->path, source->path);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct manifest_document *)a)->path, ((const struct manifest_document *)b)->path);
}

static int run_source(struct buffer *out, struct arena *arena, struct template_set *set, const struct source *source,
                      struct error **error)
{
    struct map *template = map_new(arena);
    map_set(template, TEXT("Name"), value_cstring(source->path));
    map_set(template, TEXT("BasePath"), value_cstring(source->scope->base_path));
    map_set(source->scope->dot, TEXT("Template"), objects_values(template));
    return template_execute(out, set, source->path, objects_values(source->scope->dot), error);
}

int templates_run(struct manifest_documents *out, struct arena *arena, const struct chart *chart, struct map *values,
                  struct value capabilities, const struct render_options *options, struct error **error)
{
    struct runner runner = { arena, release_value(arena, options), capabilities };
    add_chart(&runner, chart, values);
    vector_sort(&runner.sources, compare_sources);

    struct template_options set_options = {
        .functions = options->is_lint ? chart_functions : chart_functions + LINT_ONLY_FUNCTIONS,
        .context = (void *)options,
    };
    struct template_set *set = template_set_new(arena, &set_options);
    VECTOR(struct template_source) texts = { 0 };
    vector_each(source, &runner.sources)
        vector_push(arena, &texts, (struct template_source){ (*source)->path, (*source)->contents });
    if (template_parse_all(set, texts.items, texts.count, error) < 0)
        return -1;

    vector_each(source, &runner.sources) {
        if (is_partial((*source)->path))
            continue;
        cleanup_buffer struct buffer output = { 0 };
        if (run_source(&output, arena, set, *source, error) < 0)
            return -1;
        vector_push(arena, out, (struct manifest_document){ (*source)->path, buffer_finish(&output, arena) });
    }
    vector_sort(out, compare_paths);
    return 0;
}
