/* moment.h: when an object was last written, by the API server's own reckoning. */
#pragma once

#include "value/object.h"

/* The server notes times in whole seconds. Within one, resource versions tell the order: Kubernetes promises that only
 * for one kind, but it holds for all that share an etcd. A zeroed one is before all others. */
struct moment {
    int64_t seconds; /* since 1970 */
    int64_t version;
};

struct moment moment_of(json_object *object);

/* The time of one entry of managedFields; 0 if it has none. */
int64_t moment_of_entry(json_object *entry);
