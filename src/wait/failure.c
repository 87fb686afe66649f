#include "wait/failure.h"

#include "base/utf8.h"
#include "gocompat/duration.h"
#include "kube/log.h"
#include "wait/log_filter.h"

#define LINES_SHOWN 10
#define LONGEST_LINE_SHOWN 500
#define MOST_LOGS_SHOWN 3
#define LOG_PATIENCE SECONDS(3)

struct excerpt {
    struct arena *arena;
    struct strings *lines;
    struct log_filter filter;
    bool done;
};

static void on_line(struct text line, void *context)
{
    struct excerpt *excerpt = context;
    if (excerpt->lines->count < LINES_SHOWN)
        vector_push(excerpt->arena, excerpt->lines, arena_string(excerpt->arena, line));
}

static void on_piece(struct text piece, bool partial, void *context)
{
    log_filter_add(&((struct excerpt *)context)->filter, piece, partial);
}

static void on_end(UNUSED const struct error *error, void *context)
{
    ((struct excerpt *)context)->done = true;
}

/* The log is a courtesy, so not getting it is no error. */
static void fetch_last_lines(struct strings *out, const struct entry *entry, const struct ready_verdict *blame)
{
    struct waiter *waiter = entry->waiter;
    struct loop *loop = kube_client_loop(waiter->client);
    struct excerpt excerpt = { waiter->arena, out, { waiter->options.mask, on_line, &excerpt } };
    struct kube_log_request request = {
        .namespace = entry->ref.namespace,
        .pod = blame->culprit.pod,
        .container = blame->culprit.container,
        .previous = blame->culprit.restarted,
        .tail = LINES_SHOWN,
        .line = on_piece,
        .done = on_end,
        .context = &excerpt,
    };
    struct kube_log *stream = kube_log_start(waiter->client, &request);
    int64_t deadline = clock_deadline(LOG_PATIENCE);
    while (!excerpt.done && clock_monotonic() < deadline && !loop_signal(loop))
        loop_turn(loop, deadline);
    if (!excerpt.done)
        kube_log_stop(stream);
    log_filter_finish(&excerpt.filter);
}

static void add_log_line(struct buffer *out, struct text line)
{
    struct text rest = line;
    for (int i = 0; i < LONGEST_LINE_SHOWN && rest.length; i++)
        utf8_next(&rest);
    buffer_printf(out, "\n    | %.*s%s", TEXT_ARG(text_slice(line, 0, line.length - rest.length)),
                  rest.length ? "..." : "");
}

static bool add_last_lines(struct buffer *out, const struct entry *entry)
{
    /* A Job's pod is removed when it runs out of restarts, and with it goes the exit code. */
    bool remembers = entry->runs_to_end && !*entry->view.verdict.culprit.pod;
    const struct ready_verdict *blame = remembers ? &entry->last_blame : &entry->view.verdict;
    const char *pod = blame->culprit.pod, *container = blame->culprit.container;
    struct strings lines = { 0 };
    if (entry->log)
        hook_log_last_lines(&lines, entry->log, pod, container, LINES_SHOWN);
    else if (*pod && *container && !(entry_is_hook(entry) && entry->waiter->options.logs == LOGS_NONE))
        fetch_last_lines(&lines, entry, blame);

    if (remembers && blame->culprit.has_exit_code)
        buffer_printf(out, "\n    container %s of pod %s last exited with code %d", container, pod,
                      blame->culprit.exit_code);
    if (lines.count)
        buffer_printf(out, "\n    last lines of %s%s:", *pod ? "container " : "its log", container);
    vector_each(line, &lines)
        add_log_line(out, text_of(*line));
    return *pod || lines.count;
}

/* The user knows the operator, and can put an end to the guessing. */
static void add_way_out(struct buffer *out, const struct entry *entry)
{
    cleanup_arena struct arena *arena = arena_new();
    buffer_printf(out, "\n    this is a guess from %s; if the object is ready as it stands, annotate it with",
                  entry->view.verdict.field);
    buffer_add_string(out, "\n      hookrun/ready-when: \"");
    mask_apply(out, entry->waiter->options.mask, text_of(ready_suggest_test(arena, entry->view.object)));
    buffer_add_byte(out, '"');
}

