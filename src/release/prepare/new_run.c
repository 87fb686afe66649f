/* Sets up the revision that an operation makes, and the run that works on it. */
#include "release/prepare/prepare.h"

#include "base/encoding.h"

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

void operation_mark_pending(const struct operation *operation, struct release *release)
{
    if (release->run.operation == OPERATION_INSTALL) {
        release->status = STATUS_PENDING_INSTALL;
        release->description = "Initial install underway";
    } else if (release->run.operation == OPERATION_UPGRADE) {
        release->status = STATUS_PENDING_UPGRADE;
        release->description = "Preparing upgrade";
    } else {
        release->status = STATUS_PENDING_ROLLBACK;
        release->description = arena_printf(operation->arena, "Rollback to %s", release->run.inputs);
    }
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
