/* check.h: finds out, before the first write, whether a plan would go through. It puts each write to the server as a
 * dry run, and refuses only what is sure to fail. */
#pragma once

#include "release/plan/plan.h"
#include "release/store/cluster.h"

enum check_verdict {
    CHECK_PASSES,      /* or there was nothing to ask */
    CHECK_UNCHANGED,   /* the object is provably as it should be */
    CHECK_NOT_CHECKED, /* the plan itself first creates or frees what it depends on */
    CHECK_DOUBTFUL,    /* the server would not say, or refuses it now but a hook may mend that */
    CHECK_REFUSED,
};

/* No Secret value is in any of its texts. */
struct finding {
    enum check_verdict verdict;
    const char *message;   /* with the template, the object and the way out; NULL if it passes */
    const char *reason;    /* CHECK_NOT_CHECKED: why, in a few words */
    const char *destroys;  /* the data that the step deletes, or NULL */
    json_object *result;   /* for a preview: what the server would make of an object that exists, or NULL */
    bool is_conflict;      /* with another field manager */
    bool wants_recreation; /* it cannot be changed in place, and the user allows deleting it */
};

struct check {
    struct finding *findings; /* by the step's index */
    struct strings warnings, refusals;
    size_t conflicts;   /* how many of the refusals */
    size_t protections; /* how many of them come from --protect-data */
};

enum check_depth {
    CHECK_DATA = 1 << 0,      /* what the plan destroys */
    CHECK_ORDER = 1 << 1,     /* that each hook's kind, and all that its pods need, will exist by the time it runs */
    CHECK_WRITES = 1 << 2,    /* dry runs, and what only fits alone: quotas and ports */
    CHECK_IMMUTABLE = 1 << 3, /* dry runs only of what may be recreated, and only to learn that */
};

/* The check lives in `arena`. Refusals do not fail the call. */
int check_plan(struct check *out, struct arena *arena, struct cluster *cluster, const struct plan *plan, unsigned depth,
               struct error **error);

/* Gives all refusals as one error; 0 if there are none. */
int check_report_refusals(const struct check *check, const struct plan *plan, struct error **error);

/* Refuses a record that the API server would refuse, naming what takes the most room. */
int check_record_size(const struct revision *revision, struct error **error);
