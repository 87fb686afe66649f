#include "base/file.h"
#include "base/memory.h"
#include "base/table.h"
#include "cli/options/chart_options.h"
#include "cli/options/global_options.h"
#include "cli/options/release_options.h"
#include "cli/output/print.h"
#include "cli/session.h"
#include "gocompat/glob.h"
#include "release/objects/locate.h"

struct template_command_options {
    struct chart_options chart;
    struct name_options names;
    struct release_options release; /* so that the flags of an install can stay as they are */
    struct strings show_only, api_versions;
    const char *kube_version, *output_folder;
    bool include_crds, skip_tests, is_upgrade, folder_per_release, validate, replace;
};

#define FIELD(field) offsetof(struct template_command_options, field)
static const struct flag template_flags[] = {
    { "show-only", FLAG_LIST, FIELD(show_only), "print only what these templates render", 's',
      .placeholder = "PATTERN" },
    { "api-versions", FLAG_COMMA_LIST, FIELD(api_versions), "add to .Capabilities.APIVersions", 'a',
      .placeholder = "VERSION" },
    { "kube-version", FLAG_STRING, FIELD(kube_version), "set .Capabilities.KubeVersion", .placeholder = "VERSION" },
    { "include-crds", FLAG_BOOL, FIELD(include_crds), "print the files under crds/ too" },
    { "skip-tests", FLAG_BOOL, FIELD(skip_tests), "leave out test hooks" },
    { "validate", FLAG_BOOL, FIELD(validate), "the same as --dry-run=server" },
    { "is-upgrade", FLAG_BOOL, FIELD(is_upgrade), "render as for an upgrade: .Release.IsUpgrade is true" },
    { "output-dir", FLAG_STRING, FIELD(output_folder), "write one file for each template under this folder",
      .placeholder = "FOLDER" },
    { "release-name", FLAG_BOOL, FIELD(folder_per_release), "put the release's name after --output-dir" },
    { .type = FLAG_GROUP, .offset = FIELD(chart), .group = chart_flags },
    { .type = FLAG_GROUP, .offset = FIELD(names), .group = name_flags },
    FLAGS_ABOUT(TOPIC_NO_EFFECT),
    { "replace", FLAG_BOOL, FIELD(replace), "accepted as by install, with no effect" },
    SERVER_SIDE_FLAG(struct template_command_options, release, "true"),
    { .type = FLAG_GROUP, .offset = FIELD(release), .group = deploy_flags, .topic = TOPIC_NO_EFFECT },
    { 0 },
};

static void add_hooks(struct manifest_documents *out, struct arena *arena, const struct rendering *rendering,
                      const struct template_command_options *options)
{
    vector_each(hook, &rendering->hooks)
        if (!options->release.operation.no_hooks && !(options->skip_tests && strings_contain(&hook->events, "test")))
            vector_push(arena, out, (struct manifest_document){ hook->path, hook->contents });
}

/* All that follows the manifest, once the white space at its end is gone. */
static void add_ending(struct buffer *out, const struct manifest_documents *hooks)
{
    buffer_add_byte(out, '\n');
    vector_each(hook, hooks)
        manifest_add(out, hook->path, hook->contents);
}

static void print_all(struct text manifest, const struct manifest_documents *hooks)
{
    cleanup_buffer struct buffer ending = { 0 };
    add_ending(&ending, hooks);
    print_text(text_trim(manifest));
    print_text(buffer_text(&ending));
}

/* Helm picks from the finished text, which decides the white space at the end of each document. */
static int print_chosen(struct arena *arena, struct text manifest, const struct manifest_documents *hooks,
                        const struct strings *patterns, struct error **error)
{
    cleanup_buffer struct buffer all = { 0 };
    buffer_add(&all, text_trim(manifest));
    add_ending(&all, hooks);
    struct manifest_documents documents = { 0 };
    manifest_split(&documents, arena, buffer_text(&all));

    cleanup_buffer struct buffer chosen = { 0 };
    vector_each(pattern, patterns) {
        size_t before = chosen.length;
        vector_each(document, &documents) {
            const char *slash = strchr(document->path, '/');
            if (slash && glob_matches(text_of(*pattern), GLOB_PLAIN, text_of(slash + 1))) {
                buffer_add(&chosen, TEXT("---\n"));
                buffer_add(&chosen, document->contents);
                buffer_add_byte(&chosen, '\n');
            }
        }
        if (chosen.length == before)
            return error_set(error,
                             "could not find template %s in chart; give its path, as in templates/service.yaml, "
                             "and values with which it renders something",
                             *pattern);
    }
    print_text(buffer_text(&chosen));
    return 0;
}

/* A post-renderer chooses paths, and must not be able to choose one outside the folder. */
static int write_file(struct arena *arena, const char *folder, const struct manifest_documents *documents,
                      struct error **error)
{
    const char *name = documents->items[0].path;
    if (text_has_prefix(text_of(path_clean(arena, text_of(name))), TEXT("../")))
        return error_set(error, "%s is outside the output folder", name);
    cleanup_buffer struct buffer contents = { 0 };
    vector_each(document, documents)
        manifest_add(&contents, name, document->contents);
    return file_write(path_join(arena, folder, name), buffer_text(&contents), 0644, error);
}

