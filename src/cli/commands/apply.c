#include "cli/options/global_options.h"
#include "cli/options/release_options.h"
#include "cli/output/summary.h"
#include "cli/plan_file.h"
#include "cli/session.h"
#include "release/operation/operation.h"

struct apply_options {
    struct report_options report;
    int output; /* enum output_format */
    int64_t lock_timeout;
    bool force_pending, protect_data, hide_notes;
};

#define FIELD(field) offsetof(struct apply_options, field)
static const struct flag apply_command_flags[] = {
    { "protect-data", FLAG_BOOL, FIELD(protect_data), "refuse to delete a claim, a volume, a Namespace or a CRD in use",
      .variable = "HOOKRUN_PROTECT_DATA" },
    FLAGS_ABOUT(TOPIC_LOCK),
    { "lock-timeout", FLAG_DURATION, FIELD(lock_timeout), "how long to queue behind another run, if not as planned" },
    { "force-pending", FLAG_BOOL, FIELD(force_pending),
      "take over a pending revision, and replace hooks that still run" },
    FLAGS_ABOUT(TOPIC_OUTPUT),
    OUTPUT_FLAG(struct apply_options, output),
    { "hide-notes", FLAG_BOOL, FIELD(hide_notes), "do not print the chart's notes" },
    { .type = FLAG_GROUP, .offset = FIELD(report), .group = report_flags },
    { 0 },
};

/* The plan's own options, and those that concern this run and not what it does. */
static int complete_options(struct saved_plan *saved, const struct invocation *invocation, struct error **error)
{
    const struct apply_options *given = invocation->options;
    const char *namespace = invocation->global->kube.namespace;
    if (strings_contain(&invocation->given, "namespace") && !string_equal(namespace, saved->revision.namespace))
        return error_set(error, "the plan is for namespace %s, not %s; leave out --namespace",
                         saved->revision.namespace, namespace);
    saved->options.force_pending |= given->force_pending;
    saved->options.protect_data |= given->protect_data;
    if (strings_contain(&invocation->given, "lock-timeout"))
        saved->options.lock_timeout = given->lock_timeout;
    return read_lease_duration(&saved->options.lease_duration, error);
}

static int apply(struct session *session, struct error **error)
{
    const struct apply_options *options = session->options;
    struct saved_plan saved;
    if (plan_file_read(&saved, session->arena, session->invocation->operands.items[0], error) < 0 ||
        complete_options(&saved, session->invocation, error) < 0 || session_connect(session, error) < 0)
        return -1;

    struct operation operation = { session->arena, &session->cluster, session->reporter, &saved.options };
    if (operation_apply(&operation, &saved, error) < 0)
        return -1;
    session_end_report(session, NULL);
    struct summary_parts parts = { .no_notes = options->hide_notes, .color = session_uses_color(session) };
    return summary_print(operation.revision, options->output, &parts, session->arena, error);
}

static int apply_run(struct invocation *invocation, struct error **error)
{
    const struct apply_options *options = invocation->options;
    return session_run(invocation, &options->report, apply, error);
}

const struct command command_apply = {
    .name = "apply",
    .summary = "run exactly what plan --out saved",
    .examples = "hookrun plan web ./web -f production.yaml --wait --out web.plan\n"
                "hookrun apply web.plan",
    .most_used = "kube-context summary output",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .completes = OPERAND_PATH,
    .flags = apply_command_flags,
    .options_size = sizeof(struct apply_options),
    .run = apply_run,
};
