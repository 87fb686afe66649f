/* waiter.h: waits for objects to be ready or gone. It watches them and whatever explains them, reports each change of
 * verdict, and streams the logs of hooks. It never writes to the cluster. */
#pragma once

#include "events/event.h"
#include "secrets/mask.h"

enum waiter_logs { LOGS_LIVE, LOGS_FAILED, LOGS_NONE };

struct waiter_options {
    const struct ready_rules *rules;
    struct strings rule_texts; /* the YAML that they were read from */
    const struct mask *mask;   /* for log lines and messages; may be NULL */
    const char *labels;    /* a selector that all of the AWAIT_READY objects match, so that many can share a watch */
    int64_t stuck_timeout; /* 0 for never */
    enum waiter_logs logs;
    bool fail_fast, legacy, started_jobs;
};

enum await_goal {
    AWAIT_READY,   /* one that falls back while others are pending is awaited again, unless it had run to its end */
    AWAIT_HOOK,    /* ready by the rules for hooks; being deleted first is a failure. Logs are read. */
    AWAIT_END,     /* the same for an earlier run's Job or Pod, except that failing or vanishing ends it just as well */
    AWAIT_GONE,    /* absent, or replaced by one with another UID */
    AWAIT_VERDICT, /* the given `object` judged once, whatever the verdict, with all that explains it */
};

struct await {
    struct kube_ref ref; /* copied */
    enum await_goal goal;
    json_object *object; /* as a write or read has just returned it, if one has. It fixes the UID. */
    bool absent;         /* or a read has just found none */
    const char *uid;     /* AWAIT_GONE, without `object`; NULL for whichever has the name */
    int64_t timeout;     /* may be NEVER */
    const char *advice;  /* added to the error if it times out; may be NULL */
    bool once;           /* AWAIT_READY: having been ready is enough */
    const char *missing; /* AWAIT_READY: if set, being absent is Stuck trouble, with this message */
};

enum awaited_state { AWAITED_PENDING, AWAITED_DONE, AWAITED_FAILED, AWAITED_TIMED_OUT };

/* The waiter's view of one object, good until the waiter is freed. A hook leaves AWAITED_PENDING only once its logs
 * have been read to the end. */
struct awaited {
    enum awaited_state state;
    bool succeeded;      /* which is known before its logs have been read */
    json_object *object; /* as last seen; NULL if it is gone or was never seen */
    struct ready_verdict verdict;
    bool never_started; /* a Job or Pod that is known not to have begun its work, and so still could */
    struct buffer log;  /* a hook's last lines, masked and prefixed by their container; bounded */
};

struct waiter *waiter_new(struct kube_client *client, struct reporter *reporter, const struct waiter_options *options);
void waiter_free(struct waiter *waiter);
DEFINE_CLEANUP(struct waiter, waiter_free)
#define cleanup_waiter CLEANUP(waiter_free)

/* Judges `await->object` at once, and makes no request for one that has already reached its goal. Unless it is a hook,
 * the object loses its managedFields, which are most of its size. */
const struct awaited *waiter_add(struct waiter *waiter, const struct await *await);

/* Turns the loop until at most `allowed` objects are pending. Fails as soon as one that has not been reported before
 * fails or times out (ERROR_TIMEOUT), or when a signal arrives (ERROR_INTERRUPTED). The error gives the object, the
 * reason, the exit code and the last log lines; a timeout lists every object that is not ready, and why.
 * It may be called again after a failure, to wait for the rest. */
int waiter_run(struct waiter *waiter, size_t allowed, struct error **error);

/* The parts of that, for a caller that turns the loop itself. The first does what is due, and returns when it should
 * next be called at the latest. The second gives the next object that has failed, with its error, or NULL. */
int64_t waiter_advance(struct waiter *waiter);
const struct awaited *waiter_take_failure(struct waiter *waiter, struct error **error);
size_t waiter_pending(const struct waiter *waiter);
/* The error for a wait that a signal has cut short. */
int waiter_report_interruption(const struct waiter *waiter, struct error **error);
