#include "cli/report/display.h"

#include "base/process.h"
#include "base/utf8.h"
#include "cli/report/screen.h"
#include "gocompat/duration.h"

#include <stdio.h>

#define FRAME_INTERVAL 100
#define MOST_WAITING_BYTES (64 * KIB) /* of log lines between two frames */
#define MOST_ITEMS 12
#define MOST_CAUSE_ROWS 3
#define WIDEST_LABEL 44
#define NARROWEST_TIME_COLUMN 24
#define TIME_WIDTH 6

struct marks {
    const char *planned, *done, *failed;
    const char *spinner[10];
    size_t frames;
};

static const struct marks unicode_marks = { "·", "✓", "✗", { "⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏" }, 10 };
static const struct marks ascii_marks = { ".", "+", "x", { "|", "/", "-", "\\" }, 4 };

struct live {
    struct display display;
    struct timeline *timeline;
    struct loop *loop;
    struct timer frame;
    struct screen screen;
    const struct marks *marks;
    size_t first_item;  /* of the present operation */
    size_t time_column; /* only ever moves right, so that the view does not jitter */
};

/* What one drawing shows, and where. */
struct frame {
    int64_t now;
    bool last; /* it stays on the screen */
    struct timeline_item *items[MOST_ITEMS];
    size_t item_count, left_out;
    size_t spare_rows; /* for causes that need more than the rest of their item's row */
    size_t time_column;
};

static bool locale_is_utf8(void)
{
    static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };
    for (size_t i = 0; i < ARRAY_LENGTH(variables); i++) {
        const char *value = environment_get(variables[i]);
        if (value)
            return strstr(value, "UTF-8") || strstr(value, "utf8") || strstr(value, "utf-8");
    }
    return false;
}

enum interest { INTEREST_NONE, INTEREST_DONE, INTEREST_RUNNING, INTEREST_TROUBLE };

static enum interest interest_of(const struct live *live, const struct frame *frame, const struct timeline_item *item)
{
    bool brief_deletion = item->deleting && span_length(item->span, frame->now) < 5 * FRAME_INTERVAL;
    if (brief_deletion || (!item->hook && !item->delayed))
        return INTEREST_NONE;
    if (item->span.state != SPAN_DONE)
        return item->troubled ? INTEREST_TROUBLE : INTEREST_RUNNING;
    return item->phase && (item->hook || item->phase == live->timeline->phase) ? INTEREST_DONE : INTEREST_NONE;
}

/* Chooses up to `room` items: those in trouble, then those that are running, then the latest that are done. */
static void choose_items(struct frame *frame, const struct live *live, size_t room)
{
    struct timeline_item **items = live->timeline->items.items;
    size_t counts[INTEREST_TROUBLE + 1] = { 0 }, allowed[INTEREST_TROUBLE + 1] = { 0 };
    for (size_t i = live->first_item; i < live->timeline->items.count; i++)
        counts[interest_of(live, frame, items[i])]++;
    for (int interest = INTEREST_TROUBLE; interest > INTEREST_NONE; interest--) {
        allowed[interest] = MIN(counts[interest], room);
        room -= allowed[interest];
        frame->left_out += interest > INTEREST_DONE ? counts[interest] - allowed[interest] : 0;
    }
    for (size_t i = live->first_item; i < live->timeline->items.count; i++) {
        enum interest interest = interest_of(live, frame, items[i]);
        bool too_old = interest == INTEREST_DONE && counts[interest]-- > allowed[interest];
        if (allowed[interest] && !too_old) {
            allowed[interest]--;
            frame->items[frame->item_count++] = items[i];
        }
    }
}

static void draw_start_of_row(struct live *live, const struct frame *frame, size_t indent, const char *label,
                              struct span span)
{
    const struct marks *marks = live->marks;
    const struct {
        const char *mark;
        enum style style;
    } looks[] = {
        [SPAN_PLANNED] = { marks->planned, STYLE_DIM },
        [SPAN_RUNNING] = { frame->last ? marks->planned
                                       : marks->spinner[(size_t)(frame->now / FRAME_INTERVAL) % marks->frames],
                           STYLE_BUSY },
        [SPAN_DONE] = { marks->done, STYLE_GOOD },
        [SPAN_FAILED] = { marks->failed, STYLE_BAD },
    };
    struct screen *screen = &live->screen;
    screen_pad(screen, indent);
    screen_add(screen, looks[span.state].style, text_of(looks[span.state].mark), false);
    screen_pad(screen, indent + 2);
    screen_add(screen, span.state == SPAN_PLANNED ? STYLE_DIM : STYLE_PLAIN, text_of(label), false);
    if (span.state == SPAN_PLANNED)
        return;
    char time[sizeof(struct duration_label) + 4];
    snprintf(time, sizeof(time), " %*s  ", TIME_WIDTH, duration_label(span_length(span, frame->now)).text);
    screen_pad(screen, frame->time_column);
    screen_add(screen, STYLE_DIM, text_of(time), false);
}

static void draw_item(struct live *live, struct frame *frame, const struct timeline_item *item)
{
    struct screen *screen = &live->screen;
    draw_start_of_row(live, frame, 4, item->label, item->span);
    struct text message = item->span.state == SPAN_DONE ? TEXT("") : buffer_text(&item->message);
    /* After the last frame comes the error, with the whole cause. */
    size_t more_rows = item->troubled && !frame->last ? MIN(frame->spare_rows, MOST_CAUSE_ROWS) : 0;
    for (;; more_rows--, frame->spare_rows--) {
        message = screen_add(screen, item->troubled ? STYLE_WARNING : STYLE_PLAIN, message, more_rows > 0);
        screen_end_row(screen);
        if (!more_rows || !message.length)
            return;
        screen_pad(screen, 8);
    }
}

