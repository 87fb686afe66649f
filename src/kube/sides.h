/* sides.h: the same field in three versions of an object, and a walk to the fields that a pattern names. Pure. */
#pragma once

#include "value/object.h"

/* Any may be missing. */
struct sides {
    json_object *previous, *desired, *live;
};

/* Of maps: by a key, and by a path. */
struct sides sides_member(struct sides map, const char *key);
struct sides sides_get(struct sides map, const char *path);

/* Calls `visit` for each place that `pattern` names and at which `desired` and `live` both have a map. A pattern is a
 * path, in which "a|b" is either member, "ports[port]" each item of a list whose items are told apart by their `port`,
 * and "POD" at the start the spec of the pods that the object makes or is. */
typedef void sides_visitor(struct sides map, const void *context);
void sides_visit(struct sides object, const char *pattern, sides_visitor *visit, const void *context);
