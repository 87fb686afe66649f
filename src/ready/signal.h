/* signal.h: the things in a custom resource's status that speak of readiness, each read on its own. */
#pragma once

#include "ready/ready.h"

/* How much of the object a signal speaks for, from the least to the most. */
enum signal_scope {
    SCOPE_PART, /* something that it is made of or attached to, which has a status of its own */
    SCOPE_DETAIL,  /* one side of it: DatabaseReady, a count of replicas, an error message */
    SCOPE_SUMMARY, /* all of it: a phase, Available, Degraded */
    SCOPE_READY,   /* the Ready condition, which by convention sums up the others */
};

struct signal {
    enum signal_scope scope;
    int64_t since;                /* in seconds since 1970; 0 if it does not say */
    struct ready_verdict verdict; /* Current, InProgress or Failed */
};

struct signals {
    struct signal *items;
    size_t count, capacity;
};

/* They live in `arena`. Only so many are read, however large the status. */
struct signals signals_read(struct arena *arena, json_object *object);
