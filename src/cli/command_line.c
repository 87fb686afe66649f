#include "cli/command_line.h"

#define usage_error(error, ...) error_set_code(error, ERROR_USAGE, __VA_ARGS__)

/* The best answer so far to "did you mean". */
struct suggestion {
    struct text typed;
    const char *best;
    size_t distance;
};

static void consider(struct suggestion *suggestion, const char *name)
{
    struct text typed = suggestion->typed;
    size_t distance = text_distance(typed, text_of(name));
    bool is_near = distance <= (typed.length > 4 ? 2U : 1U);
    bool is_start = typed.length > 1 && text_has_prefix(text_of(name), typed);
    if ((is_near || is_start) && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

static int unknown_command(const struct command_line *line, struct arena *arena, const char *word, struct error **error)
{
    struct suggestion suggestion = { text_of(word) };
    struct strings names = { 0 };
    for (const struct command *const *command = line->command->subcommands; *command; command++) {
        if ((*command)->summary)
            vector_push(arena, &names, (*command)->name);
    }
    vector_each(name, &names)
        consider(&suggestion, *name);
    const char *path = strings_join(arena, &line->path, " ");
    if (suggestion.best)
        return usage_error(error, "unknown command \"%s\" for \"%s\"; did you mean \"%s\"?", word, path,
                           suggestion.best);
    if (line->path.count > 1)
        return usage_error(error, "unknown command \"%s\" for \"%s\"; one of these comes next: %s", word, path,
                           strings_join(arena, &names, ", "));
    return usage_error(error, "unknown command \"%s\" for \"%s\"; \"%s --help\" lists them", word, path, path);
}

static int unknown_flag(const struct command_line *line, struct arena *arena, struct text name, struct error **error)
{
    struct suggestion suggestion = { name };
    vector_each(bound, &line->flags) {
        if (bound->flag->type != FLAG_UNSUPPORTED)
            consider(&suggestion, bound->flag->name);
    }
    if (suggestion.best)
        return usage_error(error, "unknown flag: --%.*s; did you mean --%s?", TEXT_ARG(name), suggestion.best);
    return usage_error(error, "unknown flag: --%.*s; \"%s --help\" lists them", TEXT_ARG(name),
                       strings_join(arena, &line->path, " "));
}

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1];
}

/* The command's own flags are not known yet, so one of them is taken to have a value unless a command follows it. */
static bool takes_next_word(const struct flag_set *global, const struct command *parent, const char *word,
                            const char *next)
{
    bool is_long = word[1] == '-';
    if (strchr(word, '=') || (!is_long && word[2]))
        return false;
    const struct bound_flag *bound =
        is_long ? flag_set_find(global, text_of(word + 2)) : flag_set_find_letter(global, word[1]);
    /* A command may have a flag of its own in place of a global choice, as diff has --color. */
    return bound && !bound->flag->choices ? !flag_implied_value(bound->flag) : !command_find(parent, next);
}

const char *const *command_line_first_name(struct arena *arena, const struct command *root, const struct strings *words)
{
    struct flag_set global = { 0 };
    for (size_t i = 0; i < words->count && !string_equal(words->items[i], "--"); i++) {
        if (!is_flag(words->items[i]))
            return &words->items[i];
        flag_set_add(arena, &global, global_flags, arena_make(arena, struct global_options));
        i += i + 1 < words->count && takes_next_word(&global, root, words->items[i], words->items[i + 1]);
    }
    return NULL;
}

/* Follows the names of commands down from the root, and returns the other words. */
static struct strings find_command(struct command_line *line, struct arena *arena, const struct strings *words)
{
    struct flag_set global = { 0 };
    flag_set_add(arena, &global, global_flags, line->global);

    struct strings rest = { 0 };
    size_t i = 0;
    for (; i < words->count && line->command->subcommands && !string_equal(words->items[i], "--"); i++) {
        const char *word = words->items[i];
        if (is_flag(word)) {
            vector_push(arena, &rest, word);
            if (i + 1 < words->count && takes_next_word(&global, line->command, word, words->items[i + 1]))
                vector_push(arena, &rest, words->items[++i]);
            continue;
        }
        const struct command *subcommand = command_find(line->command, word);
        if (!subcommand) {
            vector_push(arena, &line->operands, word);
            break;
        }
        line->command = subcommand;
        vector_push(arena, &line->path, subcommand->name);
    }
    for (; i < words->count; i++)
        vector_push(arena, &rest, words->items[i]);
    return rest;
}

struct parser {
    struct command_line *line;
    struct arena *arena;
    struct strings words;
    size_t next;
};

/* Remembers a word that the user probably meant as the value of a flag which takes one only after "=". */
static void note_detached_value(struct parser *parser, const struct flag *flag)
{
    const char *word = parser->next < parser->words.count ? parser->words.items[parser->next] : "";
    bool fits = string_equal(word, "true") || string_equal(word, "false");
    for (const char *const *choice = flag->choices; choice && *choice; choice++)
        fits |= string_equal(word, *choice);
    if (fits)
        parser->line->probably_meant = arena_printf(parser->arena, "--%s=%s", flag->name, word);
}

