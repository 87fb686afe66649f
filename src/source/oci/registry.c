#include "source/oci/registry.h"

#include "base/path.h"
#include "chart/shape.h"
#include "http/url.h"
#include "source/choice.h"
#include "source/oci/registry_session.h"
#include "value/json.h"

#define LEGACY_CHART_TYPE "application/tar+gzip"
#define ANY_MANIFEST_TYPE                                                      \
    OCI_MANIFEST_TYPE ", application/vnd.oci.image.index.v1+json, "            \
                      "application/vnd.docker.distribution.manifest.v2+json, " \
                      "application/vnd.docker.distribution.manifest.list.v2+json"

#define DOCUMENT_LIMIT (8 * MIB)
#define MAX_TAG_PAGES 10000
#define MAX_INDEXED_MANIFESTS 100

struct registry *registry_new(const struct source_client *client, const struct access *access,
                              const struct oci_reference *reference)
{
    struct registry *registry = arena_make(client->arena, struct registry);
    const char *host = oci_is_docker_hub(reference->host) ? "registry-1.docker.io" : reference->host;
    *registry = (struct registry){ client, *access, *reference };
    registry->api = arena_printf(client->arena, "%s://%s/v2/", access->plain_http ? "http" : "https", host);
    return registry;
}

static const char *chart_label(const struct registry *registry)
{
    return arena_printf(registry->client->arena, "%s/%s", registry->reference.host, registry->reference.path);
}

static int get_document(struct http_response *out, struct registry *registry, const char *url, const char *type,
                        struct error **error)
{
    struct arena *arena = registry->client->arena;
    struct download download;
    if (client_prepare(&download, registry->client, &registry->access, url, error) < 0)
        return -1;
    download.request.limit = DOCUMENT_LIMIT;
    vector_push(arena, &download.request.headers, arena_printf(arena, "Accept: %s", type));
    int result = registry_run(registry, &download, error);
    *out = download.response;
    return result;
}

/* Moves *url on to the next page, or to NULL. */
static int offer_page_of_tags(const char **url, struct version_choice *choice, struct registry *registry,
                              struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct http_response response;
    struct value page;
    if (get_document(&response, registry, *url, "application/json", error) < 0)
        return -1;
    if (json_read(&page, scratch, response.body, 0, error) < 0)
        return error_wrap(error, "reading the tags of %s", chart_label(registry));

    struct value tags = value_at(page, "tags");
    for (size_t i = 0; tags.kind == VALUE_LIST && i < tags.list->count; i++) {
        const char *version = oci_version_of_tag(scratch, value_text(tags.list->items[i]));
        if (version_is_exact(version) || string_equal(version, choice->wanted))
            version_choice_offer(choice, text_of(version));
    }

    const char *page_url = steal_pointer(url), *links, *next = NULL;
    for (size_t i = 0; !next && (links = http_header(&response, "Link", i)); i++)
        next = oci_next_page(scratch, links);
    return next ? url_resolve(url, registry->client->arena, page_url, next, error) : 0;
}

static int choose_among_tags(const char **out, struct registry *registry, const char *wanted, struct error **error)
{
    struct version_choice choice;
    if (version_choice_start(&choice, registry->client->arena, wanted, error) < 0)
        return -1;

    cleanup_error struct error *failure = NULL;
    const char *url = registry_url(registry, "tags", "list");
    for (int pages = 0; url && !failure; pages++) {
        if (pages == MAX_TAG_PAGES)
            return error_set(error, "the list of the tags of %s does not end", chart_label(registry));
        offer_page_of_tags(&url, &choice, registry, &failure);
    }
    const bool is_unknown = error_is(failure, ERROR_NOT_FOUND) && !choice.newest.original.data;
    if (failure && !is_unknown)
        return error_take(error, &failure);
    *out = choice.best.original.data;
    return version_choice_finish(&choice, chart_label(registry), error);
}

