#include "base/file.h"
#include "cli/options/source_options.h"
#include "cli/output/print.h"
#include "source/package.h"

struct pull_options {
    struct fetch_options fetch;
    const char *destination, *untar_folder;
    bool untar;
};

#define FIELD(field) offsetof(struct pull_options, field)
static const struct flag pull_flags[] = {
    { "destination", FLAG_STRING, FIELD(destination), "where to put the chart", 'd', "FOLDER", "." },
    { "untar", FLAG_BOOL, FIELD(untar), "unpack the chart" },
    { "untardir", FLAG_STRING, FIELD(untar_folder), "where to unpack it, from the destination", .placeholder = "FOLDER",
      .fallback = "." },
    { "prov", FLAG_UNSUPPORTED, .help = "use Helm to get and check signatures" },
    { .type = FLAG_GROUP, .offset = FIELD(fetch), .group = fetch_flags },
    { 0 },
};

static int save(const struct chart *chart, const struct archive *archive, const struct pull_options *options,
                struct arena *arena, struct error **error)
{
    if (!options->untar) {
        const char *name = archive->file_name ? archive->file_name : package_file_name(arena, chart);
        return file_write(path_join(arena, options->destination, name), archive->bytes, 0644, error);
    }
    const char *folder = options->untar_folder;
    if (folder[0] != '/')
        folder = path_join(arena, options->destination, folder);
    return package_write_folder(path_join(arena, folder, chart->name), &chart->raw, error);
}

static int pull_run(struct invocation *invocation, struct error **error)
{
    const struct pull_options *options = invocation->options;
    const struct source_client *client = source_client_open(invocation);
    vector_each(reference, &invocation->operands) {
        struct chart *chart;
        struct archive archive;
        if (fetch_chart(&chart, &archive, client, *reference, &options->fetch, error) < 0 ||
            save(chart, &archive, options, invocation->arena, error) < 0)
            return -1;
        if (archive.pulled)
            print_note("Pulled: %s\nDigest: %s", archive.pulled, archive.digest);
    }
    return 0;
}

const struct command command_pull = {
    .name = "pull",
    .aliases = (const char *const[]){ "fetch", NULL },
    .summary = "download a chart",
    .examples = "hookrun pull oci://registry.example.com/charts/web --version 2.1.0 --untar",
    .most_used = "version repo destination untar",
    .operands = "CHART...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .flags = pull_flags,
    .options_size = sizeof(struct pull_options),
    .run = pull_run,
};
