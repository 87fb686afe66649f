/* builder.h: a plan while it is built, and the parts that each operation is put together from. Private to the planner.
 *
 * A step can only come after steps that are already there, so the graph has no cycle. */
#pragma once

#include "chart/annotations.h"
#include "release/objects/references.h"
#include "release/plan/planner.h"

struct builder {
    struct arena *arena;   /* the plan's */
    struct arena *scratch; /* for what is needed only while building */
    const struct plan_input *input;
    const struct operation_options *options;
    struct plan *plan;

    struct phase *phase;
    const struct step *cursor; /* succeeds when all that is planned so far has; NULL at first */
    struct table ids;
    bool may_be_stale;     /* a hook has run, or been waited for, since the objects were read */
    bool may_pull_forward; /* the ordinary resources are still to be applied */
    bool objects_are_gone; /* they have been deleted, or the operation has failed */

    /* By key. */
    struct roster roster;     /* the target's resources */
    struct table applied;     /* the step that applies each */
    struct table hooks;       /* the step that last ran each hook */
    struct table due;         /* the hooks that the operation has yet to run */
    struct table awaits;      /* the step after which it is ready; also by the id of a need */
    struct table past;        /* what the earlier revisions had of each */
    struct table past_hooks;  /* struct kube_versions: the same of their hooks */
    struct table places;      /* where each stands in the target's resources, once a hook has pulled one forward */
    struct table pullers;     /* what has drawn in each of those that are being pulled forward */
    struct table scaled;      /* those that an autoscaler of the release names */
    struct table definitions; /* by "group/Kind": the step that writes the CRD */

    const char *once;        /* the ledger, as it will be by then */
    bool journal_is_planned; /* the record has been told of the journal */
    size_t names_compared;   /* in looking for what was meant by needs that do not exist */
    struct error *error;
};

/* Steps go in this phase from now on. One that gets none is left out. */
void begin_phase(struct builder *builder, const char *name, enum phase_kind kind);

/* The id that the next such step will have. */
const char *next_id(struct builder *builder, enum action action, const struct resource *resource);

/* A step without edges. It is about `resource`, or if that is NULL is called `name`. */
struct step *add_step(struct builder *builder, enum action action, const struct resource *resource, const char *name);
/* `earlier` may be NULL, for the start of the plan. */
void add_edge(struct builder *builder, struct step *step, const struct step *earlier, enum condition condition);
/* A step that comes after the cursor, and becomes the cursor. */
struct step *append_step(struct builder *builder, enum action action, const struct resource *resource,
                         const char *name);
/* The same for a join that also comes after all of `steps`. */
struct step *append_join(struct builder *builder, const char *name, const struct steps *steps,
                         enum condition condition);

/* Reads them again, if they may have changed or were never read. */
void plan_reading(struct builder *builder, const struct resources *resources);

/* hooks.c */
void plan_settling(struct builder *builder);
bool has_hooks(const struct builder *builder, const char *event);
/* Notes that the hooks of `event` are still to come. */
void expect_hooks(struct builder *builder, const char *event);
/* Plans the hooks of the event with this name. */
void plan_hooks(struct builder *builder, const char *name);

/* apply.c */
void index_objects(struct builder *builder);
struct kube_versions earlier_hook_versions(const struct builder *builder, const struct resource *hook);
bool is_brought_into_being(const struct builder *builder, const struct resource *resource);
void plan_crds(struct builder *builder);
/* Applies them kind by kind, after the cursor. Returns the steps. */
struct steps plan_applying(struct builder *builder, const struct resources *resources);
void plan_apply_phase(struct builder *builder);
void plan_wait_phase(struct builder *builder);

/* order.c */
/* Adds the steps after which all that `needer` needs is ready, its CRD too. What they wait for has been planned. */
void await_needs(struct steps *out, struct builder *builder, const struct resource *needer);
/* The same for the Jobs that the hooks of `event` need, if their TTL could remove them before those hooks are due. */
void await_fleeting_needs(struct steps *out, struct builder *builder, const char *event);
/* Notes a step that writes an object, in case that is a CRD; and gives the step after which its kind is served. */
void note_definition(struct builder *builder, const struct step *write);
const struct step *await_definition(struct builder *builder, const struct step *write);
/* The hooks that it needs, and those that what it pulls forward needs or refers to. */
struct resources needed_hooks(struct builder *builder, const struct resource *hook);
/* The ordinary resources that must be applied before a hook can have what it needs, in the manifest's order. */
struct resources pulled_forward(struct builder *builder, const struct resource *hook);
/* The object that keeps a hook from being ready before the release's own objects exist, or NULL. */
const struct resource *obstacle_to(struct builder *builder, const struct resource *hook);

/* delete.c */
/* Prunes those that running pods may still refer to, or the others. */
void plan_pruning(struct builder *builder, bool in_use);
void plan_cleanup(struct builder *builder);
void plan_leftovers(struct builder *builder);
/* Returns the objects that go, without the release's own Namespace, which takes the lock and the records with it. */
struct resources plan_deletion(struct builder *builder);
struct resources plan_namespace_deletion(struct builder *builder);
void plan_awaiting_gone(struct builder *builder, const char *phase, const struct resources *resources,
                        const char *note);
