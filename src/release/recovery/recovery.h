/* recovery.h: what a request means, given what earlier runs left. One pure decision, whose rules hookrun-hooks(7)
 * shows as a table. */
#pragma once

#include "release/objects/hook.h"
#include "release/store/progress.h"

/* For how long the pre-delete hooks of an uninstall that was killed still count. The release went on serving. */
#define PRE_DELETE_RESULTS_LAST SECONDS(60 * 60)

struct request {
    enum operation_kind operation; /* the command */
    bool may_install;              /* upgrade --install */
    bool replace;                  /* install --replace */
    const char *inputs;            /* as in struct run; NULL for a rollback to "the one before" and an uninstall */
    bool output_changed;           /* the inputs are the last run's, but the post-renderer now makes other things */
    bool rollback_on_failure, force_pending, no_resume;
};

struct lock_facts {
    bool forbidden; /* we may not use Leases, so nothing shows a run to be dead */

    /* The run that died holding the lock, if we took it over from one. */
    const char *dead_holder;
    enum operation_kind dead_command;
    struct timestamp dead_since; /* when it took the lock, by its own clock */
};

struct situation {
    const struct revisions *history; /* the last revision is loaded */
    struct lock_facts lock;
    struct request request;
    int64_t now; /* seconds since 1970 */

    /* Needed only if recovery_looks_closer(). */
    struct progress progress; /* of the last revision's run */
    struct hook_calls hooks;  /* that run's, in order, with their live objects */
    struct resources edited;  /* its objects that were changed after its last hooks: see edits.h */
};

enum recovery_action {
    RECOVERY_START,
    RECOVERY_REFUSE,
    RECOVERY_SUPERSEDE,      /* the last revision is marked failed, and then we start */
    RECOVERY_RESUME,         /* the last run goes on, with the results that it has */
    RECOVERY_REAPPLY,        /* the same, but in a new round, which applies and runs the last hooks again */
    RECOVERY_FAIL,           /* the last run fails now, or has failed, and what follows a failure is done */
    RECOVERY_FINISH_UNDOING, /* the rollback or uninstall that undoes a failure goes on, and the command fails */
    RECOVERY_REPORT,         /* the last run got to its end, which is told again */
};

struct decision {
    enum recovery_action action;
    enum operation_kind operation; /* what is done, which need not be the command */
    const char *reason;            /* for the user: the error of a refusal or failure, or a notice; may be NULL */
    enum error_code code;          /* of a refusal */
    const char *failed_phase;      /* RECOVERY_FAIL */
};

/* Whether the decision depends on more than the history, the lock and the request. */
bool recovery_looks_closer(const struct situation *situation);

/* Strings live in `arena`. */
struct decision recovery_decide(struct arena *arena, const struct situation *situation);

/* Whether the revision is an install that never got to its end, or to the end of its undoing. */
bool recovery_is_unfinished_install(const struct revisions *history);

/* What the last run of a revision left undone, for a person; NULL if nothing. */
const char *recovery_describe_unfinished(struct arena *arena, const struct revision *revision);
