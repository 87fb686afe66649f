/* references.h: the other objects that an object cannot work without. Pure. */
#pragma once

#include "base/table.h"
#include "release/objects/resource.h"

enum reference_kind {
    REFERENCE_ADMISSION, /* the server refuses the object without it */
    REFERENCE_START,     /* the object is not ready without it */
    REFERENCE_USE,       /* it is used if it is there: an optional mount, a pull secret */
};

struct reference {
    const char *key; /* as in struct resource */
    enum reference_kind kind;
};

struct references {
    struct reference *items;
    size_t count, capacity;
};

/* Those that `object`, which is in `namespace`, names. */
struct references references_of(struct arena *arena, json_object *object, const char *namespace);

/* A set of resources, arranged for finding what one of them cannot work without. A zeroed one is empty. */
struct roster {
    struct table by_key;
    struct table definitions; /* by "group/Kind" */
    struct table bindings;    /* struct resources, by the name of each subject */
    struct table services;    /* struct resources, by one "KEY=VALUE" of their selector */
    struct resources volumes;
};

void roster_add(struct roster *roster, struct arena *arena, const struct resources *resources);
struct resource *roster_find(const struct roster *roster, const char *key);

/* Adds those of the roster that the server wants to see before it takes `resource`: its Namespace, its CRD, a Pod's
 * ServiceAccount. */
void roster_add_preconditions(struct resources *out, struct arena *arena, const struct roster *roster,
                              const struct resource *resource);

/* Adds those that `object` names, and those that name it: the bindings of a ServiceAccount, the volumes of a claim. */
void roster_add_support(struct resources *out, struct arena *arena, const struct roster *roster, json_object *object,
                        const char *namespace);

/* Adds the Services that select the pods of `resource`. */
void roster_add_services(struct resources *out, struct arena *arena, const struct roster *roster,
                         const struct resource *resource);

/* The template of the pods that an object runs, or the object if it is a Pod; NULL if it has none. */
json_object *object_pod_template(json_object *object);
/* The ServiceAccount that those pods run as. */
const char *object_service_account(json_object *object);
/* Whether a RoleBinding or ClusterRoleBinding that is in `home` applies to this ServiceAccount. */
bool binding_covers(json_object *binding, const char *home, const char *namespace, const char *account);
