#include "plugin/run.h"

#include "base/path.h"

static void set_variable(struct process *process, struct arena *arena, const char *name, const char *value)
{
    vector_push(arena, &process->environment, arena_printf(arena, "%s=%s", name, value ? value : ""));
}

static const char *get_variable(const struct process *process, struct arena *arena, struct text name)
{
    vector_each(setting, &process->environment) {
        struct text rest = text_of(*setting);
        if (text_take(&rest, name) && text_take_byte(&rest, '='))
            return rest.data;
    }
    return environment_get(arena_string(arena, name));
}

/* Takes what follows a dollar sign. False if that is no variable, and the sign stands for itself. */
static bool take_variable_name(struct text *name, struct text *rest)
{
    if (text_take_byte(rest, '{')) {
        size_t end = text_find(*rest, TEXT("}"));
        *name = text_slice(*rest, 0, end == TEXT_NOT_FOUND ? 0 : end);
        *rest = text_from(*rest, end == TEXT_NOT_FOUND ? 0 : end + 1);
        return true;
    }
    if (rest->length && text_contains_byte(TEXT("*#$@!?-" ASCII_DIGITS), rest->data[0])) {
        *name = text_slice(*rest, 0, 1);
        *rest = text_from(*rest, 1);
    } else {
        *name = text_take_span(rest, TEXT(ASCII_LETTERS ASCII_DIGITS "_"));
    }
    return name->length;
}

/* Replaces $NAME and ${NAME}. The result stays one word, whatever the values hold. */
static const char *expand(const struct process *process, struct arena *arena, const char *word)
{
    cleanup_buffer struct buffer expanded = { 0 };
    for (struct text rest = text_of(word), name; rest.length;) {
        const char byte = rest.data[0];
        rest = text_from(rest, 1);
        if (byte == '$' && take_variable_name(&name, &rest))
            buffer_add_string(&expanded, get_variable(process, arena, name));
        else
            buffer_add_byte(&expanded, byte);
    }
    return buffer_finish(&expanded, arena).data;
}

static int prepare(struct process *out, const struct plugin_catalog *catalog, const struct plugin *plugin,
                   const struct plugin_command *command, struct error **error)
{
    struct arena *arena = catalog->arena;
    if (plugin_check(plugin, error) < 0)
        return -1;
    if (!command->words.count)
        return error_set(error, "plugin \"%s\" has no command for this platform", plugin->name);

    *out = (struct process){ .environment = catalog->variables(arena, catalog->context) };
    set_variable(out, arena, "HELM_PLUGIN_NAME", plugin->name);
    set_variable(out, arena, "HELM_PLUGIN_DIR", plugin->folder);
    vector_each(word, &command->words) {
        const bool expands = command->expands_arguments || word == command->words.items;
        vector_push(arena, &out->arguments, expands ? expand(out, arena, *word) : *word);
    }
    return 0;
}

int plugin_prepare(struct process *out, const struct plugin_catalog *catalog, const struct plugin *plugin,
                   const struct strings *arguments, struct error **error)
{
    if (prepare(out, catalog, plugin, &plugin->command, error) < 0)
        return -1;
    if (!plugin->ignores_arguments)
        strings_add(catalog->arena, &out->arguments, arguments->items, arguments->count);
    return 0;
}

int plugin_run_hook(const struct plugin_catalog *catalog, const struct plugin *plugin, enum plugin_event event,
                    struct error **error)
{
    struct process process;
    if (!plugin->hooks[event].words.count)
        return 0;
    if (prepare(&process, catalog, plugin, &plugin->hooks[event], error) < 0)
        return -1;
    process.inherit_output = true;
    cleanup_buffer struct buffer unused = { 0 };
    if (process_run(&unused, &process, error) < 0)
        return error_wrap(error, "the %s hook of plugin \"%s\"", plugin_event_names[event], plugin->name);
    return 0;
}

/* Empty unless "://" follows it. */
static struct text scheme_of(const char *url)
{
    const size_t length = ascii_is_letter(*url) ? strspn(url, ASCII_LETTERS ASCII_DIGITS "+-.") : 0;
    return (struct text){ url, text_has_prefix(text_of(url + length), TEXT("://")) ? length : 0 };
}

bool plugin_is_needed_for(const char *url)
{
    const struct text scheme = scheme_of(url);
    return scheme.length && !text_equal_ignoring_case(scheme, TEXT("http")) &&
           !text_equal_ignoring_case(scheme, TEXT("https")) && !text_equal_ignoring_case(scheme, TEXT("oci"));
}

int plugin_download(struct buffer *out, struct plugin_catalog *catalog, const struct plugin_request *request,
                    struct error **error)
{
    struct arena *arena = catalog->arena;
    const char *scheme = arena_string(arena, scheme_of(request->url));
    const struct plugin *plugin = catalog_find_downloader(catalog, scheme);
    if (!plugin) {
        error_record(error, ERROR_FAILED, "no plugin downloads %s:// URLs; \"hookrun plugin install\" adds one",
                     scheme);
        return catalog_add_problems(catalog, error);
    }

    struct process process;
    if (prepare(&process, catalog, plugin, plugin_downloader_for(plugin, text_of(scheme)), error) < 0)
        return -1;
    /* Unlike a command, a downloader is named from the plugin's folder. */
    const char **program = &process.arguments.items[0];
    if (**program != '/' && !text_has_prefix(text_of(*program), text_of(arena_printf(arena, "%s/", plugin->folder))))
        *program = path_join(arena, plugin->folder, *program);

    const char *const arguments[] = { request->cert_file, request->key_file, request->ca_file, request->url };
    for (size_t i = 0; i < ARRAY_LENGTH(arguments); i++)
        vector_push(arena, &process.arguments, text_of(arguments[i]).data);
    set_variable(&process, arena, "HELM_PLUGIN_USERNAME", request->username);
    set_variable(&process, arena, "HELM_PLUGIN_PASSWORD", request->password);
    set_variable(&process, arena, "HELM_PLUGIN_PASS_CREDENTIALS_ALL", request->pass_credentials ? "true" : "false");
    process.output_limit = request->limit;
    if (process_run(out, &process, error) < 0)
        return error_wrap(error, "plugin \"%s\"", plugin->name);
    return 0;
}
