/* starter.h: writes a new chart from the one in templates/, which is built into the program, or from a user's. */
#pragma once

#include "base/error.h"

/* The chart is named after the last part of `path`, which must be missing or an empty folder. `starter` is the path of
 * the user's chart, or NULL. */
int starter_create(const char *path, const char *starter, const struct warnings *warnings, struct error **error);
