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

/* A log that was followed is read once more at its end. One that ends within this time is spared that. */
#define FOLLOW_DELAY 50
/* How often a log is read again while its streams end before its container does. */
#define REREAD_INTERVAL SECONDS(1)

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
    struct timestamp first_time; /* tells this run's log from the next one's */
    bool is_next_run;            /* this stream has turned out to be that */

    bool follows, has_begun; /* the present stream */
    int64_t opened;
    unsigned fruitless_tries;
    bool was_served;   /* ever */
    bool seemed_whole; /* the last stream ended with no sign of trouble */
};

static bool same_time(struct timestamp a, struct timestamp b)
{
    return a.seconds == b.seconds && a.nanoseconds == b.nanoseconds;
}

/* Returns whether the line starts with its time. */
static bool take_time(struct timestamp *out, struct text *line)
{
    size_t space = text_find(text_slice(*line, 0, MIN(line->length, MAX_STAMP_LENGTH)), TEXT(" "));
    if (space == TEXT_NOT_FOUND || !timestamp_parse(out, text_slice(*line, 0, space)))
        return false;
    *line = text_from(*line, space + 1);
    return true;
}

/* A kubelet puts its own trouble at the end of a stream, with no time. Some other nodes give no times at all. */
static bool is_complaint(const struct kube_log *log, struct text line)
{
    struct timestamp time;
    return !log->in_line && line.length && !take_time(&time, &line) &&
           (log->first_time.set || text_has_prefix(line, TEXT("failed to create fsnotify")) ||
            text_has_prefix(line, TEXT("failed to watch file")));
}

static void note_time(struct kube_log *log, struct timestamp time)
{
    if (!log->first_time.set)
        log->first_time = time;
    if (log->replayed_pieces && !log->read.time.set && !log->request.previous)
        log->is_next_run = !same_time(time, log->first_time);
    if (!same_time(time, log->read.time))
        log->read = (struct place){ time };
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
    struct timestamp time;
    if (!log->in_line && take_time(&time, &piece)) {
        note_time(log, time);
    } else if (log->follows && is_complaint(log, piece)) {
        log->seemed_whole = false;
        return;
    }
    log->in_line = partial;
    log->read.pieces++;
    if (log->is_next_run || is_repeat(log))
        return;

    log->handed_on = log->read;
    log->total_pieces++;
    log->total_length += piece.length + 1;
    log->fruitless_tries = 0;
    log->request.line(piece, partial, log->request.context);
}

/* Until a new stream brings something, the unfinished line of the last one is the best that we have. */
static void begin_stream(struct kube_log *log)
{
    log->replayed_pieces = log->seeking ? 0 : log->total_pieces;
    log->read = (struct place){ 0 };
    log->unread.length = 0;
    log->in_line = false;
    log->has_begun = log->seemed_whole = true;
}

static void on_bytes(struct text bytes, void *context)
{
    struct kube_log *log = context;
    if (!log->has_begun)
        begin_stream(log);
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
    log->path.length = 0;
    if (kube_path(&log->path, &log->pod, &failure) < 0) {
        kube_exchange_refuse(&log->exchange, log->client, failure);
        return;
    }
    log->seeking = log->handed_on.time.set && (log->total_length > MAX_REPLAY_LENGTH || log->request.tail > 0);
    add_options(log);
    log->follows = log->request.follow;
    log->has_begun = log->is_next_run = false;
    /* A container may be quiet for any time. Its watch notices a dead connection, and breaks ours too. */
    log->exchange.silence = log->follows ? NEVER : 0;
    log->opened = clock_deadline(pause);
    log->exchange.path = buffer_string(&log->path);
    kube_exchange_start_after(&log->exchange, log->client, pause);
}

static void finish(struct kube_log *log, struct kube_answer *answer)
{
    if (!log->has_begun)
        log->seeking = false;
    if (log->unread.length || log->in_line)
        read_piece(log, buffer_text(&log->unread), false);
    /* A pod may be deleted as soon as it has ended, before we have made sure that its log was whole. */
    if (log->seemed_whole && (answer->status == 400 || answer->status == 404))
        error_clear(&answer->error);
    if (answer->error)
        kube_ref_wrap(&answer->error, "reading the log of", &log->pod);
    log->request.done(answer->error, log->request.context);
    kube_log_stop(log);
}

static void on_end(struct kube_answer *answer, void *context)
{
    struct kube_log *log = context;
    bool was_cut = answer->error && answer->status == 200 && !answer->silent;
    bool is_hopeless = answer->status == 403 || answer->status == 404 || error_is(answer->error, ERROR_INTERRUPTED);
    log->was_served |= answer->status == 200;
    if (clock_monotonic() - log->opened >= HEALTHY_LIFETIME)
        log->fruitless_tries = 0;
    if (!answer->error && !log->has_begun && !log->total_pieces && !log->unread.length)
        begin_stream(log);
    if (was_cut)
        log->seemed_whole = false;
    if (log->follows && is_complaint(log, buffer_text(&log->unread))) {
        log->seemed_whole = false;
        log->unread.length = 0;
    }

    if (log->is_next_run) {
        log->request.follow = false;
        log->request.previous = true;
        log->unread.length = 0;
        open_stream(log, 0);
    } else if (was_cut && log->fruitless_tries < MAX_FRUITLESS_TRIES) {
        open_stream(log, log->fruitless_tries ? http_backoff(log->fruitless_tries) : 0);
        log->fruitless_tries++;
    } else if (log->follows && log->was_served && !is_hopeless) {
        open_stream(log, log->request.follow ? REREAD_INTERVAL : 0);
    } else {
        finish(log, answer);
    }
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
            .done = on_end,
            .context = log,
        },
    };
    log->request.container = arena_strdup(arena, request->container);
    open_stream(log, request->follow ? FOLLOW_DELAY : 0);
    return log;
}

void kube_log_conclude(struct kube_log *log, bool previous)
{
    log->request.follow = false;
    log->request.previous |= previous;
    if (log->follows && clock_monotonic() < log->opened) {
        kube_exchange_cancel(&log->exchange);
        open_stream(log, 0);
    }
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
