/* checker.h: the parts of the check. Private to it. */
#pragma once

#include "base/table.h"
#include "release/check/check.h"

struct checker {
    struct arena *arena;
    struct cluster *cluster;
    const struct plan *plan;
    struct check *check;
    struct table reviews; /* the answers to access reviews, by question */
};

static inline struct finding *finding_of(const struct checker *checker, const struct step *step)
{
    return &checker->check->findings[step->index];
}

/* Gives the step a verdict, unless it has a worse one. The message gets the step's template and object before it. */
void checker_find(struct checker *checker, const struct step *step, enum check_verdict verdict, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* Whether the step deletes an object that exists now; and whether it creates or changes one. */
bool step_deletes(const struct checker *checker, const struct step *step);
bool step_changes(const struct checker *checker, const struct step *step);

/* Why the server refuses a write, as far as that bears on who could mend it. */
enum cause {
    CAUSE_MANIFEST,  /* it would be refused on any cluster that has its kind */
    CAUSE_IMMUTABLE, /* it could be created, but the object that exists cannot be made into it */
    CAUSE_CONFLICT,  /* with another manager, or with an object that is in the way */
    CAUSE_RIGHTS,
    CAUSE_QUOTA,
    CAUSE_POLICY,  /* a webhook, an admission policy, Pod Security */
    CAUSE_MISSING, /* something that it refers to, or a port or address that is free */
};

/* refusal.c: judges the server's refusal of a step. `could_be_created` is the answer to a second dry run. */
void judge_refusal(struct checker *checker, const struct step *step, int status, const struct error *refusal,
                   bool could_be_created);
/* Refuses the step, or only warns if a hook before it may mend the cause. */
void refuse_unless_mended(struct checker *checker, const struct step *step, enum cause cause, const char *problem);

/* menders.c: a hook before `step` that has, is being given, or may have the right to mend the cause; or NULL. */
const struct step *find_mender(struct checker *checker, const struct step *step, enum cause cause);

int check_writes(struct checker *checker, bool only_immutable, struct error **error);
void check_quotas(struct checker *checker);
void check_data(struct checker *checker);
int check_order(struct checker *checker, struct error **error);