int registry_find_version(const char **out, struct registry *registry, const char *wanted, struct error **error)
{
    *out = wanted;
    return version_is_exact(wanted) ? 0 : choose_among_tags(out, registry, wanted, error);
}

struct manifest {
    struct text text;
    const char *digest;
};

/* `name` is a tag or a digest. */
static int get_manifest(struct manifest *out, struct registry *registry, const char *name, struct error **error)
{
    struct http_response response = { 0 };
    if (get_document(&response, registry, registry_url(registry, "manifests", name), ANY_MANIFEST_TYPE, error) < 0) {
        if (response.status == 404)
            error_prepend(error, "%s of chart %s not found", name, chart_label(registry));
        return -1;
    }
    *out = (struct manifest){ response.body, digest_of(registry->client->arena, response.body) };
    const char *promised = strchr(name, ':') ? name : http_header(&response, "Docker-Content-Digest", 0);
    return digest_is_valid(promised) ? digest_verify(response.body, promised, "the chart's manifest", error) : 0;
}

/* A tag that has since been deleted does not matter, but one that has moved does. */
static int get_pinned_manifest(struct manifest *out, struct registry *registry, const char *tag, struct error **error)
{
    const char *digest = registry->reference.digest;
    cleanup_error struct error *failure = NULL;
    if (!tag || (get_manifest(out, registry, tag, &failure) < 0 && error_is(failure, ERROR_NOT_FOUND)))
        return get_manifest(out, registry, digest, error);
    if (failure)
        return error_take(error, &failure);
    return digest_verify(out->text, digest, arena_printf(registry->client->arena, "tag %s", tag), error);
}

/* Leaves *tag NULL if the digest alone names the chart. */
static int choose_tag(const char **tag, struct registry *registry, const char *version, struct error **error)
{
    struct arena *arena = registry->client->arena;
    *tag = registry->reference.tag;
    if (*tag) {
        const char *tagged = oci_version_of_tag(arena, text_of(*tag));
        if (is_given(version) && !string_equal(version, tagged) && !version_fits(tagged, version))
            return error_set(error, "chart reference and version mismatch: %s is not %s", version, *tag);
        return 0;
    }
    if (registry->reference.digest && !version_is_exact(version))
        return 0;
    if (registry_find_version(&version, registry, version, error) < 0)
        return -1;
    *tag = oci_tag_of_version(arena, version);
    return 0;
}

/* The digests of a chart's layers; NULL for one that it lacks. */
struct layers {
    const char *chart, *provenance;
};

static const char *digest_in(struct arena *arena, struct value descriptor)
{
    const char *digest = arena_string(arena, value_text(value_at(descriptor, "digest")));
    return digest_is_valid(digest) ? digest : NULL;
}

/* Adds the manifests that an image index lists to `listed`. */
static struct layers read_manifest(struct strings *listed, struct arena *arena, struct text manifest)
{
    struct value document = VALUE_NONE;
    struct layers found = { 0 };
    if (json_read(&document, arena, manifest, 0, NULL) < 0 || document.kind != VALUE_MAP)
        return found;
    vector_each(layer, shape_list(document.map, "layers")) {
        struct text type = value_text(value_at(*layer, "mediaType"));
        if (!found.chart && (text_is(type, OCI_CHART_TYPE) || text_is(type, LEGACY_CHART_TYPE)))
            found.chart = digest_in(arena, *layer);
        else if (text_is(type, OCI_PROVENANCE_TYPE))
            found.provenance = digest_in(arena, *layer);
    }
    vector_each(descriptor, shape_list(document.map, "manifests")) {
        const char *digest = digest_in(arena, *descriptor);
        if (digest && listed->count < MAX_INDEXED_MANIFESTS)
            vector_push(arena, listed, digest);
    }
    return found;
}

