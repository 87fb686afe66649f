#include "cli/report/display.h"

#include "cli/output/print.h"
#include "gocompat/duration.h"

#define TICK 500
#define TALLY_INTERVAL SECONDS(5)
#define REMINDER_INTERVAL SECONDS(30)

/* How many objects of one phase get lines of their own. As many again do if they are in trouble. It is also how
 * many lines one object gets before they are spaced out. */
#define MOST_NAMED 25
#define MOST_REMINDED 10
#define MOST_WAITING_LOG (32 * KIB)

struct plain {
    struct display display;
    struct timeline *timeline;
    struct loop *loop;
    struct timer tick;
    size_t most_named;
    int64_t next_reminder, next_tally;

    /* In the present phase. */
    size_t named, changes_named, tallied;
    bool crowded;

    /* A hook may log a million lines, so those that come in one turn of the loop are written together. */
    struct buffer log_lines, log_start; /* the second is what they start with: the time, and the indentation */
    struct timer log_flush;
};

static void add_start(struct buffer *out, const struct plain *plain, int depth)
{
    double seconds = (double)(clock_monotonic() - plain->timeline->started) / 1000;
    buffer_printf(out, "%6.1fs  %*s", seconds, 2 * depth, "");
}

/* Starts with the time since the command began. What belongs to a phase is indented. */
PRINTF_LIKE(3, 4) static void say(const struct plain *plain, int depth, const char *format, ...)
{
    cleanup_buffer struct buffer text = { 0 };
    add_start(&text, plain, depth);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == '\n')
            text.data[i] = ' ';
    print_note_text(buffer_text(&text));
}

static void say_tally(const struct plain *plain, const struct timeline_phase *phase, const char *outcome)
{
    cleanup_buffer struct buffer tally = { 0 };
    timeline_add_tally(&tally, phase);
    if (outcome)
        say(plain, 0, "%s %s %s%s%s", phase->name, outcome, duration_label(span_length(phase->span, 0)).text,
            tally.length ? ": " : "", buffer_string(&tally));
    else if (tally.length)
        say(plain, 1, "%s", buffer_string(&tally));
}

static bool may_name(struct plain *plain, const struct timeline_item *item)
{
    if (item->hook || item->lines.count)
        return true;
    bool has_room = plain->named / (item->troubled ? 2 : 1) < plain->most_named;
    plain->named += has_room;
    plain->crowded |= !has_room;
    return has_room;
}

/* A failing pull flips between two messages for as long as it lasts, and is one problem all the same. */
static bool repeats_itself(struct timeline_item *item)
{
    uint32_t *last = item->lines.last, hash = item->troubled ? text_hash(buffer_text(&item->message)) : 0;
    if (hash && (hash == last[0] || hash == last[1]))
        return true;
    last[1] = hash ? last[0] : 0;
    last[0] = hash;
    return false;
}

static void say_state(struct plain *plain, struct timeline_item *item)
{
    item->lines.owed = false;
    if (!may_name(plain, item) || repeats_itself(item))
        return;
    say(plain, 1, "%s: %s", item->label, buffer_string(&item->message));
    item->lines.count++;
}

/* Most deletions and many hooks are over in a moment, and only the others are news. So their first line waits for the
 * next tick, as do the lines of a workload that keeps changing. */
static void show_verdict(struct plain *plain, const struct event *event, struct timeline_item *item)
{
    bool may_be_brief = (item->deleting || (item->hook && !item->troubled)) && !item->lines.count;
    if (event->verdict.verdict->status == (item->deleting ? READY_NOT_FOUND : READY_CURRENT))
        item->lines.owed = false;
    else if (may_be_brief || item->lines.count >= plain->most_named)
        item->lines.owed = true;
    else
        say_state(plain, item);
}

static void remind(struct plain *plain, int64_t now)
{
    const struct timeline *timeline = plain->timeline;
    size_t count = 0;
    say(plain, 1, "still waiting for:");
    for (int troubled = 1; troubled >= 0; troubled--) {
        vector_each(each, &timeline->items) {
            struct timeline_item *item = *each;
            if (item->span.state == SPAN_RUNNING && item->troubled == troubled && count++ < MOST_REMINDED)
                say(plain, 2, "%s (%s)%s%s", item->label, duration_label(span_length(item->span, now)).text,
                    item->message.length ? ": " : "", buffer_string(&item->message));
        }
    }
    if (count > MOST_REMINDED)
        say(plain, 2, "and %zu more", count - MOST_REMINDED);
}

static void flush_log(void *context)
{
    struct plain *plain = context;
    timer_stop(&plain->log_flush);
    if (plain->log_lines.length)
        print_note_text(buffer_text(&plain->log_lines));
    buffer_free(&plain->log_lines);
    buffer_free(&plain->log_start);
}

