#include "cli/options/chart_options.h"

#include "base/file.h"
#include "cli/options/global_options.h"
#include "cli/output/print.h"
#include "http/download.h"
#include "release/store/record.h"
#include "source/downloader.h"
#include "source/vendor.h"
#include "template/template.h"

#include <inttypes.h>

#define CHART_FORMS "a chart is a folder, an archive, REPO/NAME, or an https:// or oci:// address"

#define VALUES(field) offsetof(struct values_sources, field)
const struct flag values_flags[] = {
    FLAGS_ABOUT(TOPIC_VALUES),
    { "values", FLAG_COMMA_LIST, VALUES(files), "read values from a YAML file, a URL, or - for standard input", 'f',
      .placeholder = "FILE" },
    { "set", FLAG_LIST, VALUES(set), "set values, as in a.b=1,c[0]=x", .placeholder = "KEY=VALUE" },
    { "set-string", FLAG_LIST, VALUES(set_string), "set values that are always strings", .placeholder = "KEY=VALUE" },
    { "set-file", FLAG_LIST, VALUES(set_file), "set values to the contents of files", .placeholder = "KEY=FILE" },
    { "set-json", FLAG_LIST, VALUES(set_json), "set values from JSON, or merge in a JSON object",
      .placeholder = "KEY=JSON" },
    { "set-literal", FLAG_LIST, VALUES(set_literal), "set one string, exactly as it is typed",
      .placeholder = "KEY=VALUE" },
    { 0 },
};

#define REUSE(field) offsetof(struct reuse_options, field)

const struct flag reuse_flags[] = {
    FLAGS_ABOUT(TOPIC_VALUES),
    { "reset-values", FLAG_BOOL, REUSE(reset), "use only the values given now" },
    { "reuse-values", FLAG_BOOL, REUSE(reuse),
      "start from the earlier revision's values, its chart's defaults included" },
    { "reset-then-reuse-values", FLAG_BOOL, REUSE(reset_then_reuse),
      "start from the values that the earlier revision was given" },
    { 0 },
};

enum values_reuse reuse_chosen(const struct reuse_options *options)
{
    if (options->reset)
        return REUSE_NOTHING;
    if (options->reuse)
        return REUSE_ALL;
    return options->reset_then_reuse ? REUSE_USER_VALUES : REUSE_IF_NONE_GIVEN;
}

#define CHART(field) offsetof(struct chart_options, field)
const struct flag chart_flags[] = {
    { .type = FLAG_GROUP, .offset = CHART(values), .group = values_flags },
    { .type = FLAG_GROUP, .offset = CHART(fetch), .group = fetch_flags },
    FLAGS_ABOUT(TOPIC_RENDERING),
    { "dependency-update", FLAG_BOOL, CHART(dependency_update), "update the chart's dependencies if any is missing" },
    { "post-renderer", FLAG_STRING, CHART(post_renderer), "pass the rendered YAML through this plugin or program",
      .placeholder = "NAME" },
    { "post-renderer-args", FLAG_LIST, CHART(post_renderer_arguments), "give the post-renderer one more argument",
      .placeholder = "ARGUMENT" },
    { "skip-schema-validation", FLAG_BOOL, CHART(skip_schema_validation),
      "do not check the values against values.schema.json" },
    { "render-subchart-notes", FLAG_BOOL, CHART(subchart_notes), "include the notes of subcharts" },
    { "enable-dns", FLAG_BOOL, CHART(enable_dns), "let getHostByName look names up" },
    { 0 },
};

const struct flag name_flags[] = {
    { "generate-name", FLAG_BOOL, offsetof(struct name_options, generate),
      "name the release after the chart and the time", 'g' },
    { "name-template", FLAG_STRING, offsetof(struct name_options, template), "name the release by running a template",
      .placeholder = "TEMPLATE" },
    { 0 },
};

