/* What the hooks of earlier runs have left: objects that still run, objects that stay, and results that count. */
#include "release/operation/stages.h"

#include "chart/annotations.h"
#include "release/objects/once.h"
#include "release/store/history.h"
#include "release/store/journal.h"
#include "release/store/store.h"

/* Without its manifest, which can be large. Empty if they cannot be read. */
static struct contents hooks_of(struct operation *operation, struct revision *revision)
{
    struct contents contents = { revision };
    if (revision->loaded)
        contents_read_hooks(&contents, operation->arena, operation->cluster, revision);
    return contents;
}

/* Those of each run that may have worked on the revision: any of Helm's, or the one that it names. */
static struct hook_calls possible_calls(struct operation *operation, const struct contents *contents)
{
    const struct run *run = &contents->revision->run;
    if (run->id)
        return hook_calls_of_run(operation->arena, contents, run);
    struct hook_calls all = { 0 };
    for (enum operation_kind kind = OPERATION_INSTALL; kind <= OPERATION_UNINSTALL; kind++) {
        struct hook_calls calls = hook_calls_of_run(operation->arena, contents, &(struct run){ .operation = kind });
        vector_each(call, &calls)
            vector_push(operation->arena, &all, *call);
    }
    return all;
}

static bool is_first(struct table *seen, struct arena *arena, struct resource *resource)
{
    if (table_get(seen, text_of(resource->key)))
        return false;
    table_set(arena, seen, text_of(resource->key), resource);
    return true;
}

/* A run that resumes another takes up its hooks as it comes to them, unless it runs none. */
static bool is_taken_up(struct operation *operation, json_object *live)
{
    const struct plan_input *input = &operation->input;
    if (!input->resumes || operation->options->no_hooks)
        return false;
    struct hook_calls calls = hook_calls_of_run(operation->arena, &input->target, input->run);
    vector_each(call, &calls) {
        if (hook_has_stamp(live, call->stamp))
            return true;
    }
    return false;
}

void operation_find_unsettled(struct operation *operation)
{
    struct revisions unsettled = history_unsettled(operation->arena, &operation->history);
    struct resources candidates = { 0 };
    struct table seen = { 0 };
    vector_each(each, &unsettled) {
        struct contents contents = hooks_of(operation, *each);
        struct hook_calls calls = possible_calls(operation, &contents);
        vector_each(call, &calls) {
            if (resource_is_task(call->resource) && resource_is_awaited(call->resource) &&
                is_first(&seen, operation->arena, call->resource))
                vector_push(operation->arena, &candidates, call->resource);
        }
    }

    /* One that cannot be read could not have been created either, and is looked at again before it is replaced. */
    resources_fetch(&candidates, operation->cluster, false, NULL);
    vector_each(each, &candidates) {
        json_object *live = (*each)->live;
        if (hook_is_declared(live) && (hook_is_running(live) || object_annotation(live, HOOK_HELD_TTL)) &&
            !is_taken_up(operation, live))
            vector_push(operation->arena, &operation->input.unsettled, *each);
    }
}

/* Leftovers */

static void add_leftovers(struct operation *operation, struct table *seen, struct revision *revision)
{
    struct contents contents = hooks_of(operation, revision);
    struct resources hooks = { 0 };
    struct hook_calls calls = revision->run.id ? possible_calls(operation, &contents) : (struct hook_calls){ 0 };
    vector_each(each, &contents.hooks)
        vector_push(operation->arena, &hooks, *each);
    vector_each(call, &calls) /* for their generated names */
        vector_push(operation->arena, &hooks, call->resource);
    vector_each(each, &hooks) {
        struct resource *hook = *each;
        bool is_still_generated =
            hook_given_name(hook) != hook->ref.name && table_get(seen, text_of(hook_given_name(hook)));
        if (hook->ref.type && *hook->ref.name && !is_still_generated && is_first(seen, operation->arena, hook))
            vector_push(operation->arena, &operation->input.leftovers,
                        (struct removal){ hook, REMOVAL_LEFTOVER, .maker = revision });
    }
}

void operation_list_leftovers(struct operation *operation)
{
    struct plan_input *input = &operation->input;
    bool uninstalls = input->operation == OPERATION_UNINSTALL;
    if (input->operation == OPERATION_TEST || input->operation == OPERATION_INSTALL || input->failure ||
        input->run->undoes)
        return;
    struct table seen = { 0 };
    if (uninstalls) {
        add_leftovers(operation, &seen, operation->revision);
    } else {
        contents_index(&seen, operation->arena, &input->target.resources);
        vector_each(each, &input->target.hooks)
            table_set(operation->arena, &seen, text_of(*(*each)->ref.name ? (*each)->key : hook_given_name(*each)),
                      *each);
    }

    /* Naming is worth the revisions that are at hand, and deleting all of them. */
    const struct revisions *history = &operation->history;
    if (operation->options->prune_hooks)
        store_load(history, operation->arena, operation->cluster, RECORD_WHOLE, NULL);
    for (size_t i = history->count; i-- > 0;)
        add_leftovers(operation, &seen, history->items[i]);
}

/* Hooks that run once */

const char *operation_once_ledger(struct operation *operation)
{
    const struct revisions *history = &operation->history;
    const struct revision *last = revisions_last(history);
    bool matters = last && last->run.once;
    vector_each(each, &operation->input.target.hooks)
        matters |= object_annotation((*each)->object, ONCE_ANNOTATION) != NULL;
    for (size_t i = 0; last && i < last->hooks.count; i++)
        matters |= text_find(last->hooks.items[i].definition.contents, TEXT(ONCE_ANNOTATION)) != TEXT_NOT_FOUND;
    if (!last || !matters)
        return NULL;

    /* Helm keeps no ledger and erases ours, but its records still say what ran. */
    size_t first = history->count - 1;
    while (first > 0 && !history->items[first]->run.id)
        first--;
    struct revisions recent = { history->items + first, history->count - first };
    if (store_load(&recent, operation->arena, operation->cluster, RECORD_WHOLE, NULL) < 0)
        return NULL;
    const char *ledger = NULL;
    vector_each(each, &recent) {
        struct progress progress = { 0 };
        bool has_ended = (*each)->run.state == RUN_ENDED || (*each)->run.state == RUN_FAILING;
        if (!has_ended)
            journal_read(&progress, operation->arena, operation->cluster, *each, NULL);
        struct contents contents = hooks_of(operation, *each);
        ledger = once_left_by(operation->arena, ledger, &contents, has_ended ? NULL : &progress);
    }
    return ledger;
}
