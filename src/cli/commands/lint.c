#include "chart/lint/lint.h"
#include "base/file.h"
#include "chart/capabilities.h"
#include "cli/options/chart_options.h"
#include "cli/options/global_options.h"
#include "cli/output/print.h"
#include "release/check/lint.h"

#include <sys/stat.h>

struct lint_options {
    struct values_sources values;
    const char *kube_version;
    bool strict, quiet, with_subcharts, skip_schema_validation;
};

#define FIELD(field) offsetof(struct lint_options, field)
static const struct flag lint_flags[] = {
    { "strict", FLAG_BOOL, FIELD(strict), "fail on warnings too" },
    { "quiet", FLAG_BOOL, FIELD(quiet), "leave out all but warnings and errors" },
    { "with-subcharts", FLAG_BOOL, FIELD(with_subcharts), "check the charts under charts/ too" },
    { "kube-version", FLAG_STRING, FIELD(kube_version), "the Kubernetes version to render for and to judge APIs by",
      .placeholder = "VERSION" },
    { "skip-schema-validation", FLAG_BOOL, FIELD(skip_schema_validation),
      "do not check the values against values.schema.json" },
    { .type = FLAG_GROUP, .offset = FIELD(values), .group = values_flags },
    { 0 },
};

struct tally {
    size_t failed, troubled;
};

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* Links are not searched, since a few that lead back up would make paths without end. */
static void find_subcharts(struct strings *out, struct arena *arena, const char *chart)
{
    const char *folder = path_join(arena, chart, "charts");
    struct strings names = { 0 };
    if (is_link(folder) || folder_list(&names, arena, folder, NULL) < 0)
        return;
    vector_each(name, &names) {
        const char *path = path_join(arena, folder, *name);
        if (!text_has_suffix(text_of(path), TEXT(".tgz")) && !file_exists(path_join(arena, path, "Chart.yaml")))
            continue;
        vector_push(arena, out, path);
        if (!is_link(path))
            find_subcharts(out, arena, path);
    }
}

static void lint_one(struct tally *tally, const char *path, bool has_parent, struct map *values,
                     const struct render_options *render, const struct lint_options *options)
{
    static const char *const severities[] = {
        [LINT_INFO] = "INFO", [LINT_WARNING] = "WARNING", [LINT_ERROR] = "ERROR"
    };
    cleanup_arena struct arena *arena = arena_new();
    cleanup_error struct error *failure = NULL;
    cleanup_buffer struct buffer report = { 0 };
    struct lint_result result;
    enum lint_severity worst = LINT_INFO;

    buffer_printf(&report, "==> Linting %s\n", path);
    if (chart_lint(&result, arena, path, values, render, &failure) < 0) {
        buffer_printf(&report, "Error %s\n", failure->message);
        worst = LINT_ERROR;
    }
    if (result.chart)
        lint_release(&result, arena, render, has_parent);
    vector_each(finding, &result.findings) {
        worst = MAX(worst, finding->severity);
        if (!options->quiet || finding->severity > LINT_INFO)
            buffer_printf(&report, "[%s] %s: %s\n", severities[finding->severity], finding->path, finding->message);
    }
    tally->troubled += worst > LINT_INFO;
    tally->failed += worst >= (options->strict ? LINT_WARNING : LINT_ERROR);
    if (!options->quiet || worst > LINT_INFO)
        print_format("%s\n", buffer_string(&report));
}

static int lint_run(struct invocation *invocation, struct error **error)
{
    const struct lint_options *options = invocation->options;
    struct arena *arena = invocation->arena;
    const struct render_options render = {
        .release_name = "test-release",
        .namespace = kube_namespace(arena, &invocation->global->kube),
        .capabilities.kube_version = options->kube_version,
        .fetcher = web_fetcher,
        .warnings = print_warnings,
        .skip_schema_validation = options->skip_schema_validation,
        .is_lint = true,
    };
    struct map *values;
    if (kube_version_parse(&(struct kube_version){ 0 }, arena, options->kube_version, error) < 0 ||
        values_read_given(&values, invocation, &options->values, error) < 0)
        return -1;

    struct strings paths = invocation->operands;
    if (paths.count == 0)
        vector_push(arena, &paths, ".");
    const size_t given = paths.count;
    for (size_t i = 0; i < given && options->with_subcharts; i++)
        find_subcharts(&paths, arena, paths.items[i]);

    struct tally tally = { 0 };
    for (size_t i = 0; i < paths.count; i++)
        lint_one(&tally, paths.items[i], i >= given, values, &render, options);

    const char *summary = arena_printf(arena, "%zu chart(s) linted, %zu chart(s) failed", paths.count, tally.failed);
    if (tally.failed)
        return error_set(error, "%s", summary);
    if (!options->quiet || tally.troubled)
        print_format("%s\n", summary);
    return 0;
}

const struct command command_lint = {
    .name = "lint",
    .summary = "check charts for mistakes",
    .examples = "hookrun lint ./web --strict -f production.yaml",
    .operands = "[PATH...]",
    .max_operands = ANY_NUMBER,
    .completes = OPERAND_PATH,
    .flags = lint_flags,
    .options_size = sizeof(struct lint_options),
    .run = lint_run,
};
