/* Reads what a plan is built from: earlier revisions, and the objects in the cluster. */
#include "release/prepare/prepare.h"

#include "release/store/history.h"
#include "release/store/store.h"

int operation_load(struct operation *operation, const struct revision *also, struct error **error)
{
    struct arena *arena = operation->arena;
    const struct revisions *history = &operation->history;
    struct revisions standing = history_standing(arena, history), unsettled = history_unsettled(arena, history),
                     wanted = { 0 };
    vector_each(each, history) {
        int revision = (*each)->number;
        if (*each == also || *each == revisions_last(history) || (*each)->status == STATUS_DEPLOYED ||
            revisions_find(&standing, revision) || revisions_find(&unsettled, revision))
            vector_push(arena, &wanted, *each);
    }
    return store_load(&wanted, arena, operation->cluster, RECORD_WHOLE, error);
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

struct revisions operation_earlier(const struct operation *operation, struct revision *first)
{
    struct revisions prior = history_before(&operation->history, operation->release->number);
    struct revisions standing = history_standing(operation->arena, &prior), earlier = { 0 };
    if (first)
        vector_push(operation->arena, &earlier, first);
    vector_each(each, &standing) {
        bool was_uninstalled = (*each)->status == STATUS_SUPERSEDED && (*each)->deleted.set;
        if (*each != first && !was_uninstalled)
            vector_push(operation->arena, &earlier, *each);
    }
    return earlier;
}

int operation_survey(struct operation *operation, struct plan_input *input, const struct revisions *earlier,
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
        contents_share(&contents, &input->target);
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
