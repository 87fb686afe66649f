/* plan_phases.h: the phases that work on objects, from which plan.c puts each operation together. Private to the plan.
 * Each function adds its phase to the plan, unless that would have no steps. */
#pragma once

#include "release/plan.h"

struct planner {
    struct arena *arena;
    const struct plan_input *input;
    struct plan *plan;
};

void plan_add_phase(const struct planner *planner, const struct phase *phase);

void plan_settle(const struct planner *planner);
void plan_hooks(const struct planner *planner, const char *event, bool tolerant);
void plan_crds(const struct planner *planner);
void plan_apply(const struct planner *planner);
void plan_prune(const struct planner *planner);
void plan_await(const struct planner *planner);

/* Deletes the target's objects and, if the user asked, waits until they are gone. */
void plan_delete(const struct planner *planner);
/* The release's own namespace, if it is among them, goes last, since it takes the lock and the records with it. */
void plan_delete_namespace(const struct planner *planner);
void plan_await_namespace(const struct planner *planner);
