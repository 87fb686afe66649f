/* parser.h: source text to syntax trees. */
#pragma once

#include "base/table.h"
#include "template/syntax.h"

/* At most how much memory the tree takes for each byte of source. */
#define PARSE_BYTES_PER_BYTE 48

/* All that one source text defines. */
struct parsed_file {
    const struct definition *main;        /* the text outside any "define" */
    const struct definition *definitions; /* `main` too; linked, in no order, and never two of one name */
    struct table by_name;
};

/* `functions` maps names to struct template_function. `name` and `source` are borrowed by the result, which lives in
 * `arena`. Errors are in Go's form: "template: NAME:LINE: message". */
int parse_file(struct parsed_file *out, struct arena *arena, const struct table *functions, const char *name,
               struct text source, struct error **error);
