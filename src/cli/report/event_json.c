#include "cli/report/event_json.h"

#include "value/json.h"

static const char *const type_names[] = {
    [EVENT_STARTED] = "Started",
    [EVENT_PHASE_STARTED] = "PhaseStarted",
    [EVENT_PHASE_FINISHED] = "PhaseFinished",
    [EVENT_HOOK_STARTED] = "HookStarted",
    [EVENT_HOOK_FINISHED] = "HookFinished",
    [EVENT_CHANGED] = "ResourceAction",
    [EVENT_VERDICT] = "ResourceUpdate",
    [EVENT_LOG] = "HookLog",
    [EVENT_NOTICE] = "Notice",
    [EVENT_WARNING] = "Warning",
    [EVENT_COMPLETED] = "Completed",
    [EVENT_ABORTED] = "Aborted",
};

static void set_string(struct map *fields, const char *key, const char *string)
{
    map_set(fields, text_of(key), value_cstring(string));
}

static void set_number(struct map *fields, const char *key, int64_t number)
{
    map_set(fields, text_of(key), value_int64(number));
}

static void set_outcome(struct map *fields, bool failed, struct span span)
{
    set_string(fields, "result", failed ? "Failed" : "Succeeded");
    set_number(fields, "durationMs", span_length(span, span.finished));
}

static void set_object(struct map *fields, struct kube_ref ref)
{
    set_string(fields, "apiVersion", ref.type->api_version);
    set_string(fields, "kind", ref.type->kind);
    set_string(fields, "namespace", ref.type->namespaced ? ref.namespace : "");
    set_string(fields, "name", ref.name);
}

static void set_operation(struct map *fields, const struct event *event)
{
    struct list *phases = list_new(fields->arena, event->started.phases.count);
    vector_each(name, &event->started.phases)
        list_push(fields->arena, phases, value_cstring(*name));
    set_string(fields, "operation", event->started.operation);
    set_string(fields, "release", event->started.release);
    set_string(fields, "namespace", event->started.namespace);
    set_number(fields, "revision", event->started.revision);
    map_set(fields, TEXT("phases"), value_list(phases));
}

static void set_hook(struct map *fields, const struct event *event)
{
    static const char *const origins[] = {
        [HOOK_CREATED] = "created", [HOOK_REATTACHED] = "reattached", [HOOK_SKIPPED] = "skipped"
    };
    set_number(fields, "weight", event->hook.weight);
    set_string(fields, "origin", origins[event->hook.origin]);
}

static void set_verdict(struct map *fields, const struct event *event)
{
    const struct ready_verdict *verdict = event->verdict.verdict;
    set_string(fields, "status", ready_status_name(verdict->status));
    set_string(fields, "reason", verdict->reason);
    set_string(fields, "message", verdict->message);
    set_string(fields, "aggregateStatus", ready_status_name(event->verdict.aggregate));
    set_string(fields, "awaiting", event->verdict.deleting ? "delete" : "ready");
}

static void set_details(struct map *fields, const struct event *event, const struct timeline *timeline,
                        const struct timeline_item *item)
{
    switch (event->type) {
    case EVENT_STARTED:
        set_operation(fields, event);
        break;
    case EVENT_PHASE_STARTED:
        set_string(fields, "phase", event->phase.name);
        set_number(fields, "steps", (int64_t)event->phase.steps);
        break;
    case EVENT_PHASE_FINISHED:
        set_string(fields, "phase", event->phase.name);
        set_outcome(fields, event->phase.failed, timeline->phase ? timeline->phase->span : (struct span){ 0 });
        break;
    case EVENT_HOOK_STARTED:
        set_hook(fields, event);
        break;
    case EVENT_HOOK_FINISHED:
        set_hook(fields, event);
        set_outcome(fields, event->hook.failed, item ? item->span : (struct span){ 0 });
        break;
    case EVENT_CHANGED:
        set_string(fields, "action", timeline_change_name(event->change));
        break;
    case EVENT_VERDICT:
        set_verdict(fields, event);
        break;
    case EVENT_LOG:
        set_string(fields, "pod", event->log.pod);
        set_string(fields, "container", event->log.container);
        set_number(fields, "attempt", event->log.attempt);
        map_set(fields, TEXT("line"), value_string(event->log.line));
        break;
    default:
        if (event->type != EVENT_COMPLETED)
            set_string(fields, "message", event->message);
        if (event->type == EVENT_COMPLETED || event->type == EVENT_ABORTED)
            set_number(fields, "durationMs", clock_monotonic() - timeline->started);
    }
}

/* In UTC and always to the millisecond, so that times sort as text. */
static const char *format_now(struct arena *arena)
{
    struct timestamp now = timestamp_now();
    cleanup_buffer struct buffer time = { 0 };
    timestamp_format(&time, (struct timestamp){ .seconds = now.seconds, .set = true });
    time.length -= strlen("Z");
    buffer_printf(&time, ".%03dZ", now.nanoseconds / 1000000);
    return buffer_finish(&time, arena).data;
}

void event_add_json(struct buffer *out, const struct event *event, const struct timeline *timeline,
                    const struct timeline_item *item)
{
    if (!type_names[event->type])
        return;
    cleanup_arena struct arena *arena = arena_new();
    struct map *fields = map_new_ordered(arena);
    set_string(fields, "time", format_now(arena));
    set_string(fields, "type", type_names[event->type]);
    if (event->ref.type) {
        set_string(fields, "phase", timeline->phase ? timeline->phase->name : "");
        set_object(fields, event->ref);
    }
    set_details(fields, event, timeline, item);
    if (json_write(out, value_map(fields), JSON_RAW_HTML, NULL) == 0)
        buffer_add_byte(out, '\n');
}
