/* redact.h: takes secrets out of the server's messages, which often quote the request. A result is `message` itself,
 * or lives in `arena`. */
#pragma once

#include "base/arena.h"

/* Hides `word` wherever it is not merely part of a longer one. */
struct text redact_word(struct arena *arena, struct text message, struct text word);

/* Hides the values in `request`, which is a Secret or a patch of one as JSON, and any whole object that is quoted. */
struct text redact_secret(struct arena *arena, struct text message, struct text request);
