#include "cli/deployment.h"
#include "cli/output/preview_print.h"
#include "cli/plan_file.h"

#define EXIT_CHANGES 2

struct plan_options {
    struct deployment_options deployment;
    bool exit_code;
    const char *out;
};

static const struct flag plan_flags[] = {
    { "exit-code", FLAG_BOOL, offsetof(struct plan_options, exit_code), "exit with 2 if anything would change" },
    { "out", FLAG_STRING, offsetof(struct plan_options, out), "save the plan, for `hookrun apply`",
      .placeholder = "FILE" },
    { "output", FLAG_CHOICE, offsetof(struct plan_options, deployment.output), "the form of the result", 'o',
      .choices = preview_formats, .topic = TOPIC_OUTPUT },
    { .type = FLAG_GROUP, .group = upgrading_flags },
    { 0 },
};

static int save(const char *path, const struct operation *operation, const struct preview *preview,
                struct error **error)
{
    struct saved_plan saved;
    if (operation_save_plan(&saved, operation, preview, error) < 0 || plan_file_write(path, &saved, error) < 0)
        return error_wrap(error, "saving the plan");
    return 0;
}

static int plan(struct session *session, struct error **error)
{
    struct plan_options *options = session->invocation->options;
    options->deployment.release.dry_run = DRY_RUN_SERVER;
    options->deployment.release.operation.previews = true;
    if (options->out && plan_file_check(options->out, error) < 0)
        return -1;

    struct operation operation;
    struct preview preview;
    int planned = deployment_run(&operation, session, DEPLOY_EITHER, error);
    session->mask = operation.mask;
    if (planned < 0)
        return -1;
    if (preview_make(&preview, session->arena, operation.plan, &operation.check, true, error) < 0)
        return mask_error(error, session->mask);

    /* To a job that looks for drift, what another manager has changed is a change like any other. A plan that
     * is to be applied must go through. */
    const struct check *check = &operation.check;
    bool is_drift = options->exit_code && !options->out && check->conflicts == check->refusals.count;
    for (size_t i = 0; is_drift && i < check->refusals.count; i++)
        warnings_add(&session->warnings, "%s", check->refusals.items[i]);
    int result = is_drift ? 0 : check_report_refusals(check, operation.plan, error);
    if (result == 0 && options->out)
        result = save(options->out, &operation, &preview, error);
    session_end_report(session, *error);
    bool color = session_uses_color(session);
    if (preview_print(&preview, &operation.warned, options->deployment.output, color, result < 0 ? NULL : error) < 0)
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
                "hookrun plan web ./web -f production.yaml --out web.plan -o markdown",
    .most_used = "values set namespace version exit-code out output",
    .operands = "[NAME] CHART",
    .min_operands = 1,
    .max_operands = 2,
    .completes = OPERAND_RELEASE,
    .flags = plan_flags,
    .options_size = sizeof(struct plan_options),
    .run = plan_run,
};
