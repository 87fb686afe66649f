#include "release/prepare/prepare.h"

#include "base/encoding.h"
#include "release/executor.h"
#include "release/history.h"
#include "release/lock.h"
#include "release/store.h"

static int take_lock(struct operation *operation, const char *purpose, struct error **error)
{
    const struct operation_options *options = operation->options;
    struct lock_request request = { operation->name, purpose, options->lease_duration, options->lock_timeout,
                                    options->timeout };
    cleanup_error struct error *failure = NULL;
    loop_catch_signals(kube_client_loop(operation->cluster->client));
    lock_acquire(&operation->lock, operation->cluster, operation->reporter, &request, &failure);

    operation->namespace_missing = error_is(failure, ERROR_NOT_FOUND);
    operation->lock_forbidden = error_is(failure, ERROR_FORBIDDEN);
    return !failure || operation->namespace_missing || operation->lock_forbidden ? 0 : error_take(error, &failure);
}

int operation_begin(struct operation *operation, const char *purpose, struct error **error)
{
    operation->warnings = reporter_warnings(operation->reporter);
    kube_client_set_patience(operation->cluster->client, operation->options->timeout);
    if (store_check_name(operation->name, error) < 0)
        return -1;
    cluster_discovery(operation->cluster);
    if (operation->options->dry_run == DRY_RUN_NONE && take_lock(operation, purpose, error) < 0)
        return -1;
    /* What appears in a namespace that was missing a moment ago is another run's, and we hold no lock. */
    operation->history = (struct releases){ 0 };
    if (!operation->namespace_missing &&
        store_history(&operation->history, operation->arena, operation->cluster, operation->name, error) < 0)
        return -1;
    if (operation->lock_forbidden)
        warnings_add(&operation->warnings,
                     "running without a lock, since you may not use Leases in namespace %s: "
                     "runs are not queued, and one that dies needs --force-pending",
                     operation->cluster->namespace);
    return 0;
}

void operation_end(struct operation *operation)
{
    if (operation->lock)
        lock_release(steal_pointer(&operation->lock));
}

int operation_load(struct operation *operation, const struct release *also, struct error **error)
{
    struct arena *arena = operation->arena;
    const struct releases *history = &operation->history;
    struct releases standing = history_standing(arena, history), unsettled = history_unsettled(arena, history),
                    wanted = { 0 };
    vector_each(each, history) {
        int revision = (*each)->revision;
        if (*each == also || *each == releases_last(history) || (*each)->status == STATUS_DEPLOYED ||
            releases_find(&standing, revision) || releases_find(&unsettled, revision))
            vector_push(arena, &wanted, *each);
    }
    return store_load(&wanted, arena, operation->cluster, RECORD_WHOLE, error);
}

struct release *operation_next_revision(const struct operation *operation, const struct release *model)
{
    const struct release *last = releases_last(&operation->history);
    struct release *release = arena_make(operation->arena, struct release);
    *release = (struct release){ operation->name, operation->cluster->namespace, last ? last->revision + 1 : 1,
                                 .loaded = true };
    release->first_deployed = release->last_deployed = timestamp_now();
    if (!model)
        return release;

    release->labels = model->labels;
    release->first_deployed = model->first_deployed;
    release->notes = model->notes;
    release->manifest = model->manifest;
    release->chart = model->chart;
    release->config = model->config;
    release->apply_method = model->apply_method;
    vector_each(hook, &model->hooks)
        vector_push(operation->arena, &release->hooks, *hook);
    return release;
}

void operation_start_run(struct operation *operation, struct plan_input *input, const char *inputs)
{
    static const struct progress none = { 0 };
    char bytes[8];
    struct buffer id = { 0 };
    random_fill(bytes, sizeof bytes);
    hex_encode(&id, (struct text){ bytes, sizeof bytes });
    input->run_id = buffer_finish(&id, operation->arena).data;
    input->progress = input->progress ? input->progress : &none;
    if (input->operation != OPERATION_TEST)
        operation->release->run =
            (struct run){ input->run_id, input->operation, inputs, .unlocked = operation->lock_forbidden };
}

