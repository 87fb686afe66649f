#include "cli/report/progress.h"

#include "base/duration.h"

#include <ctype.h>

/* Shorter times are not worth a mention in the summary. */
#define NOTICEABLE 100

int64_t span_length(struct span span, int64_t now)
{
    return (span.state == PROGRESS_RUNNING ? now : span.finished) - span.started;
}

static void finish_span(struct span *span, bool failed, int64_t now)
{
    span->state = failed ? PROGRESS_FAILED : PROGRESS_DONE;
    span->finished = now;
}

void progress_add_label(struct buffer *out, const struct progress *progress, struct kube_ref ref)
{
    buffer_printf(out, "%s/%s", ref.type->kind, ref.name ? ref.name : "");
    if (ref.type->namespaced && ref.namespace && progress->namespace &&
        !string_equal(ref.namespace, progress->namespace))
        buffer_printf(out, " in %s", ref.namespace);
}

static struct phase *add_phase(struct progress *progress, const char *name)
{
    struct phase *phase = arena_make(progress->arena, struct phase);
    phase->name = arena_strdup(progress->arena, name);
    vector_push(progress->arena, &progress->phases, phase);
    return phase;
}

static void start_operation(struct progress *progress, const struct event *event)
{
    cleanup_buffer struct buffer title = { 0 };
    const char *operation = event->started.operation, *release = event->started.release;
    buffer_printf(&title, "%c%s", toupper((unsigned char)*operation), operation + 1);
    if (release && *release)
        buffer_printf(&title, " %s %s", string_equal(operation, "wait") ? "for" : "of", release);
    if (event->started.namespace)
        buffer_printf(&title, " in namespace %s", event->started.namespace);
    if (event->started.revision)
        buffer_printf(&title, ", revision %d", event->started.revision);
    progress->title = buffer_finish(&title, progress->arena).data;
    progress->namespace = arena_strdup(progress->arena, event->started.namespace);
    progress->first_phase = progress->phases.count;
    progress->phase = NULL;
    vector_each(name, &event->started.phases)
        add_phase(progress, *name);
}

static void start_phase(struct progress *progress, const struct event *event, int64_t now)
{
    struct phase *phase = NULL;
    for (size_t i = progress->first_phase; i < progress->phases.count && !phase; i++) {
        struct phase *planned = progress->phases.items[i];
        if (planned->span.state == PROGRESS_PLANNED && string_equal(planned->name, event->phase.name))
            phase = planned;
    }
    progress->phase = phase ? phase : add_phase(progress, event->phase.name);
    progress->phase->span = (struct span){ PROGRESS_RUNNING, now };
    progress->phase->steps = event->phase.steps;
}

static struct item *find_item(const struct progress *progress, struct kube_ref ref)
{
    cleanup_buffer struct buffer label = { 0 };
    progress_add_label(&label, progress, ref);
    return table_get(&progress->items_by_label, buffer_text(&label));
}

static void finish_item(struct progress *progress, struct item *item, bool failed, int64_t now)
{
    if (!item || item->span.state != PROGRESS_RUNNING)
        return;
    finish_span(&item->span, failed, now);
    progress->running--;
    struct phase *phase = item->phase;
    if (!phase)
        return;
    if (!failed)
        ++*(item->hook ? &phase->hooks_done : &phase->reached);
    if (!phase->slowest || span_length(item->span, now) >= span_length(phase->slowest->span, now))
        phase->slowest = item;
}

static void free_message(void *item)
{
    buffer_free(&((struct item *)item)->message);
}

static struct item *start_item(struct progress *progress, struct kube_ref ref, bool hook, int64_t now)
{
    cleanup_buffer struct buffer label = { 0 };
    progress_add_label(&label, progress, ref);
    struct item *item = arena_make(progress->arena, struct item);
    *item = (struct item){
        .label = buffer_finish(&label, progress->arena).data,
        .phase = progress->phase,
        .span = { PROGRESS_RUNNING, now },
        .hook = hook,
    };
    arena_defer(progress->arena, free_message, item);
    table_set(progress->arena, &progress->items_by_label, text_of(item->label), item);
    vector_push(progress->arena, &progress->items, item);
    progress->running++;
    if (item->phase)
        ++*(hook ? &item->phase->hooks : &item->phase->awaited);
    return item;
}

