/* checker.h: the parts of the check. Private to it. */
#pragma once

#include "base/table.h"
#include "release/check/check.h"

struct checker {
    struct arena *arena;
    struct cluster *cluster;
    const struct plan *plan;
    struct check *check;
    struct table answers; /* by question: what the server has said, so that it is asked once */
};

static inline struct finding *finding_of(const struct checker *checker, const struct step *step)
{
    return &checker->check->findings[step->index];
}

/* Gives the step a verdict, unless it has a worse one. The message gets the step's template and object before it. */
void checker_find(struct checker *checker, const struct step *step, enum check_verdict verdict, const char *format, ...)
    PRINTF_LIKE(4, 5);
void checker_put_off(struct checker *checker, const struct step *step, const char *reason);

/* The object, or without a name the list. NULL if it cannot be read, and an empty map if it does not exist. */
json_object *checker_read(struct checker *checker, struct kube_ref ref);

/* What a step does if all goes well: whether it deletes an object that exists now; whether it deletes a hook that has
 * run; and whether it creates or changes an object. */
bool step_deletes(const struct checker *checker, const struct step *step);
bool step_discards(const struct step *step);
bool step_changes(const struct checker *checker, const struct step *step);

/* Whether the user or the chart allows the step's object to be deleted and created where it cannot be changed. */
bool step_may_recreate(const struct plan *plan, const struct step *step);

/* Why the server refuses a write, as far as that bears on who could mend it. */
enum cause {
    CAUSE_MANIFEST,  /* it would be refused on any cluster that has its kind */
    CAUSE_IMMUTABLE, /* it could be created, but the object that exists cannot be made into it */
    CAUSE_CONFLICT,  /* with another manager, or with an object that is in the way */
    CAUSE_RIGHTS,
    CAUSE_QUOTA,
    CAUSE_POLICY,  /* a webhook, an admission policy, Pod Security */
    CAUSE_MISSING, /* something that it refers to */
    CAUSE_TAKEN,   /* a port or an address */
    CAUSE_UNKNOWN, /* the server gave no verdict on the object */
};

struct refusal {
    const struct step *step;
    enum cause cause;
    const char *problem; /* the server's words, shortened and masked */
};

static inline bool refusal_says(const struct refusal *refusal, const char *words)
{
    return strstr(refusal->problem, words) != NULL;
}

/* refusal.c: makes sense of the server's answer. An immutable field looks like any invalid one, and is CAUSE_MANIFEST
 * until a second dry run has shown that the object could be created. */
struct refusal refusal_read(const struct checker *checker, const struct step *step, const struct kube_reply *reply);

/* verdict.c: decides whether the real write would meet a refusal too, and says what can be done about it. */
void judge_refusal(struct checker *checker, const struct refusal *refusal);
/* Refuses the step, or only warns if a hook before it may mend the cause. */
void refuse_unless_mended(struct checker *checker, const struct refusal *refusal);

/* earlier.c: a step before the refused one that takes the cause away, or may; or NULL. */
const struct step *find_explanation(struct checker *checker, const struct refusal *refusal);

/* rights.c: asks what somebody may do. */
enum permission { PERMISSION_DENIED, PERMISSION_UNKNOWN, PERMISSION_GRANTED };
struct right {
    const char *verb, *group, *plural, *namespace, *name, *subresource; /* the last three may be NULL */
};
enum permission permission_of_user(struct checker *checker, const struct right *right);
/* That of the ServiceAccount of the step's pods, by the time they run. */
enum permission permission_of_pods(struct checker *checker, const struct step *step, const struct right *right);

/* menders.c: an earlier step whose pods may mend the cause. */
struct mender {
    const struct step *step; /* NULL if there is none */
    enum permission permission;
};
struct mender find_mender(struct checker *checker, const struct refusal *refusal);

/* quota.c: whether the quota that refused a dry run counted objects that are gone or going. */
bool quota_was_behind(struct checker *checker, const struct refusal *refusal);

int check_writes(struct checker *checker, bool only_immutable, struct error **error);
void check_quotas(struct checker *checker);
void check_ports(struct checker *checker);
void check_data(struct checker *checker);
int check_order(struct checker *checker, struct error **error);
