/* draft.h: the manifests that an upgrade would render, and what they would make of the live objects. Unlike the
 * upgrade's own dry run it has no opinion on locks, pending revisions or owners, so that it can always be compared.
 * Writes nothing. */
#pragma once

#include "release/diff/comparison.h"
#include "release/objects/definitions.h"
#include "release/store/cluster.h"

/* Set all but the results. The revisions are loaded. */
struct draft {
    struct arena *arena;
    struct cluster *cluster;       /* without a client, only its namespace counts */
    struct revision *last;         /* NULL for an install */
    const struct revision *reused; /* whose values fill the gaps of the user's; may be NULL */
    bool reuses_defaults;          /* its chart's too */

    /* Results. */
    struct revision revision;
    struct definitions definitions; /* of the chart's crds/ */
};

/* The chart and the values are changed in place. The namespace, the revision and what the cluster knows are added to
 * `render`. */
int draft_render(struct draft *draft, struct chart *chart, struct map *values, struct render_options render,
                 struct error **error);

/* Refuses a kind that the cluster does not serve and the chart does not define. */
int draft_check_kinds(struct draft *draft, struct error **error);

/* Adds the live objects of both revisions to one side, and to the other what the server's dry runs make of them. */
int draft_compare_live(struct comparison *comparison, struct draft *draft, bool server_side, struct error **error);
