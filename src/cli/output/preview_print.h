/* preview_print.h: prints what `hookrun plan` has found, for a person or as data. */
#pragma once

#include "cli/output/print.h"
#include "release/preview.h"

int preview_print(const struct preview *preview, enum output_format format, bool color, struct error **error);
