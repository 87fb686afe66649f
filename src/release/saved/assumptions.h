/* assumptions.h: what a saved plan took for granted, and whether that still holds. Pure. */
#pragma once

#include "release/preview/preview.h"

/* What tells one cluster from another, the surest first. The user who plans and the one who applies may each be able
 * to read only some. */
enum cluster_mark {
    MARK_KUBE_SYSTEM, /* the UID of that namespace */
    MARK_NAMESPACE,   /* of the release's */
    MARK_ACCOUNT,     /* of the ServiceAccount "default" in it */
    MARK_ADDRESS,     /* a digest of the server's URL and of the authorities that vouch for it */
    CLUSTER_MARKS,
};

struct cluster_identity {
    const char *marks[CLUSTER_MARKS]; /* "" for one that is not known */
};

/* The release's last revision. */
struct assumed_revision {
    int number; /* 0 if there is none */
    const char *uid;
    enum revision_status status;
    const char *holder; /* of a run that has not ended; otherwise "" */
};

struct assumed_step {
    const char *id;     /* "PHASE/VERB/GROUP/KIND/NAMESPACE/NAME" */
    const char *action; /* as a preview names it */
    const char *digest; /* of the fields that it changes, with their real values; "" if the file settles them */
    bool destroys;
    bool may_lapse; /* it may turn out to be needless */
};

struct assumed_steps {
    struct assumed_step *items;
    size_t count, capacity;
};

struct assumptions {
    struct cluster_identity cluster;
    struct assumed_revision last;
    struct assumed_steps steps;
};

/* `last` may be NULL. */
struct assumed_revision assume_revision(const struct revision *last);
/* The preview has diffs. */
struct assumed_steps assume_steps(struct arena *arena, const struct preview *preview);

/* Each fails with what has changed. */
int assumptions_check_cluster(const struct assumptions *assumed, const struct cluster_identity *now,
                              struct error **error);
int assumptions_check_revision(const struct assumptions *assumed, const struct revision *last, struct error **error);
int assumptions_check_steps(const struct assumptions *assumed, const struct assumed_steps *now, struct error **error);
