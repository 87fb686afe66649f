/* event_json.h: an event as one line of JSON, in the form that hookrun-events(5) promises. */
#pragma once

#include "cli/report/timeline.h"

/* `timeline` has taken the event in, and `item` is the one that it is about, or NULL. Some events add nothing. */
void event_add_json(struct buffer *out, const struct event *event, const struct timeline *timeline,
                    const struct timeline_item *item);
