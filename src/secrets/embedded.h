/* embedded.h: finds the credentials inside a longer value, which a program may well print on their own. Pure, and
 * private to secrets/. */
#pragma once

#include "base/vector.h"

struct credentials {
    struct text *items;
    size_t count, capacity;
};

/* Adds the passwords and tokens of the URLs, connection strings, docker configs and other settings in `value`, as they
 * are written and as they are meant. They live in `arena`, or point into `value`. */
void embedded_find(struct credentials *out, struct arena *arena, struct text value);
