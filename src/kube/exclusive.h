/* exclusive.h: fields of the built-in kinds that exclude each other. One that no manifest set, such as a default of the
 * server's, outlives every apply, and can so make a valid manifest fail. Pure. */
#pragma once

#include "kube/sides.h"

/* Sets to null in `desired` the fields of `live` that cannot stand beside it, and returns whether there were any.
 * Of alternatives, such as a probe's handlers, one that somebody chose in place of the manifest's goes only if the
 * manifest has changed its choice, or with `overrules`. */
bool exclusive_drop(struct sides object, bool overrules);
