#include "kube/log.h"

#include "base/utf8.h"
#include "http/retry.h"
#include "kube/exchange.h"
#include "kube/path.h"

#define MAX_PIECE_LENGTH (64 * KIB)
#define MAX_STAMP_LENGTH 40
#define MAX_FRUITLESS_TRIES 12
/* A stream that lasted this long did work, even if the container wrote nothing. */
#define HEALTHY_LIFETIME 500

/* Up to this size, a log that was cut is read again from its start, which is exact whatever its times are. */
#define MAX_REPLAY_LENGTH (128 * KIB)

/* A piece is a line, or part of a long one. A longer log is resumed from a whole second, so each line is asked for with
 * its time. Either way the pieces that come again are skipped, up to the last one that was handed on. */
struct place {
    struct timestamp time;
    size_t pieces; /* with exactly this time */
};

struct kube_log {
    struct arena *arena;
    struct kube_client *client;
    struct kube_log_request request;
    struct kube_ref pod;
    struct kube_exchange exchange;
    struct buffer path, unread;

    struct place handed_on, read;
    size_t total_pieces, total_length; /* handed on */
    size_t replayed_pieces;            /* still to be skipped */
    bool seeking, in_line;
    int64_t opened;
    unsigned fruitless_tries;
};

static bool same_time(struct timestamp a, struct timestamp b)
{
    return a.seconds == b.seconds && a.nanoseconds == b.nanoseconds;
}

static struct text take_time(struct kube_log *log, struct text line)
{
    size_t space = text_find(text_slice(line, 0, MIN(line.length, MAX_STAMP_LENGTH)), TEXT(" "));
    struct timestamp time;
    if (space == TEXT_NOT_FOUND || !timestamp_parse(&time, text_slice(line, 0, space)))
        return line;
    if (!same_time(time, log->read.time))
        log->read = (struct place){ time };
    return text_from(line, space + 1);
}

static bool is_repeat(struct kube_log *log)
{
    if (log->replayed_pieces) {
        log->replayed_pieces--;
        return true;
    }
    /* A later second means that the line we stopped at has been rotated away. */
    bool repeats = log->seeking && log->read.time.seconds <= log->handed_on.time.seconds;
    bool is_last = same_time(log->read.time, log->handed_on.time) && log->read.pieces == log->handed_on.pieces;
    log->seeking = repeats && !is_last;
    return repeats;
}

static void read_piece(struct kube_log *log, struct text piece, bool partial)
{
    if (!log->in_line)
        piece = take_time(log, piece);
    log->in_line = partial;
    log->read.pieces++;
    if (is_repeat(log))
        return;

    log->handed_on = log->read;
    log->total_pieces++;
    log->total_length += piece.length + 1;
    log->fruitless_tries = 0;
    log->request.line(piece, partial, log->request.context);
}

static void on_bytes(struct text bytes, void *context)
{
    struct kube_log *log = context;
    buffer_add(&log->unread, bytes);
    struct text rest = buffer_text(&log->unread);
    for (;;) {
        size_t end = text_find(text_slice(rest, 0, MIN(rest.length, MAX_PIECE_LENGTH + 1)), TEXT("\n"));
        bool partial = end == TEXT_NOT_FOUND;
        if (partial && rest.length <= MAX_PIECE_LENGTH)
            break;
        if (partial)
            end = utf8_cut(rest, MAX_PIECE_LENGTH).length;
        read_piece(log, text_slice(rest, 0, end), partial);
        rest = text_from(rest, partial ? end : end + 1);
    }
    buffer_consume(&log->unread, log->unread.length - rest.length);
}

static void add_options(struct kube_log *log)
{
    const struct kube_log_request *request = &log->request;
    buffer_add_string(&log->path, "/log?timestamps=true");
    kube_path_add_query(&log->path, "container", request->container);
    kube_path_add_query(&log->path, "follow", request->follow ? "true" : NULL);
    kube_path_add_query(&log->path, "previous", request->previous ? "true" : NULL);
    if (log->seeking) {
        cleanup_buffer struct buffer since = { 0 };
        timestamp_format(&since, (struct timestamp){ .seconds = log->handed_on.time.seconds, .set = true });
        kube_path_add_query(&log->path, "sinceTime", buffer_string(&since));
    } else if (request->tail > 0) {
        buffer_printf(&log->path, "&tailLines=%d", request->tail);
    }
}

static void open_stream(struct kube_log *log, int64_t pause)
{
    struct error *failure = NULL;
    log->path.length = log->unread.length = 0;
    if (kube_path(&log->path, &log->pod, &failure) < 0) {
        kube_exchange_refuse(&log->exchange, log->client, failure);
        return;
    }
    log->seeking = log->handed_on.time.set && (log->total_length > MAX_REPLAY_LENGTH || log->request.tail > 0);
    log->replayed_pieces = log->seeking ? 0 : log->total_pieces;
    add_options(log);
    log->read = (struct place){ 0 };
    log->in_line = false;
    log->opened = clock_deadline(pause);
    log->exchange.path = buffer_string(&log->path);
    kube_exchange_start_after(&log->exchange, log->client, pause);
}

static void on_end(struct kube_answer *answer, void *context)
{
    struct kube_log *log = context;
    bool was_cut = answer->error && answer->status == 200 && !answer->silent;
    if (clock_monotonic() - log->opened >= HEALTHY_LIFETIME)
        log->fruitless_tries = 0;
    if (was_cut && log->fruitless_tries < MAX_FRUITLESS_TRIES) {
        open_stream(log, log->fruitless_tries ? http_backoff(log->fruitless_tries) : 0);
        log->fruitless_tries++;
        return;
    }
    if (log->unread.length || log->in_line)
        read_piece(log, buffer_text(&log->unread), false);
    if (answer->error)
        kube_ref_wrap(&answer->error, "reading the log of", &log->pod);
    log->request.done(answer->error, log->request.context);
    kube_log_stop(log);
}

struct kube_log *kube_log_start(struct kube_client *client, const struct kube_log_request *request)
{
    struct arena *arena = arena_new();
    struct kube_log *log = arena_make(arena, struct kube_log);
    *log = (struct kube_log){
        .arena = arena,
        .client = client,
        .request = *request,
        .pod = kube_ref_copy(arena, &(struct kube_ref){ &kube_pods, request->namespace, request->pod }),
        .exchange = {
            .accept = "application/json, */*",
            .dispensable = true,
            .receive = on_bytes,
            /* A container may be quiet for any time. Its watch notices a dead connection, and breaks ours too. */
            .silence = request->follow ? NEVER : 0,
            .done = on_end,
            .context = log,
        },
    };
    log->request.container = arena_strdup(arena, request->container);
    open_stream(log, 0);
    return log;
}

void kube_log_stop(struct kube_log *log)
{
    if (!log)
        return;
    kube_exchange_cancel(&log->exchange);
    buffer_free(&log->path);
    buffer_free(&log->unread);
    arena_free(log->arena);
}
