/* managed.h: what an object's managedFields say about Helm's two field managers, which are both called "helm": one
 * for server-side applies, one for every other write. Pure. */
#pragma once

#include "value/object.h"

/* The managedFields that `live` would have if the fields which Helm wrote client-side had been applied server-side,
 * so that an apply can remove them. NULL if nothing would change. The caller owns the result. */
json_object *managed_migrate(json_object *live);

/* The set of fields that the applies own, or NULL. It points into `live`. */
json_object *managed_applied_fields(json_object *live);

/* Whether either has spec.replicas; and takes that from both in a list of managedFields, so that no apply removes it.
 */
bool managed_owns_replicas(json_object *live);
void managed_disown_replicas(json_object *entries);

/* Whether applying `desired` provably changes nothing: `live` holds all its values, and Helm's applies own exactly its
 * fields. False when that cannot be told without the kind's schema. */
bool managed_is_settled(json_object *live, json_object *desired);
