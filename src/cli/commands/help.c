#include "cli/commands/help.h"

#include "cli/output/print.h"

#define LINE_WIDTH 100
#define COMMAND_COLUMN 14
#define FLAG_COLUMN 36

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

static void add_flags(struct buffer *out, const char *heading, const struct bound_flag *flags, size_t count)
{
    if (count)
        buffer_printf(out, "\n%s:\n", heading);
    for (size_t i = 0; i < count; i++) {
        if (flags[i].flag->type != FLAG_UNSUPPORTED)
            add_flag(out, flags[i].flag);
    }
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

void help_print(const struct command_line *line, struct arena *arena)
{
    const struct command *command = line->command;
    cleanup_buffer struct buffer out = { 0 };
    if (command->summary)
        buffer_printf(&out, "%s: %s\n\n", strings_join(arena, &line->path, " "), command->summary);
    buffer_printf(&out, "Usage:\n  %s\n", command_line_usage(line, arena));
    if (command->aliases) {
        buffer_printf(&out, "\nAliases:\n  %s", command->name);
        for (const char *const *alias = command->aliases; *alias; alias++)
            buffer_printf(&out, ", %s", *alias);
        buffer_add_byte(&out, '\n');
    }
    if (command->subcommands)
        add_subcommands(&out, arena, command);
    add_flags(&out, "Flags", line->flags.items, line->own_flag_count);

    if (line->path.count == 1) {
        add_flags(&out, "Global flags", line->flags.items + line->own_flag_count,
                  line->flags.count - line->own_flag_count);
        buffer_add_string(&out, "\n\"hookrun help COMMAND\" describes a command. The manual is \"man hookrun\".\n");
    } else {
        buffer_printf(&out,
                      "\n\"hookrun help\" lists the global flags, such as -n. The manual is \"man hookrun-%s\".\n",
                      line->path.items[1]);
    }
    print_text(buffer_text(&out));
}

static int help_run(struct invocation *invocation, struct error **error)
{
    struct command_line topic;
    if (command_line_parse(&topic, invocation->arena, &command_root, &invocation->operands, error) < 0)
        return -1;
    help_print(&topic, invocation->arena);
    return 0;
}

const struct command command_help = {
    .name = "help",
    .summary = "describe a command and its flags",
    .operands = "[COMMAND...]",
    .max_operands = ANY_NUMBER,
    .completes = OPERAND_COMMAND,
    .run = help_run,
};
