#include "cli/options/release_options.h"

#include "base/process.h"
#include "cli/output/print.h"
#include "release/lock/lock.h"

/* In each list the words of the enum come first, and Helm 3's true and false follow. */
static const char *const wait_words[] = { "hookOnly", "watcher", "legacy", "true", "false", NULL };
static const enum wait_strategy wait_meanings[] = { WAIT_HOOKS_ONLY, WAIT_WATCHER, WAIT_LEGACY, WAIT_WATCHER,
                                                    WAIT_HOOKS_ONLY };
static const char *const dry_run_words[] = { "none", "client", "server", "true", "false", NULL };
static const enum dry_run dry_run_meanings[] = { DRY_RUN_NONE, DRY_RUN_CLIENT, DRY_RUN_SERVER, DRY_RUN_CLIENT,
                                                 DRY_RUN_NONE };
static const char *const hook_wait_words[] = { "all", "jobs", NULL };
static const char *const hook_logs_words[] = { "live", "failed", "none", NULL };
const char *const server_side_words[] = { "auto", "true", "false", NULL };

#define FIELD(field) offsetof(struct release_options, field)

const struct flag hook_flags[] = {
    FLAGS_ABOUT(TOPIC_WAITING),
    { "timeout", FLAG_DURATION, FIELD(operation.timeout), "how long each wait may take", .fallback = "5m" },
    FLAGS_ABOUT(TOPIC_HOOKS),
    { "hook-timeout", FLAG_DURATION, FIELD(operation.hook_timeout), "how long each hook may take, if not --timeout" },
    { "hook-wait", FLAG_CHOICE, FIELD(hook_wait), "wait for hooks of all kinds, or as Helm does for Jobs and Pods only",
      .fallback = "all", .choices = hook_wait_words },
    { "hook-parallelism", FLAG_INT, FIELD(operation.hook_parallelism),
      "run this many Jobs and Pods of equal weight together", .fallback = "1" },
    { "hook-logs", FLAG_CHOICE, FIELD(hook_logs), "when to show the logs of hooks; with none they are not saved either",
      .fallback = "live", .choices = hook_logs_words },
    { "rerun-hook", FLAG_COMMA_LIST, FIELD(operation.rerun_hooks), "run this hook whatever its hookrun/once-per says",
      .placeholder = "NAME" },
    FLAGS_ABOUT(TOPIC_LOCK),
    { "lock-timeout", FLAG_DURATION, FIELD(operation.lock_timeout),
      "how long to queue behind another run, if not --timeout" },
    { "force-pending", FLAG_BOOL, FIELD(operation.force_pending),
      "take over a pending revision, and replace hooks that still run" },
    { .type = FLAG_GROUP, .offset = FIELD(judging), .group = wait_flags },
    { .type = FLAG_GROUP, .offset = FIELD(report), .group = report_flags },
    { 0 },
};

const struct flag change_flags[] = {
    FLAGS_ABOUT(TOPIC_WAITING),
    { "wait", FLAG_CHOICE, FIELD(wait), "wait for the release's objects too, not only for its hooks",
      .implied = "watcher", .choices = wait_words },
    FLAGS_ABOUT(TOPIC_HOOKS),
    { "no-hooks", FLAG_BOOL, FIELD(operation.no_hooks), "skip the chart's hooks" },
    { "no-resume", FLAG_BOOL, FIELD(operation.no_resume),
      "run everything afresh, even after a run that was cut short" },
    { "prune-hooks", FLAG_BOOL, FIELD(operation.prune_hooks), "delete the objects of hooks that will not run again" },
    FLAGS_ABOUT(TOPIC_GENERAL),
    { "dry-run", FLAG_CHOICE, FIELD(dry_run), "check and print, but change nothing", .implied = "client",
      .choices = dry_run_words },
    { .type = FLAG_GROUP, .group = hook_flags },
    { 0 },
};

const struct flag apply_flags[] = {
    FLAGS_ABOUT(TOPIC_WAITING),
    { "wait-for-jobs", FLAG_BOOL, FIELD(operation.wait_for_jobs), "with --wait, wait until Jobs have finished" },
    FLAGS_ABOUT(TOPIC_APPLYING),
    { "force-conflicts", FLAG_BOOL, FIELD(operation.force_conflicts),
      "take fields from other managers in a server-side apply" },
    { "force-replace", FLAG_BOOL, FIELD(operation.force_replace), "replace objects instead of patching them",
      .old_name = "force" },
    { "skip-preflight", FLAG_BOOL, FIELD(operation.skip_preflight),
      "do not check the whole change before the first write" },
    { "recreate", FLAG_BOOL, FIELD(operation.recreate), "delete and create objects whose immutable fields change" },
    { "protect-data", FLAG_BOOL, FIELD(operation.protect_data),
      "refuse to delete a claim, a volume, a Namespace or a CRD in use", .variable = "HOOKRUN_PROTECT_DATA" },
    { .type = FLAG_GROUP, .group = change_flags },
    { 0 },
};

