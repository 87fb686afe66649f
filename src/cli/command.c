#include "cli/command.h"

static const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "cli/commands/all.def"
#undef COMMAND
    NULL,
};

const struct command command_root = {
    .name = "hookrun",
    .summary = "install Helm charts, run their hooks in order, and know when they are ready",
    .examples = "hookrun create shop\n"
                "hookrun upgrade --install shop ./shop --wait",
    .subcommands = commands,
};

static bool is_called(const struct command *command, const char *word)
{
    for (const char *const *alias = command->aliases; alias && *alias; alias++) {
        if (string_equal(*alias, word))
            return true;
    }
    return string_equal(command->name, word);
}

const struct command *command_find(const struct command *parent, const char *word)
{
    for (const struct command *const *command = parent->subcommands; command && *command; command++) {
        if (is_called(*command, word))
            return *command;
    }
    return NULL;
}
