/* mask.h: hides the values of a release's own Secrets wherever they turn up in other text. */
#pragma once

#include "value/object.h"

/* Shorter values, such as "true" or "5432", are not hidden: that would shred a log and so give them away. */
#define MASK_MIN_LENGTH 6
#define MASK_REPLACEMENT "***"

struct mask *mask_new(struct arena *arena);

/* Learns the values in a Secret's data and stringData: each as it is, line by line, on one line, in base64,
 * percent-encoded and escaped. Any other object is ignored. */
void mask_add_secret(struct mask *mask, json_object *object);

/* Adds `text` to *out with each value replaced. A NULL mask hides nothing. */
void mask_apply(struct buffer *out, const struct mask *mask, struct text text);

/* The same for the message of *error, in place. Gives -1, to be returned. */
int mask_error(struct error **error, const struct mask *mask);

/* The same for a text that was cut short. A value that it was cut in is left out. */
void mask_apply_cut(struct buffer *out, const struct mask *mask, struct text text);

/* The same for a text that will go on. It leaves out an end that may hold the start of a value, and returns how much
 * of `text` it has dealt with. */
size_t mask_apply_start(struct buffer *out, const struct mask *mask, struct text text);
