/* options.h: the options of an install or upgrade, as a saved plan holds them. Private to saved/. */
#pragma once

#include "release/plan/options.h"
#include "value/fields.h"

/* It points into `options`. */
struct map *saved_options_write(struct arena *arena, const struct operation_options *options);

/* `fields` may be NULL. Refuses an option that it does not know, rather than run without it. */
int saved_options_read(struct operation_options *out, struct fields_reader *reader, const struct map *fields,
                       struct error **error);
