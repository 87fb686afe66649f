#include "plugin/plugin.h"

#include "base/file.h"
#include "value/yaml.h"

/* This platform, as Go names it. */
#ifdef __APPLE__
#define SYSTEM "darwin"
#elif defined(__FreeBSD__)
#define SYSTEM "freebsd"
#else
#define SYSTEM "linux"
#endif

#ifdef __x86_64__
#define ARCHITECTURE "amd64"
#elif defined(__aarch64__)
#define ARCHITECTURE "arm64"
#elif defined(__arm__)
#define ARCHITECTURE "arm"
#elif defined(__i386__)
#define ARCHITECTURE "386"
#elif defined(__powerpc64__)
#define ARCHITECTURE "ppc64le"
#elif defined(__s390x__)
#define ARCHITECTURE "s390x"
#elif defined(__riscv)
#define ARCHITECTURE "riscv64"
#else
#define ARCHITECTURE "unknown"
#endif

const char *const plugin_event_names[PLUGIN_EVENT_COUNT] = { "install", "update", "delete" };

/* Reading goes on after a mistake, and keeps the first, so that a broken plugin is still known by its name. */
struct reader {
    struct arena *arena;
    struct plugin *plugin;
    const char *path;
};

static void complain(const struct reader *reader, const char *problem)
{
    if (!reader->plugin->problem)
        reader->plugin->problem = arena_printf(reader->arena, "%s: %s", reader->path, problem);
}

/* Nil, with a complaint, unless `value` is nil or of this kind. Any scalar will do for a string. */
static struct value expect(const struct reader *reader, struct value value, enum value_kind kind, const char *name)
{
    static const char *const wanted[] = {
        [VALUE_BOOL] = "true or false", [VALUE_STRING] = "a string", [VALUE_LIST] = "a list", [VALUE_MAP] = "a map"
    };
    const bool is_scalar = value.kind != VALUE_LIST && value.kind != VALUE_MAP;
    if (value.kind == VALUE_NIL || value.kind == kind || (kind == VALUE_STRING && is_scalar))
        return value;
    complain(reader, arena_printf(reader->arena, "%s must be %s", name, wanted[kind]));
    return VALUE_NONE;
}

static const char *as_string(const struct reader *reader, struct value value, const char *name)
{
    return arena_string(reader->arena, yaml_scalar_text(reader->arena, expect(reader, value, VALUE_STRING, name)));
}

static const struct map *as_map(const struct reader *reader, struct value value, const char *name)
{
    return expect(reader, value, VALUE_MAP, name).kind == VALUE_MAP ? value.map : NULL;
}

static const char *get_string(const struct reader *reader, const struct map *map, const char *key)
{
    return as_string(reader, map_get(map, key), key);
}

static const struct map *get_map(const struct reader *reader, const struct map *map, const char *key)
{
    return as_map(reader, map_get(map, key), key);
}

static bool get_bool(const struct reader *reader, const struct map *map, const char *key)
{
    struct value value = expect(reader, map_get(map, key), VALUE_BOOL, key);
    return value.kind == VALUE_BOOL && value.boolean;
}

static const struct list *get_list(const struct reader *reader, const struct map *map, const char *key)
{
    static const struct list empty;
    struct value value = expect(reader, map_get(map, key), VALUE_LIST, key);
    return value.kind == VALUE_LIST ? value.list : &empty;
}

static void add_strings(struct strings *out, const struct reader *reader, const struct map *map, const char *key)
{
    vector_each(item, get_list(reader, map, key))
        vector_push(reader->arena, out, as_string(reader, *item, arena_printf(reader->arena, "each of %s", key)));
}

/* Helm cuts `command` at each blank, and knows no quotes. */
static struct plugin_command read_command(const struct reader *reader, const struct map *map, bool expands_arguments)
{
    struct plugin_command command = { .expands_arguments = expands_arguments };
    struct text line = text_of(get_string(reader, map, "command"));
    if (!line.length)
        return command;
    for (struct text word; text_split(&word, &line, ' ');)
        vector_push(reader->arena, &command.words, arena_string(reader->arena, word));
    add_strings(&command.words, reader, map, "args");
    return command;
}

