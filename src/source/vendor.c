#include "source/vendor.h"

#include "chart/metadata.h"
#include "source/fetch.h"
#include "source/lock_file.h"
#include "source/oci/registry.h"
#include "source/package.h"
#include "source/repo/repository_list.h"

#define FILE_SCHEME TEXT("file://")

struct dependency {
    const char *name, *url;
    const char *version;           /* the range, and then what it was resolved to */
    struct repository *repository; /* NULL unless `url` is one */
};

struct vendoring {
    const struct source_client *client;
    const struct vendor_options *options;
    struct arena *arena;
    const char *folder;
    struct chart *chart;
    struct repositories known, used;
    VECTOR(struct dependency) dependencies;
    struct file_changes changes;
    struct vendor_result result;
};

/* "@NAME" and "alias:NAME" stand for a repository's URL, in the lock and in its digest too. */
static int expand_aliases(struct list **out, struct vendoring *vendoring, const struct list *written,
                          struct error **error)
{
    *out = list_new(vendoring->arena, written->count);
    vector_each(dependency, written) {
        struct map *fields = dependency->kind == VALUE_MAP ? dependency->map : map_new(vendoring->arena);
        struct text name = text_of(shape_string(fields, "repository"));
        if (text_take(&name, TEXT("@")) || text_take(&name, TEXT("alias:"))) {
            struct repository *repository;
            if (repository_list_find(&repository, &vendoring->known, name.data, error) < 0)
                return error_add(error, "; add it with 'hookrun repo add'");
            fields =
                shape_with(vendoring->arena, &dependency_shape, fields, "repository", value_cstring(repository->url));
        }
        list_push(vendoring->arena, *out, value_map(fields));
    }
    return 0;
}

static struct repository *use_repository(struct vendoring *vendoring, const char *url)
{
    struct repository *repository = repository_list_at(&vendoring->used, url);
    if (repository)
        return repository;
    repository = repository_list_at(&vendoring->known, url);
    if (!repository)
        repository = repository_new(vendoring->client, NULL, url, &(struct access){ 0 });

    struct access anonymous = vendoring->options->access;
    anonymous.username = anonymous.password = NULL;
    repository->access = access_merge(repository->access, &anonymous);
    vector_push(vendoring->arena, &vendoring->used, repository);
    return repository;
}

static void add_dependency(struct vendoring *vendoring, const struct map *fields)
{
    struct dependency dependency = { shape_string(fields, "name"), shape_string(fields, "repository"),
                                     shape_string(fields, "version") };
    if (*dependency.url && !text_has_prefix(text_of(dependency.url), FILE_SCHEME) && !oci_is_reference(dependency.url))
        dependency.repository = use_repository(vendoring, dependency.url);
    vector_push(vendoring->arena, &vendoring->dependencies, dependency);
}

static int refresh_indexes(struct vendoring *vendoring, struct error **error)
{
    const struct access *flags = &vendoring->options->access;
    struct repositories stale = { 0 };
    vector_each(repository, &vendoring->used) {
        if (!vendoring->options->skip_refresh || !repository_open_cache(vendoring->client, *repository))
            vector_push(vendoring->arena, &stale, *repository);
    }
    repository_refresh_all(vendoring->client, &stale);

    vector_each(each, &stale) {
        struct repository *repository = *each;
        if (error_is(repository->failure, ERROR_FORBIDDEN) && access_has_credentials(flags)) {
            repository->access = access_merge(*flags, &repository->access);
            repository_refresh_all(vendoring->client, &(struct repositories){ each, 1 });
        }
        if (repository->failure)
            return error_take(error, &repository->failure);
    }
    return 0;
}

static void plan_archive(struct vendoring *vendoring, const struct chart *chart, struct text archive)
{
    struct arena *arena = vendoring->arena;
    const char *path = path_join(arena, path_join(arena, vendoring->folder, "charts"), package_file_name(arena, chart));
    if (strings_contain(&vendoring->result.saved, path))
        return; /* it is wanted under two aliases */
    vector_push(arena, &vendoring->result.saved, path);
    vector_push(arena, &vendoring->changes, (struct file_change){ path, archive, 0644 });
}

