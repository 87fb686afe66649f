/* operation.h: install, upgrade, rollback, uninstall and test. Each takes the lock, gathers what the cluster has,
 * decides what the request means after earlier runs, builds a plan, checks it and executes it. A dry run takes no lock,
 * and stops before executing. */
#pragma once

#include "release/check/check.h"
#include "release/execute/executor.h"
#include "release/plan/planner.h"
#include "release/render/render.h"
#include "release/saved/saved.h"

struct operation {
    struct arena *arena;
    struct cluster *cluster; /* not opened for an install with DRY_RUN_CLIENT, which only reads its namespace */
    struct reporter *reporter;
    const struct operation_options *options;
    const char *name;

    /* Results, as far as it got: after a failure too. */
    struct mask *mask; /* knows the release's Secrets; errors and warnings have been through it */
    struct revision *revision;
    const struct plan *plan;
    struct check check;
    struct outcome outcome;
    struct strings warned; /* all warnings, the check's among them */

    /* private */
    struct warnings warnings;
    const char *command;
    struct lock *lock;
    struct error *lock_refusal; /* why there is no lock, if the namespace exists */
    struct revisions history;
    struct run run; /* of a test, which is not the revision's */
    struct plan_input input;
    struct strings secrets_read; /* by `lookup` */
    struct chart_files crd_files;
    const struct saved_plan *held_to; /* whose steps the plan must have; may be NULL */
    bool was_overtaken;               /* another run made the release while we created its namespace */
};

enum deploy_intent { DEPLOY_INSTALL, DEPLOY_UPGRADE, DEPLOY_EITHER };

struct deploy_request {
    enum deploy_intent intent;
    bool replace; /* an install may follow a revision that failed or was uninstalled */
    struct render_source source;
    const struct saved_plan *saved; /* in place of the source: see operation_apply() */
};

int operation_deploy(struct operation *operation, const struct deploy_request *request, struct error **error);

/* Takes down the dry run of a deployment, given its preview with diffs. The result points into both. */
int operation_save_plan(struct saved_plan *out, const struct operation *operation, const struct preview *preview,
                        struct error **error);
/* Carries that out, or resumes doing so, unless what it assumed has changed. It sets the operation's name, and the
 * cluster's namespace. */
int operation_apply(struct operation *operation, const struct saved_plan *saved, struct error **error);

/* Revision 0 is the one before the last. */
int operation_rollback(struct operation *operation, int number, struct error **error);

int operation_uninstall(struct operation *operation, struct error **error);
int operation_test(struct operation *operation, struct error **error);
