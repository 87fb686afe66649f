/* library.h: the functions that Helm adds to Go's template language, from Sprig and its own. */
#pragma once

#include "template/function.h"

/* One table for each family. Each ends with a zeroed row, and the list with NULL. */
extern const struct template_function *const template_library[];
