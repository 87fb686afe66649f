/* event.h: what an operation tells its reporter. The operation states facts; reporters choose the words.
 * An event is borrowed for the length of the call, and a reporter never turns the event loop. */
#pragma once

#include "kube/client.h"
#include "ready/ready.h"

enum event_type {
    EVENT_STARTED,        /* .started: an operation begins. A rollback after a failure is a second one. */
    EVENT_PHASE_STARTED,  /* .phase */
    EVENT_PHASE_FINISHED, /* .phase */
    EVENT_HOOK_STARTED,   /* .ref, .hook */
    EVENT_HOOK_FINISHED,  /* .ref, .hook */
    EVENT_CHANGED,        /* .ref, .change: we wrote an object, or found that we need not */
    EVENT_VERDICT,        /* .ref, .verdict: an awaited object was first judged, or its verdict or message changed */
    EVENT_RELEASED,       /* .ref, .reached: an object is no longer awaited */
    EVENT_HELD,           /* .ref, .message: an object waits for these needs; with a NULL message, no longer */
    EVENT_LOG,            /* .ref, .log: a line from a hook, with secrets masked and control characters escaped */
    EVENT_TEST_FOUND,     /* .message: one of the release's tests, such as "Pod/ping", whether or not it is run */
    EVENT_NOTICE,         /* .message: worth knowing, such as who holds the lock */
    EVENT_WARNING,        /* .message */
    EVENT_COMPLETED,      /* the command's last event is this one */
    EVENT_ABORTED,        /* or this one, with .message */
};

enum event_change { CHANGE_CREATED, CHANGE_CONFIGURED, CHANGE_UNCHANGED, CHANGE_DELETED, CHANGE_KEPT };

/* How a hook came to be started. */
enum event_hook_origin {
    HOOK_CREATED,
    HOOK_REATTACHED, /* an interrupted run created it */
    HOOK_SKIPPED,    /* an interrupted run saw it end, or it runs only once */
};

struct event {
    enum event_type type;
    struct kube_ref ref;
    union {
        struct {
            const char *operation; /* "install", "upgrade", "rollback", "uninstall", "test" or "wait" */
            const char *release, *namespace;
            int revision;
            struct strings phases;   /* the names of those that are planned */
            const struct mask *mask; /* of its Secrets, or NULL; lasts until the last event */
        } started;
        struct {
            const char *name; /* a hook event such as "pre-install", or "crds", "apply", "prune", "wait", "delete" */
            size_t steps;
            bool failed;
        } phase;
        struct {
            int64_t weight;
            enum event_hook_origin origin;
            bool failed;
        } hook;
        enum event_change change;
        struct {
            const struct ready_verdict *verdict;
            enum ready_status aggregate; /* of all that is awaited together */
            bool deleting;               /* it is awaited to be gone */
        } verdict;
        bool reached; /* its goal */
        struct {
            const char *pod, *container;
            int attempt; /* counts from 1 the runs of this container, over restarts and all of the hook's pods */
            struct text line;
        } log;
        const char *message;
    };
};

struct reporter {
    void (*report)(struct reporter *reporter, const struct event *event);
};

static inline void reporter_emit(struct reporter *reporter, const struct event *event)
{
    reporter->report(reporter, event);
}

/* Emits an EVENT_NOTICE or EVENT_WARNING. */
void reporter_say(struct reporter *reporter, enum event_type type, const char *format, ...) PRINTF_LIKE(3, 4);

/* Adds the verdict's message and, if it tells of trouble without naming it, the reason. */
void event_describe_verdict(struct buffer *out, const struct ready_verdict *verdict);

/* Turns a module's warnings into events. */
struct warnings reporter_warnings(struct reporter *reporter);
