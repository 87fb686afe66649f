/* definitions.h: the kinds that CRDs define, so that their instances can be addressed before the server knows of them.
 * Pure. */
#pragma once

#include "base/table.h"
#include "release/objects/resource.h"

/* A zeroed one is empty. */
struct definitions {
    struct table types;          /* by "group/version/Kind" */
    struct strings api_versions; /* as .Capabilities lists them */
};

/* Adds those of the CRDs among `resources`. */
void definitions_add(struct definitions *definitions, struct arena *arena, const struct resources *resources);
const struct kube_type *definitions_find(const struct definitions *definitions, const char *api_version,
                                         const char *kind);
