#include "wait/hook_log.h"

#include "base/table.h"
#include "kube/log.h"
#include "wait/log_filter.h"

#define MOST_STREAMS 32
#define MOST_TRIES 3
#define TAIL_SIZE (64 * KIB)

/* After the hook has ended: for containers that still run, for a silent stream of one that does not, and in all. */
#define RUNNING_PATIENCE 300
#define SILENCE_PATIENCE SECONDS(3)
#define TOTAL_PATIENCE SECONDS(30)

enum reading_state { RUN_QUEUED, RUN_READING, RUN_POSTPONED, RUN_READ };

/* One run of one container. */
struct container_run {
    struct hook_log *log;
    const char *pod, *container;
    int attempt;
    bool ended;
    bool superseded; /* the container has been started again */
    enum reading_state state;
    int tries;
    bool heard;
    char *failure; /* why it is postponed */
    struct kube_log *stream;
    struct log_filter filter;
};

/* Where a line is in the tail. */
struct kept_line {
    const struct container_run *run;
    size_t start, text_start, end;
};

struct hook_log {
    struct hook_log_setup *setup;
    struct kube_ref hook;
    VECTOR(struct container_run *) runs;
    struct table runs_by_key; /* by pod, container and restart count */
    struct table latest_runs; /* by container */
    size_t first_queued;      /* no run before this one is queued */
    size_t reading;
    int64_t last_heard;
    bool has_news; /* since then: reading the clock for each line would be a twentieth of the work */
    bool stopped, warned;

    struct buffer *tail;
    VECTOR(struct kept_line) kept;
    size_t dropped;
};

struct hook_log *hook_log_new(struct hook_log_setup *setup, struct kube_ref hook, struct buffer *tail)
{
    struct hook_log *log = arena_make(setup->arena, struct hook_log);
    *log = (struct hook_log){ .setup = setup, .hook = hook, .tail = tail };
    return log;
}

static void emit_line(const struct container_run *run, struct text line)
{
    struct event event = { .type = EVENT_LOG, .ref = run->log->hook };
    event.log.pod = run->pod;
    event.log.container = run->container;
    event.log.attempt = run->attempt;
    event.log.line = line;
    reporter_emit(run->log->setup->reporter, &event);
}

/* The last line always stays. */
static void trim_tail(struct hook_log *log)
{
    struct kept_line *lines = log->kept.items;
    size_t count = 0;
    while (count + 1 < log->kept.count && log->tail->length - lines[count].start > TAIL_SIZE)
        count++;
    size_t bytes = lines[count].start;
    buffer_consume(log->tail, bytes);
    log->dropped += count;
    log->kept.count -= count;
    for (size_t i = 0; i < log->kept.count; i++) {
        struct kept_line line = lines[i + count];
        lines[i] = (struct kept_line){ line.run, line.start - bytes, line.text_start - bytes, line.end - bytes };
    }
}

static void on_line(struct text line, void *context)
{
    const struct container_run *run = context;
    struct hook_log *log = run->log;
    struct kept_line kept = { .run = run, .start = log->tail->length };
    buffer_add_byte(log->tail, '[');
    buffer_add_string(log->tail, run->container);
    if (run->attempt > 1)
        buffer_printf(log->tail, "#%d", run->attempt);
    buffer_add(log->tail, TEXT("] "));
    kept.text_start = log->tail->length;
    buffer_add(log->tail, line);
    kept.end = log->tail->length;
    buffer_add_byte(log->tail, '\n');
    vector_push(log->setup->arena, &log->kept, kept);
    if (log->tail->length > 4 * TAIL_SIZE) /* so that few lines are ever moved */
        trim_tail(log);
    if (log->setup->live)
        emit_line(run, line);
}

static void on_piece(struct text piece, bool partial, void *context)
{
    struct container_run *run = context;
    run->heard = run->log->has_news = true;
    log_filter_add(&run->filter, piece, partial);
}

static void warn_of_loss(struct container_run *run, const char *why)
{
    struct hook_log *log = run->log;
    if (!log->warned)
        reporter_say(log->setup->reporter, EVENT_WARNING, "the log of %s/%s is incomplete: %s", log->hook.type->kind,
                     log->hook.name, why);
    log->warned = true;
}

static void close_run(struct container_run *run)
{
    run->state = RUN_READ;
    run->stream = NULL;
    run->log->reading--;
    log_filter_finish(&run->filter);
}

static void read_queued(struct hook_log *log);

static void on_end(const struct error *error, void *context)
{
    struct container_run *run = context;
    struct hook_log_setup *setup = run->log->setup;
    close_run(run);
    if (error_is(error, ERROR_FORBIDDEN)) {
        if (!setup->refused)
            reporter_say(setup->reporter, EVENT_WARNING, "you may not get pods/log, so hook logs cannot be shown");
        setup->refused = true;
    } else if (error && !run->heard && run->tries < MOST_TRIES) {
        /* The node may be a step behind the pod's status, so the pod's next change is the time to ask again. */
        run->state = RUN_POSTPONED;
        run->failure = arena_strdup(setup->arena, error->message);
    } else if (error) {
        warn_of_loss(run, error->message);
    }
    read_queued(run->log);
}

static void start_reading(struct container_run *run)
{
    struct hook_log *log = run->log;
    struct kube_log_request request = {
        .namespace = log->hook.namespace,
        .pod = run->pod,
        .container = run->container,
        .follow = !run->ended,
        .previous = run->superseded,
        .line = on_piece,
        .done = on_end,
        .context = run,
    };
    run->filter = (struct log_filter){ log->setup->mask, on_line, run };
    run->state = RUN_READING;
    run->tries++;
    run->stream = kube_log_start(log->setup->client, &request);
    log->reading++;
    log->has_news = true;
}

