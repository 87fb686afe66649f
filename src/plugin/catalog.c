#include "plugin/catalog.h"

#include "base/file.h"

static void read_folder(struct plugin_catalog *catalog, const char *folder)
{
    struct arena *arena = catalog->arena;
    struct strings names = { 0 };
    folder_list(&names, arena, folder, NULL); /* as for Helm, a folder that cannot be read holds no plugins */
    vector_each(name, &names) {
        const char *path = path_join(arena, folder, *name);
        if (file_exists(path_join(arena, path, PLUGIN_FILE)))
            vector_push(arena, &catalog->plugins, plugin_load(arena, path));
    }
}

const struct plugins *catalog_list(struct plugin_catalog *catalog)
{
    if (!catalog->is_read) {
        for (struct text rest = text_of(catalog->folders), folder; text_split(&folder, &rest, ':');)
            read_folder(catalog, arena_string(catalog->arena, folder));
    }
    catalog->is_read = true;
    return &catalog->plugins;
}

static const struct plugin *find(struct plugin_catalog *catalog, bool (*fits)(const struct plugin *, const char *),
                                 const char *word)
{
    const struct plugin *found = NULL;
    vector_each(plugin, catalog_list(catalog)) {
        if (fits(*plugin, word) && (!found || (found->problem && !(*plugin)->problem)))
            found = *plugin;
    }
    return found;
}

static bool is_of_unknown_type(const struct plugin *plugin)
{
    return plugin->problem && !plugin->is_command && !plugin->is_post_renderer && !plugin->downloaders.count;
}

static bool is_named(const struct plugin *plugin, const char *name)
{
    return string_equal(plugin->name, name);
}

static bool is_command(const struct plugin *plugin, const char *word)
{
    return (plugin->is_command || is_of_unknown_type(plugin)) &&
           (is_named(plugin, word) || string_equal(plugin->command_name, word));
}

static bool is_post_renderer(const struct plugin *plugin, const char *name)
{
    return (plugin->is_post_renderer || is_of_unknown_type(plugin)) && is_named(plugin, name);
}

static bool is_downloader(const struct plugin *plugin, const char *scheme)
{
    return plugin_downloader_for(plugin, text_of(scheme));
}

const struct plugin *catalog_find(struct plugin_catalog *catalog, const char *name)
{
    return find(catalog, is_named, name);
}

const struct plugin *catalog_find_command(struct plugin_catalog *catalog, const char *word)
{
    return find(catalog, is_command, word);
}

const struct plugin *catalog_find_post_renderer(struct plugin_catalog *catalog, const char *name)
{
    return find(catalog, is_post_renderer, name);
}

const struct plugin *catalog_find_downloader(struct plugin_catalog *catalog, const char *scheme)
{
    return find(catalog, is_downloader, scheme);
}

int catalog_add_problems(struct plugin_catalog *catalog, struct error **error)
{
    vector_each(plugin, catalog_list(catalog)) {
        if (is_of_unknown_type(*plugin))
            error_append(error, "\nA plugin could not be read: %s", (*plugin)->problem);
    }
    return -1;
}
