/* preview_print.h: prints what `hookrun plan` has found, for a person or as data. */
#pragma once

#include "cli/output/print.h"
#include "release/operation/operation.h"
#include "release/preview/preview.h"

int preview_print(const struct preview *preview, enum output_format format, bool color, struct error **error);

/* Lists the steps of a dry run on standard error. */
void preview_print_steps(const struct operation *operation);
