/* compare.h: compares an object as it was written with one as the server holds it. Pure. */
#pragma once

#include "value/object.h"

/* As JSON sees them: 1 and 1.0 are the same. */
bool compare_equal(json_object *a, json_object *b);

/* The same, but a field that is blank counts as one that is absent. */
bool compare_alike(json_object *a, json_object *b);

/* Whether `whole` has every value of `part` in the same place. Its maps may have more keys, as after defaulting, and
 * may lack a key whose value is null or an empty map or list, since the server does not store those. Its lists must
 * have the same length and order. */
bool compare_holds(json_object *whole, json_object *part);

/* Null, or a map or list with nothing in it. */
bool compare_is_empty(json_object *value);
/* The same, or false, 0 or "": what the server leaves out of most fields. */
bool compare_is_blank(json_object *value);
