/* envelope.h: what is around a saved plan in its file: the format's number, a checksum, and encryption. Pure.
 * hookrun-apply(1) describes the bytes. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#define PLAN_KEY_VARIABLE "HOOKRUN_PLAN_KEY"

/* Adds the whole file. With a NULL `key` it is not encrypted. */
int envelope_seal(struct buffer *out, struct text contents, const char *key, struct error **error);

/* With a key, a file that is not encrypted is refused, since anyone could have made it. The contents are in `file` or
 * in `arena`. */
int envelope_open(struct text *contents, struct arena *arena, struct text file, const char *key, struct error **error);
