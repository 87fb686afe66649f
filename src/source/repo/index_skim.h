/* index_skim.h: finds the charts in an index without parsing it. An index runs to tens of megabytes, of which a command
 * needs one chart's entries. Programs write it in a regular layout, in which those can be cut out for the real parser.
 * Private to index.c. */
#pragma once

#include "base/buffer.h"

#include <stdio.h>

struct skim_visitor {
    /* Returns whether it wants the chart's entries. */
    bool (*chart)(struct text name, void *context);
    /* Gets some of them, as the text of a list. Returns false if it cannot read that. */
    bool (*entries)(struct text list, bool is_json, void *context);
    void *context;
};

/* Reads from the start of the file, and adds all but its entries to *rest, as YAML. False at the first thing that is
 * irregular: the full parser must then decide. */
bool index_skim(struct buffer *rest, FILE *file, const struct skim_visitor *visitor);
