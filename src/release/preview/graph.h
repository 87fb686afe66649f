/* graph.h: the graph of a plan, reduced to what a person wants to see. Pure.
 *
 * Steps that only keep the books are left out, and so are edges that others imply. Objects that come after the same
 * steps, have the same needs and are needed by the same entries are one node. */
#pragma once

#include "release/preview/preview.h"

struct graph_node {
    const struct phase *phase;
    VECTOR(const struct preview_step *) steps; /* at least one */
};

enum graph_edge_kind { EDGE_ORDER, EDGE_NEED, EDGE_FAILURE };

struct graph_edge {
    size_t from, to; /* positions of nodes; `from` is the lower */
    enum graph_edge_kind kind;
};

struct graph {
    VECTOR(struct graph_node) nodes; /* those of one phase stand together */
    VECTOR(struct graph_edge) edges;
};

/* It lives in `arena`, and borrows from the preview. */
struct graph graph_make(struct arena *arena, const struct preview *preview);
