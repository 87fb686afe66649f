/* Deals with what earlier runs left: a revision that is still pending, their progress, and hooks that still run. */
#include "release/prepare/prepare.h"

#include "base/duration.h"
#include "release/history.h"
#include "release/journal.h"

static int refuse_pending(const struct operation *operation, const struct release *last, struct error **error)
{
    const char *reason = "Helm started it and takes no lock";
    if (last->run.id)
        reason =
            operation->lock_forbidden ? "without the right to use Leases there is no telling" : "its run had no lock";
    int64_t age = SECONDS(timestamp_now().seconds - last->last_deployed.seconds);
    return error_set_code(
        error, ERROR_CONFLICT,
        "another operation (install/upgrade/rollback) is in progress: revision %d has been %s for %s, and "
        "may still be alive, as %s; if you know that it is dead, add --force-pending",
        last->revision, release_status_name(last->status), duration_label(age).text, reason);
}

int operation_recover(enum recovery *out, struct operation *operation, struct plan_input *input, bool same_request,
                      struct error **error)
{
    struct release *last = releases_last(&operation->history);
    *out = RECOVERY_NONE;
    if (!last)
        return 0;

    /* We hold the lock, so a run that held it while it worked on this revision is no more. */
    bool unfinished = last->run.id && last->run.state != RUN_ENDED;
    bool known_dead = unfinished && !last->run.unlocked && !operation->lock_forbidden;
    bool pending = release_status_is_pending(last->status), forced = operation->options->force_pending;
    if (pending && !known_dead && !forced)
        return refuse_pending(operation, last, error);
    if (pending && operation->options->dry_run != DRY_RUN_NONE)
        warnings_add(&operation->warnings, "revision %d is %s; this supposes that its run is dead", last->revision,
                     release_status_name(last->status));

    if (unfinished && same_request) {
        *out = pending || last->run.operation == OPERATION_UNINSTALL ? RECOVERY_RESUME : RECOVERY_INHERIT;
    } else if (pending || (last->status == STATUS_UNINSTALLING && (unfinished || forced) &&
                           input->operation != OPERATION_UNINSTALL)) {
        reporter_say(operation->reporter, EVENT_NOTICE,
                     "revision %d was left %s by a run that is gone; it counts as failed", last->revision,
                     release_status_name(last->status));
        last->status = STATUS_FAILED;
        input->abandoned = last;
        *out = RECOVERY_ABANDON;
    }
    return 0;
}

/* A revision that inherited a run, and died before it stored anything, has its progress in the one before. */
static int read_progress(struct progress *out, struct operation *operation, const char *run_id, struct error **error)
{
    const struct releases *history = &operation->history;
    for (size_t i = history->count; i-- > 0 && string_equal(history->items[i]->run.id, run_id) && out->count == 0;) {
        cleanup_error struct error *failure = NULL;
        if (journal_read(out, operation->arena, operation->cluster, history->items[i], &failure) < 0)
            return error_is(failure, ERROR_FORBIDDEN) ? 0 : error_take(error, &failure);
    }
    return 0;
}

int operation_continue(struct operation *operation, struct plan_input *input, enum recovery recovery,
                       struct error **error)
{
    static const struct {
        enum release_status status;
        const char *description;
    } beginnings[] = {
        [OPERATION_INSTALL] = { STATUS_PENDING_INSTALL, "Initial install underway" },
        [OPERATION_UPGRADE] = { STATUS_PENDING_UPGRADE, "Preparing upgrade" },
        [OPERATION_ROLLBACK] = { STATUS_PENDING_ROLLBACK, "Rollback to " },
    };
    struct release *last = releases_last(&operation->history), *release = last;
    if (recovery == RECOVERY_INHERIT) {
        bool is_rollback = last->run.operation == OPERATION_ROLLBACK;
        release = operation_next_revision(operation, last);
        release->run = last->run;
        release->status = beginnings[last->run.operation].status;
        release->description = arena_printf(operation->arena, "%s%s", beginnings[last->run.operation].description,
                                            is_rollback ? last->run.inputs : "");
    }
    release->run.unlocked = operation->lock_forbidden;
    reporter_say(operation->reporter, EVENT_NOTICE, "%s the %s that was cut short at revision %d",
                 recovery == RECOVERY_INHERIT ? "continuing" : "resuming", operation_name(last->run.operation),
                 last->revision);

    struct progress *progress = arena_make(operation->arena, struct progress);
    operation->release = release;
    input->operation = release->run.operation;
    input->run_id = release->run.id;
    input->continues = true;
    input->progress = progress;
    return read_progress(progress, operation, release->run.id, error);
}

/* Adds the Jobs and Pods that a run on this revision may have created. */
static void add_candidates(struct resources *out, struct table *seen, struct operation *operation,
                           struct release *release)
{
    struct contents contents;
    if (release->hooks.count == 0 || contents_read_stored(&contents, operation->arena, operation->cluster, release,
                                                          &(struct strings){ 0 }, NULL) < 0)
        return;
    for (enum operation_kind kind = OPERATION_INSTALL; kind <= OPERATION_UNINSTALL; kind++) {
        if (release->run.id && kind != release->run.operation)
            continue;
        const char *events[] = { hook_event_before(kind), hook_event_after(kind) };
        for (size_t i = 0; i < ARRAY_LENGTH(events); i++) {
            struct hook_calls calls = hook_calls_for(operation->arena, &contents, events[i], release->run.id);
            vector_each(call, &calls) {
                struct resource *resource = call->resource;
                if (!resource_is_task(resource) || !resource_is_awaited(resource) ||
                    table_get(seen, text_of(resource->key)))
                    continue;
                table_set(operation->arena, seen, text_of(resource->key), resource);
                vector_push(operation->arena, out, resource);
            }
        }
    }
}

void operation_find_leftovers(struct operation *operation, struct plan_input *input)
{
    struct releases unsettled = history_unsettled(operation->arena, &operation->history);
    struct resources candidates = { 0 };
    struct table seen = { 0 };
    vector_each(each, &unsettled) {
        if (!input->continues || !string_equal((*each)->run.id, input->run_id))
            add_candidates(&candidates, &seen, operation, *each);
    }

    /* One that cannot be read could not have been created either, and is looked at again before it is replaced. */
    resources_fetch(&candidates, operation->cluster, false, NULL);
    vector_each(each, &candidates) {
        json_object *live = (*each)->live;
        if (hook_is_declared(live) && !hook_stamp_is_from(object_annotation(live, HOOK_STAMP), input->run_id) &&
            (hook_is_running(live) || object_annotation(live, HOOK_HELD_TTL)))
            vector_push(operation->arena, &input->leftovers, *each);
    }
}
