#include "cli/plugin_call.h"

#include "base/path.h"
#include "cli/command_line.h"
#include "plugin/run.h"

static bool is_among(const char *word, const char *const *words)
{
    while (*words && !string_equal(*words, word))
        words++;
    return *words;
}

/* `diff` only stands in for a plugin. The others are commands that Helm lacks: whoever types `helm logs` and has a
 * plugin of that name means the plugin. */
static bool yields_to_plugin(const struct command *command, const char *program)
{
    static const char *const only_ours[] = { "apply", "drift", "hooks", "logs", "plan", "ready", "wait", NULL };
    return string_equal(command->name, "diff") ||
           (text_has_prefix(path_base(text_of(program)), TEXT("helm")) && is_among(command->name, only_ours));
}

/* A plugin gets most global flags only as variables. Helm leaves these few among its arguments as well. */
static bool is_passed_on(const char *word, const struct flag *flag)
{
    static const char *const names[] = { "burst-limit", "qps", "content-cache", "color", "help", NULL };
    const bool touches_value = word[1] != '-' && word[2] && word[2] != '=';
    return touches_value || is_among(flag->name, names) || flag->type == FLAG_UNSUPPORTED ||
           text_has_prefix(text_of(word), TEXT("--debug="));
}

/* The global flag that `word` is, if any, and the value that is part of the word. */
static struct bound_flag *find_flag(const char **value, const struct flag_set *flags, const char *word)
{
    if (word[0] != '-' || !word[1])
        return NULL;
    const char *end = word[1] == '-' ? word + strcspn(word, "=") : word + 2;
    *value = *end == '=' ? end + 1 : *end ? end : NULL;
    if (word[1] != '-')
        return flag_set_find_letter(flags, word[1]);
    return flag_set_find(flags, (struct text){ word + 2, (size_t)(end - word) - 2 });
}

/* Stores the global flags, wherever they are, and adds the words that are the plugin's. */
static int sort_words(struct strings *arguments, const struct flag_set *flags, struct arena *arena,
                      const struct strings *words, const char *const *command_word, struct error **error)
{
    vector_each(word, words) {
        const char *value, *next = word + 1 < words->items + words->count ? word[1] : NULL;
        struct bound_flag *bound = find_flag(&value, flags, *word);
        if (!bound) {
            if (word != command_word)
                vector_push(arena, arguments, *word);
            continue;
        }

        value = value ? value : flag_implied_value(bound->flag);
        if (is_passed_on(*word, bound->flag)) {
            /* To the plugin it may mean something else, so a bad value is not ours to refuse. */
            vector_push(arena, arguments, *word);
            bound->given |= (value || next) && flag_store(arena, bound, value ? value : next, NULL) == 0;
            continue;
        }
        if (!value && !next)
            return error_set_code(error, ERROR_USAGE, "flag needs an argument: %s", *word);
        if (flag_store(arena, bound, value ? value : *++word, error) < 0)
            return error_wrap(error, "invalid argument for \"--%s\" flag", bound->flag->name);
        bound->given = true;
    }
    return 0;
}

int plugin_call_if_named(struct arena *arena, const char *program, const struct strings *words, struct error **error)
{
    const char *const *word = command_line_first_name(arena, &command_root, words);
    const struct command *ours = word ? command_find(&command_root, *word) : NULL;
    if (!word || (ours && !yields_to_plugin(ours, program)) || string_equal(environment_get("HELM_NO_PLUGINS"), "1"))
        return 0;

    struct global_options global = { .program = program };
    struct flag_set flags = { 0 };
    struct strings arguments = { 0 };
    cleanup_error struct error *bad_flag = NULL;
    flag_set_add(arena, &flags, global_flags, &global);
    sort_words(&arguments, &flags, arena, words, word, &bad_flag);
    if (flag_set_fill_defaults(arena, &flags, NULL, error) < 0)
        return -1;
    global_options_finish(&global, arena);

    const struct plugin *plugin = catalog_find_command(global.plugins, *word);
    if (!plugin && !ours && command_line_parse(&(struct command_line){ 0 }, arena, &command_root, words, error) < 0)
        return catalog_add_problems(global.plugins, error);
    if (!plugin)
        return 0;
    if (bad_flag)
        return error_take(error, &bad_flag);

    struct process process;
    if (plugin_prepare(&process, global.plugins, plugin, &arguments, error) < 0)
        return -1;
    process_replace(&process, error);
    return error_wrap(error, "plugin \"%s\"", plugin->name);
}
