/* annotations.h: the annotations of our own that a chart may put on its objects. */
#pragma once

#include "base/error.h"
#include "base/text.h"

#define NEEDS_ANNOTATION "hookrun/needs"
#define ONCE_ANNOTATION "hookrun/once-per"
#define RECREATE_ANNOTATION "hookrun/recreate"
#define TIMEOUT_ANNOTATION "hookrun/timeout"
#define WAIT_ANNOTATION "hookrun/wait"

/* For a key that starts with "hookrun/" and is none of ours, the nearest that is. Otherwise NULL. */
const char *annotation_meant_by(const char *key);

/* Reads the value of a hookrun/timeout, in milliseconds. */
int annotation_read_timeout(int64_t *out, const char *value, struct error **error);