static int check_present(const struct vendoring *vendoring, const struct dependency *dependency, struct error **error)
{
    vector_each(subchart, &vendoring->chart->subcharts) {
        if (string_equal((*subchart)->name, dependency->name) &&
            (!*dependency->version || version_fits((*subchart)->version, dependency->version)))
            return 0;
    }
    return error_set(error, "it names no repository, and charts/ does not have it in version \"%s\"",
                     dependency->version);
}

static int take_from_folder(struct vendoring *vendoring, struct dependency *dependency, struct error **error)
{
    const char *path = dependency->url + FILE_SCHEME.length;
    struct chart *chart;
    if (path[0] != '/')
        path = arena_printf(vendoring->arena, "%s/%s", vendoring->folder, path);
    if (chart_load(&chart, vendoring->arena, path, &vendoring->client->warnings, error) < 0)
        return -1;
    if (*dependency->version && !version_fits(chart->version, dependency->version))
        return error_set(error, "%s has version %s, which is not \"%s\"", dependency->url, chart->version,
                         dependency->version);
    dependency->version = chart->version;
    struct text archive;
    if (package_archive(&archive, vendoring->arena, chart, error) < 0)
        return -1;
    plan_archive(vendoring, chart, archive);
    return 0;
}

static int download(struct archive *out, const struct vendoring *vendoring, struct dependency *dependency,
                    struct error **error)
{
    const struct source_client *client = vendoring->client;
    const bool with_provenance = vendoring->options->verify.wanted;
    if (dependency->repository) {
        struct index_entry entry;
        if (repository_find(&entry, client, dependency->repository, dependency->name, dependency->version, error) < 0)
            return -1;
        dependency->version = entry.version;
        return repository_download(out, client, dependency->repository, &entry, with_provenance, error);
    }

    struct oci_reference reference;
    if (oci_reference_join(&reference, client->arena, dependency->url, dependency->name, error) < 0)
        return -1;
    struct registry *registry = registry_new(client, &vendoring->options->access, &reference);
    if (registry_find_version(&dependency->version, registry, dependency->version, error) < 0)
        return -1;
    return registry_pull(out, registry, dependency->version, with_provenance, error);
}

static int obtain(struct vendoring *vendoring, struct dependency *dependency, struct error **error)
{
    if (!*dependency->url)
        return check_present(vendoring, dependency, error);
    if (text_has_prefix(text_of(dependency->url), FILE_SCHEME))
        return take_from_folder(vendoring, dependency, error);

    cleanup_arena struct arena *scratch = arena_new();
    const struct source_client unpacker = { scratch };
    struct fetched fetched;
    if (download(&fetched.archive, vendoring, dependency, error) < 0 ||
        fetch_unpack(&fetched, &unpacker, "its archive", &vendoring->options->verify, error) < 0)
        return -1;
    plan_archive(vendoring, fetched.chart, fetched.archive.bytes);
    return 0;
}

static bool is_outdated(const struct vendoring *vendoring, const char *path)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct chart *chart;
    if (!text_has_suffix(text_of(path), TEXT(".tgz")) || strings_contain(&vendoring->result.saved, path) ||
        folder_exists(path) || chart_load(&chart, scratch, path, &(struct warnings){ 0 }, NULL) < 0)
        return false;
    vector_each(dependency, &vendoring->dependencies) {
        if (!*dependency->url && string_equal(dependency->name, chart->name))
            return false;
    }
    return true;
}

