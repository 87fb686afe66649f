/* targets.h: the objects that `ready` and `wait` are asked about, and the table of their verdicts. */
#pragma once

#include "cli/options/wait_options.h"
#include "cli/output/print.h"
#include "cli/session.h"
#include "release/objects/locate.h"
#include "wait/waiter.h"

struct target {
    struct resource *resource;
    const char *error; /* why it could not be fetched, or NULL */
    bool unserved;     /* that is because the cluster has no such kind */
    struct ready_verdict verdict;
    const struct awaited *awaited; /* private */
};

/* All of it lives in the session's arena. */
struct targets {
    struct target *items;
    size_t count, capacity;
    const char *release; /* NULL for files */
    int revision;
    struct mask *mask;             /* of the Secrets among them */
    struct waiter_options judging; /* has the rules, and that mask */
};

/* The -f flag, for a struct strings. */
#define TARGET_FILES_FLAG(type, field)                                                                                \
    {                                                                                                                 \
        "filename", FLAG_LIST, offsetof(type, field), "take the objects from a file, a folder or - (standard input)", \
            'f', .placeholder = "FILE"                                                                                \
    }

/* Reads the objects of `files` or, if there are none, of the release that is the command's operand. With `live`, which
 * a release needs, it connects the session and fetches each one. An object that cannot be fetched is no error. */
int targets_load(struct targets *out, struct session *session, const struct strings *files,
                 const struct wait_options *judging, bool live, struct error **error);

/* Hands those that could be fetched to the waiter, and later, before it is freed, takes its verdicts on them. */
void targets_await(struct targets *targets, struct waiter *waiter, enum await_goal goal, int64_t timeout);
void targets_take_verdicts(struct targets *targets);

int targets_print(const struct targets *targets, struct arena *arena, enum output_format format, struct error **error);