/* Higher is closer, and 0 is for another platform. An architecture counts only beside its system. */
static int platform_fit(const struct reader *reader, const struct map *entry)
{
    struct text system = text_of(get_string(reader, entry, "os"));
    struct text architecture = text_of(get_string(reader, entry, "arch"));
    if (!text_equal_ignoring_case(system, TEXT(SYSTEM)))
        return !system.length && !architecture.length;
    if (!architecture.length)
        return 2;
    return text_equal_ignoring_case(architecture, TEXT(ARCHITECTURE)) ? 3 : 0;
}

/* The first of the closest entries in the list at `key`, or else `fallback`. */
static struct plugin_command choose_command(const struct reader *reader, const struct map *map, const char *key,
                                            bool expands_arguments, struct plugin_command fallback)
{
    struct plugin_command chosen = fallback;
    int best = 0;
    vector_each(item, get_list(reader, map, key)) {
        const struct map *entry = as_map(reader, *item, arena_printf(reader->arena, "each of %s", key));
        int fit = platform_fit(reader, entry);
        if (fit > best) {
            best = fit;
            chosen = read_command(reader, entry, expands_arguments);
        }
    }
    return chosen;
}

static void add_downloader(const struct reader *reader, const struct map *map, struct plugin_command command)
{
    struct plugin_downloader downloader = { .command = command };
    add_strings(&downloader.schemes, reader, map, "protocols");
    vector_push(reader->arena, &reader->plugin->downloaders, downloader);
}

/* An entry of `hooks` is the plugin's own shell script. No argument of the user's reaches it. */
static struct plugin_command read_script(const struct reader *reader, const struct map *hooks, const char *event)
{
    struct plugin_command command = { 0 };
    const char *words[] = { "sh", "-c", get_string(reader, hooks, event) };
    if (*words[2])
        strings_add(reader->arena, &command.words, words, ARRAY_LENGTH(words));
    return command;
}

static void read_old_format(const struct reader *reader, const struct map *top)
{
    struct plugin *plugin = reader->plugin;
    plugin->api_version = "legacy";
    plugin->summary = get_string(reader, top, "usage");
    plugin->help = get_string(reader, top, "description");
    plugin->ignores_arguments = get_bool(reader, top, "ignoreFlags");
    plugin->command = choose_command(reader, top, "platformCommand", true, read_command(reader, top, true));
    plugin->is_command = plugin->command.words.count || get_list(reader, top, "platformCommand")->count;

    vector_each(item, get_list(reader, top, "downloaders")) {
        const struct map *entry = as_map(reader, *item, "each of downloaders");
        add_downloader(reader, entry, read_command(reader, entry, false));
    }
    plugin->type = plugin->downloaders.count ? "getter/v1" : "cli/v1";

    const struct map *scripts = get_map(reader, top, "hooks"), *hooks = get_map(reader, top, "platformHooks");
    for (size_t i = 0; i < PLUGIN_EVENT_COUNT; i++) {
        const char *event = plugin_event_names[i];
        plugin->hooks[i] = choose_command(reader, hooks, event, true, read_script(reader, scripts, event));
    }
}

static void read_new_command(const struct reader *reader, const struct map *config)
{
    struct plugin *plugin = reader->plugin;
    const char *usage = get_string(reader, config, "usage");
    plugin->is_command = true;
    if (*usage)
        plugin->command_name = arena_string(reader->arena, (struct text){ usage, strcspn(usage, " ") });
    plugin->summary = get_string(reader, config, "shortHelp");
    plugin->help = get_string(reader, config, "longHelp");
    plugin->ignores_arguments = get_bool(reader, config, "ignoreFlags");
}

static void read_new_downloaders(const struct reader *reader, const struct map *config, const struct map *runtime)
{
    const struct plugin_command none = { 0 };
    vector_each(item, get_list(reader, runtime, "protocolCommands")) {
        const struct map *entry = as_map(reader, *item, "each of protocolCommands");
        add_downloader(reader, entry, choose_command(reader, entry, "platformCommand", false, none));
    }
    add_downloader(reader, config, reader->plugin->command);
}

