/* render.h: renders a chart for a release: with the values of the revision before, and with what the cluster knows. */
#pragma once

#include "release/objects/definitions.h"
#include "release/store/cluster.h"
#include "secrets/mask.h"

enum values_reuse {
    REUSE_IF_NONE_GIVEN,
    REUSE_NOTHING,     /* --reset-values */
    REUSE_ALL,         /* --reuse-values: the old chart's defaults too */
    REUSE_USER_VALUES, /* --reset-then-reuse-values */
};

struct render_source {
    const struct chart *chart;     /* as loaded */
    struct map *values;            /* the user's */
    struct render_options options; /* the namespace, revision, capabilities and lookup are still to be added */
    enum values_reuse reuse;
};

/* Whether the values of the revision before play a part. */
bool render_reuses_values(const struct render_source *source);

struct resolved_chart {
    struct chart *chart; /* with its dependencies resolved for the values */
    struct map *values;  /* the user's, after reusing those of the revision before */
};

/* `base` is NULL for an install. `warnings` may be NULL. */
int render_resolve(struct resolved_chart *out, struct arena *arena, const struct render_source *source,
                   const struct revision *base, const struct warnings *warnings, struct error **error);

enum lookup_mode {
    LOOKUP_NOTHING,
    LOOKUP_STRICT,  /* a kind that is neither served nor among the definitions is an error */
    LOOKUP_LENIENT, /* such a kind has no objects: it may come with a release that goes first */
};

/* What templates see of the cluster. */
struct render_view {
    struct cluster *cluster;               /* without a client, only its namespace counts */
    const struct definitions *definitions; /* kinds that count as served, since Helm installs crds/ before it renders */
    enum lookup_mode lookup;
    struct mask *mask;            /* learns the Secrets that `lookup` reads */
    struct strings *secrets_read; /* gets their "NAMESPACE/NAME", as the chart asked for them; may be NULL */
};

/* `options` has the revision's number. */
int render_release(struct rendering *out, struct arena *arena, const struct resolved_chart *resolved,
                   struct render_options options, const struct render_view *view, struct error **error);

/* Fills in the chart, values, manifest, hooks and notes. */
void render_fill_revision(struct revision *revision, struct arena *arena, const struct resolved_chart *resolved,
                          const struct rendering *rendering);

/* Has `mask` learn what the Secrets that a rendering read hold now, as far as they can be read. */
void render_recall_secrets(struct mask *mask, struct cluster *cluster, const struct strings *secrets_read);
