#include "cli/session.h"

#include "cli/options/global_options.h"
#include "cli/output/print.h"

#include <unistd.h>

static void warn(void *context, const char *message)
{
    struct session *session = context;
    cleanup_buffer struct buffer masked = { 0 };
    mask_apply(&masked, session->mask, text_of(message));
    if (session->reporter)
        reporter_say(session->reporter, EVENT_WARNING, "%s", buffer_string(&masked));
    else
        print_warning("%s", buffer_string(&masked));
}

int session_run(struct invocation *invocation, const struct report_options *report, session_body *body,
                struct error **error)
{
    cleanup_loop struct loop *loop = loop_new();
    struct session session = {
        .arena = invocation->arena,
        .loop = loop,
        .warnings = { warn, &session },
        .invocation = invocation,
        .options = invocation->options,
    };
    if (report && reporter_open(&session.reporter, loop, report, invocation, error) < 0)
        return -1;

    int result = body(&session, error);
    session_end_report(&session, error ? *error : NULL);
    cluster_close(&session.cluster);
    return result;
}

int session_connect(struct session *session, struct error **error)
{
    const struct global_options *global = session->invocation->global;
    return cluster_open(&session->cluster, session->arena, session->loop, &global->kube, global->driver,
                        &session->warnings, error);
}

void session_end_report(struct session *session, const struct error *error)
{
    if (session->reporter)
        reporter_close(steal_pointer(&session->reporter), error);
}

bool session_uses_color(const struct session *session)
{
    return global_options_use_color(session->invocation->global, STDOUT_FILENO);
}
