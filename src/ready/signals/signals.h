/* signals.h: the things in a custom resource's status that speak of readiness, each read on its own. */
#pragma once

#include "ready/ready.h"

/* How much of the object a signal speaks for, from the least to the most. */
enum signal_scope {
    SCOPE_HINT,    /* bad news that may be old or beside the point: lastError, the last backup */
    SCOPE_PART,    /* DatabaseReady, the phase of a member */
    SCOPE_WHOLE,   /* a phase, Deployed, Degraded, its count of replicas */
    SCOPE_SUMMARY, /* Available, or a phase of Ready, which sum up the parts */
    SCOPE_READY,   /* the Ready condition, which by convention sums up everything */
};

struct signal {
    enum signal_scope scope;
    int64_t since;                /* when a condition turned True or failed; 0 if it does not say */
    struct ready_verdict verdict; /* Current, InProgress or Failed */
    bool is_standing;             /* it would be gone if it no longer held, however old it is */
};

struct signals {
    struct signal *items;
    size_t count, capacity;
};

/* They live in `arena`. */
struct signals signals_read(struct arena *arena, const struct ready_input *input);