static int fetch(struct text *out, struct arena *arena, const char *url, void *plugins, struct error **error)
{
    if (plugins && plugin_is_needed_for(url)) {
        cleanup_buffer struct buffer body = { 0 };
        if (plugin_download(&body, plugins, &(struct plugin_request){ url, .limit = CHART_UNPACKED_LIMIT }, error) < 0)
            return error_wrap(error, "%s", downloader_label(arena, url));
        *out = buffer_finish(&body, arena);
        return 0;
    }
    struct http_response response;
    if (http_get(&response, arena, NULL, &(struct http_request){ .url = url }, error) < 0)
        return -1;
    *out = response.body;
    return 0;
}

const struct chart_fetcher web_fetcher = { fetch };

int values_read_given(struct map **out, const struct invocation *invocation, const struct values_sources *sources,
                      struct error **error)
{
    const struct chart_fetcher fetcher = { fetch, invocation->global->plugins };
    return values_read(out, invocation->arena, sources, &fetcher, &print_warnings, error);
}

static int name_from_template(const char **out, struct arena *arena, const char *source, struct error **error)
{
    cleanup_buffer struct buffer name = { 0 };
    struct template_set *set = template_set_new(arena, &(struct template_options){ 0 });
    if (template_parse(set, "name-template", text_of(source), error) < 0 ||
        template_execute(&name, set, "name-template", VALUE_NONE, error) < 0)
        return -1;
    *out = buffer_finish(&name, arena).data;
    return 0;
}

static const char *generate_name(struct arena *arena, const char *reference)
{
    struct text stem = path_base((struct text){ reference, strcspn(reference, "?") });
    stem.length = MIN(stem.length, strcspn(stem.data, ".:@"));
    if (!stem.length || text_is(stem, "-"))
        stem = TEXT("chart");
    return arena_printf(arena, "%.*s-%" PRId64, TEXT_ARG(stem), timestamp_now().seconds);
}

/* Gives NULL if the name is left to the chart. */
static int choose_name(const char **out, const struct invocation *invocation, const struct name_options *names,
                       struct error **error)
{
    const struct strings *operands = &invocation->operands;
    const bool has_template = names->template && *names->template;
    *out = names->fallback;
    if (operands->count > 1 && (names->generate || has_template))
        return error_set(error, "cannot set --%s and also specify a name",
                         names->generate ? "generate-name" : "name-template");
    if (operands->count > 1)
        *out = operands->items[0];
    else if (has_template)
        return name_from_template(out, invocation->arena, names->template, error);
    else if (names->generate && !names->fallback)
        *out = generate_name(invocation->arena, operands->items[0]);
    return 0;
}

int chart_open(struct chart **out, const struct source_client *client, const char *reference,
               const struct fetch_options *options, struct error **error)
{
    const bool is_local = fetch_is_local(reference, options);
    if (is_local && !file_exists(reference))
        return error_set_code(error, ERROR_NOT_FOUND, "path \"%s\" not found; " CHART_FORMS, reference);
    if (is_local && !options->verify.wanted)
        return chart_load(out, client->arena, reference, &client->warnings, error);

    struct fetched fetched;
    if ((is_local ? fetch_file : fetch_chart)(&fetched, client, reference, options, error) < 0)
        return -1;
    *out = fetched.chart;
    return 0;
}

static int complete_dependencies(struct chart **chart, const struct source_client *client, const char *reference,
                                 const struct fetch_options *options, struct error **error)
{
    struct strings missing = { 0 };
    chart_missing_dependencies(&missing, client->arena, *chart);
    if (!missing.count || !fetch_is_local(reference, options))
        return 0;
    struct vendor_result result;
    if (vendor_dependencies(&result, client, reference, &(struct vendor_options){ options->access }, error) < 0)
        return -1;
    return chart_open(chart, client, reference, options, error);
}

static int open_rendered(struct chart_input *input, struct arena *arena, const char *path, struct error **error)
{
    const char *name = input->render.release_name;
    if (chart_load_rendered(&input->chart, arena, path, name ? name : "", error) < 0)
        return -1;
    if (!name)
        return error_set_code(error, ERROR_USAGE, "rendered YAML has no chart to name the release after: give a NAME");
    if (input->values->count)
        print_warning("the values have no effect: rendered YAML is not templated");
    return 0;
}

