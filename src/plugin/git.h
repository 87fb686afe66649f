/* git.h: gets and updates a plugin's checkout, by running git. */
#pragma once

#include "base/error.h"

/* Clones into `folder`, history and tags included, since install hooks ask git which release to download. `version` is
 * a tag, branch or commit, or else a range, of which the highest tag is taken. NULL gives the default branch. */
int git_clone(const char *folder, const char *url, const char *version, struct error **error);

/* Moves a branch forward. A checkout of a tag or commit stays where it is. Refuses one that has been edited. */
int git_update(const char *folder, struct error **error);
