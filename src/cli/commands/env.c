#include "cli/command.h"
#include "cli/options/helm_variables.h"
#include "cli/output/print.h"

static int env_run(struct invocation *invocation, UNUSED struct error **error)
{
    const struct strings variables = helm_variables(invocation->arena, invocation->global);
    const char *wanted = invocation->operands.count ? invocation->operands.items[0] : NULL, *found = "";
    vector_each(variable, &variables) {
        struct text name, value = text_of(*variable);
        text_split(&name, &value, '=');
        if (!wanted)
            print_format("%.*s=\"%.*s\"\n", TEXT_ARG(name), TEXT_ARG(value));
        else if (text_is(name, wanted))
            found = value.data;
    }
    if (wanted)
        print_format("%s\n", found);
    return 0;
}

const struct command command_env = {
    .name = "env",
    .summary = "print the settings and folders in force, as Helm's variables",
    .examples = "hookrun env HELM_PLUGINS",
    .operands = "[VARIABLE]",
    .max_operands = 1,
    .run = env_run,
};
