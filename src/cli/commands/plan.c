#include "cli/deployment.h"
#include "cli/output/preview_print.h"

#define EXIT_CHANGES 2
#define MOST_REFUSALS_SHOWN 10

struct plan_options {
    struct deployment_options deployment;
    bool exit_code;
};

static const struct flag plan_flags[] = {
    { "exit-code", FLAG_BOOL, offsetof(struct plan_options, exit_code), "exit with 2 if anything would change" },
    { .type = FLAG_GROUP, .group = upgrading_flags },
    { 0 },
};

static int check_refusals(const struct preview *preview, struct error **error)
{
    if (preview->refusals == 0)
        return 0;
    error_set(error, "the %s would fail:", operation_name(preview->plan->operation));
    size_t shown = 0;
    vector_each(phase, &preview->phases) {
        vector_each(step, &phase->steps) {
            if (step->refusal && shown++ < MOST_REFUSALS_SHOWN)
                error_add(error, "\n  %s", step->refusal);
        }
    }
    return shown > MOST_REFUSALS_SHOWN ? error_add(error, "\n  and %zu more", shown - MOST_REFUSALS_SHOWN) : -1;
}

static int plan(struct session *session, struct error **error)
{
    struct plan_options *options = session->invocation->options;
    options->deployment.release.dry_run = DRY_RUN_SERVER;
    /* Left out of the manifest, Secrets would seem to be deleted. Their values are hidden in any case. */
    options->deployment.hide_secrets = false;

    struct operation operation;
    struct preview preview;
    int planned = deployment_run(&operation, session, DEPLOY_EITHER, error);
    session->mask = operation.plan ? operation.plan->mask : NULL;
    if (planned < 0 ||
        preview_make(&preview, session->arena, &session->cluster, operation.plan, &session->warnings, error) < 0)
        return mask_error(error, session->mask);

    int result = check_refusals(&preview, error);
    session_end_report(session, *error);
    bool color = session_uses_color(session);
    if (preview_print(&preview, options->deployment.output, color, result < 0 ? NULL : error) < 0)
        return -1;
    if (options->exit_code && preview_has_changes(&preview))
        session->invocation->exit_status = EXIT_CHANGES;
    return result;
}

static int plan_run(struct invocation *invocation, struct error **error)
{
    const struct plan_options *options = invocation->options;
    return session_run(invocation, &options->deployment.release.report, plan, error);
}

const struct command command_plan = {
    .name = "plan",
    .summary = "show what upgrade --install would do",
    .examples = "hookrun plan web ./web --set image.tag=1.4.2\n"
                "hookrun plan web ./web -f production.yaml --exit-code",
    .most_used = "values set namespace version exit-code output",
    .operands = "[NAME] CHART",
    .min_operands = 1,
    .max_operands = 2,
    .completes = OPERAND_RELEASE,
    .flags = plan_flags,
    .options_size = sizeof(struct plan_options),
    .run = plan_run,
};
