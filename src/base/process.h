/* process.h: reads our environment, and runs another program to its end, with no shell in between. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/pipe.h"
#include "base/vector.h"

/* NULL if the variable is unset or empty. */
const char *environment_get(const char *name);

struct process {
    struct strings arguments;   /* the first is the program, looked up in PATH unless it has a slash */
    struct strings environment; /* NAME=VALUE, on top of ours */
    struct text input;
    bool inherit_input;  /* give it our standard input instead of `input` */
    bool inherit_output; /* give it our standard output, so that nothing is captured */
    size_t output_limit; /* 0 for 1 GiB */
    int64_t timeout;     /* in milliseconds, after which it is killed; 0 for none */
    /* If set, this bell ends it, and a signal that is caught does not: it may be needed for cleaning up. */
    const struct pipe *dismissal;
};

/* Adds its standard output to *output, even when it fails; its standard error is ours. Any exit status but 0 is an
 * error, and a program that does not exist is ERROR_NOT_FOUND. Safe to call from any thread.
 *
 * SIGINT or SIGTERM ends it and what it has started, with ERROR_INTERRUPTED. */
int process_run(struct buffer *output, const struct process *process, struct error **error);

/* Becomes the program, with our three streams and its arguments and environment. Returns only if that fails. */
int process_replace(const struct process *process, struct error **error);
