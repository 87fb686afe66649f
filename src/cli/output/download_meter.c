#include "cli/output/download_meter.h"

#include "cli/output/print.h"
#include "cli/report/screen.h"

#define QUIET_START 300
#define TERMINAL_INTERVAL 100
#define LOG_INTERVAL SECONDS(2)

struct download_meter {
    struct screen screen;
    bool is_live, is_drawn;
    int64_t due; /* when progress is next shown; 0 between downloads */
};

static void release(void *context)
{
    screen_free(&((struct download_meter *)context)->screen);
}

struct download_meter *download_meter_new(struct arena *arena)
{
    struct download_meter *meter = arena_make(arena, struct download_meter);
    meter->is_live = screen_can_redraw();
    arena_defer(arena, release, meter);
    return meter;
}

static void add_size(struct buffer *out, size_t size)
{
    if (size < MIB)
        buffer_printf(out, "%.1f KiB", (double)size / KIB);
    else
        buffer_printf(out, "%.1f MiB", (double)size / MIB);
}

/* An empty line erases the last one. */
static void draw(struct download_meter *meter, struct text line)
{
    screen_begin(&meter->screen);
    if (line.length) {
        screen_add(&meter->screen, STYLE_PLAIN, line, false);
        screen_end_row(&meter->screen);
    }
    screen_flush(&meter->screen);
    meter->is_drawn = line.length;
}

static void show_running(struct download_meter *meter, const struct download_progress *progress)
{
    if (!meter->due)
        meter->due = clock_deadline(QUIET_START);
    if (clock_monotonic() < meter->due)
        return;
    meter->due = clock_deadline(meter->is_live ? TERMINAL_INTERVAL : LOG_INTERVAL);

    cleanup_buffer struct buffer line = { 0 };
    buffer_add_string(&line, "Downloading ");
    add_size(&line, progress->received);
    if (progress->total) {
        buffer_add_string(&line, " of ");
        add_size(&line, progress->total);
    }
    buffer_printf(&line, " from %s", progress->label);
    if (meter->is_live)
        draw(meter, buffer_text(&line));
    else
        print_note("%s", buffer_string(&line));
}

void download_meter_show(const struct download_progress *progress, void *context)
{
    struct download_meter *meter = context;
    if (progress->state == DOWNLOAD_RUNNING) {
        show_running(meter, progress);
        return;
    }
    meter->due = 0;
    if (meter->is_drawn)
        draw(meter, TEXT(""));
    if (progress->state == DOWNLOAD_DONE) {
        cleanup_buffer struct buffer size = { 0 };
        add_size(&size, progress->received);
        print_note("Downloaded %s from %s", buffer_string(&size), progress->label);
    }
}
