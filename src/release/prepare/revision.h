/* revision.h: turns a chart and values into the revision that an install or upgrade will store.
 * Private to the operations. */
#pragma once

#include "release/operation.h"

/* A digest of all that the user asked to be deployed, by which a rerun is known. Take it before the chart changes. */
int revision_digest(const char **out, struct arena *arena, const struct deploy_request *deployment,
                    struct error **error);

/* The user's values, after reusing those of `base` as the deployment asks, and the chart resolved for them.
 * `base` is NULL for an install. */
int revision_values(struct map **out, struct operation *operation, const struct deploy_request *deployment,
                    const struct revision *base, struct error **error);

/* Fills in the chart, values, manifest, hooks and notes of operation->release. Templates see the kinds in
 * `definitions` as served, as they would under Helm, which installs crds/ before it renders. */
int revision_render(struct operation *operation, const struct deploy_request *deployment, struct map *values,
                    const struct definitions *definitions, struct error **error);

/* The labels of `last`, which may be NULL, under the user's. The value "null" removes one. */
int revision_labels(struct map **out, const struct operation *operation, const struct revision *last,
                    struct error **error);
