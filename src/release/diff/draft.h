/* draft.h: the manifests that an upgrade would render, and what they would make of the live objects. Unlike the
 * upgrade's own dry run it has no opinion on locks, pending revisions or owners, so that it can always be compared.
 * Writes nothing. */
#pragma once

#include "release/diff/comparison.h"
#include "release/render/render.h"

/* Set all but the results. The revisions are loaded. */
struct draft {
    struct arena *arena;
    struct cluster *cluster;     /* without a client, only its namespace counts */
    struct revision *last;       /* NULL for an install */
    const struct revision *base; /* whose values may be reused; may be NULL */

    /* Results. */
    struct revision revision;
    struct definitions definitions; /* of the chart's crds/ */
};

/* `mask` learns the Secrets that `lookup` reads. */
int draft_render(struct draft *draft, const struct render_source *source, struct mask *mask, struct error **error);

/* Refuses a kind that the cluster does not serve and the chart does not define. */
int draft_check_kinds(struct draft *draft, struct error **error);

/* Adds the live objects of both revisions to one side, and to the other what the server's dry runs make of them. */
int draft_compare_live(struct comparison *comparison, struct draft *draft, bool server_side, struct error **error);
