/* Finds the hooks that earlier runs left running. */
#include "release/prepare/prepare.h"

#include "release/store/history.h"

/* Adds the Jobs and Pods that a run on this revision may have created. */
static void add_candidates(struct resources *out, struct table *seen, struct operation *operation,
                           struct revision *revision)
{
    struct contents contents;
    if (revision->hooks.count == 0 || contents_read_stored(&contents, operation->arena, operation->cluster, revision,
                                                           &(struct strings){ 0 }, NULL) < 0)
        return;
    for (enum operation_kind kind = OPERATION_INSTALL; kind <= OPERATION_UNINSTALL; kind++) {
        if (revision->run.id && kind != revision->run.operation)
            continue;
        const char *events[] = { hook_event_before(kind), hook_event_after(kind) };
        for (size_t i = 0; i < ARRAY_LENGTH(events); i++) {
            struct hook_calls calls = hook_calls_for(operation->arena, &contents, events[i], revision->run.id);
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
    struct revisions unsettled = history_unsettled(operation->arena, &operation->history);
    struct resources candidates = { 0 };
    struct table seen = { 0 };
    /* A run that continues another takes up its hooks as it comes to them, unless it runs none. */
    const char *taken_up = input->continues && !operation->options->no_hooks ? input->run_id : NULL;
    vector_each(each, &unsettled) {
        if (!taken_up || !string_equal((*each)->run.id, taken_up))
            add_candidates(&candidates, &seen, operation, *each);
    }

    /* One that cannot be read could not have been created either, and is looked at again before it is replaced. */
    resources_fetch(&candidates, operation->cluster, false, NULL);
    vector_each(each, &candidates) {
        json_object *live = (*each)->live;
        if (hook_is_declared(live) && !hook_stamp_is_from(object_annotation(live, HOOK_STAMP), taken_up) &&
            (hook_is_running(live) || object_annotation(live, HOOK_HELD_TTL)))
            vector_push(operation->arena, &input->leftovers, *each);
    }
}
