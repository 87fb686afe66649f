/* failure.h: puts a wait that went wrong into words. Private to the waiter. */
#pragma once

#include "wait/entry.h"

/* Sets the error for an entry that has failed, and marks it reported. A timeout speaks for all that have timed out.
 * May turn the loop for a moment, to fetch the last lines of a log. */
int failure_report(struct entry *entry, struct error **error);

/* Sets the error for a wait that a signal has cut short. */
int failure_report_interruption(const struct waiter *waiter, struct error **error);
