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
    { "prov", FLAG_BOOL, FIELD(fetch.with_provenance), "save the provenance file too, without checking it" },
    { .type = FLAG_GROUP, .offset = FIELD(fetch), .group = fetch_flags },
    { 0 },
};

static int save(const struct fetched *fetched, const struct pull_options *options, struct arena *arena,
                struct error **error)
{
    const struct chart *chart = fetched->chart;
    if (!options->untar)
        return archive_write(path_join(arena, options->destination, fetched->archive.file_name), &fetched->archive,
                             error);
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
        struct fetched fetched;
        if (fetch_chart(&fetched, client, *reference, &options->fetch, error) < 0 ||
            save(&fetched, options, invocation->arena, error) < 0)
            return -1;
        const struct archive *archive = &fetched.archive;
        if (archive->reference)
            print_note("Pulled: %s\nDigest: %s", archive->reference, archive->digest);
        if (archive->why_unsigned)
            print_warning("%s has no provenance file: %s", archive->file_name, archive->why_unsigned);
        if (options->fetch.verify.wanted)
            source_print_verification(&fetched.verification);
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
