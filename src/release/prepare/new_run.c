/* Sets up the revision that an operation makes, and the run that works on it. */
#include "release/prepare/prepare.h"

#include "base/encoding.h"

struct revision *operation_next_revision(const struct operation *operation, const struct revision *model)
{
    const struct revision *last = revisions_last(&operation->history);
    struct revision *revision = arena_make(operation->arena, struct revision);
    *revision = (struct revision){ operation->name, operation->cluster->namespace, last ? last->number + 1 : 1,
                                   .loaded = true };
    revision->first_deployed = revision->last_deployed = timestamp_now();
    if (!model)
        return revision;

    revision->labels = model->labels;
    revision->first_deployed = model->first_deployed;
    revision->notes = model->notes;
    revision->manifest = model->manifest;
    revision->chart = model->chart;
    revision->config = model->config;
    revision->apply_method = model->apply_method;
    vector_each(hook, &model->hooks)
        vector_push(operation->arena, &revision->hooks, *hook);
    return revision;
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

void operation_mark_pending(const struct operation *operation, struct revision *revision)
{
    if (revision->run.operation == OPERATION_INSTALL) {
        revision->status = STATUS_PENDING_INSTALL;
        revision->description = "Initial install underway";
    } else if (revision->run.operation == OPERATION_UPGRADE) {
        revision->status = STATUS_PENDING_UPGRADE;
        revision->description = "Preparing upgrade";
    } else {
        revision->status = STATUS_PENDING_ROLLBACK;
        revision->description = arena_printf(operation->arena, "Rollback to %s", revision->run.inputs);
    }
}

const char *operation_apply_method(const struct operation *operation, const struct revision *model)
{
    enum server_side choice = operation->options->server_side;
    bool server_side = choice == SERVER_SIDE_AUTO ? !model || revision_is_server_side(model) : choice == SERVER_SIDE_ON;
    return server_side ? "ssa" : "csa";
}

int operation_check_method(const struct operation *operation, bool updates, struct error **error)
{
    const struct operation_options *options = operation->options;
    bool server_side = revision_is_server_side(operation->release);
    if (options->force_conflicts && !server_side && !options->upgrade_crds)
        return error_set(error, "--force-conflicts needs server-side apply, and this release uses client-side apply; "
                                "add --server-side=true");
    if (options->force_replace && server_side && updates)
        return error_set(
            error,
            "--force-replace cannot be used with server-side apply; add --server-side=false, or use --force-conflicts");
    return 0;
}
