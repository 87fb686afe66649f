/* conceal.h: takes Secret values out of objects that are about to be shown. Pure. */
#pragma once

#include "secrets/mask.h"

/* Hides, in place, all of a Secret's values, kubectl's last-applied annotation, and whatever `mask` knows in any other
 * field. Either version of the object may be NULL. Where that would hide a change too, the two are marked "(before)"
 * and "(after)". */
void conceal_change(json_object *before, json_object *after, const struct mask *mask);

/* The same for two versions of one field, which the caller owns and which may be replaced. With `is_secret`, they are
 * among a Secret's values. */
void conceal_field_change(json_object **before, json_object **after, const struct mask *mask, bool is_secret);

/* Adds a message of the server's without the whole objects that it quotes. One that it failed to decode is quoted
 * after patching, so it has live values that no mask may know. */
void conceal_quoted_objects(struct buffer *out, struct text message);
