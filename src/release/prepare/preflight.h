/* preflight.h: refuses, before anything is written, a plan that is bound to fail. Private to the operations. */
#pragma once

#include "release/operation.h"

/* Checks operation->plan: its readiness annotations, the size of its record, and, unless the user skips preflight,
 * that each hook's kind and all that its pods need will exist by the time it runs. */
int preflight_check(struct operation *operation, struct error **error);

/* Refuses a record that the API server would refuse, naming what takes the most room. */
int preflight_check_size(const struct revision *revision, struct error **error);
