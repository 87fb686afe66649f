#include "http/http.h"

#include "base/encoding.h"
#include "base/memory.h"
#include "http/handle.h"
#include "http/legacy.h"
#include "http/pool.h"

#define DEFAULT_LIMIT (100 * MIB)
#define DEFAULT_SILENCE SECONDS(30)
#define MAX_HEADER_BYTES MIB

/* libcurl forbids its callbacks to start or end transfers. So they only take notes, and `delivery` tells the owner. */
struct http_transfer {
    struct arena *arena;
    struct loop *loop;
    struct pool_member member;
    struct http_request request; /* only its numbers and callbacks are good */
    struct http_response response;
    struct buffer body;
    size_t received, header_bytes;
    curl_off_t uploaded; /* when the watchdog last looked */
    int64_t last_life;
    struct timer delivery, watchdog;
    bool is_write, ended, receiving, cancelled;
    char detail[CURL_ERROR_SIZE];
};

static void transfer_free(void *context)
{
    struct http_transfer *transfer = context;
    timer_stop(&transfer->delivery);
    timer_stop(&transfer->watchdog);
    pool_remove(loop_pool(transfer->loop), &transfer->member);
    curl_easy_cleanup(transfer->member.handle);
    error_clear(&transfer->response.error);
    buffer_free(&transfer->body);
    arena_free(transfer->arena);
}

static bool is_streamed(const struct http_transfer *transfer)
{
    return transfer->request.receive && transfer->response.status / 100 == 2;
}

static void report_progress(struct http_transfer *transfer)
{
    curl_off_t total = 0;
    curl_easy_getinfo(transfer->member.handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
    bool is_known = total > 0 && (size_t)total >= transfer->received;
    transfer->request.progress(transfer->received, is_known ? (size_t)total : 0, transfer->request.context);
}

static void deliver(void *context)
{
    struct http_transfer *transfer = context;
    if (transfer->request.progress && transfer->response.status / 100 == 2)
        report_progress(transfer);
    if (is_streamed(transfer) && transfer->body.length) {
        transfer->receiving = true;
        transfer->request.receive(buffer_text(&transfer->body), transfer->request.context);
        transfer->receiving = false;
        transfer->body.length = 0;
    }
    if (transfer->ended && !transfer->cancelled) {
        transfer->response.body = (struct text){ buffer_string(&transfer->body), transfer->body.length };
        transfer->request.done(&transfer->response, transfer->request.context);
    }
    if (transfer->ended || transfer->cancelled)
        transfer_free(transfer);
}

static void end(struct http_transfer *transfer)
{
    transfer->ended = true;
    timer_stop(&transfer->watchdog);
    timer_start(&transfer->delivery, transfer->loop, AT_ONCE);
}

/* The first fault is the cause of any that follow. */
static void set_fault(struct http_transfer *transfer, enum http_fault fault, const char *message)
{
    if (transfer->response.fault)
        return;
    transfer->response.fault = fault;
    error_record(&transfer->response.error, ERROR_FAILED, "%s", message);
}

/* A large body on a slow line is no silence. */
static bool is_still_sending(struct http_transfer *transfer)
{
    curl_off_t before = transfer->uploaded;
    curl_easy_getinfo(transfer->member.handle, CURLINFO_SIZE_UPLOAD_T, &transfer->uploaded);
    return transfer->uploaded > before && (size_t)transfer->uploaded < transfer->request.body.length;
}

static void on_silence(void *context)
{
    struct http_transfer *transfer = context;
    if (is_still_sending(transfer))
        transfer->last_life = clock_monotonic();
    int64_t due = transfer->last_life + transfer->request.silence;
    if (due > clock_monotonic()) {
        timer_start(&transfer->watchdog, transfer->loop, due);
        return;
    }
    /* Other replies may have come just after this request was sent, and before the connection died. */
    pool_break_if_silent(loop_pool(transfer->loop), due - transfer->request.silence / 2);
    set_fault(transfer, HTTP_SILENT, "the server stopped answering");
    end(transfer);
}

static void note_life(struct http_transfer *transfer)
{
    transfer->last_life = clock_monotonic();
    pool_note_life(loop_pool(transfer->loop), transfer->last_life);
}

static bool may_send(void *context)
{
    struct http_transfer *transfer = context;
    /* libcurl quietly sends a request again when a connection that it reused dies. The owner of a write must know. */
    if (transfer->response.sent && transfer->is_write) {
        set_fault(transfer, HTTP_CUT, "the connection was closed before the reply came");
        return false;
    }
    transfer->response.sent = true;
    transfer->last_life = clock_monotonic();
    if (transfer->request.silence != NEVER)
        timer_start(&transfer->watchdog, transfer->loop, transfer->last_life + transfer->request.silence);
    return true;
}

static int on_connected(void *context, UNUSED char *remote, UNUSED char *local, UNUSED int remote_port,
                        UNUSED int local_port)
{
    return may_send(context) ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

static size_t on_header(char *bytes, UNUSED size_t one, size_t length, void *context)
{
    struct http_transfer *transfer = context;
    struct http_response *response = &transfer->response;
    struct text line = text_trim_end((struct text){ bytes, length });
    note_life(transfer);

    transfer->header_bytes += length;
    if (transfer->header_bytes > MAX_HEADER_BYTES) {
        set_fault(transfer, HTTP_REFUSED, "the response's headers are larger than 1 MiB");
        return 0;
    }
    if (text_has_prefix(line, TEXT("HTTP/"))) {
        response->headers.count = 0;
        pool_note_protocol(loop_pool(transfer->loop), !text_has_prefix(line, TEXT("HTTP/1")));
    } else if (line.length) {
        vector_push(transfer->arena, &response->headers, arena_string(transfer->arena, line));
    } else {
        long status = 0;
        curl_easy_getinfo(transfer->member.handle, CURLINFO_RESPONSE_CODE, &status);
        response->status = (int)status;
    }
    return length;
}

static size_t on_body(char *bytes, UNUSED size_t one, size_t length, void *context)
{
    struct http_transfer *transfer = context;
    note_life(transfer);
    transfer->received += length;
    if (transfer->received >= CURL_MAX_WRITE_SIZE)
        pool_note_flood(loop_pool(transfer->loop));
    if (!is_streamed(transfer) && transfer->received > transfer->request.limit) {
        set_fault(transfer, HTTP_REFUSED,
                  arena_printf(transfer->arena, "the response is larger than %zu bytes", transfer->request.limit));
        return 0;
    }
    buffer_add(&transfer->body, (struct text){ bytes, length });
    if (is_streamed(transfer) || transfer->request.progress)
        timer_start(&transfer->delivery, transfer->loop, AT_ONCE);
    return length;
}

static enum http_fault fault_of(CURLcode result)
{
    switch (result) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_PROXY:
        return HTTP_UNREACHABLE;
    case CURLE_PEER_FAILED_VERIFICATION:
        return HTTP_UNTRUSTED;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_BAD_CONTENT_ENCODING:
        return HTTP_REFUSED;
    default:
        return HTTP_CUT;
    }
}

/* libcurl's own words are kept, except where they are vague or would quote a proxy's URL with its password. */
static const char *describe(struct http_transfer *transfer, CURLcode result)
{
    long number = 0;
    curl_easy_getinfo(transfer->member.handle, CURLINFO_OS_ERRNO, &number);
    if (transfer->member.shortage)
        number = transfer->member.shortage;
    if (result == CURLE_COULDNT_CONNECT && number)
        return strerror((int)number);
    if (result == CURLE_COULDNT_RESOLVE_PROXY || result == CURLE_COULDNT_CONNECT || !transfer->detail[0])
        return curl_easy_strerror(result);
    return transfer->detail;
}

static void on_ended(void *context, CURLcode result)
{
    struct http_transfer *transfer = context;
    transfer->response.is_misencoded = result == CURLE_BAD_CONTENT_ENCODING;
    /* A server that refuses a request before it has read the body resets the stream. The refusal stands. */
    if (result != CURLE_OK && transfer->response.status < 400)
        set_fault(transfer, fault_of(result), describe(transfer, result));
    else if (transfer->response.status < 200)
        set_fault(transfer, HTTP_CUT, "the connection was closed before the reply came");
    else if (transfer->response.status / 100 == 3)
        curl_easy_getinfo(transfer->member.handle, CURLINFO_REDIRECT_URL, &transfer->response.location);
    end(transfer);
}

static void set_callbacks(CURL *handle, struct http_transfer *transfer)
{
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->detail);
    if (curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, on_connected) != CURLE_OK)
        legacy_watch_sending(handle, transfer->arena, &transfer->request, may_send, transfer);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
}

