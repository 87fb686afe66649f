/* mask.h: hides the values of a release's own Secrets wherever they turn up in other text. */
#pragma once

#include "value/object.h"

struct mask *mask_new(struct arena *arena);

/* Learns the values in a Secret's data and stringData. Any other object is ignored. */
void mask_add_secret(struct mask *mask, json_object *object);

/* Adds `text` to *out with each value replaced. A NULL mask hides nothing. */
void mask_apply(struct buffer *out, const struct mask *mask, struct text text);
