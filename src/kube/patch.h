/* patch.h: the patches of a client-side apply. Pure.
 *
 * Each removes what `previous` had and `desired` lacks, and sets what `desired` has and `live` lacks or has otherwise.
 * What others added to `live` stays. The caller owns the patch, which is NULL when there is nothing to change. */
#pragma once

#include "kube/schema.h"
#include "value/object.h"

/* A JSON merge patch, in which lists are replaced whole. With `previous` for `live`, it is a two-way patch. */
json_object *patch_merge(json_object *previous, json_object *desired, json_object *live);

/* A strategic merge patch. `schema` says how each list merges, and may be NULL unless patch_needs_schema(). */
int patch_strategic(json_object **out, json_object *previous, json_object *desired, json_object *live,
                    const struct kube_schema *schema, struct error **error);

/* False if every schema would give the same patch. */
bool patch_needs_schema(json_object *desired, json_object *live);

/* For a version `other` that may or may not have been written after `previous`, which may be NULL. The caller owns the
 * results, which share parts with the arguments.
 *
 * patch_unite() gives a `previous` for a patch that removes what either wrote. It leaves out a value of `other` that
 * `live` has otherwise, which is likely the default of a field that the server refused to change. Without `schema`,
 * items of lists are left out too.
 * patch_overlay() gives a `live` for a two-way patch: `previous`, but with the live value wherever the two differ. */
json_object *patch_unite(json_object *previous, json_object *other, json_object *live,
                         const struct kube_schema *schema);
json_object *patch_overlay(json_object *previous, json_object *other, json_object *live);

/* Of the items of a merged list that have one key, leaves only the last. */
void patch_drop_twins(json_object *field, const struct kube_schema *schema);
