/* string_data.h: a Secret's stringData, which the server moves into data and then forgets. So nothing that compares a
 * manifest with the live object, the server's own apply included, sees what became of its keys. Pure. */
#pragma once

#include "kube/sides.h"

/* Moves stringData into data, as the server would. Any other object, and a Secret that the server would refuse, is left
 * as it is. */
void string_data_fold(json_object *object);

/* The keys that `previous` had in stringData, that `desired` has nowhere and that `live` still has: a map of each to
 * null, which the caller owns. NULL if there are none. */
json_object *string_data_leftovers(struct sides secret);

/* A Secret with the stringData that Helm's applies still own in `live`, which the caller owns; NULL if they own none.
 * It stands in for a manifest that is on record no more. */
json_object *string_data_last_applied(json_object *live);

/* A copy of `live` that has the stringData of `desired`, if its data says the same. Otherwise another reference. */
json_object *string_data_restored(json_object *live, json_object *desired);
