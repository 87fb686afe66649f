/* defaults.h: the values that the server gives to fields of the built-in kinds. It counts them as written by whoever
 * made the request, so managedFields cannot tell them from what a person chose. Pure. */
#pragma once

#include "value/object.h"

/* Whether the server may have put `value` under `key` by itself. */
bool default_is_known(const char *key, json_object *value);