static void on_tick(void *context)
{
    struct plain *plain = context;
    flush_log(plain);
    const struct timeline *timeline = plain->timeline;
    int64_t now = clock_monotonic();
    timer_start(&plain->tick, plain->loop, now + TICK);

    vector_each(item, &timeline->items)
        if ((*item)->lines.owed && (*item)->span.state == SPAN_RUNNING && now - (*item)->span.started >= TICK / 2)
            say_state(plain, *item);

    if (plain->crowded && timeline->phase && timeline->phase->reached != plain->tallied && now >= plain->next_tally) {
        say_tally(plain, timeline->phase, NULL);
        plain->tallied = timeline->phase->reached;
        plain->next_tally = now + TALLY_INTERVAL;
    }
    if (now >= plain->next_reminder) {
        if (timeline->running)
            remind(plain, now);
        plain->next_reminder += REMINDER_INTERVAL * ((now - plain->next_reminder) / REMINDER_INTERVAL + 1);
    }
}

static void show_change(struct plain *plain, const struct event *event)
{
    const struct timeline_phase *phase = plain->timeline->phase;
    if (event->change == CHANGE_UNCHANGED || (phase && phase->hooks) || plain->changes_named++ > plain->most_named)
        return;
    cleanup_buffer struct buffer label = { 0 };
    timeline_add_label(&label, plain->timeline, event->ref);
    if (plain->changes_named > plain->most_named)
        say(plain, 1, "and more; --debug lists them all");
    else
        say(plain, 1, "%s %s", buffer_string(&label), timeline_change_name(event->change));
}

static void show_hook_start(const struct plain *plain, const struct event *event, const struct timeline_item *item)
{
    static const char *const origins[] = {
        [HOOK_CREATED] = "started",
        [HOOK_REATTACHED] = "was started by an earlier run; following it",
        [HOOK_SKIPPED] = "succeeded in an earlier run; skipped",
    };
    say(plain, 1, "%s %s", item->label, origins[event->hook.origin]);
}

static void show_end(struct plain *plain, const struct timeline_item *item)
{
    const char *outcome = item->hook ? "succeeded in" : item->deleting ? "gone after" : "ready after";
    say(plain, 1, "%s %s %s", item->label, item->span.state == SPAN_FAILED ? "failed after" : outcome,
        duration_label(span_length(item->span, 0)).text);
}

static void show_log(struct plain *plain, const struct event *event)
{
    struct buffer *lines = &plain->log_lines;
    if (lines->length) {
        buffer_add_byte(lines, '\n');
    } else {
        add_start(&plain->log_start, plain, 2);
        timer_start(&plain->log_flush, plain->loop, AT_ONCE);
    }
    buffer_add(lines, buffer_text(&plain->log_start));
    timeline_add_log_source(lines, event);
    buffer_add(lines, TEXT(" | "));
    buffer_add(lines, event->log.line);
    if (lines->length > MOST_WAITING_LOG)
        flush_log(plain);
}

static void show(struct display *display, const struct event *event, struct timeline_item *item)
{
    struct plain *plain = (struct plain *)display;
    const struct timeline *timeline = plain->timeline;
    if (event->type != EVENT_LOG)
        flush_log(plain);
    switch (event->type) {
    case EVENT_STARTED:
        print_note("%s", timeline->title);
        timer_start(&plain->tick, plain->loop, clock_deadline(TICK));
        break;
    case EVENT_PHASE_STARTED:
        plain->named = plain->changes_named = plain->tallied = 0;
        plain->crowded = false;
        say(plain, 0, "%s", event->phase.name);
        break;
    case EVENT_PHASE_FINISHED:
        if (timeline->phase)
            say_tally(plain, timeline->phase, event->phase.failed ? "failed after" : "done in");
        break;
    case EVENT_HOOK_STARTED:
        show_hook_start(plain, event, item);
        break;
    case EVENT_HOOK_FINISHED:
        if (item && event->hook.origin != HOOK_SKIPPED)
            show_end(plain, item);
        break;
    case EVENT_CHANGED:
        show_change(plain, event);
        break;
    case EVENT_VERDICT:
        show_verdict(plain, event, item);
        break;
    case EVENT_RELEASED:
        if (item && item->lines.count && event->reached)
            show_end(plain, item);
        break;
    case EVENT_HELD:
        if (event->message)
            say_state(plain, item);
        break;
    case EVENT_LOG:
        show_log(plain, event);
        break;
    case EVENT_NOTICE:
        print_note("%s", event->message);
        break;
    case EVENT_WARNING:
        print_warning("%s", event->message);
        break;
    default:
        break;
    }
}

static void finish(struct display *display)
{
    flush_log(display);
    timer_stop(&((struct plain *)display)->tick);
}

struct display *plain_display_new(struct timeline *timeline, struct loop *loop, bool verbose)
{
    struct plain *plain = arena_make(timeline->arena, struct plain);
    *plain = (struct plain){
        .display = { show, finish },
        .timeline = timeline,
        .loop = loop,
        .tick = { on_tick, plain },
        .log_flush = { flush_log, plain },
        .most_named = verbose ? SIZE_MAX : MOST_NAMED,
        .next_reminder = timeline->started + REMINDER_INTERVAL,
    };
    return &plain->display;
}
