/* session.h: what every command that talks to a cluster sets up, and takes down when it ends. */
#pragma once

#include "cli/report/reporter.h"
#include "release/store/cluster.h"
#include "secrets/mask.h"

struct session {
    struct arena *arena; /* the invocation's */
    struct loop *loop;
    struct reporter *reporter; /* NULL for a command that reports no progress */
    struct warnings warnings;  /* through the reporter, if there is one */
    const struct mask *mask;   /* for those warnings; NULL at first */
    struct cluster cluster;    /* zeroed until session_connect() */
    struct invocation *invocation;
    const void *options; /* the invocation's */
};

typedef int session_body(struct session *session, struct error **error);

/* Runs `body` with an event loop and, if `report` is not NULL, a reporter that is told how it ended.
 * A body that has a reporter calls session_end_report() before it prints its result. */
int session_run(struct invocation *invocation, const struct report_options *report, session_body *body,
                struct error **error);

/* Opens session->cluster from the global flags. Sends nothing yet. */
int session_connect(struct session *session, struct error **error);

/* Tells the reporter that the work is over, having failed if `error` is set, and frees the terminal. */
void session_end_report(struct session *session, const struct error *error);

/* Whether the result, on standard output, may be coloured. */
bool session_uses_color(const struct session *session);
