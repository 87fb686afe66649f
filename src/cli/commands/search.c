#include "source/repo/search.h"
#include "cli/options/source_options.h"
#include "cli/output/print.h"

struct repo_options {
    struct search_options search;
    int output, max_width;
    bool needs_result;
};

#define FIELD(field) offsetof(struct repo_options, field)
static const struct flag repo_flags[] = {
    { "versions", FLAG_BOOL, FIELD(search.all_versions), "list every version, not only the newest", 'l' },
    { "version", FLAG_STRING, FIELD(search.version), "list only versions in this range, such as ^2.1",
      .placeholder = "VERSION" },
    { "devel", FLAG_BOOL, FIELD(search.devel), "without --version, list pre-releases too" },
    { "regexp", FLAG_BOOL, FIELD(search.is_pattern), "take the keyword as a regular expression", 'r' },
    { "fail-on-no-result", FLAG_BOOL, FIELD(needs_result), "exit with 1 if nothing is found" },
    OUTPUT_FLAG(struct repo_options, output),
    { "max-col-width", FLAG_INT, FIELD(max_width), "cut longer cells", .fallback = "50" },
    { 0 },
};

static int print_hits(const struct search_hits *hits, const struct repo_options *options, struct arena *arena,
                      struct error **error)
{
    static const char *const headings[] = { "NAME", "CHART VERSION", "APP VERSION", "DESCRIPTION" };
    static const char *const keys[] = { "name", "version", "app_version", "description" };
    struct list *rows = list_new(arena, hits->count);
    struct strings cells = { 0 };
    strings_add(arena, &cells, headings, ARRAY_LENGTH(headings));
    vector_each(hit, hits) {
        const char *fields[] = { hit->name, hit->version, hit->app_version, hit->description };
        struct map *row = map_new_ordered(arena);
        for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
            map_set(row, text_of(keys[i]), value_cstring(fields[i]));
        list_push(arena, rows, value_map(row));
        strings_add(arena, &cells, fields, ARRAY_LENGTH(fields));
    }
    if (options->output != OUTPUT_TABLE)
        return print_value(value_list(rows), options->output, error);
    if (hits->count)
        print_table(&cells, ARRAY_LENGTH(headings), (size_t)MAX(options->max_width, 0));
    else
        print_format("No results found\n");
    return 0;
}

static int repo_run(struct invocation *invocation, struct error **error)
{
    const struct repo_options *options = invocation->options;
    const char *query = strings_join(invocation->arena, &invocation->operands, " ");
    struct search_hits hits;
    if (search_repositories(&hits, source_client_open(invocation), query, &options->search, error) < 0)
        return -1;
    if (!hits.count && options->needs_result)
        return error_set(error, "no results found");
    return print_hits(&hits, options, invocation->arena, error);
}

static const struct command command_search_repo = {
    .name = "repo",
    .summary = "look for charts in the repositories that have been added",
    .examples = "hookrun search repo postgres\nhookrun search repo team/web --versions",
    .operands = "[KEYWORD...]",
    .max_operands = ANY_NUMBER,
    .flags = repo_flags,
    .options_size = sizeof(struct repo_options),
    .run = repo_run,
};

const struct command command_search = {
    .name = "search",
    .summary = "look for charts",
    .examples = "hookrun search repo postgres",
    .subcommands =
        (const struct command *const[]){ &command_search_repo,
                                         UNSUPPORTED_COMMAND("hub", "search Artifact Hub's web site"), NULL },
};