static int remove_outdated(struct vendoring *vendoring, struct error **error)
{
    const char *folder = path_join(vendoring->arena, vendoring->folder, "charts");
    struct strings names = { 0 };
    if (folder_exists(folder) && folder_list(&names, vendoring->arena, folder, error) < 0)
        return -1;
    vector_each(name, &names) {
        const char *path = path_join(vendoring->arena, folder, *name);
        if (!is_outdated(vendoring, path))
            continue;
        if (file_remove_tree(path, error) < 0)
            return -1;
        vector_push(vendoring->arena, &vendoring->result.removed, path);
    }
    return 0;
}

/* Gives the entries for a new lock. */
static int obtain_all(struct list **locked, struct vendoring *vendoring, const struct list *wanted,
                      struct error **error)
{
    vector_each(fields, wanted)
        add_dependency(vendoring, fields->map);
    if (refresh_indexes(vendoring, error) < 0)
        return -1;

    *locked = list_new(vendoring->arena, wanted->count);
    vector_each(dependency, &vendoring->dependencies) {
        if (obtain(vendoring, dependency, error) < 0)
            return error_wrap(error, "dependency %s", dependency->name);
        list_push(vendoring->arena, *locked,
                  lock_file_entry(vendoring->arena, dependency->name, dependency->version, dependency->url));
    }
    return 0;
}

static int plan_changes(struct vendoring *vendoring, struct error **error)
{
    const struct chart *chart = vendoring->chart;
    struct list *declared, *pinned, *locked;
    if (repository_list_read(&vendoring->known, vendoring->client, error) < 0 ||
        expand_aliases(&declared, vendoring, shape_list(chart->metadata, "dependencies"), error) < 0)
        return -1;

    if (vendoring->options->from_lock && chart->lock) {
        if (lock_file_check(chart, declared, error) < 0 ||
            expand_aliases(&pinned, vendoring, shape_list(chart->lock, "dependencies"), error) < 0)
            return -1;
        return obtain_all(&locked, vendoring, pinned, error);
    }
    if (obtain_all(&locked, vendoring, declared, error) < 0)
        return -1;
    return lock_file_plan(&vendoring->changes, vendoring->arena, chart, vendoring->folder, declared, locked, error);
}

int vendor_dependencies(struct vendor_result *out, const struct source_client *client, const char *folder,
                        const struct vendor_options *options, struct error **error)
{
    struct vendoring vendoring = { client, options, client->arena, folder };
    *out = (struct vendor_result){ 0 };
    if (file_exists(folder) && !folder_exists(folder))
        return error_set(error, "%s is not a folder: only unpacked charts can be updated", folder);
    if (chart_load(&vendoring.chart, client->arena, folder, &client->warnings, error) < 0)
        return -1;
    if (!vendoring.chart->lists_dependencies && !(options->from_lock && vendoring.chart->lock))
        return 0;

    if (plan_changes(&vendoring, error) < 0 || file_write_together(&vendoring.changes, error) < 0 ||
        remove_outdated(&vendoring, error) < 0)
        return -1;
    *out = vendoring.result;
    return 0;
}

static bool has_archive_named_after(const struct chart *chart, const char *name)
{
    vector_each(file, &chart->raw) {
        struct text rest = text_of(file->name);
        if (text_take(&rest, TEXT("charts/")) && text_take(&rest, text_of(name)) && text_take(&rest, TEXT("-")) &&
            text_has_suffix(rest, TEXT(".tgz")) &&
            semver_parse(&(struct semver){ 0 }, text_slice(rest, 0, rest.length - strlen(".tgz")), NULL) == 0)
            return true;
    }
    return false;
}

const char *vendor_status(const struct chart *chart, const struct map *dependency)
{
    const char *name = shape_string(dependency, "name"), *wanted = shape_string(dependency, "version");
    const bool is_packed = has_archive_named_after(chart, name);
    const char *status = is_packed ? "misnamed" : "missing";
    vector_each(subchart, &chart->subcharts) {
        if (!string_equal((*subchart)->name, name))
            continue;
        if (!*wanted || version_fits((*subchart)->version, wanted))
            return is_packed ? "ok" : "unpacked";
        status = "wrong version";
    }
    return status;
}
