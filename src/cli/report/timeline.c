#include "cli/report/timeline.h"

#include "gocompat/duration.h"

#include <ctype.h>

/* An object that took less than this, or than an eighth of the whole, is not worth a mention in the summary. */
#define NOTICEABLE 100

int64_t span_length(struct span span, int64_t now)
{
    return (span.state == SPAN_RUNNING ? now : span.finished) - span.started;
}

static void finish_span(struct span *span, bool failed, int64_t now)
{
    span->state = failed ? SPAN_FAILED : SPAN_DONE;
    span->finished = now;
}

void timeline_add_label(struct buffer *out, const struct timeline *timeline, struct kube_ref ref)
{
    buffer_printf(out, "%s/%s", ref.type->kind, ref.name ? ref.name : "");
    if (ref.type->namespaced && ref.namespace && timeline->namespace &&
        !string_equal(ref.namespace, timeline->namespace))
        buffer_printf(out, " in %s", ref.namespace);
}

static struct timeline_phase *add_phase(struct timeline *timeline, const char *name)
{
    struct timeline_phase *phase = arena_make(timeline->arena, struct timeline_phase);
    phase->name = arena_strdup(timeline->arena, name);
    vector_push(timeline->arena, &timeline->phases, phase);
    return phase;
}

static void start_operation(struct timeline *timeline, const struct event *event)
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
    timeline->title = buffer_finish(&title, timeline->arena).data;
    timeline->namespace = arena_strdup(timeline->arena, event->started.namespace);
    timeline->first_phase = timeline->phases.count;
    timeline->phase = NULL;
    vector_each(name, &event->started.phases)
        add_phase(timeline, *name);
}

static void start_phase(struct timeline *timeline, const struct event *event, int64_t now)
{
    struct timeline_phase *phase = NULL;
    for (size_t i = timeline->first_phase; i < timeline->phases.count && !phase; i++) {
        struct timeline_phase *planned = timeline->phases.items[i];
        if (planned->span.state == SPAN_PLANNED && string_equal(planned->name, event->phase.name))
            phase = planned;
    }
    timeline->phase = phase ? phase : add_phase(timeline, event->phase.name);
    timeline->phase->span = (struct span){ SPAN_RUNNING, now };
    timeline->phase->steps = event->phase.steps;
}

static struct timeline_item *find_item(const struct timeline *timeline, struct kube_ref ref)
{
    cleanup_buffer struct buffer label = { 0 };
    timeline_add_label(&label, timeline, ref);
    return table_get(&timeline->items_by_label, buffer_text(&label));
}

static void finish_item(struct timeline *timeline, struct timeline_item *item, bool failed, int64_t now)
{
    if (!item || item->span.state != SPAN_RUNNING)
        return;
    finish_span(&item->span, failed, now);
    timeline->running--;
    struct timeline_phase *phase = item->phase;
    if (!phase)
        return;
    if (!failed)
        ++*(item->hook ? &phase->hooks_done : &phase->reached);
    if (!phase->slowest || span_length(item->span, now) >= span_length(phase->slowest->span, now))
        phase->slowest = item;
}

static void free_message(void *item)
{
    buffer_free(&((struct timeline_item *)item)->message);
}

static struct timeline_item *add_item(struct timeline *timeline, struct kube_ref ref, bool hook, int64_t now)
{
    cleanup_buffer struct buffer label = { 0 };
    timeline_add_label(&label, timeline, ref);
    struct timeline_item *item = arena_make(timeline->arena, struct timeline_item);
    *item = (struct timeline_item){
        .label = buffer_finish(&label, timeline->arena).data,
        .phase = timeline->phase,
        .span = { SPAN_RUNNING, now },
        .hook = hook,
    };
    arena_defer(timeline->arena, free_message, item);
    table_set(timeline->arena, &timeline->items_by_label, text_of(item->label), item);
    vector_push(timeline->arena, &timeline->items, item);
    timeline->running++;
    return item;
}

static struct timeline_item *start_item(struct timeline *timeline, struct kube_ref ref, bool hook, int64_t now)
{
    struct timeline_item *item = add_item(timeline, ref, hook, now);
    if (item->phase)
        ++*(hook ? &item->phase->hooks : &item->phase->awaited);
    return item;
}

/* An object that waits for its needs is shown while it does, and counts for nothing. */
static struct timeline_item *hold_item(struct timeline *timeline, const struct event *event, int64_t now)
{
    struct timeline_item *item =
        event->message ? add_item(timeline, event->ref, false, now) : find_item(timeline, event->ref);
    if (event->message) {
        item->delayed = item->held = true;
        buffer_printf(&item->message, "held until ready: %s", event->message);
    } else if (item && item->held && item->span.state == SPAN_RUNNING) {
        finish_span(&item->span, false, now);
        item->delayed = false;
        timeline->running--;
    }
    return item;
}

