#include "cli/deployment.h"
#include "cli/output/print.h"

static bool installed(const struct operation *operation)
{
    return operation->revision && operation->revision->run.operation == OPERATION_INSTALL;
}

static int upgrade(struct session *session, struct error **error)
{
    const struct deployment_options *options = session->options;
    struct operation operation;
    if (deployment_run(&operation, session, options->install ? DEPLOY_EITHER : DEPLOY_UPGRADE, error) < 0)
        return installed(&operation) ? -1 : error_wrap(error, "UPGRADE FAILED");

    session_end_report(session, NULL);
    if (options->output == OUTPUT_TABLE)
        print_format("Release \"%s\" %s\n", operation.name,
                     installed(&operation) ? "does not exist. Installing it now."
                                           : "has been upgraded. Happy Helming!");
    return deployment_print(&operation, session, error);
}

static int upgrade_run(struct invocation *invocation, struct error **error)
{
    const struct deployment_options *options = invocation->options;
    return session_run(invocation, &options->release.report, upgrade, error);
}

const struct command command_upgrade = {
    .name = "upgrade",
    .summary = "move a release to a new chart or new values",
    .examples = "hookrun upgrade --install web ./web -f production.yaml --rollback-on-failure\n"
                "hookrun upgrade web ./web --reset-then-reuse-values --set image.tag=1.4.2 --wait",
    .most_used = "install values set namespace version wait timeout rollback-on-failure dry-run",
    .operands = "[NAME] CHART",
    .min_operands = 1,
    .max_operands = 2,
    .completes = OPERAND_RELEASE,
    .flags = upgrading_flags,
    .options_size = sizeof(struct deployment_options),
    .run = upgrade_run,
};
