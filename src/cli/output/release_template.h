/* release_template.h: formats a revision through the user's Go template, for `get all --template`. */
#pragma once

#include "release/store/record.h"

/* The template sees .Release, with the field names of Helm's Go types. `labels` may be NULL. */
int release_template_format(struct buffer *out, struct text source, const struct revision *revision, struct map *labels,
                            struct error **error);
