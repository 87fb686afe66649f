/* archive.h: unpacks a plugin's archive. Unlike a chart's, it holds programs, so modes count and those may be large. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Writes the files of a tar archive, gzipped or not, into `folder`. If plugin.yaml is one level down, that level is
 * left out. Nothing is written unless every entry is a plain file or folder with a name that stays inside, all of
 * them together are within `limit`, and each that is not executable is within `file_limit`. */
int plugin_unpack(const char *folder, struct text archive, size_t limit, size_t file_limit, struct error **error);
