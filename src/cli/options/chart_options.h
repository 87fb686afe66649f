/* chart_options.h: what the commands that take a chart share: their flags, and the way from operands to a chart. */
#pragma once

#include "chart/render.h"
#include "cli/options/source_options.h"
#include "release/render/render.h"

/* -f and the --set flags. A FLAG_GROUP for a struct values_sources. */
extern const struct flag values_flags[];

struct reuse_options {
    bool reset, reuse, reset_then_reuse;
};

/* What becomes of the earlier revision's values. A FLAG_GROUP for a struct reuse_options. */
extern const struct flag reuse_flags[];
/* As in Helm, the first of them that is set counts. */
enum values_reuse reuse_chosen(const struct reuse_options *options);

struct chart_options {
    struct values_sources values;
    struct fetch_options fetch;
    const char *post_renderer;
    struct strings post_renderer_arguments;
    bool skip_schema_validation, subchart_notes, enable_dns, dependency_update;
    bool hides_downloads; /* has no flag */
};

/* A FLAG_GROUP for a struct chart_options. It includes values_flags and fetch_flags. */
extern const struct flag chart_flags[];

/* Where a release gets its name when the operands give none. Without any of these it is the chart's. */
struct name_options {
    const char *template;
    const char *fallback; /* has no flag */
    bool generate;
};

/* -g and --name-template. A FLAG_GROUP for a struct name_options. */
extern const struct flag name_flags[];

/* All of it lives in the invocation's arena. */
struct chart_input {
    struct chart *chart; /* installable; its dependencies are not yet resolved */
    struct map *values;  /* the user's */
    /* Has the release's name, the warnings, the fetcher and all that chart_flags decide. The caller adds the namespace,
     * the revision, the capabilities and the lookup. */
    struct render_options render;
};

/* Reads the operands `[NAME] CHART` and the user's values. `names` may be NULL. */
int chart_input_read(struct chart_input *out, const struct invocation *invocation, const struct chart_options *options,
                     const struct name_options *names, struct error **error);

/* Loads the chart that a CHART operand names, from here or afar, be it installable or not. */
int chart_open(struct chart **out, const struct source_client *client, const char *reference,
               const struct fetch_options *options, struct error **error);

/* Reads what values_flags name, from files, over HTTP and through plugins. */
int values_read_given(struct map **out, const struct invocation *invocation, const struct values_sources *sources,
                      struct error **error);

/* Gets schemas over HTTP and HTTPS. */
extern const struct chart_fetcher web_fetcher;
