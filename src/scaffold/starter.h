/* starter.h: writes a new chart from the one in templates/, which is built into the program. */
#pragma once

#include "base/error.h"

/* The chart is named after the last part of `path`, which must be missing or an empty folder. */
int starter_create(const char *path, struct error **error);
