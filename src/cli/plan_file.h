/* plan_file.h: saved plans on disk, encrypted if HOOKRUN_PLAN_KEY is set. */
#pragma once

#include "release/saved/saved.h"

/* Refuses what would keep the file from being written, before any work is done. */
int plan_file_check(const char *path, struct error **error);

/* Only its owner may read the file. A failure leaves an older one whole. */
int plan_file_write(const char *path, const struct saved_plan *plan, struct error **error);

/* "-" is standard input. */
int plan_file_read(struct saved_plan *out, struct arena *arena, const char *path, struct error **error);
