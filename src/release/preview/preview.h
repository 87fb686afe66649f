/* preview.h: a plan and its check, as a document of what would happen to each object. Pure. */
#pragma once

#include "release/check/check.h"

enum preview_action {
    PREVIEW_CREATE,
    PREVIEW_UPDATE,
    PREVIEW_DELETE,
    PREVIEW_KEEP, /* the release lets go of it, but it stays */
    PREVIEW_UNCHANGED,
    PREVIEW_RUN,
    PREVIEW_SKIP, /* a hook that has run once, or that succeeded in the run that this one resumes */
    PREVIEW_WAIT,
    PREVIEW_ACTIONS,
};

/* No Secret value is in any of its texts, but they are in its objects. */
struct preview_step {
    enum preview_action action;
    const struct step *step;
    const struct resource *resource;
    json_object *before, *after; /* what the diff is between; either may be NULL */
    struct text diff;            /* see objects/difference.h */
    const char *note;            /* such as why it is kept, or why the server could not be asked; may be NULL */
    const char *refusal;         /* why the server would refuse it; NULL if it would not */
    const char *destroys;        /* the data that goes with it; NULL if none does */
};

struct preview_phase {
    const struct phase *phase;
    VECTOR(struct preview_step) steps;
};

enum hook_change_kind { HOOK_IS_NEW, HOOK_IS_CHANGED, HOOK_IS_GONE };

/* How a hook, of whichever event, differs from the revision before. */
struct hook_change {
    enum hook_change_kind kind;
    const struct resource *resource;
    struct text diff;
};

struct preview {
    const struct plan *plan;
    const struct check *check;
    VECTOR(struct preview_phase) phases; /* in running order, without those that only keep records */
    VECTOR(struct hook_change) hook_changes;
    size_t counts[PREVIEW_ACTIONS]; /* without what follows a failure */
};

/* The preview lives in `arena`, and borrows from the plan and the check. Without `with_diffs` it is a list of steps. */
int preview_make(struct preview *out, struct arena *arena, const struct plan *plan, const struct check *check,
                 bool with_diffs, struct error **error);

/* Whether the release would be installed, or any object created, updated or deleted. */
bool preview_has_changes(const struct preview *preview);

/* Its name; or "PREFIX*" if that is generated, and so cannot be foretold. */
const char *preview_name(struct arena *arena, const struct resource *resource);

/* "create", "update" and so on; "new", "changed" and "gone". */
const char *preview_action_name(enum preview_action action);
const char *hook_change_name(enum hook_change_kind kind);
