/* toml.h: TOML in and out, as Helm's fromToml and toToml read and write it. */
#pragma once

#include "value/value.h"

int toml_read(struct map **out, struct arena *arena, struct text text, struct error **error);
int toml_write(struct buffer *out, struct value value, struct error **error);
