/* resource.h: the objects of a manifest, each with its address in the cluster and what is there now. */
#pragma once

#include "base/table.h"
#include "release/cluster.h"
#include "release/record.h"

#define RESOURCE_POLICY "helm.sh/resource-policy"

struct resource {
    json_object *object; /* as the manifest has it */
    const char *path;    /* the template or file that it came from */
    const char *policy;  /* its helm.sh/resource-policy, or that of the List around it; NULL if there is none */
    struct hook *hook;   /* the hook that it is, or is part of; NULL for an ordinary resource */
    bool was_applied;    /* a revision that succeeded, and was not uninstalled, lists it */
    const struct release *claimant; /* a failed revision, if the object is to be deleted only if that created it */

    /* From resources_map(). The type stays NULL if the cluster does not serve the kind. */
    struct kube_ref ref;
    const char *key;        /* group, kind, namespace and name: the same for every version of one object */
    bool awaits_definition; /* its type is known only from a CRD that is still to be applied */

    json_object *live; /* as last read or written; NULL if it does not exist */
};

struct resources {
    struct resource **items;
    size_t count, capacity;
};

/* Adds the objects of every document in `manifest`, in order, with Lists flattened. They belong to `arena`.
 * `path` names documents that have no "# Source:" line. */
int resources_parse(struct resources *out, struct arena *arena, struct text manifest, const char *path,
                    struct error **error);
/* The same for objects that are only looked at, and so need no name nor anything else that the server would ask for. */
int resources_read(struct resources *out, struct arena *arena, struct text manifest, const char *path,
                   struct error **error);
/* The same for one object or List, of which the resources take their own references. */
int resources_add(struct resources *out, struct arena *arena, json_object *object, const char *path,
                  struct error **error);

/* The kinds that CRDs define, so that their instances can be addressed before the server knows of them.
 * A zeroed one is empty. */
struct definitions {
    struct table types;          /* by "group/version/Kind" */
    struct strings api_versions; /* as .Capabilities lists them */
};

/* Adds those of the CRDs among `resources`. */
void definitions_add(struct definitions *definitions, struct arena *arena, const struct resources *resources);
const struct kube_type *definitions_find(const struct definitions *definitions, const char *api_version,
                                         const char *kind);

enum mapping {
    MAP_STRICT,  /* a kind that is neither served nor defined is an error */
    MAP_LENIENT, /* it is left without a type */
    MAP_STORED,  /* the same, but any served version will do, since a stored manifest may be older than the cluster */
};

/* Gives each resource its address. One without a namespace goes in the cluster's. `definitions` may be NULL. */
int resources_map(const struct resources *resources, struct arena *arena, struct cluster *cluster,
                  const struct definitions *definitions, enum mapping mapping, struct error **error);

/* Reads `live` for them all, together. `expected` says whether most of them probably exist. */
int resources_fetch(const struct resources *resources, struct cluster *cluster, bool expected, struct error **error);

/* A second resource for the same object, under another name, with a tree of its own. */
struct resource *resource_renamed(struct arena *arena, const struct resource *resource, const char *name);

/* Replaces `live` by another reference to `object`, which may be NULL. */
void resource_set_live(struct resource *resource, json_object *object);

/* "Kind/name", for messages. */
struct resource_label {
    char text[320];
};
struct resource_label resource_label(const struct resource *resource);

bool resource_is_definition(const struct resource *resource);
bool resource_is_namespace(const struct resource *resource, const char *name);
/* A Job or a Pod: something that runs to an end. */
bool resource_is_task(const struct resource *resource);
/* The spec of the pods that it runs or is; NULL if it has none. */
json_object *resource_pod_spec(const struct resource *resource);
/* False if it has the annotation hookrun/wait: "false". */
bool resource_is_awaited(const struct resource *resource);
