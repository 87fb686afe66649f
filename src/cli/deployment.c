#include "cli/deployment.h"

#include "cli/options/global_options.h"
#include "cli/output/summary.h"
#include "secrets/omit.h"

#define FIELD(field) offsetof(struct deployment_options, field)

const struct flag deployment_flags[] = {
    FLAGS_ABOUT(TOPIC_OUTPUT),
    OUTPUT_FLAG(struct deployment_options, output),
    { "hide-secret", FLAG_BOOL, FIELD(hide_secrets), "leave Secrets out of what --dry-run prints" },
    { .type = FLAG_GROUP, .offset = FIELD(chart), .group = chart_flags },
    { .type = FLAG_GROUP, .offset = FIELD(release), .group = deploy_flags },
    { 0 },
};

const struct flag upgrading_flags[] = {
    { "install", FLAG_BOOL, FIELD(install), "install the release if it does not exist", 'i' },
    { .type = FLAG_GROUP, .offset = FIELD(reuse), .group = reuse_flags },
    { "recreate-pods", FLAG_UNSUPPORTED, .help = "use `kubectl rollout restart` afterwards" },
    CLEANUP_ON_FAIL_FLAG(struct deployment_options, release),
    HISTORY_MAX_FLAG(struct deployment_options, release),
    FLAGS_ABOUT(TOPIC_APPLYING),
    SERVER_SIDE_FLAG(struct deployment_options, release, NULL),
    { .type = FLAG_GROUP, .group = deployment_flags },
    { 0 },
};

int deployment_run(struct operation *out, struct session *session, enum deploy_intent intent, struct error **error)
{
    struct invocation *invocation = session->invocation;
    struct deployment_options *options = invocation->options;
    const struct operation_options *operation = &options->release.operation;
    struct chart_input input;
    *out = (struct operation){ 0 };
    if (release_options_finish(&options->release, invocation, error) < 0)
        return -1;
    if (options->hide_secrets && operation->dry_run == DRY_RUN_NONE)
        return error_set_code(error, ERROR_USAGE, "--hide-secret needs --dry-run");
    options->chart.hides_downloads = options->release.report.progress == PROGRESS_NONE;
    if (chart_input_read(&input, invocation, &options->chart, &options->names, error) < 0)
        return -1;

    if (intent == DEPLOY_INSTALL && operation->dry_run == DRY_RUN_CLIENT)
        session->cluster.namespace = kube_namespace(session->arena, &invocation->global->kube);
    else if (session_connect(session, error) < 0)
        return -1;

    *out = (struct operation){ session->arena, &session->cluster, session->reporter, operation,
                               input.render.release_name };
    enum values_reuse reuse = reuse_chosen(&options->reuse);
    struct deploy_request deployment = { intent, options->replace, { input.chart, input.values, input.render, reuse } };
    if (operation_deploy(out, &deployment, error) == 0)
        return 0;
    if (error_is(*error, ERROR_INTERRUPTED) && options->output == OUTPUT_TABLE) {
        session_end_report(session, *error);
        print_format("Release %s has been cancelled.\n", out->name);
    }
    return -1;
}

static void hide_secrets(struct revision *revision, struct arena *arena)
{
    revision->manifest = omit_secrets(arena, revision->manifest);
    vector_each(hook, &revision->hooks)
        hook->definition.contents = omit_secrets(arena, hook->definition.contents);
}

int deployment_print(const struct operation *operation, const struct session *session, struct error **error)
{
    const struct deployment_options *options = session->options;
    bool debug = session->invocation->global->debug;
    struct summary_parts parts = {
        .values = debug,
        .manifest = debug || operation->options->dry_run != DRY_RUN_NONE,
        .no_notes = options->release.hide_notes,
        .color = session_uses_color(session),
    };
    if (options->hide_secrets)
        hide_secrets(operation->revision, session->arena);
    return summary_print(operation->revision, options->output, &parts, session->arena, error);
}
