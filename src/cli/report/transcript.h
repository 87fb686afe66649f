/* transcript.h: what a report that is written at the end needs of the events, beyond the timeline, and those reports.
 * However long the run, a transcript stays small. The values of the releases' Secrets are masked in all of it. */
#pragma once

#include "cli/report/timeline.h"

struct transcript_operation {
    const char *title, *release;
    const struct mask *mask;
    size_t first_phase, end_phase; /* in the timeline */
    VECTOR(struct transcript_hook *) hooks;
};

struct transcript_hook {
    const struct timeline_item *item;
    enum event_hook_origin origin;
    struct buffer log; /* its end */
    bool log_is_cut;
};

/* Zeroed but for the first two fields. It lives in the timeline's arena. */
struct transcript {
    const struct timeline *timeline;
    const char *command; /* such as "upgrade" */
    VECTOR(struct transcript_operation) operations;
    struct strings tests;    /* all that the release has, such as "Pod/ping" */
    struct strings warnings; /* the first few */
    size_t warning_count;
    const char *failure; /* NULL if the command succeeded */
    int64_t finished;
};

/* Takes in an event that the timeline has taken in. `item` is the one that it is about, or NULL. */
void transcript_update(struct transcript *transcript, const struct event *event, const struct timeline_item *item,
                       int64_t now);

/* For --summary. It may follow other Markdown. */
void transcript_add_markdown(struct buffer *out, const struct transcript *transcript);

/* For --junit: a document with a test case for each hook. */
void transcript_add_junit(struct buffer *out, const struct transcript *transcript);
