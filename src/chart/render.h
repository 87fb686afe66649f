/* render.h: chart + values -> manifest, hooks and notes. What needs a network arrives as a callback. */
#pragma once

#include "chart/manifest.h"
#include "chart/values.h"

/* The `lookup` function. An empty `name` asks for a list, and an object that does not exist is an empty map.
 * With a NULL `find`, every lookup gives an empty map. */
struct render_lookup {
    int (*find)(struct value *out, struct arena *arena, const char *api_version, const char *kind,
                const char *namespace, const char *name, void *context, struct error **error);
    void *context;
};

/* .Capabilities */
struct render_capabilities {
    const char *kube_version;    /* such as "v1.34.3"; NULL for Helm's default */
    const char *major, *minor;   /* as a server reports them; NULL to take them from kube_version */
    struct strings api_versions; /* "group/version" and "group/version/Kind" */
    bool from_cluster;           /* api_versions is the whole list, not an addition to Helm's default one */
};

struct render_options {
    const char *release_name, *namespace;
    int revision;
    bool is_upgrade;
    struct render_capabilities capabilities;
    struct render_lookup lookup;
    struct chart_fetcher fetcher; /* for a schema's remote $ref */
    struct warnings warnings;
    struct strings post_renderer;      /* an executable and its arguments; empty for none */
    struct strings plugin_environment; /* if it is a plugin, its variables as NAME=VALUE */
    bool skip_schema_validation, subchart_notes, enable_dns, include_crds;
    bool is_lint; /* `required` and `fail` only warn */
};

struct rendering {
    struct text manifest;                /* as the release record stores it */
    struct manifest_documents documents; /* the manifest's, without their "# Source:" lines */
    struct manifest_hooks hooks;         /* in stored order */
    struct text notes;
    struct text before_post_render; /* what the post-renderer was given, if there is one */
    struct text invalid_yaml;       /* after a failure: all that the templates wrote, if the fault is in that */
};

/* Coalesces `values`, checks them and the chart's kubeVersion, and renders. The result lives in `arena`; the chart
 * and `values` are left as they were. The chart has been through chart_resolve_dependencies(). */
int chart_render(struct rendering *out, struct arena *arena, const struct chart *chart, struct map *values,
                 const struct render_options *options, struct error **error);

/* One step of that: checks coalesced values against the schemas of the chart and its subcharts. */
int chart_check_schemas(const struct chart *chart, struct map *values, const struct render_options *options,
                        struct error **error);
/* The last step: makes a rendering of the files that the templates wrote, which it uses up. */
int chart_assemble(struct rendering *out, struct arena *arena, const struct chart *chart,
                   struct manifest_documents files, const struct render_options *options, struct error **error);
