/* saved.h: a plan as `plan --out` keeps it for `apply`: the rendered revision, the options, and what was assumed.
 * The graph is built again from these, so its inner form stays free to change. Pure. */
#pragma once

#include "release/saved/assumptions.h"

struct saved_plan {
    struct revision revision; /* of its run, only `operation`, `inputs`, `post_render` and `subcharts` */
    struct chart_files crds;
    struct operation_options options; /* those of an install or upgrade, without `lease_duration` */
    bool in_config_maps;              /* where the release's records are */
    struct assumptions assumed;

    /* For masking. No value is kept that the revision does not hold anyway. */
    struct strings secrets_read;  /* by `lookup`: see render/render.h */
    struct strings secret_values; /* what the mask hides in the revision's texts */
};

/* Adds the whole file, encrypted unless `key` is NULL. */
int saved_plan_write(struct buffer *out, const struct saved_plan *plan, const char *key, struct error **error);

/* The plan lives in `arena`, and may point into `file`. */
int saved_plan_read(struct saved_plan *out, struct arena *arena, struct text file, const char *key,
                    struct error **error);
