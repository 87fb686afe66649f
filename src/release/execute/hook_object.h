/* hook_object.h: what is done to a single hook's object in the cluster. Private to the executor.
 * Each function works from the resource's `live` object, and keeps it up to date. */
#pragma once

#include "release/execute/execution.h"

/* Gives a hook whose kind was unknown at the start its type, now that earlier steps may have defined it. */
int hook_locate(struct execution *execution, struct resource *resource, struct error **error);

/* Lets whatever has the hook's name finish, and removes it, as far as its policy and the user allow. */
int hook_clear_way(struct execution *execution, const struct step *step, struct error **error);

/* Clears the way, and creates the hook with its stamp. */
int hook_create(struct execution *execution, const struct phase *phase, const struct step *step, struct error **error);

/* `live` stays set if the object lingers. With `with_pods` it does so until its pods are gone. */
int hook_delete(struct execution *execution, struct resource *resource, bool with_pods, struct error **error);

/* Keeps a Job or Pod that never started from starting later. A failure is only a warning. */
void hook_give_up(struct execution *execution, struct resource *resource);

/* Gives a Job back its ttlSecondsAfterFinished, if that was held back. A failure is only a warning. */
void hook_release_ttl(struct execution *execution, struct resource *resource);

/* The whole log of a Pod's containers, as far as it can be read. */
struct text hook_read_log(struct execution *execution, const struct resource *resource);
