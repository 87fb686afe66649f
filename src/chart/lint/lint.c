/* The rules for a chart as a whole, in the order that Helm reports them. */
#include "chart/lint/rules.h"

#include "base/file.h"
#include "chart/capabilities.h"
#include "chart/coalesce.h"
#include "chart/schema/schema.h"
#include "chart/shape.h"
#include "chart/templates.h"
#include "chart/unpack.h"

/* The chart that is being looked at, which may be too broken to load. */
struct target {
    const char *path;
    struct chart_files files;
    struct chart *chart;
    struct error *load_error; /* why `chart` is NULL */
    struct map *values;
    const struct render_options *options;
};

void lint_report(struct linter *linter, enum lint_severity severity, const char *format, ...)
{
    cleanup_buffer struct buffer message = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    vector_push(linter->arena, linter->findings,
                (struct lint_finding){ severity, linter->subject, buffer_finish(&message, linter->arena).data });
}

/* Makes the folder `name` the subject, and tells whether there is such a folder. */
static bool enter_folder(struct linter *linter, const struct target *target, const char *name, bool is_expected)
{
    linter->subject = arena_printf(linter->arena, "%s/", name);
    if (folder_exists(path_join(linter->arena, target->path, name)))
        return true;
    vector_each(file, &target->files)
        if (text_has_prefix(text_of(file->name), text_of(linter->subject)))
            return true;
    if (chart_find_file(&target->files, name))
        lint_report(linter, LINT_ERROR, "not a directory");
    else if (is_expected)
        lint_report(linter, LINT_WARNING, "directory does not exist");
    return false;
}

static int check_against_schema(struct linter *linter, const struct target *target, const struct map *defaults,
                                struct error **error)
{
    const struct render_options *options = target->options;
    if (!target->chart || !target->chart->schema.contents.length || options->skip_schema_validation)
        return 0;
    struct value values;
    cleanup_buffer struct buffer problems = { 0 };
    if (value_copy(&values, linter->arena, value_map(target->values), error) < 0)
        return -1;
    coalesce_maps(values.map, defaults, NULLS_DELETE, NULL);
    if (schema_check(&problems, target->chart, values.map, &options->fetcher, &options->warnings, error) < 0)
        return -1;
    return problems.length ? error_set(error, "%s", buffer_string(&problems)) : 0;
}

static void lint_values(struct linter *linter, const struct target *target)
{
    linter->subject = "values.yaml";
    const struct chart_file *file = chart_find_file(&target->files, linter->subject);
    cleanup_error struct error *failure = NULL;
    struct map *defaults;
    if (!file)
        lint_report(linter, LINT_INFO, "file does not exist");
    else if (values_parse(&defaults, linter->arena, file->name, file->contents, NULL, &failure) < 0)
        lint_report(linter, LINT_ERROR, "unable to parse YAML: %s", failure->message);
    else if (check_against_schema(linter, target, defaults, &failure) < 0)
        lint_report(linter, LINT_ERROR, "%s", failure->message);
}

/* Resolves a copy of the chart, since the later rules want its dependencies as they are declared. */
static int render_files(struct manifest_documents *out, struct arena *arena, const struct target *target,
                        struct error **error)
{
    const struct render_options *options = target->options;
    struct chart *chart = chart_copy(arena, target->chart);
    struct map *values;
    struct value capabilities;
    if (chart_resolve_dependencies(chart, arena, target->values, &options->warnings, error) < 0 ||
        values_coalesce(&values, arena, chart, target->values, &options->warnings, error) < 0 ||
        chart_check_schemas(chart, values, options, error) < 0 ||
        capabilities_value(&capabilities, arena, &options->capabilities, NULL, error) < 0)
        return -1;
    return templates_run(out, arena, chart, values, capabilities, options, error);
}

static void lint_template(struct linter *linter, const char *path, const struct manifest_documents *rendered)
{
    struct text extension = path_extension(text_of(path));
    if (text_is(extension, ".yaml") || text_is(extension, ".yml")) {
        vector_each(file, rendered)
            if (string_equal(file->path, path))
                lint_objects(linter, file->contents);
    } else if (!text_is(extension, ".tpl") && !text_is(extension, ".txt")) {
        lint_report(linter, LINT_ERROR,
                    "file extension '%.*s' not valid. Valid extensions are .yaml, .yml, .tpl, or .txt",
                    TEXT_ARG(extension));
    }
}

