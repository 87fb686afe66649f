/* embedded.h: files that are built into the program. build-aux/embed writes the tables. */
#pragma once

#include "base/text.h"

/* A table of these ends with a NULL name. */
struct embedded_file {
    const char *name;
    struct text contents;
};
