/* operation.h: install, upgrade, rollback, uninstall and test. Each takes the lock, gathers what the cluster has,
 * decides what the request means after earlier runs, builds a plan, checks it and executes it. A dry run takes no lock,
 * and stops before executing. */
#pragma once

#include "release/check/check.h"
#include "release/execute/executor.h"
#include "release/plan/planner.h"
#include "release/render/render.h"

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

    /* private */
    struct warnings warnings;
    const char *command;
    struct lock *lock;
    struct error *lock_refusal; /* why there is no lock, if the namespace exists */
    struct revisions history;
    struct run run; /* of a test, which is not the revision's */
    struct plan_input input;
    struct strings secrets_read; /* by `lookup` */
    bool was_overtaken;          /* another run made the release while we created its namespace */
};

enum deploy_intent { DEPLOY_INSTALL, DEPLOY_UPGRADE, DEPLOY_EITHER };

struct deploy_request {
    enum deploy_intent intent;
    bool replace; /* an install may follow a revision that failed or was uninstalled */
    struct render_source source;
};

int operation_deploy(struct operation *operation, const struct deploy_request *request, struct error **error);

/* Revision 0 is the one before the last. */
int operation_rollback(struct operation *operation, int number, struct error **error);

int operation_uninstall(struct operation *operation, struct error **error);
int operation_test(struct operation *operation, struct error **error);
