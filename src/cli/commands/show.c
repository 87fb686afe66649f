#include "cli/options/chart_options.h"
#include "cli/output/jsonpath.h"
#include "cli/output/print.h"
#include "value/yaml.h"

enum part { PART_CHART = 1 << 0, PART_VALUES = 1 << 1, PART_README = 1 << 2, PART_CRDS = 1 << 3, PART_ALL = 0xF };

struct show_options {
    struct fetch_options fetch;
    const char *jsonpath;
};

static const struct flag show_flags[] = {
    { .type = FLAG_GROUP, .offset = offsetof(struct show_options, fetch), .group = fetch_flags },
    { 0 },
};

static const struct flag show_values_flags[] = {
    { "jsonpath", FLAG_STRING, offsetof(struct show_options, jsonpath),
      "print only what this JSONPath template selects", .placeholder = "TEMPLATE" },
    { .type = FLAG_GROUP, .group = show_flags },
    { 0 },
};

static void add_part(struct buffer *out, struct text contents, bool is_separated)
{
    buffer_add_string(out, is_separated ? "---\n" : "");
    buffer_add(out, contents);
    buffer_add_byte(out, '\n');
}

static const struct chart_file *find_readme(const struct chart *chart)
{
    static const char *const names[] = { "README.md", "README.txt", "README" };
    vector_each(file, &chart->files)
        for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
            if (text_equal_ignoring_case(text_of(file->name), text_of(names[i])))
                return file;
    return NULL;
}

static int show(const struct invocation *invocation, enum part parts, struct error **error)
{
    const struct show_options *options = invocation->options;
    cleanup_buffer struct buffer out = { 0 };
    struct chart *chart;
    if (chart_open(&chart, source_client_open(invocation), invocation->operands.items[0], &options->fetch, error) < 0)
        return -1;

    if (parts & PART_CHART) {
        if (yaml_write(&out, value_map(chart->metadata), YAML_PLAIN, error) < 0)
            return -1;
        buffer_add_byte(&out, '\n');
    }

    if ((parts & PART_VALUES) && chart->values) {
        if (!options->jsonpath || !*options->jsonpath)
            add_part(&out, chart_find_file(&chart->raw, "values.yaml")->contents, parts == PART_ALL);
        else if (jsonpath_format(&out, text_of(options->jsonpath), value_map(chart->values), error) < 0)
            return error_wrap(error, "error parsing jsonpath %s", options->jsonpath);
    }

    const struct chart_file *readme = find_readme(chart);
    if ((parts & PART_README) && readme)
        add_part(&out, readme->contents, parts == PART_ALL);

    struct chart_files crds = { 0 };
    if (parts & PART_CRDS)
        chart_crds(&crds, invocation->arena, chart);
    vector_each(crd, &crds)
        add_part(&out, crd->contents, !text_has_prefix(crd->contents, TEXT("---")));

    print_text(buffer_text(&out));
    return 0;
}

#define SHOW_COMMAND(word, parts, flag_table, description)                      \
    static int show_##word(struct invocation *invocation, struct error **error) \
    {                                                                           \
        return show(invocation, parts, error);                                  \
    }                                                                           \
    static const struct command command_show_##word = {                         \
        .name = #word,                                                          \
        .summary = (description),                                               \
        .examples = "hookrun show " #word " team/web --version 2.1.0",          \
        .operands = "CHART",                                                    \
        .min_operands = 1,                                                      \
        .max_operands = 1,                                                      \
        .completes = OPERAND_PATH,                                              \
        .flags = (flag_table),                                                  \
        .options_size = sizeof(struct show_options),                            \
        .run = show_##word,                                                     \
    }

SHOW_COMMAND(all, PART_ALL, show_flags, "print a chart's metadata, values, README and CRDs");
SHOW_COMMAND(chart, PART_CHART, show_flags, "print a chart's metadata");
SHOW_COMMAND(values, PART_VALUES, show_values_flags, "print a chart's default values");
SHOW_COMMAND(readme, PART_README, show_flags, "print a chart's README");
SHOW_COMMAND(crds, PART_CRDS, show_flags, "print the CRDs of a chart and its subcharts");

const struct command command_show = {
    .name = "show",
    .aliases = (const char *const[]){ "inspect", NULL },
    .summary = "print what a chart contains",
    .examples = "hookrun show values ./web",
    .subcommands = (const struct command *const[]){ &command_show_all, &command_show_chart, &command_show_values,
                                                    &command_show_readme, &command_show_crds, NULL },
};