/* Logs of runs that have ended are read one after another, so that they come out in the order they were written. */
static bool must_queue(const struct hook_log *log, size_t index)
{
    const struct container_run *before = index ? log->runs.items[index - 1] : NULL;
    bool backlog = before && before->state == RUN_READING && before->ended && log->runs.items[index]->ended;
    return backlog || log->reading == MOST_STREAMS;
}

static void read_queued(struct hook_log *log)
{
    for (; log->first_queued < log->runs.count && !log->setup->refused; log->first_queued++) {
        struct container_run *run = log->runs.items[log->first_queued];
        if (run->state != RUN_QUEUED)
            continue;
        if (must_queue(log, log->first_queued))
            return;
        start_reading(run);
    }
}

static struct container_run *find_run(struct hook_log *log, json_object *pod, const char *container, int64_t restarts)
{
    struct arena *arena = log->setup->arena;
    cleanup_buffer struct buffer key = { 0 };
    buffer_printf(&key, "%s %s %lld", object_uid(pod), container, (long long)restarts);
    struct container_run *run = table_get(&log->runs_by_key, buffer_text(&key));
    if (run)
        return run;

    const struct container_run *latest = table_get(&log->latest_runs, text_of(container));
    run = arena_make(arena, struct container_run);
    *run = (struct container_run){
        .log = log,
        .pod = arena_strdup(arena, object_name(pod)),
        .container = arena_strdup(arena, container),
        .attempt = latest ? latest->attempt + 1 : 1,
    };
    table_set(arena, &log->runs_by_key, buffer_finish(&key, arena), run);
    table_set(arena, &log->latest_runs, text_of(run->container), run);
    vector_push(arena, &log->runs, run);
    return run;
}

static void update_run(struct container_run *run, bool ended, bool superseded)
{
    run->ended |= ended;
    run->superseded |= superseded;
    if (run->state == RUN_READING && run->ended)
        kube_log_conclude(run->stream, run->superseded);
    if (run->state == RUN_POSTPONED) {
        run->state = RUN_QUEUED;
        run->log->first_queued = 0;
    }
}

/* A container that waits to be restarted still has the restart count, and the log, of the run that ended. */
static void see_container(struct hook_log *log, json_object *pod, json_object *status)
{
    const char *name = object_get_string(status, "name", "");
    int64_t restarts = object_get_int(status, "restartCount", 0);
    bool running = object_get(status, "state.running"), terminated = object_get(status, "state.terminated");
    bool ran_before = object_get(status, "lastState.terminated");
    if ((running || terminated) && ran_before && restarts > 0)
        update_run(find_run(log, pod, name, restarts - 1), true, true);
    if (running || terminated || ran_before)
        update_run(find_run(log, pod, name, restarts), !running, false);
}

void hook_log_see_pod(struct hook_log *log, json_object *pod)
{
    if (log->stopped)
        return;
    array_each(status, object_get(pod, "status.initContainerStatuses"))
        see_container(log, pod, status);
    array_each(status, object_get(pod, "status.containerStatuses"))
        see_container(log, pod, status);
    read_queued(log);
}

int64_t hook_log_patience(struct hook_log *log, int64_t ended)
{
    if (log->has_news)
        log->last_heard = clock_monotonic();
    log->has_news = false;
    if (!log->reading)
        return 0;
    vector_each(run, &log->runs)
        if ((*run)->state == RUN_READING && (*run)->ended)
            return MIN(MAX(log->last_heard, ended) + SILENCE_PATIENCE, ended + TOTAL_PATIENCE);
    return ended + RUNNING_PATIENCE;
}

void hook_log_stop(struct hook_log *log)
{
    if (log->stopped)
        return;
    log->stopped = true;
    vector_each(each, &log->runs) {
        struct container_run *run = *each;
        if (run->state == RUN_POSTPONED)
            warn_of_loss(run, run->failure);
        if (run->state == RUN_READING) {
            kube_log_stop(run->stream);
            close_run(run);
        }
    }
    if (log->tail->length > TAIL_SIZE)
        trim_tail(log);
}

static struct text kept_text(const struct hook_log *log, const struct kept_line *line)
{
    return text_slice(buffer_text(log->tail), line->text_start, line->end);
}

void hook_log_replay(const struct hook_log *log)
{
    if (log->dropped)
        reporter_say(log->setup->reporter, EVENT_NOTICE, "the first %zu lines of the log of %s/%s are left out",
                     log->dropped, log->hook.type->kind, log->hook.name);
    vector_each(line, &log->kept)
        emit_line(line->run, kept_text(log, line));
}

void hook_log_last_lines(struct strings *out, const struct hook_log *log, const char *pod, const char *container,
                         size_t count)
{
    const struct container_run *chosen = NULL;
    size_t available = 0;
    for (size_t i = log->kept.count; i-- > 0;) {
        const struct container_run *run = log->kept.items[i].run;
        if (!chosen && (!*pod || (string_equal(run->pod, pod) && string_equal(run->container, container))))
            chosen = run;
        available += run == chosen;
    }
    struct arena *arena = log->setup->arena;
    vector_each(line, &log->kept)
        if (line->run == chosen && available-- <= count)
            vector_push(arena, out, arena_string(arena, kept_text(log, line)));
}