struct strings operation_events(const struct operation *operation, enum operation_kind kind)
{
    struct strings events = { 0 };
    if (!operation->options->no_hooks) {
        vector_push(operation->arena, &events, hook_event_before(kind));
        vector_push(operation->arena, &events, hook_event_after(kind));
    }
    return events;
}

struct releases operation_earlier(const struct operation *operation, struct release *first)
{
    struct releases prior = history_before(&operation->history, operation->release->revision);
    struct releases standing = history_standing(operation->arena, &prior), earlier = { 0 };
    if (first)
        vector_push(operation->arena, &earlier, first);
    vector_each(each, &standing) {
        if (*each != first)
            vector_push(operation->arena, &earlier, *each);
    }
    return earlier;
}

int operation_survey(struct operation *operation, struct plan_input *input, const struct releases *earlier,
                     struct definitions *definitions, struct error **error)
{
    struct arena *arena = operation->arena;
    struct cluster *cluster = operation->cluster;
    struct strings events = operation_events(operation, input->operation), no_events = { 0 };
    if (contents_read_target(&input->target, arena, cluster, operation->release, definitions, &events, error) < 0 ||
        store_load(earlier, arena, cluster, RECORD_WHOLE, error) < 0)
        return -1;
    vector_each(each, earlier) {
        struct contents contents;
        if (contents_read_stored(&contents, arena, cluster, *each, &no_events, error) < 0)
            return -1;
        vector_push(arena, &input->earlier, contents);
    }
    input->obsolete = contents_obsolete(arena, &input->earlier, &input->target);

    bool expected = input->operation != OPERATION_INSTALL || input->continues;
    if (resources_fetch(&input->target.resources, cluster, expected, error) < 0)
        return -1;
    cleanup_error struct error *failure = NULL;
    if (resources_fetch(&input->obsolete, cluster, true, &failure) < 0 && !error_is(failure, ERROR_FORBIDDEN))
        return error_take(error, &failure);
    if (failure)
        warnings_add(&operation->warnings, "an object that the release no longer has is left in place: %s",
                     failure->message);
    return 0;
}

const char *operation_apply_method(const struct operation *operation, const struct release *model)
{
    enum server_side choice = operation->options->server_side;
    bool server_side = choice == SERVER_SIDE_AUTO ? !model || release_is_server_side(model) : choice == SERVER_SIDE_ON;
    return server_side ? "ssa" : "csa";
}

int operation_check_method(const struct operation *operation, bool updates, struct error **error)
{
    const struct operation_options *options = operation->options;
    bool server_side = release_is_server_side(operation->release);
    if (options->force_conflicts && !server_side && !options->upgrade_crds)
        return error_set(error, "--force-conflicts needs server-side apply, and this release uses client-side apply; "
                                "add --server-side=true");
    if (options->force_replace && server_side && updates)
        return error_set(
            error,
            "--force-replace cannot be used with server-side apply; add --server-side=false, or use --force-conflicts");
    return 0;
}

int operation_execute(bool *recorded, struct operation *operation, struct error **error)
{
    if (operation->options->dry_run != DRY_RUN_NONE ||
        executor_run(operation->plan, operation->arena, operation->cluster, operation->reporter, error) == 0)
        return 0;
    if (operation->release->status != STATUS_FAILED)
        return -1;

    loop_acknowledge_signal(kube_client_loop(operation->cluster->client));
    struct error *failure = NULL;
    if (operation->options->cleanup_on_fail && operation->plan->operation != OPERATION_INSTALL &&
        executor_run(plan_cleanup(operation->arena, operation->plan), operation->arena, operation->cluster,
                     operation->reporter, &failure) < 0) {
        error_wrap(&failure, "cleaning up failed too");
        return error_take(error, &failure);
    }
    if (recorded)
        *recorded = true;
    return -1;
}