static struct timeline_item *judge_item(struct timeline *timeline, const struct event *event, int64_t now)
{
    const struct ready_verdict *verdict = event->verdict.verdict;
    struct timeline_item *item = find_item(timeline, event->ref);
    bool relapsed = item && item->span.state == SPAN_DONE && item->phase == timeline->phase && item->phase &&
                    !item->hook && !item->held && item->deleting == event->verdict.deleting;
    if (relapsed) {
        item->span.state = SPAN_RUNNING;
        item->phase->reached--;
        timeline->running++;
    } else if (!item || item->span.state != SPAN_RUNNING) {
        item = start_item(timeline, event->ref, false, now);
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

struct timeline_item *timeline_update(struct timeline *timeline, const struct event *event, int64_t now)
{
    struct timeline_item *item = NULL;
    switch (event->type) {
    case EVENT_STARTED:
        start_operation(timeline, event);
        return NULL;
    case EVENT_PHASE_STARTED:
        start_phase(timeline, event, now);
        return NULL;
    case EVENT_PHASE_FINISHED:
        if (timeline->phase)
            finish_span(&timeline->phase->span, event->phase.failed, now);
        return NULL;
    case EVENT_HOOK_STARTED:
        finish_item(timeline, find_item(timeline, event->ref), false, now);
        return start_item(timeline, event->ref, true, now);
    case EVENT_HOOK_FINISHED:
        item = find_item(timeline, event->ref);
        finish_item(timeline, item, event->hook.failed, now);
        return item;
    case EVENT_CHANGED:
        if (timeline->phase)
            timeline->phase->changes[event->change]++;
        return NULL;
    case EVENT_VERDICT:
        return judge_item(timeline, event, now);
    case EVENT_HELD:
        return hold_item(timeline, event, now);
    case EVENT_RELEASED:
        item = find_item(timeline, event->ref);
        if (!item || item->hook || item->span.state != SPAN_RUNNING)
            return NULL;
        finish_item(timeline, item, !event->reached, now);
        return item;
    default:
        return NULL;
    }
}

void timeline_add_log_source(struct buffer *out, const struct event *event)
{
    buffer_add_string(out, event->ref.name);
    buffer_add_byte(out, '/');
    buffer_add_string(out, event->log.container);
    if (event->log.attempt > 1)
        buffer_printf(out, "#%d", event->log.attempt);
}

const char *timeline_change_name(enum event_change change)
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

void timeline_add_tally(struct buffer *out, const struct timeline_phase *phase)
{
    if (phase->hooks) {
        size_t total = MAX(phase->steps, phase->hooks);
        if (phase->hooks_done == total)
            buffer_printf(out, "%zu hook%s", total, plural_ending(total));
        else if (total > 1) /* a lone hook's own line says how it fares */
            add_fraction(out, phase->hooks_done, total, "hooks succeeded");
        return;
    }
    const char *separator = "";
    for (size_t change = 0; change < ARRAY_LENGTH(phase->changes); change++) {
        if (phase->changes[change]) {
            buffer_printf(out, "%s%zu %s", separator, phase->changes[change], timeline_change_name(change));
            separator = ", ";
        }
    }
    if (phase->awaited) {
        buffer_add_string(out, separator);
        add_fraction(out, phase->reached, phase->awaited, phase->deleting ? "gone" : "ready");
    }
}

void timeline_add_summary(struct buffer *out, const struct timeline *timeline, bool failed, int64_t now)
{
    if (!timeline->title)
        return;
    buffer_printf(out, "%s %s", failed ? "Stopped after" : "Done in", duration_label(now - timeline->started).text);
    const char *separator = ": ";
    for (size_t i = 0; i < timeline->phases.count; i++) {
        const struct timeline_phase *phase = timeline->phases.items[i];
        if (phase->span.state == SPAN_PLANNED)
            continue;
        int64_t length = span_length(phase->span, now);
        buffer_printf(out, "%s%s %s", i && i == timeline->first_phase ? "; then " : separator, phase->name,
                      duration_label(length).text);
        int64_t slowest = phase->slowest ? span_length(phase->slowest->span, now) : 0;
        if (slowest >= MAX(NOTICEABLE, (now - timeline->started) / 8))
            buffer_printf(out, " (%s %s)", phase->slowest->label, duration_label(slowest).text);
        separator = ", ";
    }
}
