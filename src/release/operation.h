/* operation.h: install, upgrade, rollback, uninstall and test. Each takes the lock, reads the history and the cluster,
 * builds a plan, checks it and runs it. A dry run takes no lock, and stops before running. */
#pragma once

#include "release/plan.h"

struct operation {
    struct arena *arena;
    struct cluster *cluster; /* not opened for an install with DRY_RUN_CLIENT, which only reads its namespace */
    struct reporter *reporter;
    const struct operation_options *options;
    const char *name;

    /* Results, as far as it got: after a failure too. */
    struct revision *release;
    struct plan *plan;

    /* private */
    struct warnings warnings;
    struct lock *lock;
    bool namespace_missing, lock_forbidden; /* why there is no lock */
    bool chart_resolved;
    struct revisions history;
};

enum deploy_intent { DEPLOY_INSTALL, DEPLOY_UPGRADE, DEPLOY_EITHER };

enum values_reuse {
    REUSE_IF_NONE_GIVEN,
    REUSE_NOTHING,     /* --reset-values */
    REUSE_ALL,         /* --reuse-values: the old chart's defaults too */
    REUSE_USER_VALUES, /* --reset-then-reuse-values */
};

struct deploy_request {
    enum deploy_intent intent;
    bool replace; /* an install may follow a revision that failed or was uninstalled */
    enum values_reuse reuse;
    struct chart *chart; /* as loaded; it is changed in place */
    struct map *values;
    struct render_options render; /* the namespace, revision, capabilities and lookup are added to it */
};

int operation_deploy(struct operation *operation, const struct deploy_request *deployment, struct error **error);

/* Revision 0 is the one before the last. */
int operation_rollback(struct operation *operation, int revision, struct error **error);

int operation_uninstall(struct operation *operation, struct error **error);
int operation_test(struct operation *operation, struct error **error);
