#include "plugin/install.h"

#include "base/file.h"
#include "plugin/archive.h"
#include "plugin/git.h"
#include "plugin/run.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static void remove_tree(void *path)
{
    file_remove_tree(path, NULL);
}

/* Where a plugin is put together, two levels down so that no one takes it for installed. It goes with `arena`. */
static int make_stage(const char **out, struct arena *arena, const char *home, struct error **error)
{
    char *folder = path_join(arena, home, ".install-XXXXXX");
    if (folder_create(home, error) < 0)
        return -1;
    if (!mkdtemp(folder))
        return error_set_errno(error, "create a folder in %s", home);
    arena_defer(arena, remove_tree, folder);
    *out = path_join(arena, folder, "plugin");
    return 0;
}

static int fill_stage(const char *stage, struct arena *arena, const struct plugin_source *source, struct error **error)
{
    if (source->git_url)
        return git_clone(stage, source->git_url, source->version, error);
    if (!source->folder)
        return plugin_unpack(stage, source->archive, source->limit, source->file_limit, error);
    if (symlink(path_real(arena, source->folder), stage) < 0)
        return error_set_errno(error, "link to %s", source->folder);
    return 0;
}

/* Hooks may count on the name that Helm gives the folder. */
static const char *folder_name(struct arena *arena, const struct plugin_source *source, const struct plugin *plugin)
{
    const char *origin = source->folder ? path_real(arena, source->folder) : source->git_url;
    const struct text base = path_base(text_of(origin));
    const bool will_do =
        origin && base.data[0] != '.' && !text_contains_byte(base, '/') && !text_contains_byte(base, ':');
    return will_do ? arena_string(arena, base) : plugin->name;
}

/* Its errors name the file as the user knows it, not as it lies in the stage. */
static int load_staged(const struct plugin **out, struct arena *arena, const char *stage, struct error **error)
{
    const char *path = path_join(arena, stage, PLUGIN_FILE);
    struct text yaml;
    if (!file_exists(path))
        return error_set(error, "it has no " PLUGIN_FILE ", so it is not a plugin");
    if (file_read(&yaml, arena, path, PLUGIN_FILE_LIMIT, error) < 0)
        return -1;
    *out = plugin_parse(arena, ".", yaml);
    return (*out)->problem ? error_set(error, "%s", (*out)->problem) : 0;
}

int plugin_install(const struct plugin **out, struct plugin_catalog *catalog, const struct plugin_source *source,
                   struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    const char *home = arena_string(scratch, (struct text){ catalog->folders, strcspn(catalog->folders, ":") });
    const char *stage;
    const struct plugin *staged;
    if (make_stage(&stage, scratch, home, error) < 0 || fill_stage(stage, scratch, source, error) < 0 ||
        load_staged(&staged, scratch, stage, error) < 0)
        return -1;

    const struct plugin *namesake = catalog_find(catalog, staged->name);
    const char *folder = path_join(catalog->arena, home, folder_name(scratch, source, staged));
    if (namesake || file_exists(folder))
        return error_set_code(error, ERROR_CONFLICT, "plugin already exists at %s",
                              namesake ? namesake->folder : folder);
    if (is_link(folder))
        unlink(folder); /* it leads nowhere */
    if (rename(stage, folder) < 0)
        return error_set_errno(error, "create %s", folder);

    *out = plugin_load(catalog->arena, folder);
    if (plugin_run_hook(catalog, *out, PLUGIN_INSTALL, error) == 0)
        return 0;
    file_remove_tree(folder, NULL);
    return error_add(error, "; the plugin was not installed");
}

int plugin_update(struct plugin_catalog *catalog, const struct plugin *plugin, struct error **error)
{
    if (!file_exists(path_join(catalog->arena, plugin->folder, ".git")))
        return error_set(error, "it did not come from git; uninstall it, and install the new version");
    if (git_update(plugin->folder, error) < 0)
        return -1;
    const struct plugin *updated = plugin_load(catalog->arena, plugin->folder);
    return plugin_check(updated, error) < 0 ? -1 : plugin_run_hook(catalog, updated, PLUGIN_UPDATE, error);
}

/* Helm 4 keeps the archive of a plugin beside its folder. NULL if the version could lead elsewhere. */
static const char *kept_archive(struct arena *arena, const struct plugin *plugin, const char *suffix)
{
    if (strchr(plugin->version, '/'))
        return NULL;
    return arena_printf(arena, "%s/%s-%s.tgz%s", path_folder(arena, text_of(plugin->folder)), plugin->name,
                        plugin->version, suffix);
}

int plugin_uninstall(struct plugin_catalog *catalog, const struct plugin *plugin, struct error **error)
{
    cleanup_error struct error *hook_failure = NULL;
    if (!plugin->problem)
        plugin_run_hook(catalog, plugin, PLUGIN_DELETE, &hook_failure);
    if (file_remove_tree(plugin->folder, error) < 0)
        return -1;
    if (kept_archive(catalog->arena, plugin, "")) {
        unlink(kept_archive(catalog->arena, plugin, ""));
        unlink(kept_archive(catalog->arena, plugin, ".prov"));
    }
    if (!hook_failure)
        return 0;
    error_take(error, &hook_failure);
    return error_add(error, "; the plugin was removed all the same");
}

const char *plugin_provenance(struct arena *arena, const struct plugin *plugin)
{
    const char *archive = kept_archive(arena, plugin, "");
    if (is_link(plugin->folder))
        return "local dev";
    if (!archive || !file_exists(archive))
        return "unknown";
    return file_exists(kept_archive(arena, plugin, ".prov")) ? "signed" : "unsigned";
}
