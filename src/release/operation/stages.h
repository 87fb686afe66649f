/* stages.h: the stages that the operations share. Private to them. */
#pragma once

#include "release/operation/operation.h"
#include "release/recovery/recovery.h"

/* begin.c */

/* Comes first. */
void operation_open(struct operation *operation, enum operation_kind command);
/* Takes the lock, unless it is a dry run, and lists the history. */
int operation_begin(struct operation *operation, struct error **error);
/* Frees the lock, and hides secrets in the error. Returns `result`. */
int operation_close(struct operation *operation, int result, struct error **error);

/* runs.c */

/* A revision that follows the last, with the contents of `model`, or none if that is NULL. */
struct revision *operation_next_revision(const struct operation *operation, const struct revision *model);
/* Starts a new run of input.operation on operation->revision. A revision that it makes becomes pending. */
void operation_start_run(struct operation *operation, const char *inputs);
/* Says in a run how we hold the lock. */
void operation_sign(const struct operation *operation, struct run *run);
/* Gives a new revision the status and description with which its run begins. */
void operation_mark_pending(const struct operation *operation, struct revision *revision);
/* "ssa" or "csa". SERVER_SIDE_AUTO follows `model`, and is server-side without one. */
const char *operation_apply_method(const struct operation *operation, const struct revision *model);
/* Refuses a force flag that the revision's method cannot honour. */
int operation_check_method(const struct operation *operation, bool updates, struct error **error);
/* The labels of `last`, which may be NULL, under the user's. The value "null" removes one. */
int operation_labels(struct map **out, const struct operation *operation, const struct revision *last,
                     struct error **error);
/* The options of a run that undoes a failure. */
const struct operation_options *operation_undoing_options(const struct operation *operation);

/* recover.c */

/* Gathers the situation, decides, and sets the operation up for what was decided: where an earlier run goes on,
 * operation->revision is set. A refusal is an error. `deployment` is NULL unless the request has a chart. */
int operation_recover(struct decision *out, struct operation *operation, struct request request,
                      const struct deploy_request *deployment, struct error **error);

/* survey.c */

/* Downloads, together, the revisions that planning may look at, and `also` if it is not NULL. */
int operation_load(struct operation *operation, const struct revision *also, struct error **error);
/* The revisions whose objects may be in the cluster before revision `number`, with `first` at the front. */
struct revisions operation_earlier(const struct operation *operation, int number, struct revision *first);
/* Reads the objects of operation->revision and of the `earlier` revisions, from their manifests and from the cluster,
 * into operation->input. `definitions` holds the kinds that crds/ is about to bring. */
int operation_survey(struct operation *operation, const struct revisions *earlier, struct definitions *definitions,
                     struct error **error);

/* earlier_hooks.c: these need the survey. */

/* Finds the hooks that earlier runs left running. */
void operation_find_unsettled(struct operation *operation);
/* Lists the hooks that will not run again. */
void operation_list_leftovers(struct operation *operation);
/* What the hooks that run once have run for so far. */
const char *operation_once_ledger(struct operation *operation);

/* saved.c: what a deployment does differently for a saved plan, in this order. */

/* Needs the history. */
void saved_choose_options(struct operation *operation, const struct saved_plan *saved);
/* Whether a revision has the plan's manifest and hooks. */
bool saved_holds_as(const struct saved_plan *saved, const struct revision *stored);
/* Refuses unless the release is as it was planned from, and sets operation->held_to, or the plan's own run goes on. */
int saved_admit(struct operation *operation, const struct saved_plan *saved, const struct decision *decision,
                struct error **error);
/* In place of rendering. */
void saved_fill_revision(struct operation *operation, const struct saved_plan *saved);
/* Refuses unless the plan, which has been checked, has the steps of operation->held_to. */
int saved_check_steps(const struct operation *operation, struct error **error);

/* proceed.c */

/* Plans, checks and, unless it is a dry run, executes. */
int operation_proceed(struct operation *operation, struct error **error);

/* rollback.c and uninstall.c. Each surveys and proceeds with operation->revision, whose run is set. */
int operation_go_on_rolling_back(struct operation *operation, struct error **error);
int operation_go_on_uninstalling(struct operation *operation, struct error **error);
/* For --rollback-on-failure, with the lock still held. `undo` is a copy of the operation that made `failed`. */
int operation_undo_upgrade(struct operation *undo, const struct revision *failed, struct error **error);
int operation_undo_install(struct operation *undo, const struct revision *failed, struct error **error);
/* Adds to the error of a failure how undoing it went, and takes over *failure, which is NULL if it went well. */
int operation_tell_undoing(const struct operation *operation, bool was_install, struct error **failure,
                           struct error **error);
