/* plan.h: what an operation will do, as data: phases that run one after another, each made of steps.
 *
 * Building a plan is pure. Install, upgrade, rollback, uninstall and test differ only in the plan that they build:
 * one executor runs it, `hookrun plan` prints it, and a run that resumes builds it again from the saved progress. */
#pragma once

#include "kube/apply.h"
#include "release/objects/hook.h"
#include "release/options.h"
#include "release/store/progress.h"

enum phase_kind {
    PHASE_SETTLE, /* let hooks that an earlier run left behind end */
    PHASE_RECORD, /* save or forget revisions */
    PHASE_HOOKS,
    PHASE_APPLY,
    PHASE_REMOVE,
    PHASE_AWAIT,      /* until the objects are ready */
    PHASE_AWAIT_GONE, /* until those that were deleted are gone */
};

/* What becomes of an object that the release no longer wants. */
enum fate {
    FATE_DELETE,
    FATE_ABSENT,
    FATE_KEPT,    /* it has a resource policy */
    FATE_FOREIGN, /* it is not this release's */
    FATE_ADOPTED, /* it was there before the failed revision that names it */
};

struct step {
    struct resource *resource; /* NULL in a PHASE_RECORD */
    bool barrier;              /* it starts only when the steps before it have ended; others go out together */
    union {
        struct {
            json_object *previous; /* the object as the revision before had it, or NULL */
            bool is_new;           /* this revision brings it into being */
            bool is_done; /* the run that this one continues applied it, and its hooks may have changed it since */
        } apply;
        struct {
            const char *stamp;
            bool awaited;
            const struct hook_result *saved; /* how it ended in the run that this one continues, or NULL */
            struct text output;              /* left by the executor for `test --logs`: a Pod's whole log */
        } hook;
        struct {
            struct revision *release;
            bool forget;
            enum revision_status status;
            const char *description; /* NULL leaves it */
            enum run_state state;
        } record;
        enum fate fate;
    };
};

/* Where an object's resource policy is read. As in Helm, pruning asks the cluster and uninstalling the manifest. */
enum policy_source { POLICY_LIVE, POLICY_STORED, POLICY_IGNORED };

struct phase {
    enum phase_kind kind;
    const char *name;
    VECTOR(struct step) steps;
    bool rereads;  /* its objects may have changed since they were read, so it starts by reading them again */
    bool tolerant; /* its failure fails the operation, but the later phases still run */

    /* PHASE_APPLY */
    enum kube_apply_method method;
    bool force_conflicts, migrate;
    bool keeps_going; /* an object that cannot be created does not stop later kinds */
    bool establishes; /* it ends when the CRDs among its objects are established */

    /* PHASE_REMOVE */
    enum policy_source policy;
};

struct plan {
    enum operation_kind operation;
    struct revision *release; /* the revision that it makes, or works on */
    const char *run_id;
    const struct operation_options *options;
    const struct progress *progress;
    struct mask *mask; /* knows the values of the release's Secrets, old and new */
    bool continues;    /* an earlier run that was cut short */
    VECTOR(struct phase) phases;
    const struct phase *failed; /* left by the executor: the phase that ended it early, or NULL */
};

/* Resources are mapped, and have their `live` objects. */
struct plan_input {
    enum operation_kind operation;
    const struct operation_options *options;
    const char *run_id;
    bool continues;                  /* an earlier run with that id was cut short */
    const struct revisions *history; /* before this operation */
    const struct progress *progress;

    struct contents target;
    struct contents_list earlier; /* the revisions whose objects may be in the cluster, the one to start from first */
    struct resources obsolete;    /* their objects that the target lacks */
    struct resources crds;        /* from crds/ */
    struct resources leftovers;   /* hooks of earlier runs that are still running, or whose TTL is still held back */
    struct revision *abandoned;   /* a dead run's revision, which `history` already shows as failed; may be NULL */
    const struct revision *model; /* the revision that a new rollback returns to; otherwise NULL */
};

/* The plan lives in `arena`, and borrows from `input`. */
struct plan *plan_build(struct arena *arena, const struct plan_input *input);

/* A plan that deletes what `failed` brought into being. */
struct plan *plan_cleanup(struct arena *arena, const struct plan *failed);

/* Decides a step of a PHASE_REMOVE from its `live` object. Hooks can change that, so the executor asks again. */
enum fate plan_fate(const struct plan *plan, const struct phase *phase, const struct step *step);

/* The resource policy that counts in this phase, or NULL. */
const char *plan_policy(const struct phase *phase, const struct resource *resource);

/* How a step of a PHASE_APPLY is applied. The caller adds where the reply goes. */
struct kube_apply phase_apply_request(const struct phase *phase, const struct step *step);

/* The resources of a phase's steps. */
struct resources phase_resources(struct arena *arena, const struct phase *phase);
