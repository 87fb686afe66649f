#include "base/file.h"
#include "chart/shape.h"
#include "cli/options/source_options.h"
#include "cli/output/print.h"
#include "source/vendor.h"

static const struct flag vendor_flags[] = {
    { "skip-refresh", FLAG_BOOL, offsetof(struct vendor_options, skip_refresh), "use the cached repository indexes" },
    { .type = FLAG_GROUP, .offset = offsetof(struct vendor_options, access), .group = access_flags },
    { .type = FLAG_GROUP, .offset = offsetof(struct vendor_options, verify), .group = verify_flags },
    { 0 },
};

struct list_options {
    int max_width;
};

static const struct flag list_flags[] = {
    { "max-col-width", FLAG_INT, offsetof(struct list_options, max_width), "cut longer cells", .fallback = "80" },
    { 0 },
};

static const char *chart_path(const struct invocation *invocation)
{
    return invocation->operands.count ? invocation->operands.items[0] : ".";
}

static int update_run(struct invocation *invocation, struct error **error)
{
    struct vendor_result result;
    if (vendor_dependencies(&result, source_client_open(invocation), chart_path(invocation), invocation->options,
                            error) < 0)
        return -1;
    vector_each(path, &result.saved)
        print_format("Saved %s\n", *path);
    vector_each(path, &result.removed)
        print_format("Removed %s\n", *path);
    return 0;
}

static int build_run(struct invocation *invocation, struct error **error)
{
    struct vendor_options *options = invocation->options;
    options->from_lock = true;
    return update_run(invocation, error);
}

static bool is_declared(const struct list *dependencies, const char *name)
{
    vector_each(dependency, dependencies)
        if (string_equal(shape_string(dependency->map, "name"), name))
            return true;
    return false;
}

static int list_run(struct invocation *invocation, struct error **error)
{
    static const char *const headings[] = { "NAME", "VERSION", "REPOSITORY", "STATUS" };
    const struct list_options *options = invocation->options;
    struct arena *arena = invocation->arena;
    struct chart *chart;
    if (chart_load(&chart, arena, chart_path(invocation), &print_warnings, error) < 0)
        return -1;
    if (!chart->lists_dependencies) {
        print_format("WARNING: no dependencies at %s\n", path_join(arena, chart_path(invocation), "charts"));
        return 0;
    }

    const struct list *dependencies = shape_list(chart->metadata, "dependencies");
    struct strings cells = { 0 };
    strings_add(arena, &cells, headings, ARRAY_LENGTH(headings));
    vector_each(each, dependencies) {
        const char *row[] = { shape_string(each->map, "name"), shape_string(each->map, "version"),
                              shape_string(each->map, "repository"), vendor_status(chart, each->map) };
        strings_add(arena, &cells, row, ARRAY_LENGTH(row));
    }
    print_table(&cells, ARRAY_LENGTH(headings), (size_t)MAX(options->max_width, 0));
    print_text(TEXT("\n"));

    vector_each(subchart, &chart->subcharts)
        if (!is_declared(dependencies, (*subchart)->name))
            print_warning("\"%s\" is in charts/, but not in Chart.yaml", (*subchart)->name);
    return 0;
}

static const struct command command_dependency_update = {
    .name = "update",
    .aliases = (const char *const[]){ "up", NULL },
    .summary = "get the newest dependencies that Chart.yaml allows, and write Chart.lock",
    .examples = "hookrun dependency update ./shop",
    .operands = "[CHART]",
    .max_operands = 1,
    .completes = OPERAND_PATH,
    .flags = vendor_flags,
    .options_size = sizeof(struct vendor_options),
    .run = update_run,
};

static const struct command command_dependency_build = {
    .name = "build",
    .summary = "get the dependencies that Chart.lock names",
    .examples = "hookrun dependency build ./shop",
    .operands = "[CHART]",
    .max_operands = 1,
    .completes = OPERAND_PATH,
    .flags = vendor_flags,
    .options_size = sizeof(struct vendor_options),
    .run = build_run,
};

static const struct command command_dependency_list = {
    .name = "list",
    .aliases = (const char *const[]){ "ls", NULL },
    .summary = "list a chart's dependencies, and whether charts/ has them",
    .examples = "hookrun dependency list ./shop",
    .operands = "[CHART]",
    .max_operands = 1,
    .completes = OPERAND_PATH,
    .flags = list_flags,
    .options_size = sizeof(struct list_options),
    .run = list_run,
};

const struct command command_dependency = {
    .name = "dependency",
    .aliases = (const char *const[]){ "dep", "dependencies", NULL },
    .summary = "keep a chart's charts/ folder filled",
    .examples = "hookrun dependency update ./shop",
    .subcommands = (const struct command *const[]){ &command_dependency_build, &command_dependency_list,
                                                    &command_dependency_update, NULL },
};
