#include "cli/output/drift_print.h"
#include "cli/session.h"
#include "release/store/history.h"
#include "release/store/store.h"

#define EXIT_DRIFT 2

struct drift_options {
    bool exit_code;
    struct strings ignored_managers;
    int output; /* enum output_format */
};

static const struct flag drift_flags[] = {
    { "exit-code", FLAG_BOOL, offsetof(struct drift_options, exit_code), "exit with 2 if anything has drifted" },
    { "ignore-manager", FLAG_COMMA_LIST, offsetof(struct drift_options, ignored_managers),
      "leave out what this field manager changed or added" },
    OUTPUT_FLAG(struct drift_options, output),
    { 0 },
};

/* The cluster should hold the last revision that succeeded. One that failed since may have written nothing. */
static int choose_revisions(struct audit_request *request, struct session *session, struct error **error)
{
    const char *name = session->invocation->operands.items[0];
    struct revisions history = { 0 }, wanted = { 0 };
    if (store_history(&history, session->arena, &session->cluster, name, error) < 0)
        return -1;
    if (history.count == 0)
        return store_not_found(&session->cluster, name, error);

    struct revision *last = revisions_last(&history), *base = history_base(&history);
    if (last->status == STATUS_UNINSTALLED)
        return error_set(error, "release %s is uninstalled, so there is nothing to compare", name);
    base = base ? base : last;
    vector_push(session->arena, &wanted, base);
    if (last != base)
        vector_push(session->arena, &wanted, last);
    if (last->status != STATUS_DEPLOYED)
        warnings_add(&session->warnings, "revision %d is %s; comparing with revision %d", last->number,
                     revision_status_name(last->status), base->number);
    request->revision = base;
    request->later = last != base ? last : NULL;
    return store_load(&wanted, session->arena, &session->cluster, RECORD_WHOLE, error);
}

static int drift(struct session *session, struct error **error)
{
    const struct drift_options *options = session->options;
    struct audit_request request = { .ignored_managers = &options->ignored_managers, .warnings = &session->warnings };
    struct audit audit;
    if (session_connect(session, error) < 0)
        return -1;
    cluster_discovery(&session->cluster);
    if (choose_revisions(&request, session, error) < 0 ||
        audit_take(&audit, session->arena, &session->cluster, &request, error) < 0)
        return -1;
    if (options->exit_code && audit.findings.count)
        session->invocation->exit_status = EXIT_DRIFT;
    return drift_print(&audit, request.revision, options->output, session_uses_color(session), error);
}

static int drift_run(struct invocation *invocation, struct error **error)
{
    return session_run(invocation, NULL, drift, error);
}

const struct command command_drift = {
    .name = "drift",
    .summary = "show where the cluster has left a release's manifest",
    .operands = "RELEASE",
    .examples = "hookrun drift web -n shop\nhookrun drift web --exit-code -o json",
    .min_operands = 1,
    .max_operands = 1,
    .completes = OPERAND_RELEASE,
    .flags = drift_flags,
    .options_size = sizeof(struct drift_options),
    .run = drift_run,
};