static void read_new_format(const struct reader *reader, const struct map *top)
{
    struct plugin *plugin = reader->plugin;
    const char *runtime_name = get_string(reader, top, "runtime");
    if (!string_equal(plugin->api_version, "v1"))
        complain(reader, "apiVersion must be v1, or be left out");
    if (string_equal(runtime_name, "extism/v1"))
        complain(reader, "Wasm plugins (runtime extism/v1) are not supported");
    if (!string_equal(runtime_name, "subprocess"))
        complain(reader, "runtime must be subprocess");

    const struct plugin_command none = { 0 };
    const struct map *config = get_map(reader, top, "config"), *runtime = get_map(reader, top, "runtimeConfig");
    const struct map *hooks = get_map(reader, runtime, "platformHooks");
    plugin->source_url = get_string(reader, top, "sourceURL");
    plugin->command = choose_command(reader, runtime, "platformCommand", true, none);
    for (size_t i = 0; i < PLUGIN_EVENT_COUNT; i++)
        plugin->hooks[i] = choose_command(reader, hooks, plugin_event_names[i], false, none);

    plugin->type = get_string(reader, top, "type");
    if (string_equal(plugin->type, "cli/v1"))
        read_new_command(reader, config);
    else if (string_equal(plugin->type, "getter/v1"))
        read_new_downloaders(reader, config, runtime);
    else if (string_equal(plugin->type, "postrenderer/v1"))
        plugin->is_post_renderer = true;
    else
        complain(reader, "type must be cli/v1, getter/v1 or postrenderer/v1");
}

/* The name becomes that of a folder. */
static bool is_valid_name(const char *name)
{
    return *name && !name[strspn(name, ASCII_LETTERS ASCII_DIGITS "_-")];
}

static struct plugin *plugin_new(struct arena *arena, const char *folder, const char *problem)
{
    struct plugin *plugin = arena_make(arena, struct plugin);
    plugin->folder = folder;
    plugin->name = plugin->command_name = arena_string(arena, path_base(text_of(folder)));
    plugin->version = plugin->source_url = plugin->api_version = plugin->type = plugin->summary = plugin->help = "";
    plugin->problem = arena_strdup(arena, problem);
    return plugin;
}

struct plugin *plugin_parse(struct arena *arena, const char *folder, struct text yaml)
{
    const char *path = path_join(arena, folder, PLUGIN_FILE);
    const struct yaml_options options = { .name = path, .keep_integers = true, .keep_floats = true, .strict = true };
    cleanup_error struct error *problem = NULL;
    struct value document;
    if (yaml_read(&document, arena, yaml, &options, &problem) < 0)
        return plugin_new(arena, folder, problem->message);

    struct plugin *plugin = plugin_new(arena, folder, NULL);
    const struct reader reader = { arena, plugin, path };
    const struct map *top = as_map(&reader, document, "the document");
    const char *name = get_string(&reader, top, "name");
    if (is_valid_name(name))
        plugin->name = plugin->command_name = name;
    else
        complain(&reader, "name must be made of letters, digits, _ and -");
    plugin->version = get_string(&reader, top, "version");
    plugin->api_version = get_string(&reader, top, "apiVersion");
    (*plugin->api_version ? read_new_format : read_old_format)(&reader, top);
    return plugin;
}

struct plugin *plugin_load(struct arena *arena, const char *folder)
{
    cleanup_error struct error *problem = NULL;
    struct text yaml;
    if (file_read(&yaml, arena, path_join(arena, folder, PLUGIN_FILE), PLUGIN_FILE_LIMIT, &problem) < 0)
        return plugin_new(arena, folder, problem->message);
    return plugin_parse(arena, folder, yaml);
}

int plugin_check(const struct plugin *plugin, struct error **error)
{
    return plugin->problem ? error_set(error, "plugin \"%s\" cannot be used: %s", plugin->name, plugin->problem) : 0;
}

const struct plugin_command *plugin_downloader_for(const struct plugin *plugin, struct text scheme)
{
    vector_each(downloader, &plugin->downloaders) {
        vector_each(each, &downloader->schemes) {
            if (text_equal_ignoring_case(scheme, text_of(*each)))
                return &downloader->command;
        }
    }
    return NULL;
}
