/* download_meter.h: shows downloads on standard error. A quick one gets a line when it is done. A slow one also shows
 * how far it is: in place on a terminal, and now and then in a log. */
#pragma once

#include "source/client.h"

struct download_meter *download_meter_new(struct arena *arena);

/* For source_client.show_progress, with the meter as its context. */
void download_meter_show(const struct download_progress *progress, void *context);
