/* edits.h: tells what a run's last hooks did to the release's objects, which stays, from what others did after the
 * run was cut short, which must not pass for a success. Pure. */
#pragma once

#include "release/recovery/recovery.h"

/* Whether the run, in its present round, has begun the hooks that follow the applying. */
bool edits_last_hooks_began(const struct run *run, const struct progress *progress, const struct hook_calls *hooks);

/* The resources of `target` that no longer hold their manifest, and not because of those hooks. They have their live
 * objects. `earlier` has the revisions that the target replaced. In doubt, an edit is not a hook's. */
struct resources edits_after_run(struct arena *arena, const struct situation *situation, const struct contents *target,
                                 const struct contents_list *earlier);