static int write_files(struct arena *arena, const char *folder, const struct manifest_documents *documents,
                       struct error **error)
{
    struct table by_path = { 0 };
    VECTOR(struct manifest_documents *) files = { 0 };
    vector_each(document, documents) {
        struct manifest_documents *file = table_get(&by_path, text_of(document->path));
        if (!file) {
            file = arena_make(arena, struct manifest_documents);
            table_set(arena, &by_path, text_of(document->path), file);
            vector_push(arena, &files, file);
        }
        vector_push(arena, file, *document);
    }
    vector_each(file, &files)
        if (write_file(arena, folder, *file, error) < 0)
            return -1;
    vector_each(document, documents)
        print_format("wrote %s/%s\n", folder, document->path);
    print_text(TEXT("\n"));
    return 0;
}

static int deliver(const struct invocation *invocation, struct rendering *rendering, const char *release_name,
                   struct error **error)
{
    const struct template_command_options *options = invocation->options;
    struct arena *arena = invocation->arena;
    const char *folder = options->output_folder;
    if (folder && *folder) {
        if (options->show_only.count)
            return error_set_code(error, ERROR_USAGE, "--show-only cannot be used with --output-dir");
        add_hooks(&rendering->documents, arena, rendering, options);
        return write_files(arena, options->folder_per_release ? path_join(arena, folder, release_name) : folder,
                           &rendering->documents, error);
    }

    struct manifest_documents hooks = { 0 };
    add_hooks(&hooks, arena, rendering, options);
    if (options->show_only.count)
        return print_chosen(arena, rendering->manifest, &hooks, &options->show_only, error);
    print_all(rendering->manifest, &hooks);
    return 0;
}

static int render(struct rendering *out, const struct invocation *invocation, struct chart_input *input,
                  struct error **error)
{
    struct arena *arena = invocation->arena;
    if (chart_resolve_dependencies(input->chart, arena, input->values, &print_warnings, error) < 0)
        return -1;
    if (chart_render(out, arena, input->chart, input->values, &input->render, error) == 0)
        return 0;
    if (!out->invalid_yaml.length)
        return -1;
    if (!invocation->global->debug)
        return error_add(error, "\n\nUse --debug flag to render out invalid YAML");
    print_all(out->invalid_yaml, &out->documents);
    return -1;
}

/* Refuses a kind that the cluster does not serve, unless a CRD in the same manifest defines it. */
static int check_kinds(struct session *session, struct text manifest, struct error **error)
{
    struct resources resources = { 0 };
    struct definitions definitions = { 0 };
    if (resources_parse(&resources, session->arena, manifest, "the manifest", error) < 0)
        return -1;
    definitions_add(&definitions, session->arena, &resources);
    return resources_map(&resources, session->arena, &session->cluster, &definitions, MAP_STRICT, error);
}

static int template(struct session *session, struct error **error)
{
    const struct invocation *invocation = session->invocation;
    const struct template_command_options *options = session->options;
    const bool uses_cluster = options->validate || options->release.operation.dry_run == DRY_RUN_SERVER;
    struct chart_input input;
    if (chart_input_read(&input, invocation, &options->chart, &options->names, error) < 0)
        return -1;

    input.render.namespace = kube_namespace(session->arena, &invocation->global->kube);
    input.render.revision = 1;
    input.render.is_upgrade = options->is_upgrade;
    input.render.include_crds = options->include_crds;
    input.render.capabilities.kube_version = options->kube_version;
    input.render.capabilities.api_versions = options->api_versions;
    if (uses_cluster) {
        if (session_connect(session, error) < 0 ||
            cluster_capabilities(&input.render.capabilities, session->arena, &session->cluster, error) < 0)
            return -1;
        input.render.lookup = cluster_lookup(&session->cluster);
    }

    struct rendering rendering;
    if (render(&rendering, invocation, &input, error) < 0 ||
        (uses_cluster && check_kinds(session, rendering.manifest, error) < 0))
        return -1;
    return deliver(invocation, &rendering, input.render.release_name, error);
}

static int template_run(struct invocation *invocation, struct error **error)
{
    struct template_command_options *options = invocation->options;
    memory_expect_burst();
    options->names.fallback = "release-name";
    if (release_options_finish(&options->release, invocation, error) < 0)
        return -1;
    return session_run(invocation, NULL, template, error);
}

const struct command command_template = {
    .name = "template",
    .summary = "render a chart and print the result",
    .examples = "hookrun template web ./web -f production.yaml --set image.tag=1.4.2\n"
                "hookrun template ./web -s templates/service.yaml",
    .most_used = "values set namespace version show-only include-crds no-hooks dry-run",
    .operands = "[NAME] CHART",
    .min_operands = 1,
    .max_operands = 2,
    .completes = OPERAND_PATH,
    .flags = template_flags,
    .options_size = sizeof(struct template_command_options),
    .run = template_run,
};
