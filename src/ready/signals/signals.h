/* signals.h: the things in a custom resource's status that speak of readiness, each read on its own. */
#pragma once

#include "ready/ready.h"

/* How much of the object a signal speaks for, from the least to the most. */
enum signal_scope {
    SCOPE_HINT,      /* bad news that may be old or beside the point: lastError, a message, the last backup */
    SCOPE_DETAIL,    /* one side or part of it: DatabaseReady, the phase of a member */
    SCOPE_WHOLE,     /* all of it: a phase, Deployed, Degraded, its count of replicas */
    SCOPE_AVAILABLE, /* a condition or phase such as Available, which sums up the details */
    SCOPE_READY,     /* the Ready condition, which by convention sums up everything */
};

/* When a signal was given. */
enum signal_tense {
    TENSE_RECORDED, /* at its `since`, and it may have been left there as history */
    TENSE_STANDING, /* at its `since`, and it would be gone if it no longer held */
    TENSE_PRESENT,  /* on the controller's latest pass, and so no earlier than any other */
};

struct signal {
    enum signal_scope scope;
    enum signal_tense tense;
    int64_t since;                /* in seconds since 1970; 0 if it does not say */
    bool is_activity;             /* work under way, such as Updating, as against something that is lacking */
    struct ready_verdict verdict; /* Current, InProgress or Failed */
};

struct signals {
    struct signal *items;
    size_t count, capacity;
    int64_t latest_success; /* when a signal of the whole last turned Current; 0 if none says */
};

/* They live in `arena`. */
struct signals signals_read(struct arena *arena, const struct ready_input *input);
