#include "cli/options/global_options.h"
#include "cli/options/wait_options.h"
#include "cli/targets.h"

enum condition { FOR_READY, FOR_DELETE };
static const char *const conditions[] = { "ready", "delete", NULL };

struct wait_command_options {
    struct strings files;
    int condition;
    int64_t timeout;
    struct wait_options wait;
    struct report_options report;
    int output;
};

static const struct flag wait_command_flags[] = {
    TARGET_FILES_FLAG(struct wait_command_options, files),
    { "for", FLAG_CHOICE, offsetof(struct wait_command_options, condition), "what to wait for", .choices = conditions },
    { "timeout", FLAG_DURATION, offsetof(struct wait_command_options, timeout), "how long to wait; 0 for ever",
      .fallback = "5m" },
    { .type = FLAG_GROUP, .offset = offsetof(struct wait_command_options, wait), .group = wait_flags },
    { .type = FLAG_GROUP, .offset = offsetof(struct wait_command_options, report), .group = report_flags },
    OUTPUT_FLAG(struct wait_command_options, output),
    { 0 },
};

/* Nothing can be left of a kind that the cluster no longer serves. */
static void drop_exempt(struct targets *targets, enum condition condition)
{
    size_t count = 0;
    vector_each(target, targets)
        if (condition == FOR_READY ? resource_is_awaited(target->resource) : !target->unserved)
            targets->items[count++] = *target;
    targets->count = count;
}

static int check_all_readable(const struct targets *targets, struct error **error)
{
    vector_each(target, targets)
        if (target->error)
            return error_set(error, "cannot wait for %s: %s", resource_label(target->resource).text, target->error);
    return 0;
}

static int await_all(struct targets *targets, struct session *session, struct error **error)
{
    const struct wait_command_options *options = session->options;
    if (!targets->count)
        return 0;
    int64_t timeout = options->timeout ? options->timeout : NEVER;
    kube_client_set_patience(session->cluster.client, timeout);
    cleanup_waiter struct waiter *waiter = waiter_new(session->cluster.client, session->reporter, &targets->judging);
    targets_await(targets, waiter, options->condition == FOR_READY ? AWAIT_READY : AWAIT_GONE, timeout);
    int result = check_all_readable(targets, error);
    if (result == 0)
        result = waiter_run(waiter, 0, error);
    else
        waiter_run(waiter, targets->count, NULL); /* returns at once, having reported the others' verdicts */
    targets_take_verdicts(targets);
    return result;
}

static int run_phase(struct targets *targets, struct session *session, struct error **error)
{
    const char *name = "wait";
    struct event started = { .type = EVENT_STARTED };
    started.started.operation = name;
    started.started.release = targets->release;
    started.started.namespace = kube_namespace(session->arena, &session->invocation->global->kube);
    started.started.revision = targets->revision;
    started.started.mask = targets->mask;
    started.started.phases = (struct strings){ &name, 1, 1 };
    reporter_emit(session->reporter, &started);

    reporter_emit(session->reporter, &(struct event){ .type = EVENT_PHASE_STARTED, .phase = { name, targets->count } });
    int result = await_all(targets, session, error);
    reporter_emit(session->reporter,
                  &(struct event){ .type = EVENT_PHASE_FINISHED, .phase = { name, targets->count, result < 0 } });
    return result;
}

static int wait_for_targets(struct session *session, struct error **error)
{
    const struct wait_command_options *options = session->options;
    struct targets targets;
    if (targets_load(&targets, session, &options->files, &options->wait, true, error) < 0)
        return -1;
    drop_exempt(&targets, options->condition);

    loop_catch_signals(session->loop);
    int result = run_phase(&targets, session, error);
    session_end_report(session, *error);
    /* The progress has already told a person all that the table would. */
    if (options->output != OUTPUT_TABLE &&
        targets_print(&targets, session->arena, options->output, result ? NULL : error) < 0)
        return -1;
    return result;
}

static int wait_run(struct invocation *invocation, struct error **error)
{
    const struct wait_command_options *options = invocation->options;
    return session_run(invocation, &options->report, wait_for_targets, error);
}

const struct command command_wait = {
    .name = "wait",
    .summary = "wait until the objects of a release or a file are ready, or gone",
    .examples = "hookrun wait web --timeout 10m\n"
                "hookrun wait --for=delete -f app.yaml",
    .operands = "[RELEASE]",
    .max_operands = 1,
    .completes = OPERAND_RELEASE,
    .flags = wait_command_flags,
    .options_size = sizeof(struct wait_command_options),
    .run = wait_run,
};
