#include "source/repo/repository.h"

#include "base/file.h"
#include "http/url.h"
#include "source/downloader.h"
#include "source/oci/registry.h"

#include <ctype.h>

#define INDEX_LIMIT (1024 * MIB)

static void close_index(struct repository *repository)
{
    if (repository->index)
        fclose(steal_pointer(&repository->index));
}

static void repository_release(void *context)
{
    struct repository *repository = context;
    close_index(repository);
    error_clear(&repository->failure);
}

struct repository *repository_new(const struct source_client *client, const char *name, const char *url,
                                  const struct access *access)
{
    struct repository *repository = arena_make(client->arena, struct repository);
    *repository = (struct repository){ name, url, *access };
    arena_defer(client->arena, repository_release, repository);
    return repository;
}

int repository_check_name(const char *name, struct error **error)
{
    if (strchr(name, '/'))
        return error_set(error, "repository name (%s) contains '/', please specify a different name without '/'", name);
    return *name ? 0 : error_set(error, "a repository needs a name");
}

static const char *cache_path(const struct source_client *client, const char *name, const char *file)
{
    return arena_printf(client->arena, "%s/%s-%s", client->repository_cache, name, file);
}

/* The repository's URL is a folder, with or without a final slash. Its query, which may be a token, goes along. */
static int resolve(const char **out, const struct source_client *client, const struct repository *repository,
                   const char *reference, struct error **error)
{
    if (plugin_is_needed_for(repository->url) || plugin_is_needed_for(reference)) {
        *out = downloader_resolve(client->arena, repository->url, reference);
        return 0;
    }
    struct url parts;
    if (url_parse(&parts, client->arena, repository->url, error) < 0)
        return -1;
    if (!url_is_http(&parts))
        return error_set(error, "%s:// is not a scheme for chart repositories; use http or https", parts.scheme);

    struct text folder = { repository->url, strcspn(repository->url, "?#") };
    const char *base =
        arena_printf(client->arena, "%.*s%s", TEXT_ARG(folder), text_has_suffix(folder, TEXT("/")) ? "" : "/");
    if (url_resolve(out, client->arena, base, reference, error) < 0)
        return -1;
    if (parts.query && !strchr(*out, '?') && url_may_get_credentials(*out, base))
        *out = arena_printf(client->arena, "%s?%s", *out, parts.query);
    return 0;
}

static int prepare(struct download *out, const struct source_client *client, const struct access *access,
                   const char *url, struct error **error)
{
    if (client_prepare(out, client, access, url, error) < 0)
        return -1;
    if (access_has_credentials(access))
        out->request.authorization = http_basic_authorization(client->arena, access->username, access->password);
    client_watch(client, out, client_label(client, url));
    return 0;
}

static int explain_failure(struct download *download, struct error **error)
{
    const bool was_refused = error_is(download->error, ERROR_FORBIDDEN);
    error_take(error, &download->error);
    if (!was_refused)
        return -1;
    if (download->left_origin)
        return error_add(error, " after a redirect to another host, which credentials never follow");
    if (download->request.authorization)
        return error_add(error, ": unauthorized; check the username and password");
    return error_add(error, ": unauthorized; it needs credentials, such as --username and --password");
}

static int prepare_refresh(struct download *out, const struct source_client *client, struct repository *repository,
                           struct error **error)
{
    const char *url;
    if ((repository->name && repository_check_name(repository->name, error) < 0) ||
        resolve(&url, client, repository, "index.yaml", error) < 0 ||
        prepare(out, client, &repository->access, url, error) < 0 || file_open_temporary(&repository->index, error) < 0)
        return -1;
    out->file = repository->index;
    out->request.compressed = true;
    out->request.limit = INDEX_LIMIT;
    return 0;
}

/* Helm's shell completion reads the list of names. */
static int write_cache(const struct source_client *client, const struct repository *repository, struct error **error)
{
    struct strings names = { 0 };
    if (index_check(&names, client->arena, repository->index, error) < 0)
        return -1;
    vector_push(client->arena, &names, "");
    struct file_change files[] = {
        { cache_path(client, repository->name, "index.yaml"), .mode = 0644, .original = repository->index },
        { cache_path(client, repository->name, "charts.txt"), text_of(strings_join(client->arena, &names, "\n")),
          0644 },
    };
    return file_write_together(&(struct file_changes){ files, ARRAY_LENGTH(files) }, error);
}

void repository_refresh_all(const struct source_client *client, const struct repositories *repositories)
{
    struct download *downloads = arena_calloc(client->arena, repositories->count, sizeof(*downloads));
    struct repositories started = { 0 };
    vector_each(each, repositories) {
        repository_release(*each);
        if (prepare_refresh(&downloads[started.count], client, *each, &(*each)->failure) == 0)
            vector_push(client->arena, &started, *each);
    }
    client_run_all(client, downloads, started.count);

    for (size_t i = 0; i < started.count; i++) {
        struct repository *repository = started.items[i];
        if (downloads[i].error)
            explain_failure(&downloads[i], &repository->failure);
        else if (repository->name)
            write_cache(client, repository, &repository->failure);
        if (repository->failure)
            close_index(repository);
    }
}

int repository_refresh(const struct source_client *client, struct repository *repository, struct error **error)
{
    repository_refresh_all(client, &(struct repositories){ &repository, 1 });
    return repository->failure ? error_take(error, &repository->failure) : 0;
}

bool repository_open_cache(const struct source_client *client, struct repository *repository)
{
    if (!repository->index && repository->name && repository_check_name(repository->name, NULL) == 0)
        repository->index = fopen(cache_path(client, repository->name, "index.yaml"), "rbe");
    return repository->index;
}

