/* stock_hooks.h: the ready-made hooks in hooks/, which are built into the program. */
#pragma once

#include "base/vector.h"
#include "chart/values.h"

/* Gives a list of maps with a name, events and a description, in the order that the hooks run. */
int stock_hooks_list(struct list **out, struct arena *arena, struct error **error);

struct hook_request {
    const char *name, *folder;
    struct strings needs;                /* for hookrun/needs: each is an entry, or several with commas between */
    const struct chart_fetcher *fetcher; /* gets what the schema refers to */
    const struct warnings *warnings;
};

struct added_hook {
    struct text key;      /* of its values */
    struct strings paths; /* the files that were written */
};

/* Adds the hook's template and values to the chart in the folder, and lets its schema accept them. Refuses to replace
 * anything of the chart's. A failure changes nothing. */
int stock_hooks_add(struct added_hook *out, struct arena *arena, const struct hook_request *request,
                    struct error **error);