static void lint_templates(struct lint_result *out, struct linter *linter, const struct target *target)
{
    /* Without templates of its own, Helm does not look at whether a chart renders. Its subcharts still make a release.
     */
    bool has_templates = enter_folder(linter, target, "templates", true);
    cleanup_error struct error *failure = NULL;
    struct manifest_documents rendered = { 0 };
    if (!target->chart || render_files(&rendered, linter->arena, target, &failure) < 0) {
        if (has_templates)
            lint_report(linter, LINT_ERROR, "%s", (target->chart ? failure : target->load_error)->message);
        return;
    }
    vector_each(template, &target->chart->templates) {
        linter->subject = template->name;
        lint_template(linter, path_join(linter->arena, target->chart->name, template->name), &rendered);
    }
    /* What is wrong with the chart's own files has been reported, and Helm passes over a subchart's. */
    if (chart_assemble(&out->rendering, linter->arena, target->chart, rendered, &(struct render_options){ 0 }, NULL) ==
        0)
        out->chart = target->chart;
}

static bool declares(const struct chart *chart, const char *name)
{
    vector_each(dependency, shape_list(chart->metadata, "dependencies"))
        if (string_equal(shape_string(dependency->map, "name"), name))
            return true;
    return false;
}

static void lint_dependencies(struct linter *linter, const struct target *target)
{
    struct arena *arena = linter->arena;
    if (!target->chart) {
        linter->subject = "";
        lint_report(linter, LINT_ERROR, "unable to load chart\n\t%s", target->load_error->message);
        return;
    }

    struct strings undeclared = { 0 }, missing = { 0 };
    vector_each(subchart, &target->chart->subcharts)
        if (!declares(target->chart, (*subchart)->name))
            vector_push(arena, &undeclared, (*subchart)->name);
    chart_missing_dependencies(&missing, arena, target->chart);

    linter->subject = path_real(arena, target->path);
    if (undeclared.count)
        lint_report(linter, LINT_ERROR, "chart metadata is missing these dependencies: %s",
                    strings_join(arena, &undeclared, ","));
    if (missing.count)
        lint_report(linter, LINT_WARNING, "chart directory is missing these dependencies: %s",
                    strings_join(arena, &missing, ","));
}

static void lint_crds(struct linter *linter, const struct target *target)
{
    if (!enter_folder(linter, target, "crds", false) || !target->chart)
        return;
    struct chart_files crds = { 0 };
    chart_crds(&crds, linter->arena, target->chart);
    vector_each(crd, &crds) {
        linter->subject = strstr(crd->name + strlen(target->chart->name), "/crds/") + 1;
        lint_definitions(linter, crd->contents);
    }
}

int chart_lint(struct lint_result *out, struct arena *arena, const char *path, struct map *values,
               const struct render_options *options, struct error **error)
{
    struct target target = { path, .values = values, .options = options };
    struct unpacker unpacker = { arena, &options->warnings, CHART_UNPACKED_LIMIT };
    struct kube_version version;
    *out = (struct lint_result){ 0 };
    if (kube_version_parse(&version, arena, options->capabilities.kube_version, error) < 0 ||
        unpack_path(&target.files, &unpacker, path, error) < 0)
        return error_wrap(error, "unable to read the chart");
    if (chart_load_files(&target.chart, &unpacker, &target.files, &target.load_error) < 0)
        target.chart = NULL;
    cleanup_error struct error *load_error = target.load_error;
    const struct chart_file *metadata = chart_find_file(&target.files, "Chart.yaml");
    if (!metadata)
        return error_take(error, &load_error);

    struct linter linter = { arena, &out->findings, metadata->name };
    text_to_integer(&linter.kube_minor, text_of(version.minor));
    lint_metadata(&linter, metadata);
    lint_values(&linter, &target);
    lint_templates(out, &linter, &target);
    lint_dependencies(&linter, &target);
    lint_crds(&linter, &target);
    return 0;
}
