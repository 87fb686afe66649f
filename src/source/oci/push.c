#include "source/oci/push.h"

#include "chart/shape.h"
#include "http/url.h"
#include "source/oci/registry.h"
#include "source/oci/registry_session.h"
#include "value/json.h"

struct blob {
    const char *type;
    struct text bytes;
    const char *digest;
};

static int compare_blobs(const void *a, const void *b)
{
    return strcmp(((const struct blob *)a)->digest, ((const struct blob *)b)->digest);
}

static struct value describe_blob(struct arena *arena, const struct blob *blob)
{
    struct map *descriptor = map_new_ordered(arena);
    map_set(descriptor, TEXT("mediaType"), value_cstring(blob->type));
    map_set(descriptor, TEXT("digest"), value_cstring(blob->digest));
    map_set(descriptor, TEXT("size"), value_int64((int64_t)blob->bytes.length));
    return value_map(descriptor);
}

static void annotate(struct map *annotations, const char *name, struct text value)
{
    if (text_trim(value).length)
        map_set(annotations, text_of(arena_printf(annotations->arena, "org.opencontainers.image.%s", name)),
                value_string(arena_text(annotations->arena, value)));
}

static struct value annotations_for(struct arena *arena, const struct chart *chart, struct timestamp created)
{
    cleanup_buffer struct buffer time = { 0 }, authors = { 0 };
    timestamp_format(&time, created);
    const struct list *maintainers = shape_list(chart->metadata, "maintainers");
    vector_each(each, maintainers) {
        buffer_printf(&authors, "%s%s", each == maintainers->items ? "" : ", ", shape_string(each->map, "name"));
        if (*shape_string(each->map, "email"))
            buffer_printf(&authors, " (%s)", shape_string(each->map, "email"));
    }
    const struct list *sources = shape_list(chart->metadata, "sources");

    struct map *annotations = map_new(arena);
    annotate(annotations, "created", buffer_text(&time));
    annotate(annotations, "authors", buffer_text(&authors));
    annotate(annotations, "description", text_of(shape_string(chart->metadata, "description")));
    annotate(annotations, "url", text_of(shape_string(chart->metadata, "home")));
    annotate(annotations, "source", sources->count ? value_text(sources->items[0]) : TEXT(""));

    /* The chart's own annotations may replace any of those, but not its name and version. */
    struct value own = map_get(chart->metadata, "annotations");
    if (own.kind == VALUE_MAP) {
        map_each(entry, own.map)
            map_set(annotations, entry->key, entry->value);
    }
    annotate(annotations, "title", text_of(chart->name));
    annotate(annotations, "version", text_of(chart->version));
    return value_map(annotations);
}

static int prepare(struct download *out, const struct registry *registry, const char *method, const char *url,
                   const struct blob *body, struct error **error)
{
    struct arena *arena = registry->client->arena;
    if (client_prepare(out, registry->client, &registry->access, url, error) < 0)
        return -1;
    out->request.method = method;
    if (body) {
        out->request.body = body->bytes;
        vector_push(arena, &out->request.headers, arena_printf(arena, "Content-Type: %s", body->type));
    } else if (string_equal(method, "POST")) {
        vector_push(arena, &out->request.headers, "Content-Length: 0");
    }
    return 0;
}

/* Asks the registry where to send the blob. */
static int open_upload(const char **out, struct registry *registry, const struct blob *blob, struct error **error)
{
    struct arena *arena = registry->client->arena;
    const char *uploads = registry_url(registry, "blobs", "uploads/");
    struct download opening;
    if (prepare(&opening, registry, "POST", uploads, NULL, error) < 0 || registry_run(registry, &opening, error) < 0)
        return -1;
    const char *location = http_header(&opening.response, "Location", 0);
    if (!location || url_resolve(out, arena, uploads, location, NULL) < 0)
        return error_set(error, "the registry does not say where to upload to");
    *out = arena_printf(arena, "%s%cdigest=%s", *out, strchr(*out, '?') ? '&' : '?', blob->digest);
    return 0;
}

