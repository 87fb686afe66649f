#include "http/download.h"

#include "http/retry.h"
#include "http/url.h"

#include <unistd.h>

#define MAX_REDIRECTS 10
#define MAX_FAILURES 6
#define MAX_SILENCES 2

/* A download that is under way. */
struct job {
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

static void end(struct job *job)
{
    http_cancel(steal_pointer(&job->transfer));
    timer_stop(&job->retry);
    job->ended = true;
    --*job->unfinished;
    if (job->download->error && job->origin.host)
        error_prepend(&job->download->error, "getting %s", url_label(job->arena, &job->origin));
}

static void on_progress(size_t received, size_t total, void *context)
{
    const struct http_request *request = &((struct job *)context)->download->request;
    request->progress(received, total, request->context);
}

static void on_bytes(struct text bytes, void *context)
{
    struct job *job = context;
    struct download *download = job->download;
    job->saved += bytes.length;
    if (download->request.limit && job->saved > download->request.limit)
        error_record(&download->error, ERROR_FAILED, "the response is larger than %zu bytes", download->request.limit);
    else if (fwrite(bytes.data, 1, bytes.length, download->file) < bytes.length || fflush(download->file) != 0)
        error_record_errno(&download->error, "saving it");
    if (download->error)
        end(job);
}

static void keep_response(struct job *job, struct http_response *response)
{
    struct download *download = job->download;
    const int status = response->status;
    download->response = (struct http_response){ .status = status, .fault = response->fault };
    download->response.body = arena_text(job->arena, response->body);
    vector_each(header, &response->headers)
        vector_push(job->arena, &download->response.headers, arena_strdup(job->arena, *header));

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
    struct job *job = context;
    job->transfer = NULL;

    if (response->location && job->redirects++ < MAX_REDIRECTS) {
        job->url = arena_strdup(job->arena, response->location);
        timer_start(&job->retry, job->loop, AT_ONCE);
        return;
    }
    job->silences += response->fault == HTTP_SILENT;
    if (http_is_passing_fault(response) && ++job->failures < MAX_FAILURES && job->silences < MAX_SILENCES) {
        timer_start(&job->retry, job->loop, clock_deadline(http_retry_delay(response, job->failures)));
        return;
    }
    keep_response(job, response);
    end(job);
}

static void attempt(void *context)
{
    struct job *job = context;
    struct download *download = job->download;
    if (job->saved && (fseek(download->file, 0, SEEK_SET) < 0 || ftruncate(fileno(download->file), 0) < 0)) {
        error_record_errno(&download->error, "saving it");
        end(job);
        return;
    }
    job->saved = 0;

    struct http_request request = download->request;
    request.url = job->url;
    request.receive = download->file ? on_bytes : NULL;
    request.progress = request.progress ? on_progress : NULL;
    request.done = on_response;
    request.context = job;

    download->left_origin = !url_has_same_origin(download->request.url, job->url);
    if (download->left_origin) {
        request.authorization = NULL;
        request.body = TEXT(""); /* it may hold a token */
        request.tls = (struct http_tls){ .authorities = request.tls.authorities, .insecure = request.tls.insecure };
    }
    job->transfer = http_start(job->loop, &request);
}

void download_all(struct download *downloads, size_t count, struct arena *arena, struct loop *loop, int64_t deadline)
{
    struct job *jobs = arena_calloc(arena, count, sizeof(*jobs));
    size_t unfinished = count;
    for (size_t i = 0; i < count; i++) {
        struct job *job = &jobs[i];
        *job = (struct job){ &downloads[i],
                             arena,
                             loop,
                             &unfinished,
                             .url = downloads[i].request.url,
                             .retry = { .fire = attempt, .context = job } };
        if (url_parse(&job->origin, arena, job->url, &downloads[i].error) < 0)
            end(job);
        else
            attempt(job);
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
