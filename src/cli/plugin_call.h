/* plugin_call.h: hands a command line that names a plugin over to that plugin. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

/* If `words` name a plugin's command, the plugin takes the place of this process, and so has our streams, our signals
 * and the last word on the exit status. Gives 0, having read no plugin if it need not, when the command is one of ours.
 * `program` is the name that we were started by. */
int plugin_call_if_named(struct arena *arena, const char *program, const struct strings *words, struct error **error);
