#include "cli/deployment.h"

static const struct flag install_flags[] = {
    { "replace", FLAG_BOOL, offsetof(struct deployment_options, replace),
      "reuse the name of a release that failed or was uninstalled" },
    FLAGS_ABOUT(TOPIC_APPLYING),
    SERVER_SIDE_FLAG(struct deployment_options, release, "true"),
    { .type = FLAG_GROUP, .offset = offsetof(struct deployment_options, names), .group = name_flags },
    { .type = FLAG_GROUP, .group = deployment_flags },
    { 0 },
};

static int install(struct session *session, struct error **error)
{
    struct operation operation;
    if (deployment_run(&operation, session, DEPLOY_INSTALL, error) < 0)
        return error_wrap(error, "INSTALLATION FAILED");
    session_end_report(session, NULL);
    return deployment_print(&operation, session, error);
}

static int install_run(struct invocation *invocation, struct error **error)
{
    const struct deployment_options *options = invocation->options;
    return session_run(invocation, &options->release.report, install, error);
}

const struct command command_install = {
    .name = "install",
    .summary = "install a chart as a new release",
    .examples = "hookrun install web ./web -n shop --create-namespace --wait\n"
                "hookrun install web oci://registry.example.com/charts/web --version 2.1.0 -f production.yaml",
    .most_used = "values set namespace create-namespace version wait timeout rollback-on-failure dry-run",
    .operands = "[NAME] CHART",
    .min_operands = 1,
    .max_operands = 2,
    .completes = OPERAND_PATH,
    .flags = install_flags,
    .options_size = sizeof(struct deployment_options),
    .run = install_run,
};