struct http_transfer *http_start(struct loop *loop, const struct http_request *request)
{
    struct pool *pool = loop_pool(loop);
    struct arena *arena = arena_new();
    struct http_transfer *transfer = arena_make(arena, struct http_transfer);
    CURL *handle = must_allocate(curl_easy_init());
    *transfer = (struct http_transfer){
        .arena = arena,
        .loop = loop,
        .member = { .handle = handle, .ended = on_ended, .drop = transfer_free, .context = transfer },
        .request = *request,
        .is_write = request->method && !string_equal(request->method, "GET"),
        .delivery = { .fire = deliver, .context = transfer },
        .watchdog = { .fire = on_silence, .context = transfer },
    };
    transfer->request.limit = request->limit ? request->limit : DEFAULT_LIMIT;
    transfer->request.silence = request->silence ? request->silence : DEFAULT_SILENCE;

    if (handle_configure(handle, arena, request, &transfer->response.error) < 0) {
        /* Without a URL libcurl sends nothing, and ends the transfer as it ends any other. */
        transfer->response.fault = HTTP_REFUSED;
        curl_easy_setopt(handle, CURLOPT_URL, NULL);
    }
    set_callbacks(handle, transfer);
    pool_add(pool, &transfer->member);
    return transfer;
}

void http_cancel(struct http_transfer *transfer)
{
    if (transfer && transfer->receiving)
        transfer->cancelled = true;
    else if (transfer)
        transfer_free(transfer);
}

const char *http_header(const struct http_response *response, const char *name, size_t index)
{
    vector_each(header, &response->headers) {
        struct text key = { *header, strcspn(*header, ":") };
        const char *rest = *header + key.length;
        if (*rest && text_equal_ignoring_case(key, text_of(name)) && index-- == 0)
            return rest + 1 + strspn(rest + 1, " \t");
    }
    return NULL;
}

const char *http_basic_authorization(struct arena *arena, const char *user, const char *password)
{
    struct buffer value = { 0 };
    buffer_add_string(&value, "Basic ");
    base64_encode(&value, text_of(arena_printf(arena, "%s:%s", user ? user : "", password ? password : "")));
    return buffer_finish(&value, arena).data;
}
