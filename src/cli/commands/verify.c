#include "cli/options/source_options.h"

static const struct flag verify_command_flags[] = {
    KEYRING_FLAG,
    { 0 },
};

static int verify_run(struct invocation *invocation, struct error **error)
{
    const struct verify_options *options = invocation->options;
    struct archive archive;
    struct verification verification;
    if (archive_read(&archive, invocation->arena, invocation->operands.items[0], error) < 0 ||
        provenance_verify(&verification, invocation->arena, &archive, options->keyring, error) < 0)
        return -1;
    source_print_verification(&verification);
    return 0;
}

const struct command command_verify = {
    .name = "verify",
    .summary = "check a chart's archive against its signed provenance file",
    .examples = "hookrun verify shop-1.4.0.tgz --keyring team.gpg",
    .operands = "ARCHIVE",
    .min_operands = 1,
    .max_operands = 1,
    .completes = OPERAND_PATH,
    .flags = verify_command_flags,
    .options_size = sizeof(struct verify_options),
    .run = verify_run,
};