static void draw_items(struct live *live, struct frame *frame, const struct timeline_phase *phase)
{
    for (size_t i = 0; i < frame->item_count; i++)
        if (frame->items[i]->phase == phase)
            draw_item(live, frame, frame->items[i]);
    if (phase == live->timeline->phase && frame->left_out) {
        char more[64];
        snprintf(more, sizeof(more), "      and %zu more", frame->left_out);
        screen_add(&live->screen, STYLE_DIM, text_of(more), false);
        screen_end_row(&live->screen);
    }
}

static void draw_phase(struct live *live, struct frame *frame, const struct timeline_phase *phase)
{
    cleanup_buffer struct buffer tally = { 0 };
    timeline_add_tally(&tally, phase);
    draw_start_of_row(live, frame, 2, phase->name, phase->span);
    screen_add(&live->screen, STYLE_PLAIN, buffer_text(&tally), false);
    screen_end_row(&live->screen);
    draw_items(live, frame, phase);
}

/* Rows that scroll off the top cannot be erased, so the view must fit: a low window shows only the present phase. */
static void draw_operation(struct live *live, struct frame *frame)
{
    const struct timeline *timeline = live->timeline;
    struct screen *screen = &live->screen;
    const size_t other_rows = 3; /* the title, "and more", and the cursor's */
    size_t phase_count = timeline->phases.count - timeline->first_phase;
    bool low = screen->rows < other_rows + phase_count + 2;
    size_t room = screen->rows - MIN(screen->rows, other_rows + (low ? 1 : phase_count));
    choose_items(frame, live, MIN(room - MIN(room / 4, MOST_CAUSE_ROWS), MOST_ITEMS));
    frame->spare_rows = MIN(room - frame->item_count, 2 * MOST_CAUSE_ROWS);

    for (size_t i = 0; i < frame->item_count; i++)
        live->time_column = MAX(live->time_column, 6 + MIN(utf8_count(text_of(frame->items[i]->label)), WIDEST_LABEL));
    frame->time_column = MIN(live->time_column, screen->columns / 2);

    screen_add(screen, STYLE_BOLD, text_of(timeline->title), false);
    screen_end_row(screen);
    draw_items(live, frame, NULL);
    for (size_t i = timeline->first_phase; i < timeline->phases.count; i++)
        if (!low || timeline->phases.items[i] == timeline->phase)
            draw_phase(live, frame, timeline->phases.items[i]);
}

static void draw(struct live *live, bool last)
{
    struct frame frame = { .now = clock_monotonic(), .last = last };
    screen_begin(&live->screen);
    if (live->timeline->title)
        draw_operation(live, &frame);
    screen_flush(&live->screen);
    if (last)
        screen_keep(&live->screen);
    else if (live->timeline->title)
        timer_start(&live->frame, live->loop, frame.now + FRAME_INTERVAL);
}

static void on_frame(void *live)
{
    draw(live, false);
}

/* Returns how much now waits to be written. */
static size_t add_line_above(struct live *live, enum style style, struct text prefix, struct text line)
{
    screen_add_above(&live->screen, style, prefix);
    screen_add_above(&live->screen, STYLE_PLAIN, line);
    return screen_add_above(&live->screen, STYLE_PLAIN, TEXT("\n"));
}

static void show_log(struct live *live, const struct event *event)
{
    cleanup_buffer struct buffer source = { 0 };
    timeline_add_log_source(&source, event);
    buffer_add_string(&source, " | ");
    if (add_line_above(live, STYLE_DIM, buffer_text(&source), event->log.line) > MOST_WAITING_BYTES ||
        !live->timeline->title)
        draw(live, false);
}

static void show(struct display *display, const struct event *event, UNUSED struct timeline_item *item)
{
    struct live *live = (struct live *)display;
    if (event->type == EVENT_LOG) {
        show_log(live, event);
    } else if (event->type == EVENT_NOTICE || event->type == EVENT_WARNING) {
        add_line_above(live, STYLE_WARNING, event->type == EVENT_WARNING ? TEXT("Warning: ") : TEXT(""),
                       text_of(event->message));
        draw(live, false);
    } else if (event->type == EVENT_STARTED) {
        live->first_item = live->timeline->items.count;
        draw(live, false);
    }
}

static void finish(struct display *display)
{
    struct live *live = (struct live *)display;
    timer_stop(&live->frame);
    draw(live, true);
}

static void free_screen(void *screen)
{
    screen_free(screen);
}

struct display *live_display_new(struct timeline *timeline, struct loop *loop, bool color)
{
    struct live *live = arena_make(timeline->arena, struct live);
    *live = (struct live){
        .display = { show, finish },
        .timeline = timeline,
        .loop = loop,
        .frame = { on_frame, live },
        .screen.color = color,
        .marks = locale_is_utf8() ? &unicode_marks : &ascii_marks,
        .time_column = NARROWEST_TIME_COLUMN,
    };
    arena_defer(timeline->arena, free_screen, &live->screen);
    return &live->display;
}
