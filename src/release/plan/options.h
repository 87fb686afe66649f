/* options.h: how the user wants an operation carried out. Each operation reads the fields that concern it.
 * One that bears on an install or upgrade has a row in saved/options.c. */
#pragma once

#include "wait/waiter.h"

enum wait_strategy { WAIT_HOOKS_ONLY, WAIT_WATCHER, WAIT_LEGACY };
enum hook_wait { HOOK_WAIT_ALL, HOOK_WAIT_JOBS };
enum dry_run { DRY_RUN_NONE, DRY_RUN_CLIENT, DRY_RUN_SERVER };
enum server_side { SERVER_SIDE_AUTO, SERVER_SIDE_ON, SERVER_SIDE_OFF };

struct operation_options {
    enum dry_run dry_run;
    bool previews; /* the check finds what becomes of each object; a dry run then leaves its refusals to be shown */
    const char *description; /* replaces the usual one; may be NULL */
    struct map *labels;      /* for the record; may be NULL */
    int history_max;         /* 0 for no limit */

    /* Each applies to every wait afresh, and may be NEVER. */
    int64_t timeout, hook_timeout, lock_timeout;
    int64_t lease_duration;
    enum wait_strategy wait;
    bool wait_for_jobs;
    struct waiter_options waiter; /* the rules, the grades of trouble and what to do with logs */

    bool no_hooks, skip_preflight, force_pending, no_resume, prune_hooks;
    struct strings rerun_hooks; /* by name, whatever their hookrun/once-per says */
    enum hook_wait hook_wait;
    int hook_parallelism;

    enum server_side server_side;
    bool force_conflicts, force_replace, take_ownership, recreate, protect_data;
    bool create_namespace, skip_crds, upgrade_crds;
    bool rollback_on_failure, cleanup_on_fail;

    /* uninstall */
    const char *propagation; /* "Background", "Foreground" or "Orphan" */
    bool keep_history, ignore_not_found;

    /* test */
    struct strings only_tests, skipped_tests;
    bool test_logs;
};
