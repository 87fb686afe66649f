/* json_items.h: cuts the items out of a Kubernetes list as its JSON arrives, so that the whole is never held.
 * It only finds where each starts and ends. Whoever reads the parts finds what is wrong with them. */
#pragma once

#include "base/buffer.h"

/* Set the first two fields and zero the rest. */
struct json_items {
    void (*item)(struct text json, void *context); /* for each map in the array `items` of the outermost map */
    void *context;
    struct buffer envelope; /* all else: at the end, a list with no items */

    /* private */
    struct buffer unfinished;
    size_t depth;
    bool in_items, in_string, after_backslash;
};

void json_items_add(struct json_items *items, struct text bytes);

/* Frees what it holds, and makes it ready for another list. */
void json_items_reset(struct json_items *items);
