/* resource.h: the objects of a manifest. Pure: locate.h finds them in the cluster. */
#pragma once

#include "kube/client.h"
#include "release/store/record.h"

#define RESOURCE_POLICY "helm.sh/resource-policy"

/* What is known of an object in the cluster. */
enum presence {
    PRESENCE_UNREAD,
    PRESENCE_UNREADABLE, /* the user may not read it */
    PRESENCE_ABSENT,
    PRESENCE_SEEN,    /* it exists, and is at hand */
    PRESENCE_WRITTEN, /* it exists, but what the write returned was not asked for or not kept */
};

/* Filled in before a plan is built, and not changed from then on. */
struct resource {
    json_object *object; /* as the manifest has it */
    const char *path;    /* the template or file that it came from */
    const char *policy;  /* its helm.sh/resource-policy, or that of the List around it; NULL if there is none */
    struct hook *hook;   /* the hook that it is, or is part of; NULL for an ordinary resource */
    bool was_applied;    /* a revision that succeeded, and was not uninstalled, lists it */
    const struct revision *claimant; /* a failed revision, if the object is to be deleted only if that created it */

    /* From resources_map(). The type stays NULL if the cluster does not serve the kind. */
    struct kube_ref ref;
    const char *key;        /* group, kind, namespace and name: the same for every version of one object */
    bool awaits_definition; /* its type is known only from a CRD that is still to be applied */

    /* From resources_fetch(). */
    enum presence presence;
    json_object *live; /* NULL unless it was seen */

    VECTOR(const struct need *) needs; /* see needs.h */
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

/* Completes `ref`, and with it `key`. `name` is borrowed. */
void resource_set_name(struct resource *resource, struct arena *arena, const char *name);

/* A second resource for the same object, under another name, with a tree of its own. */
struct resource *resource_renamed(struct arena *arena, const struct resource *resource, const char *name);

/* A resource that shares the object of another, and has a `live` object of its own. */
struct resource *resource_copy(struct arena *arena, const struct resource *resource);

/* Notes that it was seen as `object`, of which it takes a reference, or with NULL that it is absent. */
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
/* Whether its live object has replicas, and one of `others` scales it. */
bool resource_is_autoscaled(const struct resource *resource, const struct resources *others);
/* False if it has the annotation hookrun/wait: "false". */
bool resource_is_awaited(const struct resource *resource);
/* Its hookrun/timeout, or `usual` if it has none that can be read. */
int64_t resource_timeout(const struct resource *resource, int64_t usual);
/* Warns of annotations of ours that will do nothing, and refuses a value that cannot be read. Not for hookrun/needs,
 * which needs.h reads. Each message starts with the path. */
int resource_check_annotations(const struct resource *resource, const struct warnings *warnings, struct error **error);
/* Whether deleting one of its kind can destroy data: a claim, a volume, a Namespace or a CRD. */
bool resource_holds_data(const struct resource *resource);

/* The `key` of the object with this identity. `namespace` is NULL for a kind that has none. */
const char *resource_key(struct arena *arena, struct text group, const char *kind, const char *namespace,
                         const char *name);
/* The start of its key: "GROUP/KIND". */
struct text resource_group_and_kind(const struct resource *resource);
bool resource_is_instance_of(const struct resource *resource, const struct resource *definition);
