/* wait_options.h: the flags that say how objects are judged, and how soon trouble ends a wait. */
#pragma once

#include "cli/options/flag.h"
#include "wait/waiter.h"

struct wait_options {
    int64_t stuck_timeout;
    bool fail_fast;
    struct strings rule_files;
};

/* --stuck-timeout, --fail-fast and --ready-rules, as a FLAG_GROUP. */
extern const struct flag wait_flags[];

/* --ready-rules alone, for a struct strings. */
#define READY_RULES_FLAG(type, field)                                                                      \
    {                                                                                                      \
        "ready-rules", FLAG_LIST, offsetof(type, field), "a file of readiness rules for custom resources", \
            .placeholder = "FILE"                                                                          \
    }

/* Sets the rules, `stuck_timeout` and `fail_fast`, and leaves the rest alone. The rules live in `arena`.
 * Fails if a rules file cannot be read or does not compile. */
int wait_options_load(struct waiter_options *out, struct arena *arena, const struct wait_options *options,
                      struct error **error);
