/* prepare.h: the steps by which each operation gets from a request to a plan. Private to the operations. */
#pragma once

#include "release/operation.h"

/* Takes the lock, unless it is a dry run, and lists the history. Call operation_end() even if it fails. */
int operation_begin(struct operation *operation, const char *purpose, struct error **error);
void operation_end(struct operation *operation);

/* Downloads, together, the revisions that planning may look at, and `also` if it is not NULL. */
int operation_load(struct operation *operation, const struct revision *also, struct error **error);

/* Deals with a last revision whose run was cut short, and refuses one whose run may be alive. If that run had the
 * `same_request`, this one continues it: input->continues is set, and operation->release is the revision to go on with.
 * Otherwise a revision that it left pending becomes input->abandoned, and counts as failed in the history. */
int operation_recover(struct operation *operation, struct plan_input *input, bool same_request, struct error **error);

/* A revision that follows the last, with the contents of `model`, or none if that is NULL. */
struct revision *operation_next_revision(const struct operation *operation, const struct revision *model);

/* Starts a new run on operation->release. */
void operation_start_run(struct operation *operation, struct plan_input *input, const char *inputs);

/* Gives a new revision the status and description with which its run begins. */
void operation_mark_pending(const struct operation *operation, struct revision *revision);

/* Looks for hooks that earlier runs left behind. */
void operation_find_leftovers(struct operation *operation, struct plan_input *input);

/* Reads the objects of operation->release and of the `earlier` revisions, from their manifests and from the cluster.
 * `definitions` holds the kinds that crds/ is about to bring. */
int operation_survey(struct operation *operation, struct plan_input *input, const struct revisions *earlier,
                     struct definitions *definitions, struct error **error);

/* The revisions whose objects may be in the cluster, with `first` at the front. */
struct revisions operation_earlier(const struct operation *operation, struct revision *first);

/* "ssa" or "csa". SERVER_SIDE_AUTO follows `model`, and is server-side without one. */
const char *operation_apply_method(const struct operation *operation, const struct revision *model);
/* Refuses force flags that the revision's method cannot honour. */
int operation_check_method(const struct operation *operation, bool updates, struct error **error);

/* Creates the namespace that operation->plan needs, if the user asked for that. */
int operation_create_namespace(struct operation *operation, struct error **error);

/* Runs operation->plan, unless it is a dry run, and after a failure --cleanup-on-fail. *recorded, if asked for, says
 * whether a failure left a failed revision that may now be undone. */
int operation_execute(bool *recorded, struct operation *operation, struct error **error);

/* For --rollback-on-failure, with the lock still held: each undoes operation->release, which has just failed. */
int operation_undo_upgrade(struct operation *operation, struct error **error);
int operation_undo_install(struct operation *operation, struct error **error);

/* The hook events of an operation, or none with --no-hooks. */
struct strings operation_events(const struct operation *operation, enum operation_kind kind);
