/* preview.h: what a plan would do to each object, as far as the server's dry runs can tell. Writes nothing. */
#pragma once

#include "release/plan.h"

enum preview_action {
    PREVIEW_CREATE,
    PREVIEW_UPDATE,
    PREVIEW_DELETE,
    PREVIEW_KEEP, /* the release lets go of it, but it stays */
    PREVIEW_UNCHANGED,
    PREVIEW_RUN,
    PREVIEW_SKIP, /* a hook that succeeded in the run that this one continues */
    PREVIEW_WAIT,
    PREVIEW_ACTIONS,
};

/* No Secret value is in any of its texts. */
struct preview_step {
    enum preview_action action;
    const struct resource *resource;
    struct text diff;    /* see difference.h */
    const char *note;    /* why it is kept, or why the server could not be asked; may be NULL */
    const char *refusal; /* why the server would refuse it; NULL if it would not */
};

struct preview_phase {
    enum phase_kind kind;
    const char *name;
    VECTOR(struct preview_step) steps;
};

struct preview {
    const struct plan *plan;
    VECTOR(struct preview_phase) phases; /* in running order, without those that only keep records */
    size_t counts[PREVIEW_ACTIONS];
    size_t refusals;
};

/* The preview lives in `arena`, and borrows from `plan`. Refusals do not fail the call. */
int preview_make(struct preview *out, struct arena *arena, struct cluster *cluster, const struct plan *plan,
                 const struct warnings *warnings, struct error **error);

/* Whether the release would be installed, or any object created, updated or deleted. */
bool preview_has_changes(const struct preview *preview);

/* "create", "update" and so on. */
const char *preview_action_name(enum preview_action action);
