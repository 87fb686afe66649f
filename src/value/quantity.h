/* quantity.h: Kubernetes's amounts, such as 500m, 1.5Gi and 1e3. */
#pragma once

#include "value/object.h"

/* Reads a number or such a string. False for anything else. */
bool quantity_read(double *out, json_object *quantity);

/* As strcmp does. Both must be quantities; if one is not, neither is the smaller. */
int quantity_compare(json_object *a, json_object *b);

/* Whether the two are equal, or are one amount: the server stores 0.5 as 500m, and 1024Mi as 1Gi. */
bool quantity_alike(json_object *a, json_object *b);