static bool spans_namespaces(const struct waiter *waiter)
{
    const char *namespace = NULL;
    vector_each(each, &waiter->entries) {
        if (!(*each)->ref.type->namespaced)
            continue;
        if (namespace && !string_equal(namespace, (*each)->ref.namespace))
            return true;
        namespace = (*each)->ref.namespace;
    }
    return false;
}

static void add_name(struct buffer *out, const struct entry *entry, bool with_namespace)
{
    buffer_printf(out, "%s/%s", entry->ref.type->kind, entry->ref.name);
    if (with_namespace && entry->ref.type->namespaced)
        buffer_printf(out, " in %s", entry->ref.namespace);
}

static int report_timeout(struct entry *first, struct error **error)
{
    struct waiter *waiter = first->waiter;
    bool with_namespace = spans_namespaces(waiter);
    cleanup_buffer struct buffer list = { 0 };
    size_t count = 0, logs_shown = 0;
    vector_each(each, &waiter->entries) {
        struct entry *entry = *each;
        if (entry->outcome == AWAITED_DONE || entry->reported)
            continue;
        entry->reported = entry->outcome == AWAITED_TIMED_OUT;
        count++;
        buffer_add_string(&list, "\n  ");
        add_name(&list, entry, with_namespace);
        buffer_add_string(&list, ": ");
        event_describe_verdict(&list, &entry->view.verdict);
        if (logs_shown < MOST_LOGS_SHOWN && add_last_lines(&list, entry))
            logs_shown++;
        if (entry->view.verdict.is_guess)
            add_way_out(&list, entry);
    }
    if (first->advice)
        buffer_printf(&list, "\n%s", first->advice);
    return error_set_code(error, ERROR_TIMEOUT, "timed out after %s with %zu object%s not %s:%s",
                          duration_label(first->deadline - first->started).text, count, plural_ending(count),
                          first->goal == AWAIT_GONE ? "gone" : "ready", buffer_string(&list));
}

/* That a Job or Pod has failed goes without saying in an error, if there is more to say. */
static void add_cause(struct buffer *out, const struct entry *entry)
{
    cleanup_buffer struct buffer description = { 0 };
    event_describe_verdict(&description, &entry->view.verdict);
    struct text cause = buffer_text(&description);
    if (entry->runs_to_end)
        text_take(&cause, TEXT("failed: "));
    buffer_add(out, cause);
}

int failure_report(struct entry *entry, struct error **error)
{
    if (entry->failure == FAILURE_TIMEOUT)
        return report_timeout(entry, error);
    entry->reported = true;

    const struct ready_verdict *verdict = &entry->view.verdict;
    cleanup_buffer struct buffer message = { 0 };
    add_name(&message, entry, spans_namespaces(entry->waiter));
    if (entry->failure == FAILURE_STUCK)
        buffer_printf(&message, " has been stuck for %s", duration_label(entry->waiter->options.stuck_timeout).text);
    buffer_add_string(&message, ": ");
    add_cause(&message, entry);
    add_last_lines(&message, entry);
    if (verdict->is_guess)
        add_way_out(&message, entry);
    if (entry->failure == FAILURE_STUCK)
        buffer_add_string(&message, "\nIf this clears up by itself, allow it longer with --stuck-timeout.");
    else if (entry->failure == FAILURE_VERDICT && verdict->trouble != TROUBLE_FINAL)
        buffer_add_string(&message, "\nThe wait ended at once because of --fail-fast.");
    return error_set(error, "%s", buffer_string(&message));
}

int failure_report_interruption(const struct waiter *waiter, struct error **error)
{
    cleanup_buffer struct buffer names = { 0 };
    vector_each(entry, &waiter->entries)
        if ((*entry)->view.state == AWAITED_PENDING && !names.length)
            add_name(&names, *entry, false);
    if (waiter->pending > 1)
        buffer_printf(&names, " and %zu more", waiter->pending - 1);
    return error_set_code(error, ERROR_INTERRUPTED, "interrupted while waiting for %s", buffer_string(&names));
}