/* An image index may list images and further indexes beside the chart, and a mirror may have copied only some. */
static int find_layers(struct layers *out, struct registry *registry, struct text top, struct error **error)
{
    struct arena *arena = registry->client->arena;
    struct strings listed = { 0 };
    *out = read_manifest(&listed, arena, top);
    for (size_t i = 0; !out->chart && i < listed.count; i++) {
        cleanup_error struct error *failure = NULL;
        struct manifest manifest;
        if (get_manifest(&manifest, registry, listed.items[i], &failure) == 0)
            *out = read_manifest(&listed, arena, manifest.text);
        else if (!error_is(failure, ERROR_NOT_FOUND))
            return error_take(error, &failure);
    }
    return 0;
}

static int get_blob(struct text *out, struct registry *registry, const char *digest, const char *label,
                    struct error **error)
{
    const struct source_client *client = registry->client;
    struct download download;
    if (client_prepare(&download, client, &registry->access, registry_url(registry, "blobs", digest), error) < 0)
        return -1;
    client_watch(client, &download, label);
    if (registry_run(registry, &download, error) < 0)
        return -1;
    *out = download.response.body;
    return 0;
}

static int get_layers(struct archive *out, struct registry *registry, const struct layers *layers, struct error **error)
{
    const struct source_client *client = registry->client;
    if (!archive_cache_find(&out->bytes, client, layers->chart) &&
        (get_blob(&out->bytes, registry, layers->chart, out->reference, error) < 0 ||
         archive_accept(out->bytes, client, layers->chart, out->reference, error) < 0))
        return -1;
    if (!layers->provenance)
        return 0;
    const char *label = arena_printf(client->arena, "%s" PROVENANCE_SUFFIX, out->reference);
    if (get_blob(&out->provenance, registry, layers->provenance, label, error) < 0)
        return -1;
    return digest_verify(out->provenance, layers->provenance, label, error);
}

/* A signature names the file, so this is what stops a signed chart from passing for another, or for another version. */
static const char *file_name_for(const struct registry *registry, const char *tag)
{
    struct arena *arena = registry->client->arena;
    const char *version = oci_version_of_tag(arena, text_of(tag));
    struct text name = path_base(text_of(registry->reference.path));
    return version_is_exact(version) ? arena_printf(arena, "%.*s-%s.tgz", TEXT_ARG(name), version) : NULL;
}

int registry_pull(struct archive *out, struct registry *registry, const char *version, bool with_provenance,
                  struct error **error)
{
    struct arena *arena = registry->client->arena;
    const char *tag, *pinned = registry->reference.digest;
    struct manifest manifest;
    struct layers layers;
    if (choose_tag(&tag, registry, version, error) < 0 ||
        (pinned ? get_pinned_manifest : get_manifest)(&manifest, registry, tag, error) < 0 ||
        find_layers(&layers, registry, manifest.text, error) < 0)
        return -1;

    *out = (struct archive){ .file_name = file_name_for(registry, tag), .digest = manifest.digest };
    out->reference = arena_printf(arena, "%s%c%s", chart_label(registry), tag ? ':' : '@', tag ? tag : pinned);
    if (!layers.chart)
        return error_set(error, "%s is not a chart: it has no layer of type " OCI_CHART_TYPE, out->reference);
    if (!with_provenance)
        layers.provenance = NULL;
    else if (!layers.provenance)
        out->why_unsigned = arena_printf(arena, "none was pushed with %s", out->reference);
    return get_layers(out, registry, &layers, error);
}

int registry_login(const struct source_client *client, const struct access *access, const char *host,
                   struct error **error)
{
    if (is_given(access->username) && strchr(access->username, ':'))
        return error_set(error, "a username cannot hold a colon");
    struct registry *registry = registry_new(client, access, &(struct oci_reference){ host });
    if (get_document(&(struct http_response){ 0 }, registry, registry->api, "application/json", error) < 0)
        return error_wrap(error, "logging in to %s", host);
    return credentials_store(client, host, &(struct credentials){ access->username, access->password }, error);
}
