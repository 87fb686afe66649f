/* timeline.h: the state of an operation, as its events have told it, and the phrases that describe it.
 * The plain lines and the live view are both drawn from this. */
#pragma once

#include "base/table.h"
#include "events/event.h"

enum span_state { SPAN_PLANNED, SPAN_RUNNING, SPAN_DONE, SPAN_FAILED };

/* When something ran, on the monotonic clock. */
struct span {
    enum span_state state;
    int64_t started, finished;
};

/* A hook, or an object that is awaited. */
struct timeline_item {
    const char *label;            /* "Job/migrate" */
    struct timeline_phase *phase; /* NULL outside of any */
    struct span span;
    bool hook, deleting, held;
    bool delayed; /* it was not ready at first sight */
    bool troubled;
    struct buffer message; /* the latest verdict's */

    /* Kept by the plain display. */
    struct {
        size_t count;
        uint32_t last[2]; /* the hashes of the last two messages of trouble */
        bool owed;        /* one is being held back */
    } lines;
};

struct timeline_phase {
    const char *name;
    struct span span;
    size_t steps;
    size_t changes[CHANGE_KEPT + 1];
    size_t hooks, hooks_done;
    size_t awaited, reached; /* objects that are not hooks */
    bool deleting;           /* they are awaited to be gone */
    const struct timeline_item *slowest;
};

struct timeline {
    struct arena *arena;
    int64_t started;       /* the command */
    const char *title;     /* of the operation; NULL before one has started */
    const char *namespace; /* the one that goes without saying */
    VECTOR(struct timeline_phase *) phases;
    size_t first_phase;           /* of the present operation */
    struct timeline_phase *phase; /* the one that is running, or NULL */
    VECTOR(struct timeline_item *) items;
    struct table items_by_label;
    size_t running; /* items */
};

/* Takes in an event, and returns the item that it is about, if there is one. */
struct timeline_item *timeline_update(struct timeline *timeline, const struct event *event, int64_t now);

int64_t span_length(struct span span, int64_t now);

/* "Job/migrate", with its namespace if that is not the usual one. */
void timeline_add_label(struct buffer *out, const struct timeline *timeline, struct kube_ref ref);
/* "migrate/main", and "migrate/main#2" for the container's second run. */
void timeline_add_log_source(struct buffer *out, const struct event *event);
/* "2 of 3 hooks", "1 created, 9 unchanged" or "4 of 12 ready". */
void timeline_add_tally(struct buffer *out, const struct timeline_phase *phase);
/* "Done in 8.1s: pre-upgrade 5.0s (Job/migrate 4.9s), ...". Adds nothing if no operation has started. */
void timeline_add_summary(struct buffer *out, const struct timeline *timeline, bool failed, int64_t now);

const char *timeline_change_name(enum event_change change);
