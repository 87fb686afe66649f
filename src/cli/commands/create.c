#include "cli/command.h"
#include "cli/options/global_options.h"
#include "cli/output/print.h"
#include "scaffold/starter.h"

struct create_options {
    const char *starter;
};

static const struct flag create_flags[] = {
    { "starter", FLAG_STRING, offsetof(struct create_options, starter),
      "copy this chart: a name in Helm's starters folder, or an absolute path", 'p', "NAME" },
    { 0 },
};

/* NULL for the one that is built in. */
static const char *starter_path(const struct invocation *invocation)
{
    const char *name = ((const struct create_options *)invocation->options)->starter;
    if (!name || !*name)
        return NULL;
    return *name == '/' ? name : arena_printf(invocation->arena, "%s/starters/%s", invocation->global->data_home, name);
}

static int create_run(struct invocation *invocation, struct error **error)
{
    const char *path = invocation->operands.items[0];
    if (starter_create(path, starter_path(invocation), &print_warnings, error) < 0)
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
    .options_size = sizeof(struct create_options),
    .run = create_run,
};
