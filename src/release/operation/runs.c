/* Sets up the revision that an operation makes, and the run that works on it. */
#include "release/operation/stages.h"

#include "base/encoding.h"
#include "release/lock/lock.h"
#include "release/store/store.h"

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
    revision->run.subcharts = model->run.subcharts;
    vector_each(hook, &model->hooks)
        vector_push(operation->arena, &revision->hooks, *hook);
    return revision;
}

void operation_sign(const struct operation *operation, struct run *run)
{
    run->holder = operation->lock ? arena_strdup(operation->arena, lock_holder(operation->lock)) : "nobody";
    run->unlocked = operation->lock_refusal != NULL;
}

void operation_start_run(struct operation *operation, const char *inputs)
{
    struct revision *revision = operation->revision;
    enum operation_kind kind = operation->input.operation;
    char bytes[8];
    struct buffer id = { 0 };
    random_fill(bytes, sizeof bytes);
    hex_encode(&id, (struct text){ bytes, sizeof bytes });

    struct run *run = kind == OPERATION_TEST ? &operation->run : &revision->run;
    *run = (struct run){ buffer_finish(&id, operation->arena).data, kind, .inputs = inputs,
                         .subcharts = revision->run.subcharts };
    operation_sign(operation, run);
    operation->input.run = run;
    if (operation_deploys(kind))
        operation_mark_pending(operation, revision);
}

void operation_mark_pending(const struct operation *operation, struct revision *revision)
{
    const char *given = operation->options->description;
    if (revision->run.operation == OPERATION_INSTALL) {
        revision->status = STATUS_PENDING_INSTALL;
        revision->description = "Initial install underway";
    } else if (revision->run.operation == OPERATION_UPGRADE) {
        revision->status = STATUS_PENDING_UPGRADE;
        revision->description = "Preparing upgrade";
    } else {
        revision->status = STATUS_PENDING_ROLLBACK;
        revision->description =
            given && *given ? given : arena_printf(operation->arena, "Rollback to %s", revision->run.inputs);
    }
}

const char *operation_apply_method(const struct operation *operation, const struct revision *model)
{
    enum server_side choice = operation->options->server_side;
    bool server_side = choice == SERVER_SIDE_AUTO ? !model || revision_is_server_side(model) : choice == SERVER_SIDE_ON;
    return server_side ? "ssa" : "csa";
}

int operation_labels(struct map **out, const struct operation *operation, const struct revision *last,
                     struct error **error)
{
    *out = last && last->labels ? map_clone(operation->arena, last->labels) : map_new(operation->arena);
    if (!operation->options->labels)
        return 0;
    map_each(label, operation->options->labels) {
        if (store_label_is_reserved(label->key))
            return error_set(error,
                             "user supplied labels contains system reserved label name: %.*s; choose another key",
                             TEXT_ARG(label->key));
        if (last && text_is(value_text(label->value), "null"))
            map_remove(*out, label->key);
        else
            map_set(*out, label->key, label->value);
    }
    return 0;
}

const struct operation_options *operation_undoing_options(const struct operation *operation)
{
    struct operation_options *options = arena_make(operation->arena, struct operation_options);
    *options = *operation->options;
    options->history_max = 0;
    options->description = NULL;
    options->cleanup_on_fail = options->rollback_on_failure = options->prune_hooks = options->previews = false;
    return options;
}

int operation_check_method(const struct operation *operation, bool updates, struct error **error)
{
    if (operation->options->force_replace && revision_is_server_side(operation->revision) && updates)
        return error_set(
            error,
            "--force-replace cannot be used with server-side apply; add --server-side=false, or use --force-conflicts");
    return 0;
}
