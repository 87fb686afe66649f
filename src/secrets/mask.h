/* mask.h: hides the values of Secrets, and other credentials, wherever they turn up in other text. */
#pragma once

#include "base/vector.h"
#include "value/object.h"

/* Shorter values, such as "true" or "5432", are not hidden: that would shred a log and so give them away. */
#define MASK_MIN_LENGTH 6
#define MASK_REPLACEMENT "***"

struct mask *mask_new(struct arena *arena);
/* For one message about the values themselves. It hides short ones too, where they are not part of a longer word. */
struct mask *mask_new_strict(struct arena *arena);

/* Learns a value, and the passwords and tokens inside it if it is a URL, a docker config or other settings: each as it
 * is, line by line, on one line, in base64, percent-encoded and escaped. */
void mask_add_value(struct mask *mask, struct text value);
/* Learns those in data and stringData, whatever the object says it is: a patch does not say. */
void mask_add_data(struct mask *mask, json_object *object);
/* The same for a Secret, or the Secrets in a list. Any other object is ignored. */
void mask_add_secret(struct mask *mask, json_object *object);

/* Adds `text` to *out with each value replaced. A NULL mask hides nothing. */
void mask_apply(struct buffer *out, const struct mask *mask, struct text text);

/* Adds each part of `text` that would be replaced, unless *out has it. */
void mask_list_hidden(struct strings *out, struct arena *arena, const struct mask *mask, struct text text);

/* Replaces them in the message of *error, in place. Gives -1, to be returned. */
int mask_error(struct error **error, const struct mask *mask);

/* The same for a text that was cut short. A value that it was cut in is left out. */
void mask_apply_cut(struct buffer *out, const struct mask *mask, struct text text);

/* The same for a text that will go on. It leaves out an end that may hold the start of a value, and returns how much
 * of `text` it has dealt with. */
size_t mask_apply_start(struct buffer *out, const struct mask *mask, struct text text);
