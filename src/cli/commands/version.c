#include "cli/command.h"
#include "cli/output/print.h"

struct version_options {
    bool is_short;
};

static const struct flag version_flags[] = {
    { "short", FLAG_BOOL, offsetof(struct version_options, is_short), "print only the version number" },
    { "template", FLAG_UNSUPPORTED, .help = "--short prints the version number alone" },
    { 0 },
};

static int version_run(struct invocation *invocation, UNUSED struct error **error)
{
    const struct version_options *options = invocation->options;
    print_text(options->is_short ? TEXT("v" PACKAGE_VERSION "\n") : TEXT(PACKAGE_STRING " (works like Helm 4.2)\n"));
    return 0;
}

const struct command command_version = {
    .name = "version",
    .summary = "print the version of hookrun",
    .examples = "hookrun version --short",
    .flags = version_flags,
    .options_size = sizeof(struct version_options),
    .run = version_run,
};
