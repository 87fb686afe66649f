/* difference.h: how two versions of an object differ, fit to be shown. Pure. */
#pragma once

#include "secrets/mask.h"

/* A copy, for the caller to release, without what the server keeps for itself. NULL gives NULL. */
json_object *difference_copy_without_noise(json_object *object);

/* Adds a unified diff of their YAML, without what the server keeps for itself and with Secret values hidden: nothing
 * if they are the same. Either may be NULL. */
int difference_add(struct buffer *out, json_object *before, json_object *after, const struct mask *mask,
                   struct error **error);
