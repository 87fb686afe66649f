#include "source/downloader.h"

#include "base/file.h"
#include "source/archive.h"

#define DEFAULT_LIMIT (100 * MIB)

struct parts {
    struct text origin, path, query; /* SCHEME://AUTHORITY, then /PATH and ?QUERY, either of which may be empty */
};

static struct parts split(const char *url)
{
    const char *separator = strstr(url, "://"), *authority = separator ? separator + strlen("://") : url;
    const char *path = authority + strcspn(authority, "/?#"), *query = path + strcspn(path, "?#");
    return (struct parts){ { url, (size_t)(path - url) },
                           { path, (size_t)(query - path) },
                           { query, strcspn(query, "#") } };
}

const char *downloader_resolve(struct arena *arena, const char *base, const char *reference)
{
    const struct text file = { reference, strcspn(reference, "?#") };
    if (text_find(file, TEXT("://")) != TEXT_NOT_FOUND)
        return reference;

    const struct parts folder = split(base);
    struct text path = reference[0] == '/' ? TEXT("") : folder.path;
    path.length -= text_has_suffix(path, TEXT("/"));
    path = text_of(arena_printf(arena, "%.*s%s%.*s", TEXT_ARG(path), reference[0] == '/' ? "" : "/", TEXT_ARG(file)));
    /* Only then, since a doubled slash may mean something to the plugin. */
    if (text_find(path, TEXT("./")) != TEXT_NOT_FOUND)
        path = path_clean_text(arena, path);
    const struct text query = folder.query.length ? folder.query : text_of(reference + file.length);
    return arena_printf(arena, "%.*s%.*s%.*s", TEXT_ARG(folder.origin), TEXT_ARG(path), TEXT_ARG(query));
}

bool downloader_has_same_origin(const char *a, const char *b)
{
    return text_equal_ignoring_case(split(a).origin, split(b).origin);
}

const char *downloader_label(struct arena *arena, const char *url)
{
    const struct parts parts = split(url);
    const size_t scheme_end = text_find(parts.origin, TEXT("://")) + strlen("://");
    size_t host = parts.origin.length;
    while (host > scheme_end && url[host - 1] != '@')
        host--;
    return arena_printf(arena, "%.*s%.*s%.*s", (int)scheme_end, url, TEXT_ARG(text_from(parts.origin, host)),
                        TEXT_ARG(parts.path));
}

struct carrier {
    const struct source_client *client;
    struct plugin_request request;
};

static void carry_out(struct download *download)
{
    struct carrier *carrier = download->carrier;
    struct arena *arena = carrier->client->arena;
    cleanup_buffer struct buffer body = { 0 };
    carrier->request.limit = download->request.limit ? download->request.limit : DEFAULT_LIMIT;
    if (plugin_download(&body, carrier->client->plugins, &carrier->request, &download->error) < 0) {
        download->error->code = ERROR_FAILED; /* a program that is missing is not a file that is missing */
        error_prepend(&download->error, "%s", downloader_label(arena, carrier->request.url));
    } else if (!download->file) {
        download->response.body = buffer_finish(&body, arena);
    } else if (file_write_all(fileno(download->file), buffer_text(&body)) < 0) {
        error_record_errno(&download->error, "write a temporary file");
    }
}

void downloader_prepare(struct download *download, const struct source_client *client, const struct access *access)
{
    struct carrier *carrier = arena_make(client->arena, struct carrier);
    carrier->client = client;
    carrier->request = (struct plugin_request){
        .url = download->request.url,
        .cert_file = access->cert_file,
        .key_file = access->key_file,
        .ca_file = access->ca_file,
        .username = access->username,
        .password = access->password,
        .pass_credentials = access->pass_credentials,
    };
    download->carry_out = carry_out;
    download->carrier = carrier;
}

void downloader_accept(struct text bytes, const struct source_client *client, const char *digest, const char *url)
{
    const char *label = downloader_label(client->arena, url);
    if (*digest && archive_accept(bytes, client, digest, label, NULL) < 0)
        warnings_add(&client->warnings,
                     "%s does not have the digest that its index gives; its plugin may have packed it anew", label);
}
