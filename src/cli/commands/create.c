#include "cli/command.h"
#include "cli/output/print.h"
#include "scaffold/starter.h"

static const struct flag create_flags[] = {
    { "starter", FLAG_UNSUPPORTED, .help = "there is one starter chart; copy your own instead", 'p' },
    { 0 },
};

static int create_run(struct invocation *invocation, struct error **error)
{
    const char *path = invocation->operands.items[0];
    if (starter_create(path, error) < 0)
        return -1;
    print_format("Creating %s\n", path);
    return 0;
}

const struct command command_create = {
    .name = "create",
    .summary = "write a new chart to start from",
    .examples = "hookrun create shop",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .completes = OPERAND_PATH,
    .flags = create_flags,
    .run = create_run,
};
