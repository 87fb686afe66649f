/* locate.h: finds resources in the cluster: the address of each, and what is there now. */
#pragma once

#include "release/objects/definitions.h"
#include "release/store/cluster.h"

enum mapping {
    MAP_STRICT,  /* a kind that is neither served nor defined is an error */
    MAP_LENIENT, /* it is left without a type */
    MAP_STORED,  /* the same, but any served version will do, since a stored manifest may be older than the cluster */
};

/* Gives each resource its address. One without a namespace goes in the cluster's. `definitions` may be NULL. */
int resources_map(const struct resources *resources, struct arena *arena, struct cluster *cluster,
                  const struct definitions *definitions, enum mapping mapping, struct error **error);

/* Reads `live` for them all, together. `expected` says whether most of them probably exist.
 * ERROR_FORBIDDEN means that nothing worse befell any of them. */
int resources_fetch(const struct resources *resources, struct cluster *cluster, bool expected, struct error **error);
