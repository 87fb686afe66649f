/* once.h: what each hook with hookrun/once-per last succeeded for. Pure.
 *
 * That is kept in a ledger, which each revision takes over from the one before, so it outlives both the hook's object
 * and the history. A ledger is a string of "HOOK:TEXT," entries, each part a short digest. NULL is an empty one. */
#pragma once

#include "release/objects/hook.h"
#include "release/store/progress.h"

/* Whether the hook has the annotation, and last succeeded with the same text. */
bool once_is_done(const char *ledger, const struct resource *hook);

/* The ledger after the hook has run, or may have. */
const char *once_after(struct arena *arena, const char *ledger, const struct resource *hook, bool succeeded);

/* The ledger as a revision leaves it. `before` is that of the revision before, which counts only if this one has none,
 * as after Helm. `progress` is its journal if its run did not end, and otherwise NULL. */
const char *once_left_by(struct arena *arena, const char *before, const struct contents *contents,
                         const struct progress *progress);
