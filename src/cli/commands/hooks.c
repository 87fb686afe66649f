#include "cli/options/chart_options.h"
#include "cli/output/print.h"
#include "scaffold/stock_hooks.h"

struct list_options {
    int output;
};

static const struct flag list_flags[] = {
    OUTPUT_FLAG(struct list_options, output),
    { 0 },
};

static int list_run(struct invocation *invocation, struct error **error)
{
    const struct list_options *options = invocation->options;
    struct arena *arena = invocation->arena;
    struct list *hooks;
    if (stock_hooks_list(&hooks, arena, error) < 0)
        return -1;
    if (options->output != OUTPUT_TABLE)
        return print_value(value_list(hooks), options->output, error);

    struct strings cells = { 0 };
    vector_push(arena, &cells, "NAME");
    vector_push(arena, &cells, "EVENTS");
    vector_push(arena, &cells, "DESCRIPTION");
    vector_each(hook, hooks) {
        struct strings events = { 0 };
        vector_each(event, value_at(*hook, "events").list)
            vector_push(arena, &events, arena_string(arena, value_text(*event)));
        vector_push(arena, &cells, arena_string(arena, value_text(value_at(*hook, "name"))));
        vector_push(arena, &cells, strings_join(arena, &events, ","));
        vector_push(arena, &cells, arena_string(arena, value_text(value_at(*hook, "description"))));
    }
    print_ragged_table(&cells, 3);
    return 0;
}

static const struct flag add_flags[] = {
    { "needs", FLAG_LIST, offsetof(struct hook_request, needs),
      "run the hook only once this is ready: chart:SUBCHART, or KIND/NAME", .placeholder = "ENTRY" },
    { 0 },
};

static int add_run(struct invocation *invocation, struct error **error)
{
    struct hook_request *request = invocation->options;
    request->name = invocation->operands.items[0];
    request->folder = invocation->operands.items[1];
    request->fetcher = &web_fetcher;
    request->warnings = &print_warnings;
    struct added_hook added;
    if (stock_hooks_add(&added, invocation->arena, request, error) < 0)
        return -1;
    vector_each(path, &added.paths)
        print_format("Wrote %s\n", *path);
    print_format("Set the hook up under %.*s in values.yaml.\n", TEXT_ARG(added.key));
    return 0;
}

static const struct command command_hooks_list = {
    .name = "list",
    .aliases = (const char *const[]){ "ls", NULL },
    .summary = "list the ready-made hooks",
    .examples = "hookrun hooks list",
    .flags = list_flags,
    .options_size = sizeof(struct list_options),
    .run = list_run,
};

static const struct command command_hooks_add = {
    .name = "add",
    .summary = "copy a ready-made hook and its values into a chart",
    .examples = "hookrun hooks add migrate ./shop --needs chart:postgresql",
    .operands = "HOOK CHART",
    .min_operands = 2,
    .max_operands = 2,
    .flags = add_flags,
    .options_size = sizeof(struct hook_request),
    .run = add_run,
};

const struct command command_hooks = {
    .name = "hooks",
    .summary = "add ready-made hooks to a chart",
    .examples = "hookrun hooks list\n"
                "hookrun hooks add migrate ./shop",
    .subcommands = (const struct command *const[]){ &command_hooks_add, &command_hooks_list, NULL },
};