int repository_open(const struct source_client *client, struct repository *repository, struct error **error)
{
    return repository_open_cache(client, repository) ? 0 : repository_refresh(client, repository, error);
}

int repository_remove_cache(const struct source_client *client, const char *name, struct error **error)
{
    if (repository_check_name(name, NULL) < 0)
        return 0;
    if (file_remove_tree(cache_path(client, name, "index.yaml"), error) < 0)
        return -1;
    return file_remove_tree(cache_path(client, name, "charts.txt"), error);
}

int repository_find(struct index_entry *out, const struct source_client *client, struct repository *repository,
                    const char *chart, const char *version, struct error **error)
{
    struct version_choice choice;
    if (version_choice_start(&choice, client->arena, version, error) < 0 ||
        repository_open(client, repository, error) < 0)
        return -1;
    if (index_find(out, repository->index, chart, &choice, error) == 0 &&
        version_choice_finish(&choice, chart, error) == 0)
        return 0;
    if (repository->name)
        error_append(error, "; try 'hookrun repo update %s'", repository->name);
    return error_wrap(error, "repository %s",
                      repository->name ? repository->name : client_label(client, repository->url));
}

static const char *file_name_in(struct arena *arena, const char *url)
{
    struct text name = path_base((struct text){ url, strcspn(url, "?#") });
    for (size_t i = 0; i < name.length; i++) {
        if (!isalnum((unsigned char)name.data[i]) && (i == 0 || !text_contains_byte(TEXT("-_.+"), name.data[i])))
            return NULL;
    }
    bool is_archive = text_has_suffix(name, TEXT(".tgz")) || text_has_suffix(name, TEXT(".tar.gz"));
    return is_archive ? arena_string(arena, name) : NULL;
}

/* Such an index gives the digest of either the archive or its manifest. */
static int download_from_registry(struct archive *out, const struct source_client *client, const struct access *access,
                                  const struct index_entry *entry, bool with_provenance, struct error **error)
{
    struct oci_reference reference;
    if (oci_reference_parse(&reference, client->arena, entry->url, error) < 0)
        return -1;
    const char *version = reference.tag || reference.digest ? NULL : entry->version;
    if (registry_pull(out, registry_new(client, access, &reference), version, with_provenance, error) < 0)
        return -1;
    if (!*entry->digest || digest_equal(entry->digest, out->digest))
        return 0;
    return archive_accept(out->bytes, client, entry->digest, out->reference, error);
}

/* GitHub's API describes a release's asset in JSON, unless it is asked for the bytes. */
static int download_file(struct text *out, const struct source_client *client, const struct repository *repository,
                         const struct access *access, const char *url, struct error **error)
{
    struct download download;
    if (prepare(&download, client, access, url, error) < 0)
        return -1;
    vector_push(client->arena, &download.request.headers, "Accept: application/gzip,application/octet-stream");
    client_run_all(client, &download, 1);
    if (error_is(download.error, ERROR_FORBIDDEN) && !download.request.authorization &&
        access_has_credentials(&repository->access)) {
        error_take(error, &download.error);
        return error_add(error, "; the repository's credentials go to another host only with --pass-credentials");
    }
    *out = download.response.body;
    return download.error ? explain_failure(&download, error) : 0;
}

static int accept_archive(struct text bytes, const struct source_client *client, const char *digest, const char *url,
                          struct error **error)
{
    if (plugin_is_needed_for(url))
        downloader_accept(bytes, client, digest, url);
    else if (digest_is_valid(arena_lower(client->arena, text_of(digest))))
        return archive_accept(bytes, client, digest, client_label(client, url), error);
    else if (*digest)
        warnings_add(&client->warnings, "%s cannot be checked: its digest in the index is no SHA-256",
                     client_label(client, url));
    return 0;
}

static void download_provenance(struct archive *archive, const struct source_client *client,
                                const struct repository *repository, const struct access *access, const char *url)
{
    cleanup_error struct error *failure = NULL;
    struct text provenance;
    const int path_end = (int)strcspn(url, "?#");
    url = arena_printf(client->arena, "%.*s" PROVENANCE_SUFFIX "%s", path_end, url, url + path_end);
    if (download_file(&provenance, client, repository, access, url, &failure) == 0)
        archive->provenance = provenance;
    else
        archive->why_unsigned = arena_strdup(client->arena, failure->message);
}

int repository_download(struct archive *out, const struct source_client *client, const struct repository *repository,
                        const struct index_entry *entry, bool with_provenance, struct error **error)
{
    const char *url;
    if (resolve(&url, client, repository, entry->url, error) < 0)
        return -1;
    *out = (struct archive){ .file_name = file_name_in(client->arena, url) };
    const bool is_cached = archive_cache_find(&out->bytes, client, entry->digest);
    if (is_cached && !with_provenance)
        return 0;

    const bool is_at_home =
        (plugin_is_needed_for(url) ? downloader_has_same_origin : url_may_get_credentials)(url, repository->url);
    const struct access access = is_at_home ? repository->access : access_for_strangers(&repository->access);
    if (oci_is_reference(entry->url))
        return download_from_registry(out, client, &access, entry, with_provenance, error);

    if (!is_cached && (download_file(&out->bytes, client, repository, &access, url, error) < 0 ||
                       accept_archive(out->bytes, client, entry->digest, url, error) < 0))
        return -1;
    if (with_provenance)
        download_provenance(out, client, repository, &access, url);
    return 0;
}
