/* comparison.h: how two sets of objects differ, object by object, as the helm-diff plugin tells it. Pure. */
#pragma once

#include "base/diff.h"
#include "release/objects/resource.h"
#include "secrets/mask.h"

struct comparison_options {
    bool no_hooks, include_tests;
    bool normalize; /* compare the objects, and not how their YAML is written */
    bool strip_carriage_returns;
    bool show_secrets;
    bool by_template; /* match objects by the template that made them, for releases with different names */
};

struct compared {
    const char *heading; /* "NAMESPACE, NAME, KIND (GROUP)", or the path of its template */
    const char *namespace, *name, *kind, *api;
    json_object *object;
    struct text source_line, text; /* as written; without a text, the object is written out */
    bool is_kept;                  /* by its resource policy, so to leave the manifest does not remove it */
};

enum side { SIDE_BEFORE, SIDE_AFTER };

/* Set the first three fields and zero the rest. All that it gives lives in `arena`. */
struct comparison {
    struct arena *arena;
    const struct comparison_options *options;
    const char *namespace; /* for the heading of an object from the cluster that has none */
    struct mask *mask;     /* knows the Secrets that have been added; may be NULL until there is an object */
    VECTOR(struct compared) sides[2];
};

/* Each adds to one side: a revision's manifest, its hooks as far as the options want them, or an object from the
 * cluster. */
int comparison_add_manifest(struct comparison *comparison, enum side side, const struct revision *revision,
                            struct error **error);
int comparison_add_hooks(struct comparison *comparison, enum side side, const struct revision *revision,
                         struct error **error);
void comparison_add_live(struct comparison *comparison, enum side side, json_object *object);

enum change_kind { CHANGE_MODIFY, CHANGE_REMOVE, CHANGE_ADD, CHANGE_KINDS };

struct change {
    enum change_kind kind;
    const struct compared *subject;
    struct diff_rows rows; /* every line. No Secret value is in them, unless the options ask */
};

struct changes {
    struct change *items;
    size_t count, capacity;
};

/* In order of their kind, and then of their headings. */
int comparison_finish(struct changes *out, struct comparison *comparison, struct error **error);
