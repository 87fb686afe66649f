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

/* One entry of hookrun/needs: a subchart, or else an object. The parts that it does not give are empty. */
struct need_entry {
    struct text subchart;
    struct text namespace, kind, group, name;
};

/* Reads an entry that has no white space at its ends. The parts point into it. */
int annotation_read_need(struct need_entry *out, struct text entry, struct error **error);
