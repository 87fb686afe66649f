/* ready.h: is this object ready, and if not, why not? A pure function of objects and the time:
 * no network, no clock, no printing. */
#pragma once

#include "base/vector.h"
#include "secrets/mask.h"
#include "value/object.h"

enum ready_status { READY_CURRENT, READY_IN_PROGRESS, READY_FAILED, READY_TERMINATING, READY_NOT_FOUND, READY_UNKNOWN };

/* How bad the cause is, and so when it ends a wait. The status does not tell: what is Failed may yet recover.
 * A guess is never Final, and when it is Stuck only --fail-fast acts on it. */
enum ready_trouble {
    TROUBLE_NONE,
    TROUBLE_SLOW,       /* at the timeout */
    TROUBLE_CRASH_LOOP, /* at the timeout, or at once with --fail-fast */
    TROUBLE_STUCK,      /* after --stuck-timeout without a break, or at once with --fail-fast */
    TROUBLE_FINAL,      /* at once */
};

#define READY_ELLIPSIS "..."

struct ready_verdict {
    enum ready_status status;
    enum ready_trouble trouble;
    char reason[64];   /* one CamelCase word */
    char message[768]; /* a sentence for a person, with the cause when one is known */
    bool is_cut;       /* the message did not fit, and ends in READY_ELLIPSIS */

    char rule[192]; /* what decided: "kubernetes", "built-in", "generic", "annotation", or the file of a user's rule */
    char field[96]; /* and by which field, such as "status.conditions[Ready]"; "" if by none */
    bool is_guess;  /* it rests on a convention that the operator may not share, or on a rule's maybeFailed */

    /* The container at fault, whose log explains the verdict. `pod` is "" if there is none. */
    struct {
        char pod[254], container[64];
        bool has_exit_code;
        int exit_code;
        bool restarted; /* the telling log is that of its previous run */
    } culprit;

    int64_t changes_at; /* when, in seconds since 1970, time alone may change the verdict; 0 for never */
};

struct ready_rules;

struct ready_input {
    json_object *object; /* NULL is NotFound */
    /* Whatever the caller has gathered of what ready_needs() names, in any order, each with its kind. Any may be
     * missing, and others' pods or Events may be among them. */
    json_object *const *related;
    size_t related_count;
    int64_t now;                     /* seconds since 1970 */
    const struct ready_rules *rules; /* from ready_rules_new(); with NULL, custom resources get the generic rule */

    bool hook;         /* a Job or Pod must finish, and the other rules for hooks hold */
    bool started_jobs; /* a Job that is no hook is Current once it has started, as with --wait alone */
    bool legacy;       /* Helm 3's rules */
};

struct ready_verdict ready_check(const struct ready_input *input);

/* The related objects that could change or explain the verdict. Strings live in the arena. */
struct ready_needs {
    const char *pod_selector; /* labels of its pods; NULL if it has none. Their Warning Events are wanted too. */
    bool replica_sets;        /* those with the same labels, and their Warning Events */
    bool events;              /* its own Events */
    const char *storage_class;
    bool claim_users; /* the pods that mount this claim */
    bool definition;  /* its CRD or, failing that, a meta.k8s.io Table of it, for the printer columns */
};

struct ready_needs ready_needs(struct arena *arena, const struct ready_input *input);

/* Whether objects of this kind are Current as soon as they exist, whatever the server makes of them: a ConfigMap,
 * say, that no rule speaks of. Such an object need not be read back or watched. */
bool ready_on_creation(json_object *manifest, const struct ready_rules *rules);

/* Whether objects of this kind run to an end, as Jobs and Pods do; and whether one has, for good or bad. */
bool ready_runs_to_end(const char *api_version, const char *kind);
bool ready_has_finished(json_object *object);

/* The built-in rules for custom resources, which are read when first needed. They live in `arena`. */
struct ready_rules *ready_rules_new(struct arena *arena);
/* Adds a user's rules, which win over built-in ones. `name` names the file in errors. */
int ready_rules_add(struct ready_rules *rules, const char *name, struct text yaml, struct error **error);
/* Refuses an object whose hookrun/ready-when or hookrun/failed-when annotation does not compile. */
int ready_check_annotations(json_object *manifest, struct error **error);

/* An expression for hookrun/ready-when that is true of the object as it stands. */
const char *ready_suggest_test(struct arena *arena, json_object *object);

/* "Current", "InProgress" and so on. */
const char *ready_status_name(enum ready_status status);
/* The status of a set, given that of the set so far and that of one more member. An empty set is Current. */
enum ready_status ready_aggregate(enum ready_status set, enum ready_status member);

/* Hides secrets in the message and the field, since controllers quote specs. */
void ready_verdict_mask(struct ready_verdict *verdict, const struct mask *mask);
