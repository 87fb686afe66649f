/* deployment.h: what install, upgrade and plan share: from the command line to a deployment, and its result. */
#pragma once

#include "cli/options/chart_options.h"
#include "cli/options/release_options.h"
#include "cli/session.h"
#include "release/operation/operation.h"

struct deployment_options {
    struct chart_options chart;
    struct name_options names;
    struct release_options release;
    int output; /* enum output_format */
    bool replace, install, hide_secrets;
    struct reuse_options reuse;
};

/* FLAG_GROUPs for a struct deployment_options: what all three take, and what upgrade and plan add to that. */
extern const struct flag deployment_flags[];
extern const struct flag upgrading_flags[];

/* Reads the chart and deploys it. The session's options are a struct deployment_options, or start with one. */
int deployment_run(struct operation *out, struct session *session, enum deploy_intent intent, struct error **error);

/* Prints the revision that was made, as -o asks. */
int deployment_print(const struct operation *operation, const struct session *session, struct error **error);
