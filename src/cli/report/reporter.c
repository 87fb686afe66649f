#include "cli/report/reporter.h"

#include "base/file.h"
#include "cli/options/global_options.h"
#include "cli/output/print.h"
#include "cli/report/display.h"
#include "cli/report/event_json.h"
#include "cli/report/screen.h"
#include "cli/report/transcript.h"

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
    { "summary", FLAG_STRING, offsetof(struct report_options, summary_path),
      "append the outcome there as Markdown, such as to $GITHUB_STEP_SUMMARY", .placeholder = "FILE" },
    { 0 },
};

struct report_file {
    const char *flag, *path;
    int descriptor; /* -1 if it was not asked for */
};

struct console {
    struct reporter reporter;
    struct timeline timeline;
    struct transcript transcript; /* kept only for `summary` and `junit` */
    struct display *display;      /* NULL with --progress=none */
    struct report_file events, summary, junit;
};

/* A network file system may tell of a failed write only now. */
static void close_file(void *context)
{
    struct report_file *file = context;
    if (file->descriptor >= 0 && close(file->descriptor) < 0 && errno != EINTR)
        print_warning("%s: writing %s: %s", file->flag, file->path, strerror(errno));
    file->descriptor = -1;
}

/* After a failed write the file may end in half a line, so nothing more goes into it. */
static void write_event(struct console *console, const struct event *event, const struct timeline_item *item)
{
    cleanup_buffer struct buffer line = { 0 };
    event_add_json(&line, event, &console->timeline, item);
    if (file_write_all(console->events.descriptor, buffer_text(&line)) == 0)
        return;
    const char *why = strerror(errno);
    close_file(&console->events);
    reporter_say(&console->reporter, EVENT_WARNING, "no more events are written to %s: %s", console->events.path, why);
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
    if (console->summary.path || console->junit.path)
        transcript_update(&console->transcript, event, item, clock_monotonic());
    if (console->events.descriptor >= 0)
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
static int open_descriptor(const char *path, int mode)
{
    if (string_equal(path, "-") || string_equal(path, "/dev/stdout"))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (string_equal(path, "/dev/stderr"))
        return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666);
}

static int open_file(struct report_file *file, struct arena *arena, const char *flag, const char *path, int mode,
                     struct error **error)
{
    *file = (struct report_file){ flag, path, -1 };
    if (path && !*path)
        return error_set_code(error, ERROR_USAGE, "%s needs the name of a file, and was given an empty one", flag);
    if (path && (file->descriptor = open_descriptor(path, mode)) < 0)
        return error_set_errno(error, "%s: %s %s", flag, mode == O_APPEND ? "opening" : "creating", path);
    arena_defer(arena, close_file, file);
    return 0;
}

int reporter_open(struct reporter **out, struct loop *loop, const struct report_options *options,
                  const struct invocation *invocation, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct console *console = arena_make(arena, struct console);
    if (open_file(&console->events, arena, "--events", options->events_path, O_TRUNC, error) < 0 ||
        open_file(&console->summary, arena, "--summary", options->summary_path, O_APPEND, error) < 0 ||
        open_file(&console->junit, arena, "--junit", options->junit_path, O_TRUNC, error) < 0)
        return -1;

    console->reporter = (struct reporter){ report };
    console->timeline = (struct timeline){ .arena = steal_pointer(&arena), .started = clock_monotonic() };
    console->transcript = (struct transcript){ &console->timeline, invocation->command };
    console->display = choose_display(&console->timeline, loop, options->progress, invocation->global);
    *out = &console->reporter;
    return 0;
}

/* In one write, so that commands which append at the same time do not mix. The work is done by now, and a failure to
 * tell of it does not change its outcome. */
static void write_transcript(const struct console *console, const struct report_file *file,
                             void (*add)(struct buffer *, const struct transcript *))
{
    if (!file->path)
        return;
    cleanup_buffer struct buffer contents = { 0 };
    add(&contents, &console->transcript);
    if (file_write_all(file->descriptor, buffer_text(&contents)) < 0)
        print_warning("%s: writing %s: %s", file->flag, file->path, strerror(errno));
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
    write_transcript(console, &console->summary, transcript_add_markdown);
    write_transcript(console, &console->junit, transcript_add_junit);
    arena_free(console->timeline.arena);
}