/* `value` is NULL when the flag's own word has none. */
static int take_flag(struct parser *parser, struct bound_flag *bound, const char *value, struct error **error)
{
    const struct flag *flag = bound->flag;
    if (flag->type == FLAG_UNSUPPORTED)
        return usage_error(error, "--%s is not supported: %s", flag->name, flag->help);

    if (!value && flag_implied_value(flag)) {
        value = flag_implied_value(flag);
        note_detached_value(parser, flag);
    }
    if (!value && parser->next < parser->words.count)
        value = parser->words.items[parser->next++];
    if (!value) {
        parser->line->unfinished = flag;
        cleanup_buffer struct buffer placeholder = { 0 };
        flag_add_placeholder(&placeholder, flag);
        return usage_error(error, "flag needs an argument: --%s %s", flag->name, buffer_string(&placeholder));
    }
    bound->given = true;
    if (flag_store(parser->arena, bound, value, error) < 0)
        return error_wrap(error, "invalid argument \"%s\" for \"--%s\" flag", value, flag->name);
    return 0;
}

/* --name, --name=value, --name value */
static int parse_long_flag(struct parser *parser, const char *word, struct error **error)
{
    struct text name = { word + 2, strcspn(word + 2, "=") };
    if (!name.length || name.data[0] == '-')
        return usage_error(error, "bad flag syntax: --%.*s", TEXT_ARG(name));
    struct bound_flag *bound = flag_set_find(&parser->line->flags, name);
    if (!bound)
        return unknown_flag(parser->line, parser->arena, name, error);
    const char *end = name.data + name.length;
    return take_flag(parser, bound, *end ? end + 1 : NULL, error);
}

/* -qA, -n value, -nvalue, -n=value */
static int parse_short_flags(struct parser *parser, const char *word, struct error **error)
{
    /* Values stay out of these messages, since they may be passwords. */
    struct text name = { word + 1, strcspn(word + 1, "=") };
    for (const char *letter = name.data; *letter; letter++) {
        struct bound_flag *bound = flag_set_find_letter(&parser->line->flags, *letter);
        if (!bound && flag_set_find(&parser->line->flags, name))
            return usage_error(error, "unknown shorthand flag: '%c'; did you mean --%.*s?", *letter, TEXT_ARG(name));
        if (!bound)
            return usage_error(error, "unknown shorthand flag: '%c' in -%.*s; \"%s --help\" lists them", *letter,
                               TEXT_ARG(name), strings_join(parser->arena, &parser->line->path, " "));

        if (letter[1] == '=' && letter[2])
            return take_flag(parser, bound, letter + 2, error);
        if (letter[1] && !flag_implied_value(bound->flag))
            return take_flag(parser, bound, letter + 1, error);
        if (take_flag(parser, bound, NULL, error) < 0)
            return -1;
    }
    return 0;
}

static int parse_words(struct parser *parser, struct error **error)
{
    bool flags_ended = false;
    while (parser->next < parser->words.count) {
        const char *word = parser->words.items[parser->next++];
        if (flags_ended || !is_flag(word))
            vector_push(parser->arena, &parser->line->operands, word);
        else if (string_equal(word, "--"))
            flags_ended = true;
        else if ((word[1] == '-' ? parse_long_flag : parse_short_flags)(parser, word, error) < 0)
            return -1;
    }
    return 0;
}

int command_line_parse(struct command_line *out, struct arena *arena, const struct command *root,
                       const struct strings *words, struct error **error)
{
    *out = (struct command_line){ .command = root, .global = arena_make(arena, struct global_options) };
    vector_push(arena, &out->path, root->name);
    struct parser parser = { out, arena, find_command(out, arena, words) };

    out->options = arena_calloc(arena, 1, MAX(out->command->options_size, 1));
    flag_set_add(arena, &out->flags, out->command->flags, out->options);
    out->own_flag_count = out->flags.count;
    flag_set_add(arena, &out->flags, global_flags, out->global);

    if (out->command->unsupported)
        return usage_error(error, "\"%s\" is not supported: %s", strings_join(arena, &out->path, " "),
                           out->command->unsupported);
    if (out->operands.count)
        return unknown_command(out, arena, out->operands.items[0], error);
    return parse_words(&parser, error);
}

const char *command_line_usage(const struct command_line *line, struct arena *arena)
{
    const char *operands = line->command->subcommands ? "COMMAND" : line->command->operands;
    return arena_printf(arena, "%s%s%s [flags]", strings_join(arena, &line->path, " "), operands ? " " : "",
                        operands ? operands : "");
}

static bool has_stray_setting(const struct command_line *line)
{
    const struct bound_flag *set = flag_set_find(&line->flags, TEXT("set"));
    vector_each(operand, &line->operands) {
        if (set && strchr(*operand, '='))
            return true;
    }
    return false;
}

int command_line_check_operands(const struct command_line *line, struct arena *arena, struct error **error)
{
    size_t count = line->operands.count, least = line->command->min_operands, most = line->command->max_operands;
    if (count >= least && count <= most)
        return 0;

    size_t limit = count < least ? least : most;
    const char *bound = least == most ? "" : count < least ? "at least " : "at most ";
    const char *rule = limit ? arena_printf(arena, "requires %s%zu argument%s", bound, limit, plural_ending(limit))
                             : "accepts no arguments";
    if (count > most && line->probably_meant)
        rule = arena_printf(arena, "%s; did you mean %s?", rule, line->probably_meant);
    else if (count > most && has_stray_setting(line))
        rule = arena_printf(arena, "%s; each KEY=VALUE needs a --set before it", rule);
    error_set_code(error, ERROR_USAGE, "\"%s\" %s\n\nUsage:  %s", strings_join(arena, &line->path, " "), rule,
                   command_line_usage(line, arena));
    const char *examples = line->command->examples;
    return examples ? error_add(error, "\nAs in:  %.*s", (int)strcspn(examples, "\n"), examples) : -1;
}