const struct flag deploy_flags[] = {
    { "create-namespace", FLAG_BOOL, FIELD(operation.create_namespace), "create the namespace if it is missing" },
    { "description", FLAG_STRING, FIELD(operation.description), "describe the revision in the history",
      .placeholder = "TEXT" },
    { "labels", FLAG_COMMA_LIST, FIELD(labels), "label the release's record", 'l', .placeholder = "KEY=VALUE" },
    { "rollback-on-failure", FLAG_BOOL, FIELD(operation.rollback_on_failure),
      "undo the operation if it fails; implies --wait", .old_name = "atomic" },
    FLAGS_ABOUT(TOPIC_APPLYING),
    { "take-ownership", FLAG_BOOL, FIELD(operation.take_ownership), "adopt existing objects, whoever owns them" },
    { "skip-crds", FLAG_BOOL, FIELD(operation.skip_crds), "leave the chart's crds/ alone" },
    { "upgrade-crds", FLAG_BOOL, FIELD(operation.upgrade_crds), "apply the chart's crds/ over those in the cluster" },
    { "disable-openapi-validation", FLAG_BOOL, FIELD(no_client_validation),
      "skip client-side validation, as hookrun always does" },
    FLAGS_ABOUT(TOPIC_OUTPUT),
    { "hide-notes", FLAG_BOOL, FIELD(hide_notes), "do not print the chart's notes" },
    { .type = FLAG_GROUP, .group = apply_flags },
    { 0 },
};

static int read_labels(struct release_options *options, struct arena *arena, struct error **error)
{
    options->operation.labels = map_new(arena);
    vector_each(label, &options->labels) {
        const char *sign = strchr(*label, '=');
        if (!sign)
            return error_set_code(error, ERROR_USAGE, "--labels: %s must be written as key=value", *label);
        map_set(options->operation.labels, (struct text){ *label, (size_t)(sign - *label) }, value_cstring(sign + 1));
    }
    return 0;
}

int read_lease_duration(int64_t *out, struct error **error)
{
    const char *setting = environment_get("HOOKRUN_LEASE_DURATION");
    *out = LEASE_DURATION;
    if (setting && (flag_parse_duration(out, setting, NULL) < 0 || *out < SECONDS(1)))
        return error_set(error, "HOOKRUN_LEASE_DURATION is \"%s\", and must be a duration of 1s or more", setting);
    return 0;
}

static int settle_timeouts(struct operation_options *operation, const struct invocation *invocation,
                           struct error **error)
{
    if (operation->timeout == 0) /* as in Helm */
        operation->timeout = operation->wait == WAIT_LEGACY ? NEVER : SECONDS(30);
    if (operation->hook_timeout == 0)
        operation->hook_timeout = operation->timeout;
    if (!strings_contain(&invocation->given, "lock-timeout"))
        operation->lock_timeout = operation->timeout;
    return read_lease_duration(&operation->lease_duration, error);
}

int release_options_finish(struct release_options *options, const struct invocation *invocation, struct error **error)
{
    struct operation_options *operation = &options->operation;
    operation->wait = wait_meanings[options->wait];
    operation->dry_run = dry_run_meanings[options->dry_run];
    operation->server_side = options->server_side;
    operation->hook_wait = options->hook_wait;
    operation->waiter.logs = options->hook_logs;
    if (operation->rollback_on_failure && operation->wait == WAIT_HOOKS_ONLY)
        operation->wait = WAIT_WATCHER;

    if (operation->hook_parallelism < 1)
        return error_set_code(error, ERROR_USAGE, "--hook-parallelism must be 1 or more");
    if (operation->force_conflicts && operation->force_replace)
        return error_set_code(error, ERROR_USAGE, "--force-conflicts and --force-replace cannot be used together");
    if (operation->skip_crds && operation->upgrade_crds)
        return error_set_code(error, ERROR_USAGE, "--skip-crds and --upgrade-crds cannot be used together");
    if (operation->wait_for_jobs && operation->wait == WAIT_HOOKS_ONLY)
        print_warning("--wait-for-jobs has no effect without --wait");

    if (settle_timeouts(operation, invocation, error) < 0 || read_labels(options, invocation->arena, error) < 0)
        return -1;
    return wait_options_load(&operation->waiter, invocation->arena, &options->judging, error);
}
