#include "source/oci/push.h"
#include "cli/options/source_options.h"
#include "cli/output/print.h"
#include "source/package.h"

#include <sys/stat.h>

/* The time goes into the manifest. Taking the file's makes a second push of it change nothing. */
static int find_creation_time(struct timestamp *out, const char *path, struct error **error)
{
    struct stat status;
    if (package_fixed_time(out, error) < 0)
        return -1;
    if (!out->set)
        *out = timestamp_local(stat(path, &status) == 0 ? status.st_mtime : timestamp_now().seconds, 0);
    return 0;
}

static int push_run(struct invocation *invocation, struct error **error)
{
    const char *path = invocation->operands.items[0], *folder = invocation->operands.items[1];
    struct archive archive;
    struct chart *chart;
    struct timestamp created;
    if (archive_read(&archive, invocation->arena, path, error) < 0 || find_creation_time(&created, path, error) < 0)
        return -1;
    if (chart_load_archive(&chart, invocation->arena, archive.bytes, &print_warnings, error) < 0)
        return error_wrap(error, "%s", path);
    if (push_chart(&archive, source_client_open(invocation), invocation->options, chart, folder, created, error) < 0)
        return -1;
    print_note("Pushed: %s\nDigest: %s", archive.reference, archive.digest);
    return 0;
}

const struct command command_push = {
    .name = "push",
    .summary = "upload a chart's archive to an OCI registry",
    .examples = "hookrun push shop-1.4.0.tgz oci://registry.example.com/charts",
    .operands = "ARCHIVE oci://HOST/PATH",
    .min_operands = 2,
    .max_operands = 2,
    .completes = OPERAND_PATH,
    .flags = access_flags,
    .options_size = sizeof(struct access),
    .run = push_run,
};
