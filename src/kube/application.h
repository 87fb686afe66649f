/* application.h: one kube_apply() under way. apply.c starts and ends it, apply_client_side.c and apply_server_side.c
 * write. Private to those three. */
#pragma once

#include "kube/adjust.h"
#include "kube/apply.h"
#include "kube/client_private.h"
#include "kube/openapi.h"

struct application {
    struct kube_client *client;
    struct kube_task task;
    struct kube_apply apply;
    struct arena *arena;
    json_object *live; /* ours, and newer than apply.live after a write or a restart */
    /* All that apply.previous and apply.others may have left in `live`, but for items of lists. */
    json_object *previous;
    unsigned restarts;
    bool keeps_replicas;
    bool drops_excluded; /* the server has refused the manifest beside what `live` has */
    bool is_patched;     /* server-side: a patch has stood in for the apply, and only its ownership is left to do */
    struct kube_schema_request schema;
    kube_callback *patched; /* for the patch that awaits the schema */
    struct timer verdict;   /* for an outcome that needs no request */
    struct error *failure;
};

/* apply.c */

void application_send(struct application *application, enum kube_verb verb, json_object *body, kube_callback *done);
/* Ends it with this reply, which is what apply.done gets. The context is the application. */
kube_callback application_finish;
/* Ends it with `live`, or with `failure` if that is set. */
void application_finish_unsent(struct application *application);
/* Returns whether it did, because the write was based on a live object that is no longer so. */
bool application_restart_if_stale(struct application *application, const struct kube_reply *reply);
void application_set_live(struct application *application, json_object *live);

/* The manifest as it is to be written now. It lives as long as the application. */
json_object *application_desired(struct application *application, bool is_apply);
/* Returns whether the refusal may come from fields that the next patch will drop. */
bool application_drop_excluded(struct application *application, const struct kube_reply *reply);

/* apply_client_side.c */

/* Creates the object, or patches it. If there is nothing to change, it ends without `done`. */
void application_patch(struct application *application, kube_callback *done);
void apply_client_side(struct application *application);

/* apply_server_side.c */

void apply_server_side(struct application *application);
