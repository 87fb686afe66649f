#include "cli/commands/help.h"

#include "cli/output/print.h"

#define LINE_WIDTH 100
#define COMMAND_COLUMN 14
#define FLAG_COLUMN 36
#define MOST_FLAGS_IN_ONE_LIST 12

static const char *const topic_headings[TOPIC_COUNT] = {
    [TOPIC_GENERAL] = "Flags",       [TOPIC_VALUES] = "Values",
    [TOPIC_WAITING] = "Waiting",     [TOPIC_HOOKS] = "Hooks",
    [TOPIC_APPLYING] = "Applying",   [TOPIC_LOCK] = "The lock",
    [TOPIC_RENDERING] = "Rendering", [TOPIC_SOURCES] = "Repositories and registries",
    [TOPIC_OUTPUT] = "Output",       [TOPIC_NO_EFFECT] = "Accepted, with no effect",
};

/* Adds `term`, then `description` wrapped into a column that starts at `column`. */
static void add_entry(struct buffer *out, struct text term, size_t column, struct text description)
{
    buffer_add(out, term);
    size_t width = term.length + 2 > column ? LINE_WIDTH : term.length;
    for (struct text rest = description, word; text_split(&word, &rest, ' ');) {
        if (width >= column && width + 1 + word.length > LINE_WIDTH) {
            buffer_add_byte(out, '\n');
            width = 0;
        }
        size_t gap = width < column ? column - width : 1;
        buffer_add_repeated(out, ' ', gap);
        buffer_add(out, word);
        width += gap + word.length;
    }
    buffer_add_byte(out, '\n');
}

static void add_flag(struct buffer *out, const struct flag *flag)
{
    cleanup_buffer struct buffer term = { 0 };
    if (flag->letter)
        buffer_printf(&term, "  -%c, --%s", flag->letter, flag->name);
    else
        buffer_printf(&term, "      --%s", flag->name);
    if (flag->type != FLAG_BOOL) {
        buffer_add_string(&term, flag->implied ? "[=" : " ");
        flag_add_placeholder(&term, flag);
        buffer_add_string(&term, flag->implied ? "]" : "");
    }

    cleanup_buffer struct buffer description = { 0 };
    buffer_add_string(&description, flag->help);
    if (flag->old_name)
        buffer_printf(&description, " (also --%s)", flag->old_name);
    if (flag->fallback && *flag->fallback)
        buffer_printf(&description, " (default %s)", flag->fallback);
    if (flag->variable)
        buffer_printf(&description, " [$%s]", flag->variable);
    add_entry(out, buffer_text(&term), FLAG_COLUMN, buffer_text(&description));
}

/* Lists the flags, leaving out those that have been listed already. */
static void add_flags(struct buffer *out, struct arena *arena, struct strings *listed, const char *heading,
                      const struct flag_set *flags)
{
    size_t listed_before = listed->count;
    vector_each(bound, flags) {
        if (bound->flag->type == FLAG_UNSUPPORTED || strings_contain(listed, bound->flag->name))
            continue;
        if (listed->count == listed_before)
            buffer_printf(out, "\n%s:\n", heading);
        add_flag(out, bound->flag);
        vector_push(arena, listed, bound->flag->name);
    }
}

static struct flag_set most_used_flags(struct arena *arena, const struct command_line *line)
{
    struct flag_set chosen = { 0 };
    for (struct text rest = text_of(line->command->most_used), name; text_split(&name, &rest, ' ');) {
        const struct bound_flag *bound = flag_set_find(&line->flags, name);
        if (bound)
            vector_push(arena, &chosen, *bound);
    }
    return chosen;
}

static struct flag_set flags_about(struct arena *arena, const struct flag_set *flags, enum flag_topic topic)
{
    struct flag_set chosen = { 0 };
    vector_each(bound, flags) {
        if (bound->topic == topic)
            vector_push(arena, &chosen, *bound);
    }
    return chosen;
}

