/* usage.h: what an object takes of a ResourceQuota. `counted` is a key of its spec.hard, such as "requests.cpu". Pure.
 */
#pragma once

#include "kube/client.h"

/* The quantity under a key, which may have dots in it; 0 if there is none. */
double amount_at(json_object *object, const char *key);

/* Whether it is the number of objects of this type. */
bool counts_type(const struct kube_type *type, const char *counted);

/* What the server charges when it stores the object, which may be NULL. */
double usage_of(const struct kube_type *type, json_object *object, const char *counted);

/* What it charges when a controller has created the object's pods. `live` has the replicas if `object` has none. */
double usage_of_pods(json_object *object, json_object *live, const char *counted);

/* False if the pods that exist for the object may take more than usage_of_pods() says. */
bool usage_of_pods_is_known(json_object *object, const char *counted);
