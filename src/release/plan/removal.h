/* removal.h: whether an object that a plan would delete is deleted. Hooks can change the answer, so the executor asks
 * again with what it has last seen. Pure. */
#pragma once

#include "release/objects/resource.h"

enum removal_reason {
    REMOVAL_PRUNE,     /* the new revision lacks it */
    REMOVAL_UNINSTALL, /* as in Helm, the stored manifest's resource policy counts too */
    REMOVAL_LEFTOVER,  /* it is a hook that will not run again */
    REMOVAL_RECREATE,  /* it is created again at once */
};

struct removal {
    const struct resource *resource;
    enum removal_reason reason;
    const char *propagation;         /* NULL for the user's choice */
    const struct revision *claimant; /* a failed revision, if the object is to go only if that created it */
    const struct revision *maker;    /* REMOVAL_LEFTOVER: the revision whose hook it is */
    struct resources contents;       /* the release's objects that would go with this Namespace or CRD */
    bool spares_data;                /* --protect-data, where refusing is not possible */
};

enum fate {
    FATE_DELETE,
    FATE_ABSENT,
    FATE_KEPT,       /* it has a resource policy */
    FATE_HOLDS_KEPT, /* something in it has */
    FATE_HOLDS_DATA,
    FATE_FOREIGN, /* it is not this release's */
    FATE_ADOPTED, /* it was there before the failed revision that names it */
};

/* The live object of a resource, if that is newer than the resource's own. */
typedef json_object *removal_lookup(const struct resource *resource, void *context);

/* With a NULL `lookup`, the resources' own `live` objects count. */
enum fate removal_fate(const struct removal *removal, const struct revision *revision, removal_lookup *lookup,
                       void *context);

/* The resource policy that counts, or NULL. */
const char *removal_policy(enum removal_reason reason, const struct resource *resource, json_object *live);

/* Why it stays, for a person. */
const char *fate_name(enum fate fate);

/* Whether its pods go on running while it is deleted and created again: a StatefulSet's do if its selector is the same.
 */
bool recreation_keeps_pods(const struct resource *resource);
/* Why it is never deleted in order to be created again; NULL if it may be. */
const char *recreation_obstacle(const struct resource *resource);
/* Whether a live object is a StatefulSet whose claims are deleted with it. */
bool takes_claims_with_it(json_object *live);
