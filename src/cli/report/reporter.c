#include "cli/report/reporter.h"

#include "base/file.h"
#include "cli/options/global_options.h"
#include "cli/output/print.h"
#include "cli/report/display.h"
#include "cli/report/event_json.h"
#include "cli/report/screen.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const char *const progress_modes[] = { "auto", "plain", "none", NULL };

const struct flag report_flags[] = {
    FLAGS_ABOUT(TOPIC_OUTPUT),
    { "progress", FLAG_CHOICE, offsetof(struct report_options, progress),
      "how to show progress; auto is a live view on a terminal", .choices = progress_modes },
    { "events", FLAG_STRING, offsetof(struct report_options, events_path), "write what happens there as lines of JSON",
      .placeholder = "FILE" },
    { 0 },
};

struct console {
    struct reporter reporter;
    struct timeline timeline;
    struct display *display; /* NULL with --progress=none */
    const char *events_path;
    int events; /* the file, or -1 */
};

/* After a failed write the file may end in half a line, so nothing more goes into it. */
static void write_event(struct console *console, const struct event *event, const struct timeline_item *item)
{
    cleanup_buffer struct buffer line = { 0 };
    event_add_json(&line, event, &console->timeline, item);
    if (file_write_all(console->events, buffer_text(&line)) == 0)
        return;
    const char *why = strerror(errno);
    close(console->events);
    console->events = -1;
    reporter_say(&console->reporter, EVENT_WARNING, "no more events are written to %s: %s", console->events_path, why);
}

static void report(struct reporter *reporter, const struct event *event)
{
    struct console *console = (struct console *)reporter;
    struct display *display = console->display;
    if (display && event->type == EVENT_STARTED)
        display->finish(display);
    struct timeline_item *item = timeline_update(&console->timeline, event, clock_monotonic());
    if (display)
        display->show(display, event, item);
    else if (event->type == EVENT_WARNING)
        print_warning("%s", event->message);
    if (console->events >= 0)
        write_event(console, event, item);
}

static struct display *choose_display(struct timeline *timeline, struct loop *loop, enum progress_mode mode,
                                      const struct global_options *global)
{
    if (mode == PROGRESS_NONE)
        return NULL;
    if (mode == PROGRESS_AUTO && !global->debug && screen_can_redraw())
        return live_display_new(timeline, loop, global_options_use_color(global, STDERR_FILENO));
    return plain_display_new(timeline, loop, global->debug);
}

/* Standard streams are shared and not opened again, which would write over what else goes to them. */
static int open_events(const char *path)
{
    if (string_equal(path, "-") || string_equal(path, "/dev/stdout"))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (string_equal(path, "/dev/stderr"))
        return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

int reporter_open(struct reporter **out, struct loop *loop, const struct report_options *options,
                  const struct global_options *global, struct error **error)
{
    int events = -1;
    if (options->events_path && (events = open_events(options->events_path)) < 0)
        return error_set_errno(error, "--events: creating %s", options->events_path);

    struct arena *arena = arena_new();
    struct console *console = arena_make(arena, struct console);
    *console = (struct console){
        .reporter = { report },
        .timeline = { .arena = arena, .started = clock_monotonic() },
        .events_path = options->events_path,
        .events = events,
    };
    console->display = choose_display(&console->timeline, loop, options->progress, global);
    *out = &console->reporter;
    return 0;
}

void reporter_close(struct reporter *reporter, const struct error *error)
{
    struct console *console = (struct console *)reporter;
    report(reporter, &(struct event){ .type = error ? EVENT_ABORTED : EVENT_COMPLETED,
                                      .message = error ? error->message : NULL });
    if (console->display) {
        cleanup_buffer struct buffer summary = { 0 };
        console->display->finish(console->display);
        timeline_add_summary(&summary, &console->timeline, error != NULL, clock_monotonic());
        if (summary.length)
            print_note("%s", buffer_string(&summary));
    }
    if (console->events >= 0)
        close(console->events);
    arena_free(console->timeline.arena);
}
