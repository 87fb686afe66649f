/* path.h: slash-separated paths, worked on as text with the rules of Go's `path` package. Results live in `arena`, or
 * point into the path. */
#pragma once

#include "base/arena.h"

char *path_clean(struct arena *arena, struct text path);
char *path_join(struct arena *arena, const char *folder, const char *name);
char *path_folder(struct arena *arena, struct text path);
struct text path_base(struct text path);
struct text path_extension(struct text path);

/* For text that may hold NULs. */
struct text path_clean_text(struct arena *arena, struct text path);
struct text path_folder_text(struct arena *arena, struct text path);
