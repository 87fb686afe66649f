/* The scripts in completions/ know nothing of commands or flags. They pass the words typed so far to the hidden command
 * __complete, which prints a candidate on each line, with a description after a tab, or ":files". */
#include "base/embedded.h"
#include "cli/command_line.h"
#include "cli/output/print.h"
#include "cli/session.h"
#include "release/store/store.h"

#include <signal.h>
#include <unistd.h>

#define PATIENCE_SECONDS 3

/* completions/local.mk lists the scripts in the order of their shells. */
extern const struct embedded_file completion_scripts[];
static const char *const shells[] = { "bash", "fish", "zsh", NULL };

struct completion {
    struct arena *arena;
    struct command_line line; /* the words before the one being completed */
    const char *prefix;       /* the part of that word which is settled, such as "--output=" */
    struct text typed;        /* the rest of it */
};

static void offer(const struct completion *completion, const char *word, const char *description)
{
    if (text_has_prefix(text_of(word), completion->typed))
        print_format("%s%s%s%s\n", completion->prefix, word, description ? "\t" : "", description ? description : "");
}

static void offer_choices(const struct completion *completion, const char *const *choices)
{
    for (; *choices; choices++)
        offer(completion, *choices, NULL);
}

static void offer_files(void)
{
    print_text(TEXT(":files\n"));
}

static void offer_commands(const struct completion *completion, const struct command *parent)
{
    for (const struct command *const *command = parent->subcommands; command && *command; command++) {
        if ((*command)->summary)
            offer(completion, (*command)->name, (*command)->summary);
    }
}

static void offer_plugins(const struct completion *completion, struct plugin_catalog *catalog)
{
    vector_each(each, catalog_list(catalog)) {
        const struct plugin *plugin = *each;
        const struct text first_line = { plugin->summary, strcspn(plugin->summary, "\n") };
        if (plugin->is_command && !plugin->problem && !command_find(&command_root, plugin->command_name))
            offer(completion, plugin->command_name, arena_string(completion->arena, first_line));
    }
}

static void offer_flags(const struct completion *completion)
{
    vector_each(bound, &completion->line.flags) {
        if (bound->flag->type != FLAG_UNSUPPORTED)
            offer(completion, arena_printf(completion->arena, "--%s", bound->flag->name), bound->flag->help);
    }
}

static void offer_values(const struct completion *completion, const struct flag *flag)
{
    if (flag->choices)
        offer_choices(completion, flag->choices);
    else if (flag->type == FLAG_STRING || flag->type == FLAG_LIST || flag->type == FLAG_COMMA_LIST)
        offer_files();
}

static void offer_values_after_equals(struct completion *completion)
{
    struct text name = { completion->typed.data + 2, strcspn(completion->typed.data + 2, "=") };
    const struct bound_flag *bound = flag_set_find(&completion->line.flags, name);
    if (!bound)
        return;
    completion->prefix = arena_printf(completion->arena, "--%.*s=", TEXT_ARG(name));
    completion->typed = text_from(completion->typed, strlen(completion->prefix));
    offer_values(completion, bound->flag);
}

static void offer_help_topics(const struct completion *completion)
{
    struct command_line topic;
    if (command_line_parse(&topic, completion->arena, &command_root, &completion->line.operands, NULL) == 0)
        offer_commands(completion, topic.command);
}

static void give_up(UNUSED int signal_number)
{
    _exit(0);
}

static int list_releases(struct session *session, struct error **error)
{
    struct revisions releases = { 0 };
    if (session_connect(session, error) < 0 ||
        store_list(&releases, session->arena, &session->cluster, session->cluster.namespace, NULL, error) < 0)
        return -1;
    const char *previous = NULL;
    vector_each(release, &releases) {
        if (!string_equal((*release)->name, previous))
            offer(session->options, (*release)->name, NULL);
        previous = (*release)->name;
    }
    return 0;
}

/* The user's shell is waiting, so whatever goes wrong or takes long, an exec plugin included, just offers nothing. */
static void offer_releases(struct completion *completion)
{
    signal(SIGALRM, give_up);
    alarm(PATIENCE_SECONDS);

    cleanup_error struct error *ignored = NULL;
    if (flag_set_fill_defaults(completion->arena, &completion->line.flags, &(struct warnings){ 0 }, &ignored) < 0)
        return;
    global_options_finish(completion->line.global, completion->arena);
    struct invocation invocation = { completion->arena, completion->line.global, completion };
    session_run(&invocation, NULL, list_releases, &ignored);
}

static void offer_operands(struct completion *completion)
{
    const struct command *command = completion->line.command;
    size_t position = completion->line.operands.count;
    if (position >= command->max_operands)
        return;
    if (command->completes == OPERAND_COMMAND)
        offer_help_topics(completion);
    else if (command->completes == OPERAND_RELEASE && (position == 0 || command->max_operands == ANY_NUMBER))
        offer_releases(completion);
    else if (command->completes == OPERAND_CHOICE && position == 0)
        offer_choices(completion, command->choices);
    else
        offer_files();
}

static int complete_run(struct invocation *invocation, UNUSED struct error **error)
{
    struct strings words = invocation->operands;
    const char *current = words.items[--words.count];
    struct completion completion = { invocation->arena, .prefix = "", .typed = text_of(current) };
    bool is_sound = command_line_parse(&completion.line, invocation->arena, &command_root, &words, NULL) == 0;

    if (completion.line.unfinished)
        offer_values(&completion, completion.line.unfinished);
    else if (text_has_prefix(completion.typed, TEXT("--")) && strchr(current, '='))
        offer_values_after_equals(&completion);
    else if (current[0] == '-')
        offer_flags(&completion);
    else if (is_sound && completion.line.command->subcommands)
        offer_commands(&completion, completion.line.command);
    else if (is_sound)
        offer_operands(&completion);
    if (is_sound && current[0] != '-' && completion.line.command == &command_root)
        offer_plugins(&completion, invocation->global->plugins);
    return 0;
}

const struct command command_complete = {
    .name = "__complete",
    .operands = "-- WORD...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = complete_run,
};

static int completion_run(struct invocation *invocation, struct error **error)
{
    const char *shell = invocation->operands.items[0];
    for (size_t i = 0; shells[i]; i++) {
        if (string_equal(shell, shells[i])) {
            print_text(completion_scripts[i].contents);
            return 0;
        }
    }
    return error_set_code(error, ERROR_USAGE, "no completion for \"%s\": choose bash, fish or zsh", shell);
}

static const struct flag completion_flags[] = {
    { "no-descriptions", FLAG_UNSUPPORTED, .help = "zsh and fish always show descriptions, and bash never does" },
    { 0 },
};

const struct command command_completion = {
    .name = "completion",
    .summary = "print the completion script for bash, fish or zsh",
    .examples = "hookrun completion bash",
    .operands = "SHELL",
    .min_operands = 1,
    .max_operands = 1,
    .completes = OPERAND_CHOICE,
    .choices = shells,
    .flags = completion_flags,
    .run = completion_run,
};
