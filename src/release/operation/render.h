/* render.h: turns a chart and values into the revision that an install or upgrade will store.
 * Private to the operations. */
#pragma once

#include "release/operation/operation.h"
#include "release/recovery/rerender.h"

/* A digest of all that the user asked to be deployed, by which the same request is known. */
int render_digest(const char **out, struct arena *arena, const struct render_source *source, struct error **error);

/* Fills in the chart, values, manifest, hooks and notes of operation->revision. Templates see the kinds in
 * `definitions` as served, as they would under Helm, which installs crds/ before it renders. */
int render_revision(struct operation *operation, const struct deploy_request *request,
                    const struct resolved_chart *resolved, const struct definitions *definitions, struct error **error);

/* Renders the chart as it was rendered for `stored`, and compares. */
int render_again(struct rerendering *out, struct operation *operation, const struct deploy_request *request,
                 const struct revision *stored, struct error **error);
