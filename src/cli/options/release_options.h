/* release_options.h: the flags that the commands which change a release share. Each table is a FLAG_GROUP for the one
 * struct, and each includes the one before it. */
#pragma once

#include "cli/options/wait_options.h"
#include "cli/report/reporter.h"
#include "release/plan/options.h"

struct release_options {
    struct operation_options operation; /* complete after release_options_finish() */
    struct report_options report;
    struct wait_options judging;

    /* Indexes of words, and other values as they were typed. */
    int wait, dry_run, server_side, hook_wait, hook_logs;
    struct strings labels;
    bool hide_notes, no_client_validation;
};

extern const struct flag hook_flags[];   /* for every command that runs hooks */
extern const struct flag change_flags[]; /* for those that change objects too */
extern const struct flag apply_flags[];  /* for those that apply a manifest */
extern const struct flag deploy_flags[]; /* for those that take a chart */

/* --server-side, which for install is true when it has no value, and for the others needs one. */
extern const char *const server_side_words[];
#define SERVER_SIDE_FLAG(type, field, when_bare)                                                                \
    {                                                                                                           \
        "server-side", FLAG_CHOICE, offsetof(type, field.server_side),                                          \
            "apply objects on the server side; auto follows the earlier revision", .implied = (when_bare),      \
                                                                                   .choices = server_side_words \
    }

#define HISTORY_MAX_FLAG(type, field)                                                                         \
    {                                                                                                         \
        "history-max", FLAG_INT, offsetof(type, field.operation.history_max),                                 \
            "keep at most this many revisions; 0 keeps all", .fallback = "10", .variable = "HELM_MAX_HISTORY" \
    }

#define CLEANUP_ON_FAIL_FLAG(type, field)                                              \
    {                                                                                  \
        "cleanup-on-fail", FLAG_BOOL, offsetof(type, field.operation.cleanup_on_fail), \
            "after a failure, delete the objects that this run created"                \
    }

/* HOOKRUN_LEASE_DURATION, or the usual one. */
int read_lease_duration(int64_t *out, struct error **error);

/* Checks the flags against each other, and completes options->operation. */
int release_options_finish(struct release_options *options, const struct invocation *invocation, struct error **error);
