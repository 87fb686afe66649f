/* drift.h: the fields in which a live object has left its manifest. Pure.
 *
 * managedFields decide what counts. A value that Helm's managers still own is what the server and its webhooks made of
 * our own write. A field that the manifest lacks counts only if a person owns it. */
#pragma once

#include "base/vector.h"
#include "kube/schema.h"
#include "value/object.h"

enum drift_change { DRIFT_CHANGED, DRIFT_ADDED, DRIFT_REMOVED };

struct drift_field {
    enum drift_change change;
    const char *path; /* such as spec.containers[name=web].image */
    json_object *expected, *actual;
    const char *manager, *time; /* NULL if the server does not tell, as for a removal */
    bool is_secret;             /* the values are a Secret's */
};

struct drift_fields {
    struct drift_field *items;
    size_t count, capacity;
};

struct drift_input {
    json_object *manifest, *live;
    json_object *later;               /* as a later revision that did not succeed has it; NULL if there is none */
    const struct kube_schema *schema; /* shows the fields that the server drops as unknown; may be NULL */
    const struct strings *ignored;    /* managers whose changes do not count */
    bool autoscaled;
};

/* The results live in `arena`, and point into the input. */
struct drift_fields drift_find(struct arena *arena, const struct drift_input *input);

const char *drift_change_name(enum drift_change change);
