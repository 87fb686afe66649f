/* crds.h: the files under a chart's crds/ folders. Private to the operations. */
#pragma once

#include "release/operation/operation.h"

/* Reads operation->crd_files and their live objects. Where the operation is to apply them, they go in input.crds and
 * their kinds in *definitions; on an upgrade that is not, those that differ from the cluster's get a warning. */
int crds_survey(struct definitions *definitions, struct operation *operation, struct error **error);
