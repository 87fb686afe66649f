/* reporter.h: shows an operation's events: as plain lines or a live view on standard error, as JSON in a file,
 * and at the end as Markdown and JUnit XML. */
#pragma once

#include "cli/command.h"
#include "events/event.h"

enum progress_mode { PROGRESS_AUTO, PROGRESS_PLAIN, PROGRESS_NONE };

struct report_options {
    int progress; /* enum progress_mode */
    const char *events_path, *summary_path, *junit_path;
};

/* --progress, --events and --summary, as a FLAG_GROUP. */
extern const struct flag report_flags[];

/* Fails only if one of the files cannot be opened. `loop` drives reminders and redrawing. */
int reporter_open(struct reporter **out, struct loop *loop, const struct report_options *options,
                  const struct invocation *invocation, struct error **error);

/* Emits the last event, EVENT_ABORTED if `error` is set and EVENT_COMPLETED if not, says where the time went,
 * writes the last files and frees the reporter. The error itself is left for main() to print. */
void reporter_close(struct reporter *reporter, const struct error *error);
