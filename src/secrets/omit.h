/* omit.h: leaves Secrets out of manifests that are about to be shown. Pure. */
#pragma once

#include "base/arena.h"

/* `manifest` with Helm's "# HIDDEN" line in place of each Secret. A List that holds some is written anew without them.
 * The result lives in `arena`. */
struct text omit_secrets(struct arena *arena, struct text manifest);
