#include "source/client.h"

#include "base/file.h"
#include "http/url.h"
#include "source/downloader.h"

#define PEM_LIMIT (16 * MIB)

struct access access_merge(struct access access, const struct access *fallback)
{
    if (!access_has_credentials(&access)) {
        access.username = fallback->username;
        access.password = fallback->password;
    }
    if (!is_given(access.cert_file)) {
        access.cert_file = fallback->cert_file;
        access.key_file = fallback->key_file;
    }
    if (!is_given(access.ca_file))
        access.ca_file = fallback->ca_file;
    access.insecure |= fallback->insecure;
    access.plain_http |= fallback->plain_http;
    access.pass_credentials |= fallback->pass_credentials;
    return access;
}

struct access access_for_strangers(const struct access *access)
{
    if (access->pass_credentials)
        return *access;
    return (
        struct access){ .ca_file = access->ca_file, .insecure = access->insecure, .plain_http = access->plain_http };
}

static int read_pem(struct text *out, struct arena *arena, const char *path, struct error **error)
{
    if (!is_given(path))
        return 0;
    if (file_read(out, arena, path, PEM_LIMIT, error) < 0)
        return -1;
    return text_find(*out, TEXT("-----BEGIN ")) == TEXT_NOT_FOUND ? error_set(error, "%s is not in PEM", path) : 0;
}

int client_prepare(struct download *out, const struct source_client *client, const struct access *access,
                   const char *url, struct error **error)
{
    *out = (struct download){ .request = { .url = url, .tls.insecure = access->insecure } };
    if (plugin_is_needed_for(url)) {
        downloader_prepare(out, client, access);
        return 0;
    }
    out->request.silence = MAX(client->timeout, DOWNLOAD_PATIENCE);
    struct http_tls *tls = &out->request.tls;
    if (is_given(access->cert_file) != is_given(access->key_file))
        return error_set_code(error, ERROR_USAGE, "--cert-file and --key-file go together");
    if (read_pem(&tls->authorities, client->arena, access->ca_file, error) < 0 ||
        read_pem(&tls->certificate, client->arena, access->cert_file, error) < 0)
        return -1;
    return read_pem(&tls->key, client->arena, access->key_file, error);
}

struct watch {
    const struct source_client *client;
    struct download_progress progress;
};

static void on_progress(size_t received, size_t total, void *context)
{
    struct watch *watch = context;
    watch->progress.received = received;
    watch->progress.total = total;
    watch->client->show_progress(&watch->progress, watch->client->context);
}

void client_watch(const struct source_client *client, struct download *download, const char *label)
{
    if (!client->show_progress)
        return;
    struct watch *watch = arena_make(client->arena, struct watch);
    *watch = (struct watch){ client, { label } };
    download->request.progress = on_progress;
    download->request.context = watch;
}

void client_run_all(const struct source_client *client, struct download *downloads, size_t count)
{
    download_all(downloads, count, client->arena, client->loop,
                 client->timeout > 0 ? clock_deadline(client->timeout) : NEVER);
    for (struct download *download = downloads; download < downloads + count; download++) {
        struct watch *watch = download->request.context;
        if (watch) {
            watch->progress.state = download->error ? DOWNLOAD_FAILED : DOWNLOAD_DONE;
            client->show_progress(&watch->progress, client->context);
        }
        if (download->response.fault == HTTP_UNTRUSTED)
            error_append(&download->error, "; name its authority with --ca-file");
    }
}

int client_run(const struct source_client *client, struct download *download, struct error **error)
{
    client_run_all(client, download, 1);
    return download->error ? error_take(error, &download->error) : 0;
}

const char *client_label(const struct source_client *client, const char *url)
{
    if (plugin_is_needed_for(url))
        return downloader_label(client->arena, url);
    struct url parts;
    return url_parse(&parts, client->arena, url, NULL) < 0 ? "an invalid URL" : url_label(client->arena, &parts);
}
