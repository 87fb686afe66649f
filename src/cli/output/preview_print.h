/* preview_print.h: prints what `hookrun plan` has found, for a person or as data. */
#pragma once

#include "cli/output/print.h"
#include "release/operation/operation.h"
#include "release/preview/preview.h"

enum preview_format {
    PREVIEW_AS_TEXT = OUTPUT_TABLE,
    PREVIEW_AS_JSON = OUTPUT_JSON,
    PREVIEW_AS_YAML = OUTPUT_YAML,
    PREVIEW_AS_MARKDOWN,
    PREVIEW_AS_DOT,
    PREVIEW_AS_MERMAID,
};
extern const char *const preview_formats[];

/* `warnings` have been masked. */
int preview_print(const struct preview *preview, const struct strings *warnings, enum preview_format format, bool color,
                  struct error **error);

/* Lists the steps of a dry run on standard error. */
void preview_print_steps(const struct operation *operation);
