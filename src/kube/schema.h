/* schema.h: what a strategic merge patch needs to know of a kind, taken from an OpenAPI v3 document. Pure. */
#pragma once

#include "base/table.h"
#include "value/value.h"

/* One field. For a list, `fields` are those of its items. */
struct kube_schema {
    const struct table *fields; /* of struct kube_schema; NULL if it has none */
    const char *merge_key;      /* tells the items of a merged list apart; NULL if they are scalars */
    bool merges;                /* a list that is merged, not replaced */
    bool retains_keys;          /* a union: keys that the patch does not name are cleared */
    bool replaces;              /* a map that is replaced, not merged */
};

/* Fills *out with the schema of each kind in the document of one group version, by the kind's name. All of it lives in
 * `arena`, and none of it points into `json`. */
int kube_schema_read(struct table *out, struct arena *arena, struct text json, struct error **error);

/* The schema of one of Kubernetes's own kinds as we know it, for a cluster that does not tell. It lives in `arena`. */
const struct kube_schema *kube_schema_built_in(struct arena *arena, const char *kind);

/* Never NULL: a field that is unknown, or a field of NULL, has a zeroed schema. */
const struct kube_schema *kube_schema_field(const struct kube_schema *schema, const char *name);
