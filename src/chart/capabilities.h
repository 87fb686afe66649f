/* capabilities.h: .Capabilities, from a cluster's answers or from what Helm assumes without one. */
#pragma once

#include "chart/render.h"

#define HELM_VERSION "v4.2.0"

/* .Capabilities.HelmVersion, with this version in it. Every field is a C string. */
struct value capabilities_build_info(struct arena *arena, const char *version);

/* A Kubernetes version such as 1.34 or v1.34.3-gke.1. The strings live in `arena`. */
struct kube_version {
    const char *full;    /* with a "v" in front */
    const char *numbers; /* the same, without what follows the numbers */
    const char *major, *minor;
};

/* NULL or "" gives the version that Helm assumes. */
int kube_version_parse(struct kube_version *out, struct arena *arena, const char *version, struct error **error);

/* Also refuses a Kubernetes version outside the chart's kubeVersion; `chart` may be NULL to skip that. */
int capabilities_value(struct value *out, struct arena *arena, const struct render_capabilities *capabilities,
                       const struct chart *chart, struct error **error);
