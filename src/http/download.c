#include "http/download.h"

#include "http/retry.h"
#include "http/url.h"

#include <unistd.h>

#define MAX_REDIRECTS 10
#define MAX_FAILURES 6
#define MAX_SILENCES 2

/* A download that is under way. */
struct transfer_state {
    struct download *download;
    struct arena *arena;
    struct loop *loop;
    size_t *unfinished;
    struct url origin;
    const char *url; /* where the redirects have led */
    unsigned redirects, failures, silences;
    size_t saved;
    struct http_transfer *transfer;
    struct timer retry;
    bool ended;
};

static void end(struct transfer_state *state)
{
    http_cancel(steal_pointer(&state->transfer));
    timer_stop(&state->retry);
    state->ended = true;
    --*state->unfinished;
    if (state->download->error && state->origin.host)
        error_prepend(&state->download->error, "getting %s", url_label(state->arena, &state->origin));
}

static void on_progress(size_t received, size_t total, void *context)
{
    const struct http_request *request = &((struct transfer_state *)context)->download->request;
    request->progress(received, total, request->context);
}

static void on_bytes(struct text bytes, void *context)
{
    struct transfer_state *state = context;
    struct download *download = state->download;
    state->saved += bytes.length;
    if (download->request.limit && state->saved > download->request.limit)
        error_record(&download->error, ERROR_FAILED, "the response is larger than %zu bytes", download->request.limit);
    else if (fwrite(bytes.data, 1, bytes.length, download->file) < bytes.length || fflush(download->file) != 0)
        error_record_errno(&download->error, "saving it");
    if (download->error)
        end(state);
}

static void keep_response(struct transfer_state *state, struct http_response *response)
{
    struct download *download = state->download;
    const int status = response->status;
    download->response = (struct http_response){ .status = status, .fault = response->fault };
    download->response.body = arena_text(state->arena, response->body);
    vector_each(header, &response->headers)
        vector_push(state->arena, &download->response.headers, arena_strdup(state->arena, *header));

    enum error_code code = status == 401 || status == 403 ? ERROR_FORBIDDEN : ERROR_FAILED;
    if (response->error)
        download->error = steal_pointer(&response->error);
    else if (response->location)
        error_record(&download->error, ERROR_FAILED, "more than %d redirects", MAX_REDIRECTS);
    else if (status / 100 != 2)
        error_record(&download->error, status == 404 ? ERROR_NOT_FOUND : code, "the server answered HTTP %d", status);
}

static void on_response(struct http_response *response, void *context)
{
    struct transfer_state *state = context;
    state->transfer = NULL;

    if (response->location && state->redirects++ < MAX_REDIRECTS) {
        state->url = arena_strdup(state->arena, response->location);
        timer_start(&state->retry, state->loop, AT_ONCE);
        return;
    }
    /* S3 keeps whatever label an upload had, such as aws-chunked. Asked for no encoding, libcurl believes none. */
    if (response->is_misencoded && state->download->request.compressed) {
        state->download->request.compressed = false;
        timer_start(&state->retry, state->loop, AT_ONCE);
        return;
    }
    state->silences += response->fault == HTTP_SILENT;
    if (http_is_passing_fault(response) && ++state->failures < MAX_FAILURES && state->silences < MAX_SILENCES) {
        timer_start(&state->retry, state->loop, clock_deadline(http_retry_delay(response, state->failures)));
        return;
    }
    keep_response(state, response);
    end(state);
}

static void attempt(void *context)
{
    struct transfer_state *state = context;
    struct download *download = state->download;
    if (state->saved && (fseek(download->file, 0, SEEK_SET) < 0 || ftruncate(fileno(download->file), 0) < 0)) {
        error_record_errno(&download->error, "saving it");
        end(state);
        return;
    }
    state->saved = 0;

    struct http_request request = download->request;
    request.url = state->url;
    request.receive = download->file ? on_bytes : NULL;
    request.progress = request.progress ? on_progress : NULL;
    request.done = on_response;
    request.context = state;
    request.silence = request.connect_timeout = request.silence ? request.silence : DOWNLOAD_PATIENCE;
    if (!request.authorization && state->origin.user)
        request.authorization = http_basic_authorization(state->arena, state->origin.user, state->origin.password);

    download->left_origin = !url_may_get_credentials(state->url, download->request.url);
    if (download->left_origin) {
        request.authorization = NULL;
        request.body = TEXT(""); /* it may hold a token */
        request.tls = (struct http_tls){ .authorities = request.tls.authorities, .insecure = request.tls.insecure };
    }
    state->transfer = http_start(state->loop, &request);
}

void download_all(struct download *downloads, size_t count, struct arena *arena, struct loop *loop, int64_t deadline)
{
    struct transfer_state *jobs = arena_calloc(arena, count, sizeof(*jobs));
    size_t unfinished = count;
    /* These come first, since they hold up the loop. */
    for (size_t i = 0; i < count; i++) {
        if (downloads[i].carry_out) {
            downloads[i].carry_out(&downloads[i]);
            jobs[i].ended = true;
            unfinished--;
        }
    }
    for (size_t i = 0; i < count; i++) {
        struct transfer_state *state = &jobs[i];
        if (state->ended)
            continue;
        *state = (struct transfer_state){ &downloads[i],
                                          arena,
                                          loop,
                                          &unfinished,
                                          .url = downloads[i].request.url,
                                          .retry = { .fire = attempt, .context = state } };
        if (url_parse(&state->origin, arena, state->url, &downloads[i].error) < 0)
            end(state);
        else
            attempt(state);
    }

    while (unfinished && !loop_signal(loop) && clock_monotonic() < deadline)
        loop_turn(loop, deadline);

    for (size_t i = 0; i < count; i++) {
        if (jobs[i].ended)
            continue;
        if (loop_signal(loop))
            error_record(&downloads[i].error, ERROR_INTERRUPTED, "interrupted");
        else
            error_record(&downloads[i].error, ERROR_TIMEOUT, "timed out");
        end(&jobs[i]);
    }
}

int http_get(struct http_response *out, struct arena *arena, struct loop *loop, const struct http_request *request,
             struct error **error)
{
    cleanup_loop struct loop *own_loop = loop ? NULL : loop_new();
    struct download download = { *request };
    download_all(&download, 1, arena, loop ? loop : own_loop, NEVER);
    *out = download.response;
    return download.error ? error_take(error, &download.error) : 0;
}