static void add_flag_lists(struct buffer *out, struct arena *arena, const struct command_line *line)
{
    const struct flag_set own = { line->flags.items, line->own_flag_count }, most_used = most_used_flags(arena, line);
    struct strings listed = { 0 };
    add_flags(out, arena, &listed, "Most used", &most_used);
    if (own.count <= MOST_FLAGS_IN_ONE_LIST)
        add_flags(out, arena, &listed, topic_headings[TOPIC_GENERAL], &own);
    for (enum flag_topic topic = TOPIC_GENERAL; topic < TOPIC_COUNT; topic++) {
        const struct flag_set chosen = flags_about(arena, &own, topic);
        add_flags(out, arena, &listed, topic_headings[topic], &chosen);
    }
    if (line->path.count == 1)
        add_flags(out, arena, &listed, "Global flags", &line->flags);
}

static void add_examples(struct buffer *out, const char *examples)
{
    buffer_printf(out, "%s:\n", strchr(examples, '\n') ? "Examples" : "Example");
    for (struct text rest = text_of(examples), example; text_split(&example, &rest, '\n');)
        buffer_printf(out, "  %.*s\n", TEXT_ARG(example));
    buffer_add_byte(out, '\n');
}

static void add_subcommands(struct buffer *out, struct arena *arena, const struct command *parent)
{
    struct strings names = { 0 };
    for (const struct command *const *command = parent->subcommands; *command; command++) {
        if ((*command)->summary)
            vector_push(arena, &names, (*command)->name);
    }
    strings_sort(&names);

    buffer_add_string(out, "\nCommands:\n");
    vector_each(name, &names) {
        struct text term = text_of(arena_printf(arena, "  %s", *name));
        add_entry(out, term, COMMAND_COLUMN, text_of(command_find(parent, *name)->summary));
    }
}

struct text help_text(const struct command_line *line, struct arena *arena)
{
    const struct command *command = line->command;
    cleanup_buffer struct buffer out = { 0 };
    if (command->summary)
        buffer_printf(&out, "%s: %s\n\n", strings_join(arena, &line->path, " "), command->summary);
    if (command->examples)
        add_examples(&out, command->examples);
    buffer_printf(&out, "Usage:\n  %s\n", command_line_usage(line, arena));
    if (command->aliases) {
        buffer_printf(&out, "\nAliases:\n  %s", command->name);
        for (const char *const *alias = command->aliases; *alias; alias++)
            buffer_printf(&out, ", %s", *alias);
        buffer_add_byte(&out, '\n');
    }
    if (command->subcommands)
        add_subcommands(&out, arena, command);
    add_flag_lists(&out, arena, line);

    if (line->path.count == 1)
        buffer_add_string(&out, "\n\"hookrun help COMMAND\" describes a command. The manual is \"man hookrun\".\n");
    else
        buffer_printf(&out,
                      "\n\"hookrun help\" lists the global flags, such as -n. The manual is \"man hookrun-%s\".\n",
                      line->path.items[1]);
    return buffer_finish(&out, arena);
}

void help_print(const struct command_line *line, struct arena *arena)
{
    print_text(help_text(line, arena));
}

static bool print_plugin_help(const struct invocation *invocation)
{
    const char *word = invocation->operands.count ? invocation->operands.items[0] : NULL;
    const struct plugin *plugin =
        word && !command_find(&command_root, word) ? catalog_find_command(invocation->global->plugins, word) : NULL;
    if (!plugin)
        return false;
    print_format("%.*s\n\nThis is the plugin in %s. \"hookrun %s --help\" may say more.\n",
                 TEXT_ARG(text_trim(text_of(*plugin->help ? plugin->help : plugin->summary))), plugin->folder, word);
    return true;
}

static int help_run(struct invocation *invocation, struct error **error)
{
    if (print_plugin_help(invocation))
        return 0;
    struct command_line topic;
    if (command_line_parse(&topic, invocation->arena, &command_root, &invocation->operands, error) < 0)
        return -1;
    help_print(&topic, invocation->arena);
    return 0;
}

const struct command command_help = {
    .name = "help",
    .summary = "describe a command and its flags",
    .examples = "hookrun help get values",
    .operands = "[COMMAND...]",
    .max_operands = ANY_NUMBER,
    .completes = OPERAND_COMMAND,
    .run = help_run,
};
