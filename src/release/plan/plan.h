/* plan.h: what an operation will do, as a graph of steps that nobody changes once it is built.
 *
 * The check, the preview and the executor all read this one graph. Install, upgrade, rollback, uninstall and test
 * differ only in the graph that planner.h builds for them. */
#pragma once

#include "kube/apply.h"
#include "release/objects/hook.h"
#include "release/objects/needs.h"
#include "release/plan/options.h"
#include "release/plan/removal.h"
#include "release/store/progress.h"

enum action {
    ACTION_JOIN, /* nothing: it stands for the steps before it, so that edges do not grow with their square */
    ACTION_READ, /* read `resources` again, since hooks may have changed them */
    ACTION_FAIL, /* fail, with the `note`, as a run that was cut short did or must */
    ACTION_UNDO, /* roll back or uninstall, by a plan that is made then */

    ACTION_SAVE,       /* store a revision */
    ACTION_FORGET,     /* delete a revision */
    ACTION_CHECKPOINT, /* wait until the journal has all results */

    ACTION_SETTLE,      /* let an earlier run's hook end */
    ACTION_CLEAR,       /* delete what has a hook's name */
    ACTION_RUN,         /* create a hook, and wait for it */
    ACTION_REUSE,       /* take the result that a hook had in the run that is resumed */
    ACTION_SKIP,        /* leave out a hook that has run once */
    ACTION_DISCARD,     /* delete a hook by its policy */
    ACTION_STOP,        /* keep a hook that never started from starting later */
    ACTION_RESTORE_TTL, /* give a Job its ttlSecondsAfterFinished back */

    ACTION_CREATE_NAMESPACE,
    ACTION_APPLY,
    ACTION_DELETE,
    ACTION_AWAIT,      /* until it is ready */
    ACTION_AWAIT_GONE, /* if it was deleted and lingers */
    ACTION_LIST_LEFTOVERS,
    ACTIONS,
};

/* What the earlier step of an edge must have come to. A step is decided once all its edges are. */
enum condition {
    AFTER_SUCCESS,
    AFTER_FAILURE, /* of it, or of a step that it had to come after */
    AFTER_END,     /* whichever way it went, and also if it never ran */
    AFTER_START,   /* a hook has been created */
};

struct edge {
    const struct step *step;
    enum condition condition;
};

enum phase_kind {
    PHASE_UNSEEN, /* records, and the namespace that holds them */
    PHASE_HOOKS,
    PHASE_OBJECTS,
    PHASE_WAIT,
};

/* A label on steps, for people and for events. One phase ends before the next begins. */
struct phase {
    const char *name;
    enum phase_kind kind;
    bool follows_failure;
    size_t index;
    size_t size; /* how many hooks or objects it is about */
};

enum await_kind {
    AWAIT_KIND_RELEASE,    /* for --wait: all of them must be ready at the same time */
    AWAIT_KIND_NEED,       /* for hookrun/needs */
    AWAIT_KIND_DEFINITION, /* a CRD, until its kind is served */
};

struct step {
    const char *id; /* made of what it is, never of its position: "PHASE/ACTION/GROUP/KIND/NAMESPACE/NAME" */
    size_t index;   /* in plan->steps, where it comes after all the steps of its edges */
    const struct phase *phase;
    enum action action;
    const struct resource *resource; /* NULL if it is about no one object */
    VECTOR(struct edge) after;
    bool survives_signal; /* it is taken even after SIGINT or SIGTERM */
    bool is_journaled;    /* a join whose success is progress */
    const char *note;     /* for the user; may be NULL */

    union {
        struct resources resources; /* READ */
        struct {
            const struct removal *items;
            size_t count;
        } leftovers;
        struct {
            const struct revision *revision;
            enum revision_status status;
            const char *description; /* NULL leaves it */
            enum run_state state;
            enum { SAVE_PLAIN, SAVE_FAILURE, SAVE_JOURNALED, SAVE_CLOSING } kind;
        } record; /* SAVE, FORGET */
        struct {
            const char *stamp;
            enum kube_apply_method method;
            bool awaited;
            struct kube_versions earlier;     /* RUN: the hook as earlier revisions had it */
            const struct step_result *result; /* REUSE */
            const struct step *run;           /* DISCARD, STOP: the step that ran it */
            bool after_failure;               /* DISCARD: for the policy hook-failed */
        } hook;                               /* SETTLE to RESTORE_TTL */
        struct {
            enum kube_apply_method method;
            json_object *previous; /* the object as the revision before had it, or NULL */
            struct kube_versions others;
            bool force_conflicts, autoscaled;
            bool is_recreated; /* the step before deletes it */
        } apply;
        struct removal removal; /* DELETE */
        struct {
            enum await_kind kind;
            const char *missing; /* what to say while an object outside the release does not exist */
        } await;
    };
};

struct steps {
    const struct step **items;
    size_t count, capacity;
};

struct plan {
    enum operation_kind operation;
    const struct revision *revision; /* the one that it makes or works on, as it is at the start */
    const struct run *run;           /* the revision's, except in a test */
    const struct operation_options *options;
    const struct progress *progress;      /* as it is at the start */
    bool inherits_progress;               /* which is in an earlier revision's journal */
    const struct mask *mask;              /* knows the values of the release's Secrets, old and new */
    const struct contents *target, *base; /* the revision's objects, and those of the one that it starts from or NULL */
    bool namespace_is_missing;
    VECTOR(const struct phase *) phases;
    struct steps steps;
};

/* "apply", "restore-ttl" and so on. */
const char *action_name(enum action action);

/* How an ACTION_APPLY is applied to `live`. The caller adds where the reply goes. */
struct kube_apply step_apply_request(const struct plan *plan, const struct step *step, json_object *live);

/* The object that an ACTION_RUN sends in place of `live`, which may be NULL. The caller owns it. */
json_object *step_hook_object(const struct plan *plan, const struct step *step, json_object *live);

/* How that `object` is written, unless it is a task's, which is always created. */
struct kube_apply step_hook_request(const struct step *step, struct kube_ref ref, json_object *object,
                                    json_object *live);

/* What an ACTION_CLEAR makes of `live`. */
enum clearing { CLEARING_NONE, CLEARING_DELETE, CLEARING_LET_END, CLEARING_REFUSED };
enum clearing step_clearing(const struct plan *plan, const struct step *step, json_object *live,
                            struct error **refusal);