static int upload_blob(struct registry *registry, const struct blob *blob, struct error **error)
{
    struct download probe, upload;
    cleanup_error struct error *failure = NULL;
    if (prepare(&probe, registry, "HEAD", registry_url(registry, "blobs", blob->digest), NULL, error) < 0)
        return -1;
    if (registry_run(registry, &probe, &failure) == 0)
        return 0;
    if (!probe.response.status)
        return error_take(error, &failure);

    const struct blob body = { "application/octet-stream", blob->bytes };
    const char *url;
    if (open_upload(&url, registry, blob, error) < 0 || prepare(&upload, registry, "PUT", url, &body, error) < 0)
        return -1;
    /* A registry may leave uploads to a store on another host, which gets no credentials. */
    if (!url_may_get_credentials(url, registry->api))
        return client_run(registry->client, &upload, error);
    return registry_run(registry, &upload, error);
}

static int to_blob(struct blob *out, struct arena *arena, const char *type, struct map *document, struct error **error)
{
    cleanup_buffer struct buffer json = { 0 };
    if (json_write(&json, value_map(document), 0, error) < 0)
        return -1;
    *out = (struct blob){ type, buffer_finish(&json, arena) };
    out->digest = digest_of(arena, out->bytes);
    return 0;
}

static int upload_all(struct archive *archive, struct registry *registry, const struct chart *chart,
                      struct timestamp created, struct error **error)
{
    struct arena *arena = registry->client->arena;
    VECTOR(struct blob) layers = { 0 };
    vector_push(arena, &layers, (struct blob){ OCI_CHART_TYPE, archive->bytes, digest_of(arena, archive->bytes) });
    if (archive->provenance.length)
        vector_push(arena, &layers,
                    (struct blob){ OCI_PROVENANCE_TYPE, archive->provenance, digest_of(arena, archive->provenance) });
    vector_sort(&layers, compare_blobs);

    struct blob config, manifest;
    if (to_blob(&config, arena, OCI_CONFIG_TYPE, chart->metadata, error) < 0 ||
        upload_blob(registry, &config, error) < 0)
        return -1;
    struct list *descriptors = list_new(arena, layers.count);
    vector_each(layer, &layers) {
        if (upload_blob(registry, layer, error) < 0)
            return -1;
        list_push(arena, descriptors, describe_blob(arena, layer));
    }

    struct map *document = map_new_ordered(arena);
    map_set(document, TEXT("schemaVersion"), value_int(2));
    map_set(document, TEXT("config"), describe_blob(arena, &config));
    map_set(document, TEXT("layers"), value_list(descriptors));
    map_set(document, TEXT("annotations"), annotations_for(arena, chart, created));

    struct download tagging;
    const char *url = registry_url(registry, "manifests", registry->reference.tag);
    if (to_blob(&manifest, arena, OCI_MANIFEST_TYPE, document, error) < 0 ||
        prepare(&tagging, registry, "PUT", url, &manifest, error) < 0)
        return -1;
    archive->digest = manifest.digest;
    return registry_run(registry, &tagging, error);
}

int push_chart(struct archive *archive, const struct source_client *client, const struct access *access,
               const struct chart *chart, const char *folder, struct timestamp created, struct error **error)
{
    struct arena *arena = client->arena;
    struct oci_reference reference;
    if (!oci_is_reference(folder))
        return error_set(error, "charts are pushed to a registry: write oci://HOST/PATH; for a web server, copy the "
                                "archive there and run 'hookrun repo index'");
    if (oci_reference_join(&reference, arena, folder, arena_printf(arena, "%s:%s", chart->name, chart->version), NULL) <
        0)
        return error_set(error,
                         "cannot push chart %s there: write oci://HOST/PATH with no tag, since the chart's name "
                         "and version are added; the path and the name must be in lower case",
                         chart->name);

    struct registry *registry = registry_new(client, access, &reference);
    registry->is_pushing = true;
    archive->reference = arena_printf(arena, "%s/%s:%s", reference.host, reference.path, reference.tag);
    if (upload_all(archive, registry, chart, created, error) < 0)
        return error_wrap(error, "pushing %s", archive->reference);
    return 0;
}