static int open_installable(struct chart_input *input, const struct invocation *invocation, const char *reference,
                            const struct chart_options *options, struct error **error)
{
    struct source_client *client = source_client_open(invocation);
    if (options->hides_downloads)
        client->show_progress = NULL;
    if (chart_open(&input->chart, client, reference, &options->fetch, error) < 0 ||
        (options->dependency_update &&
         complete_dependencies(&input->chart, client, reference, &options->fetch, error) < 0) ||
        chart_check_installable(input->chart, &print_warnings, error) < 0)
        return -1;
    if (input->render.release_name)
        return 0;
    input->render.release_name = input->chart->name;
    if (release_name_check(input->chart->name, error) < 0)
        return error_wrap(error, "the chart's name will not do for the release, so give a NAME");
    return 0;
}

/* A bare name may mean a plugin or an executable, so the user is told which it was. */
static int choose_post_renderer(struct render_options *render, struct plugin_catalog *plugins,
                                const struct chart_options *options, struct error **error)
{
    const char *name = options->post_renderer;
    const struct strings *arguments = &options->post_renderer_arguments;
    if (!is_given(name))
        return 0;
    const bool is_path = strchr(name, '/');
    const struct plugin *plugin = is_path ? NULL : catalog_find_post_renderer(plugins, name);
    struct process process = { 0 };
    if (!plugin) {
        vector_push(plugins->arena, &process.arguments, name);
        strings_add(plugins->arena, &process.arguments, arguments->items, arguments->count);
    } else if (plugin_prepare(&process, plugins, plugin, arguments, error) < 0) {
        return -1;
    }
    render->post_renderer = process.arguments;
    render->plugin_environment = process.environment;
    if (!is_path)
        print_note("Post-rendering with the %s \"%s\"", plugin ? "plugin" : "executable", name);
    return 0;
}

static struct render_options render_options_from(const struct chart_options *options)
{
    return (struct render_options){
        .fetcher = web_fetcher,
        .warnings = print_warnings,
        .skip_schema_validation = options->skip_schema_validation,
        .subchart_notes = options->subchart_notes,
        .enable_dns = options->enable_dns,
    };
}

/* A lone operand is the chart, but one that is a mere word and no path was more likely meant as the release. */
static int check_chart_is_given(const struct invocation *invocation, const struct fetch_options *options,
                                struct error **error)
{
    const char *word = invocation->operands.items[0];
    if (invocation->operands.count > 1 || !fetch_is_local(word, options) || file_exists(word) ||
        release_name_check(word, NULL) < 0)
        return 0;
    return error_set_code(error, ERROR_NOT_FOUND,
                          "path \"%s\" not found; if that is the release, give its chart too: "
                          "`hookrun %s %s CHART`, where " CHART_FORMS,
                          word, invocation->command, word);
}

int chart_input_read(struct chart_input *out, const struct invocation *invocation, const struct chart_options *options,
                     const struct name_options *names, struct error **error)
{
    struct arena *arena = invocation->arena;
    const char *reference = invocation->operands.items[invocation->operands.count - 1];
    *out = (struct chart_input){ .render = render_options_from(options) };

    const char **name = &out->render.release_name;
    if (check_chart_is_given(invocation, &options->fetch, error) < 0 ||
        choose_name(name, invocation, names ? names : &(struct name_options){ 0 }, error) < 0 ||
        (*name && release_name_check(*name, error) < 0))
        return -1;
    if (string_equal(reference, "-") && strings_contain(&options->values.files, "-"))
        return error_set_code(error, ERROR_USAGE, "standard input cannot be both the chart and its values");
    if (choose_post_renderer(&out->render, invocation->global->plugins, options, error) < 0 ||
        values_read_given(&out->values, invocation, &options->values, error) < 0)
        return -1;
    if (!options->fetch.verify.wanted && fetch_is_local(reference, &options->fetch) &&
        chart_path_is_rendered(reference))
        return open_rendered(out, arena, reference, error);
    return open_installable(out, invocation, reference, options, error);
}
