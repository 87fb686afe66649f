/* yaml_split.h: cuts a file into documents as Kubernetes' tools do, and Helm with values and with what it applies:
 * at each line that starts with "---", whatever YAML would make of that line. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

/* Whole lines, and all of them: white space at either end can be part of a value. */
struct yaml_document {
    struct text text;
    size_t lines_before;
};

struct yaml_documents {
    struct yaml_document *items;
    size_t count, capacity;
};

/* Adds the documents that are not blank. They point into `text`, but for a last one that lacks its newline: that is
 * given one, in `arena`. Fails, in a message that starts with `name`, if more than a comment follows a "---". */
int yaml_split(struct yaml_documents *out, struct arena *arena, struct text text, const char *name,
               struct error **error);
