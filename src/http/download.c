#include "http/download.h"

#include "http/retry.h"
#include "http/url.h"

#define MAX_REDIRECTS 10
#define MAX_FAILURES 6
#define MAX_SILENCES 2

struct http_download {
    struct arena *arena;
    struct loop *loop;
    struct http_request request;
    const char *url; /* where the redirects have led */
    unsigned redirects, failures, silences;
    struct http_transfer *transfer;
    struct timer retry;
};

void http_download_cancel(struct http_download *download)
{
    http_cancel(download->transfer);
    timer_stop(&download->retry);
    arena_free(download->arena);
}

static bool has_left_origin(struct http_download *download)
{
    struct url first, present;
    return url_parse(&first, download->arena, download->request.url, NULL) < 0 ||
           url_parse(&present, download->arena, download->url, NULL) < 0 || !url_same_origin(&first, &present);
}

static void on_progress(size_t received, size_t total, void *context)
{
    struct http_download *download = context;
    download->request.progress(received, total, download->request.context);
}

static void on_response(struct http_response *response, void *context)
{
    struct http_download *download = context;
    download->transfer = NULL;

    if (response->location && download->redirects++ < MAX_REDIRECTS) {
        download->url = arena_strdup(download->arena, response->location);
        timer_start(&download->retry, download->loop, AT_ONCE);
        return;
    }
    download->silences += response->fault == HTTP_SILENT;
    if (http_is_passing_fault(response) && ++download->failures < MAX_FAILURES && download->silences < MAX_SILENCES) {
        timer_start(&download->retry, download->loop, clock_deadline(http_retry_delay(response, download->failures)));
        return;
    }
    if (response->location) {
        response->fault = HTTP_REFUSED;
        error_record(&response->error, ERROR_FAILED, "more than %d redirects", MAX_REDIRECTS);
    }
    download->request.done(response, download->request.context);
    http_download_cancel(download);
}

static void attempt(void *context)
{
    struct http_download *download = context;
    struct http_request request = download->request;
    request.url = download->url;
    request.progress = request.progress ? on_progress : NULL;
    request.done = on_response;
    request.context = download;
    if (has_left_origin(download)) {
        request.authorization = NULL;
        request.tls = (struct http_tls){ .authorities = request.tls.authorities, .insecure = request.tls.insecure };
    }
    download->transfer = http_start(download->loop, &request);
}

struct http_download *http_download_start(struct loop *loop, const struct http_request *request)
{
    struct arena *arena = arena_new();
    struct http_download *download = arena_make(arena, struct http_download);
    *download = (struct http_download){
        .arena = arena,
        .loop = loop,
        .request = *request,
        .url = request->url,
        .retry = { .fire = attempt, .context = download },
    };
    attempt(download);
    return download;
}

struct awaited_download {
    const struct http_request *request;
    struct arena *arena;
    struct http_response *response;
    struct error *error;
    bool ended;
};

static void pass_progress(size_t received, size_t total, void *context)
{
    struct awaited_download *awaited = context;
    awaited->request->progress(received, total, awaited->request->context);
}

static void keep_response(struct http_response *response, void *context)
{
    struct awaited_download *awaited = context;
    struct http_response *copy = awaited->response;
    copy->status = response->status;
    copy->fault = response->fault;
    copy->body = arena_text(awaited->arena, response->body);
    vector_each(header, &response->headers)
        vector_push(awaited->arena, &copy->headers, arena_strdup(awaited->arena, *header));
    awaited->error = steal_pointer(&response->error);
    awaited->ended = true;
}

static int await_download(struct awaited_download *awaited, struct loop *loop, struct error **error)
{
    struct http_request request = *awaited->request;
    request.progress = request.progress ? pass_progress : NULL;
    request.done = keep_response;
    request.context = awaited;

    struct http_download *download = http_download_start(loop, &request);
    while (!awaited->ended && !loop_signal(loop))
        loop_turn(loop, NEVER);
    if (!awaited->ended) {
        http_download_cancel(download);
        return error_set_code(error, ERROR_INTERRUPTED, "interrupted");
    }
    if (awaited->error)
        return error_take(error, &awaited->error);

    int status = awaited->response->status;
    enum error_code code = status == 401 || status == 403 ? ERROR_FORBIDDEN : ERROR_FAILED;
    if (status / 100 != 2)
        return error_set_code(error, status == 404 ? ERROR_NOT_FOUND : code, "the server answered HTTP %d", status);
    return 0;
}

int http_get(struct http_response *out, struct arena *arena, struct loop *loop, const struct http_request *request,
             struct error **error)
{
    struct url url;
    *out = (struct http_response){ 0 };
    if (url_parse(&url, arena, request->url, error) < 0)
        return -1;

    cleanup_loop struct loop *own_loop = loop ? NULL : loop_new();
    struct awaited_download awaited = { .request = request, .arena = arena, .response = out };
    if (await_download(&awaited, loop ? loop : own_loop, error) < 0)
        return error_wrap(error, "getting %s", url_label(arena, &url));
    return 0;
}
