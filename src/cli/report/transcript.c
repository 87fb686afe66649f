#include "cli/report/transcript.h"

#include "base/utf8.h"
#include "secrets/mask.h"

#define MOST_WARNINGS 20
#define LONGEST_WARNING (2 * KIB)
#define LONGEST_FAILURE (32 * KIB)
#define LOG_KEPT (64 * KIB)

/* Masks first, since a value that has been cut in two can no longer be found. */
static const char *keep_message(const struct transcript *transcript, const char *message, size_t limit)
{
    struct arena *arena = transcript->timeline->arena;
    cleanup_buffer struct buffer masked = { 0 };
    struct text text = text_of(message);
    vector_each(operation, &transcript->operations) {
        mask_apply(&masked, operation->mask, text);
        text = buffer_finish(&masked, arena);
    }
    struct text start = utf8_cut(text, limit);
    return arena_printf(arena, "%.*s%s", TEXT_ARG(start), start.length < text.length ? "..." : "");
}

static void free_log(void *hook)
{
    buffer_free(&((struct transcript_hook *)hook)->log);
}

static void add_hook(struct transcript_operation *operation, struct arena *arena, const struct timeline_item *item,
                     enum event_hook_origin origin)
{
    struct transcript_hook *hook = arena_make(arena, struct transcript_hook);
    *hook = (struct transcript_hook){ item, origin };
    arena_defer(arena, free_log, hook);
    vector_push(arena, &operation->hooks, hook);
}

static void add_log_line(struct transcript_hook *hook, const struct event *event)
{
    struct buffer *log = &hook->log;
    timeline_add_log_source(log, event);
    buffer_printf(log, " | %.*s\n", TEXT_ARG(event->log.line));
    if (log->length <= 2 * LOG_KEPT)
        return;
    size_t excess = log->length - LOG_KEPT;
    buffer_consume(log, excess + text_find(text_from(buffer_text(log), excess), TEXT("\n")) + 1);
    hook->log_is_cut = true;
}

static struct transcript_hook *find_hook(const struct transcript_operation *operation, const struct timeline *timeline,
                                         struct kube_ref ref)
{
    cleanup_buffer struct buffer label = { 0 };
    timeline_add_label(&label, timeline, ref);
    for (size_t i = operation->hooks.count; i-- > 0;) {
        if (text_is(buffer_text(&label), operation->hooks.items[i]->item->label))
            return operation->hooks.items[i];
    }
    return NULL;
}

static void update_operation(struct transcript_operation *operation, const struct timeline *timeline,
                             const struct event *event, const struct timeline_item *item)
{
    operation->end_phase = timeline->phases.count;
    if (event->type == EVENT_HOOK_STARTED)
        add_hook(operation, timeline->arena, item, event->hook.origin);
    struct transcript_hook *hook = event->type == EVENT_LOG ? find_hook(operation, timeline, event->ref) : NULL;
    if (hook)
        add_log_line(hook, event);
}

void transcript_update(struct transcript *transcript, const struct event *event, const struct timeline_item *item,
                       int64_t now)
{
    const struct timeline *timeline = transcript->timeline;
    struct arena *arena = timeline->arena;
    transcript->finished = now;
    switch (event->type) {
    case EVENT_STARTED:
        vector_push(arena, &transcript->operations,
                    (struct transcript_operation){ timeline->title, arena_strdup(arena, event->started.release),
                                                   event->started.mask, timeline->first_phase });
        break;
    case EVENT_TEST_FOUND:
        vector_push(arena, &transcript->tests, arena_strdup(arena, event->message));
        break;
    case EVENT_WARNING:
        if (transcript->warning_count++ < MOST_WARNINGS)
            vector_push(arena, &transcript->warnings, keep_message(transcript, event->message, LONGEST_WARNING));
        break;
    case EVENT_ABORTED:
        transcript->failure = keep_message(transcript, event->message, LONGEST_FAILURE);
        break;
    default:
        break;
    }
    if (transcript->operations.count)
        update_operation(&transcript->operations.items[transcript->operations.count - 1], timeline, event, item);
}