static struct item *judge_item(struct progress *progress, const struct event *event, int64_t now)
{
    const struct ready_verdict *verdict = event->verdict.verdict;
    struct item *item = find_item(progress, event->ref);
    bool relapsed = item && item->span.state == PROGRESS_DONE && item->phase == progress->phase && item->phase &&
                    !item->hook && item->deleting == event->verdict.deleting;
    if (relapsed) {
        item->span.state = PROGRESS_RUNNING;
        item->phase->reached--;
        progress->running++;
    } else if (!item || item->span.state != PROGRESS_RUNNING) {
        item = start_item(progress, event->ref, false, now);
    }
    item->deleting = event->verdict.deleting;
    if (item->phase)
        item->phase->deleting = item->deleting;
    item->delayed |= verdict->status != (item->deleting ? READY_NOT_FOUND : READY_CURRENT);
    item->troubled = verdict->trouble != TROUBLE_NONE;
    item->message.length = 0;
    event_describe_verdict(&item->message, verdict);
    return item;
}

struct item *progress_update(struct progress *progress, const struct event *event, int64_t now)
{
    struct item *item = NULL;
    switch (event->type) {
    case EVENT_STARTED:
        start_operation(progress, event);
        return NULL;
    case EVENT_PHASE_STARTED:
        start_phase(progress, event, now);
        return NULL;
    case EVENT_PHASE_FINISHED:
        if (progress->phase)
            finish_span(&progress->phase->span, event->phase.failed, now);
        return NULL;
    case EVENT_HOOK_STARTED:
        finish_item(progress, find_item(progress, event->ref), false, now);
        return start_item(progress, event->ref, true, now);
    case EVENT_HOOK_FINISHED:
        item = find_item(progress, event->ref);
        finish_item(progress, item, event->hook.failed, now);
        return item;
    case EVENT_CHANGED:
        if (progress->phase)
            progress->phase->changes[event->change]++;
        return NULL;
    case EVENT_VERDICT:
        return judge_item(progress, event, now);
    case EVENT_RELEASED:
        item = find_item(progress, event->ref);
        if (!item || item->hook || item->span.state != PROGRESS_RUNNING)
            return NULL;
        finish_item(progress, item, !event->reached, now);
        return item;
    default:
        return NULL;
    }
}

void progress_add_log_source(struct buffer *out, const struct event *event)
{
    buffer_printf(out, "%s/%s", event->ref.name, event->log.container);
    if (event->log.attempt > 1)
        buffer_printf(out, "#%d", event->log.attempt);
}

const char *progress_change_name(enum event_change change)
{
    static const char *const names[] = {
        [CHANGE_CREATED] = "created",     [CHANGE_CONFIGURED] = "configured",
        [CHANGE_UNCHANGED] = "unchanged", [CHANGE_DELETED] = "deleted",
        [CHANGE_KEPT] = "kept",
    };
    return names[change];
}

static void add_fraction(struct buffer *out, size_t done, size_t total, const char *what)
{
    if (done < total)
        buffer_printf(out, "%zu of ", done);
    buffer_printf(out, "%zu %s", total, what);
}

void progress_add_tally(struct buffer *out, const struct phase *phase)
{
    if (phase->hooks) {
        size_t total = MAX(phase->steps, phase->hooks);
        add_fraction(out, phase->hooks_done, total, total == 1 ? "hook" : "hooks");
        return;
    }
    const char *separator = "";
    for (size_t change = 0; change < ARRAY_LENGTH(phase->changes); change++) {
        if (phase->changes[change]) {
            buffer_printf(out, "%s%zu %s", separator, phase->changes[change], progress_change_name(change));
            separator = ", ";
        }
    }
    if (phase->awaited) {
        buffer_add_string(out, separator);
        add_fraction(out, phase->reached, phase->awaited, phase->deleting ? "gone" : "ready");
    }
}

void progress_add_summary(struct buffer *out, const struct progress *progress, bool failed, int64_t now)
{
    if (!progress->title)
        return;
    buffer_printf(out, "%s %s", failed ? "Stopped after" : "Done in", duration_label(now - progress->started).text);
    const char *separator = ": ";
    for (size_t i = 0; i < progress->phases.count; i++) {
        const struct phase *phase = progress->phases.items[i];
        if (phase->span.state == PROGRESS_PLANNED)
            continue;
        int64_t length = span_length(phase->span, now);
        buffer_printf(out, "%s%s %s", i && i == progress->first_phase ? "; then " : separator, phase->name,
                      duration_label(length).text);
        int64_t slowest = phase->slowest ? span_length(phase->slowest->span, now) : 0;
        if (slowest >= NOTICEABLE && slowest >= length / 4)
            buffer_printf(out, " (%s %s)", phase->slowest->label, duration_label(slowest).text);
        separator = ", ";
    }
}
