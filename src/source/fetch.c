#include "source/fetch.h"

#include "base/file.h"
#include "source/oci/registry.h"
#include "source/package.h"
#include "source/repo/repository_list.h"

#define ANY_VERSION ">0.0.0-0"

static bool is_url(const char *reference)
{
    return strstr(reference, "://");
}

bool fetch_is_local(const char *reference, const struct fetch_options *options)
{
    if (is_given(options->repository_url) || is_url(reference))
        return false;
    return file_exists(reference) || reference[0] == '/' || reference[0] == '.' || !strchr(reference, '/');
}

static const char *wanted_version(const struct fetch_options *options)
{
    return options->devel && !is_given(options->version) ? ANY_VERSION : options->version;
}

static bool needs_provenance(const struct fetch_options *options)
{
    return options->with_provenance || options->verify.wanted;
}

static int from_registry(struct archive *out, const struct source_client *client, const struct oci_reference *reference,
                         const struct fetch_options *options, struct error **error)
{
    const char *version = reference->tag ? options->version : wanted_version(options);
    return registry_pull(out, registry_new(client, &options->access, reference), version, needs_provenance(options),
                         error);
}

/* The flags come before what `repo add` stored. */
static struct access access_to(const struct repository *known, const struct fetch_options *options)
{
    return known ? access_merge(options->access, &known->access) : options->access;
}

static int from_archive_url(struct archive *out, const struct source_client *client, const struct repositories *known,
                            const char *url, const struct fetch_options *options, struct error **error)
{
    const struct repository server = { .url = url, .access = access_to(repository_list_around(known, url), options) };
    return repository_download(out, client, &server, &(struct index_entry){ .url = url, .digest = "" },
                               needs_provenance(options), error);
}

/* Leaves the chart's own name in *reference. */
static int open_repository(struct repository **out, const char **reference, const struct source_client *client,
                           const struct repositories *known, const struct fetch_options *options, struct error **error)
{
    const char *url = options->repository_url, *slash = strchr(*reference, '/');
    if (is_given(url)) {
        const struct access access = access_to(repository_list_at(known, url), options);
        *out = repository_new(client, NULL, url, &access);
        return 0;
    }
    if (!slash)
        return error_set(error, "name the chart as REPO/%s, or give its repository with --repo", *reference);

    const char *name = arena_string(client->arena, (struct text){ *reference, (size_t)(slash - *reference) });
    if (repository_list_find(out, known, name, NULL) < 0)
        return error_set_code(error, ERROR_NOT_FOUND,
                              "repo %s not found, and neither is path \"%s\"; 'hookrun repo add' adds a repository",
                              name, *reference);
    (*out)->access = access_to(*out, options);
    *reference = slash + 1;
    return 0;
}

static int fetch_archive(struct archive *out, const struct source_client *client, const char *reference,
                         const struct fetch_options *options, struct error **error)
{
    struct oci_reference oci;
    if (oci_is_reference(reference) || (oci_is_reference(options->repository_url) && !is_url(reference))) {
        int result = is_url(reference)
                         ? oci_reference_parse(&oci, client->arena, reference, error)
                         : oci_reference_join(&oci, client->arena, options->repository_url, reference, error);
        return result < 0 ? -1 : from_registry(out, client, &oci, options, error);
    }

    struct repositories known;
    if (repository_list_read(&known, client, error) < 0)
        return -1;
    if (is_url(reference))
        return from_archive_url(out, client, &known, reference, options, error);

    struct repository *repository;
    struct index_entry entry;
    if (open_repository(&repository, &reference, client, &known, options, error) < 0 ||
        repository_find(&entry, client, repository, reference, wanted_version(options), error) < 0)
        return -1;
    return repository_download(out, client, repository, &entry, needs_provenance(options), error);
}

int fetch_unpack(struct fetched *out, const struct source_client *client, const char *label,
                 const struct verify_options *verify, struct error **error)
{
    if (chart_load_archive(&out->chart, client->arena, out->archive.bytes, &client->warnings, error) < 0)
        return error_wrap(error, "%s", label);
    if (!out->archive.file_name)
        out->archive.file_name = package_file_name(client->arena, out->chart);
    if (!verify->wanted)
        return 0;
    return provenance_verify(&out->verification, client->arena, &out->archive, verify->keyring, error);
}

int fetch_chart(struct fetched *out, const struct source_client *client, const char *reference,
                const struct fetch_options *options, struct error **error)
{
    if (fetch_archive(&out->archive, client, reference, options, error) < 0)
        return -1;
    return fetch_unpack(out, client, is_url(reference) ? client_label(client, reference) : reference, &options->verify,
                        error);
}

int fetch_file(struct fetched *out, const struct source_client *client, const char *path,
               const struct fetch_options *options, struct error **error)
{
    if (archive_read(&out->archive, client->arena, path, error) < 0)
        return -1;
    return fetch_unpack(out, client, path, &options->verify, error);
}
