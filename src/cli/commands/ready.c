#include "cli/options/wait_options.h"
#include "cli/targets.h"
#include "ready/index.h"

/* How long the pods and Events that explain a verdict are waited for. */
#define CAUSE_PATIENCE SECONDS(10)

struct ready_options {
    struct strings files;
    bool live;
    struct wait_options wait;
    int output;
};

static const struct flag ready_flags[] = {
    TARGET_FILES_FLAG(struct ready_options, files),
    { "live", FLAG_BOOL, offsetof(struct ready_options, live), "with -f, judge the objects as the cluster has them" },
    READY_RULES_FLAG(struct ready_options, wait.rule_files),
    OUTPUT_FLAG(struct ready_options, output),
    { 0 },
};

static void judge_as_written(struct targets *targets, struct arena *arena)
{
    struct ready_index index = { arena };
    vector_each(target, targets)
        ready_index_add(&index, target->resource->object);
    struct ready_input input = { .now = timestamp_now().seconds, .rules = targets->judging.rules };
    vector_each(target, targets) {
        input.object = target->resource->object;
        ready_index_lend(&index, &input);
        target->verdict = ready_check(&input);
        ready_verdict_mask(&target->verdict, targets->mask);
    }
}

static void judge_live(struct targets *targets, struct session *session)
{
    cleanup_waiter struct waiter *waiter = waiter_new(session->cluster.client, session->reporter, &targets->judging);
    targets_await(targets, waiter, AWAIT_VERDICT, CAUSE_PATIENCE);
    /* If causes are slow to come, the verdicts stand without them. */
    waiter_run(waiter, 0, NULL);
    targets_take_verdicts(targets);
}

static int ready(struct session *session, struct error **error)
{
    const struct ready_options *options = session->options;
    bool live = options->live || !options->files.count;
    struct targets targets;
    if (targets_load(&targets, session, &options->files, &options->wait, live, error) < 0)
        return -1;
    if (live && targets.count)
        judge_live(&targets, session);
    else
        judge_as_written(&targets, session->arena);

    vector_each(target, &targets)
        if (target->verdict.status != READY_CURRENT)
            session->invocation->exit_status = 1;
    return targets_print(&targets, session->arena, options->output, error);
}

static int ready_run(struct invocation *invocation, struct error **error)
{
    return session_run(invocation, &(struct report_options){ .progress = PROGRESS_NONE }, ready, error);
}

const struct command command_ready = {
    .name = "ready",
    .summary = "say which objects of a release or a file are ready, and why the others are not",
    .examples = "hookrun ready web -n shop\n"
                "hookrun ready --live -f app.yaml",
    .operands = "[RELEASE]",
    .max_operands = 1,
    .completes = OPERAND_RELEASE,
    .flags = ready_flags,
    .options_size = sizeof(struct ready_options),
    .run = ready_run,
};
