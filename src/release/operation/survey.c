/* Reads what a plan is built from: earlier revisions, and the objects in the cluster. */
#include "release/operation/stages.h"

#include "chart/annotations.h"
#include "release/store/history.h"
#include "release/store/store.h"

int operation_load(struct operation *operation, const struct revision *also, struct error **error)
{
    struct arena *arena = operation->arena;
    const struct revisions *history = &operation->history;
    struct revisions standing = history_standing(arena, history), unsettled = history_unsettled(arena, history),
                     wanted = { 0 };
    vector_each(each, history) {
        int number = (*each)->number;
        if (*each == also || *each == revisions_last(history) || (*each)->status == STATUS_DEPLOYED ||
            revisions_find(&standing, number) || revisions_find(&unsettled, number))
            vector_push(arena, &wanted, *each);
    }
    return store_load(&wanted, arena, operation->cluster, RECORD_WHOLE, error);
}

struct revisions operation_earlier(const struct operation *operation, int number, struct revision *first)
{
    struct revisions prior = history_before(&operation->history, number);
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

static struct strings events_of(const struct operation *operation)
{
    enum operation_kind kind = operation->input.operation;
    const char *events[] = { hook_event_before(kind), hook_event_after(kind),
                             operation_deploys(kind) ? HOOK_EVENT_FAILURE : NULL };
    struct strings listed = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(events) && events[i] && !operation->options->no_hooks; i++)
        vector_push(operation->arena, &listed, events[i]);
    return listed;
}

/* Annotations */

static void check_rerun_hooks(const struct operation *operation)
{
    vector_each(name, &operation->options->rerun_hooks) {
        bool is_known = false;
        vector_each(hook, &operation->input.target.hooks)
            is_known |= hook_is_called(*hook, *name);
        if (!is_known && !operation->input.run->undoes)
            warnings_add(&operation->warnings, "--rerun-hook does nothing: no hook is called %s", *name);
    }
}

/* The kind of an entry may be in any case, and in any group if it names none. */
static const struct kube_type *find_kind(struct operation *operation, const struct definitions *definitions,
                                         const struct resource *wanted)
{
    struct kube_discovery *discovery = cluster_discovery(operation->cluster);
    struct strings known = { 0 };
    kube_discovery_api_versions(&known, discovery, NULL);
    const struct strings *lists[] = { &known, &definitions->api_versions };
    struct text group = object_group(wanted->object);
    const struct kube_type *found = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        vector_each(each, lists[i]) {
            const char *slash = strrchr(*each, '/');
            if (!slash || !text_equal_ignoring_case(text_of(slash + 1), text_of(object_kind(wanted->object))))
                continue;
            const char *api_version = arena_string(operation->arena, (struct text){ *each, (size_t)(slash - *each) });
            struct text its_group = group_of(api_version);
            const struct kube_type *type = definitions_find(definitions, api_version, slash + 1);
            if (!type)
                kube_discovery_find_preferred(&type, discovery, its_group, slash + 1, NULL);
            bool is_better = !found || !its_group.length ||
                             (group_is_built_in(its_group) && !group_is_built_in(group_of(found->api_version)));
            if (type && is_better && (!group.length || text_equal(group, its_group)))
                found = type;
        }
    }
    return found;
}

static int resolve_needs(struct operation *operation, const struct definitions *definitions, struct error **error)
{
    struct contents *target = &operation->input.target;
    if (needs_resolve(target, operation->arena, operation->revision->run.subcharts, error) < 0)
        return -1;
    vector_each(each, &target->outside) {
        struct resource *resource = *each;
        const struct kube_type *type = resource->ref.type = find_kind(operation, definitions, resource);
        if (!type)
            return error_set(error,
                             "%s: bad entry \"%s\" in " NEEDS_ANNOTATION
                             ": the cluster has no such kind; check the spelling, or install its CRD first",
                             resource->path, resource_label(resource).text);
        object_set_string(resource->object, "apiVersion", type->api_version);
        object_set_string(resource->object, "kind", type->kind);
        resource->ref.namespace = type->namespaced ? resource->ref.namespace : NULL;
        resource_set_name(resource, operation->arena, resource->ref.name);
    }
    return 0;
}

/* A revision that is stored already cannot be mended, so there a fault costs only the annotations. */
static int read_annotations(struct operation *operation, const struct definitions *definitions, struct error **error)
{
    struct contents *target = &operation->input.target;
    const struct resources *lists[] = { &target->resources, &target->hooks };
    cleanup_error struct error *failure = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        vector_each(each, lists[i]) {
            if (!failure)
                resource_check_annotations(*each, &operation->warnings, &failure);
        }
    }
    check_rerun_hooks(operation);
    if (!failure && resolve_needs(operation, definitions, &failure) == 0)
        return 0;
    enum operation_kind kind = operation->input.operation;
    if (kind == OPERATION_INSTALL || kind == OPERATION_UPGRADE)
        return error_take(error, &failure);
    warnings_add(&operation->warnings, "going on without " NEEDS_ANNOTATION ": %s", failure->message);
    needs_forget(target);
    return 0;
}

/* Objects */

static void add_all(struct resources *out, struct arena *arena, const struct resources *resources)
{
    vector_each(each, resources)
        vector_push(arena, out, *each);
}

static bool runs_in(const struct resource *hook, const struct strings *events)
{
    vector_each(event, events) {
        if (strings_contain(&hook->hook->definition.events, *event))
            return true;
    }
    return false;
}

static int fetch_objects(struct operation *operation, const struct strings *events, struct error **error)
{
    struct plan_input *input = &operation->input;
    struct arena *arena = operation->arena;
    struct resources wanted = { 0 }, vital = { 0 };
    if (input->operation != OPERATION_TEST)
        add_all(&wanted, arena, &input->target.resources);
    add_all(&wanted, arena, &input->obsolete);
    if (operation_deploys(input->operation))
        add_all(&wanted, arena, &input->target.outside);
    vector_each(each, &input->target.hooks) {
        if (runs_in(*each, events) && *(*each)->ref.name)
            vector_push(arena, &wanted, *each);
        if (runs_in(*each, events) && input->operation == OPERATION_TEST) {
            struct resources jobs = needs_fleeting_jobs(arena, *each);
            add_all(&wanted, arena, &jobs);
        }
    }
    vector_each(leftover, &input->leftovers) {
        if (operation->options->prune_hooks)
            vector_push(arena, &wanted, (struct resource *)leftover->resource);
    }

    cleanup_error struct error *failure = NULL;
    bool expected = input->operation != OPERATION_INSTALL || input->resumes;
    if (resources_fetch(&wanted, operation->cluster, expected, &failure) == 0)
        return 0;
    if (!error_is(failure, ERROR_FORBIDDEN))
        return error_take(error, &failure);

    /* Those that the operation cannot do without are asked for again, for their own error. */
    vector_each(each, &wanted) {
        if ((*each)->presence != PRESENCE_UNREADABLE)
            continue;
        bool is_obsolete = false;
        vector_each(obsolete, &input->obsolete)
            is_obsolete |= *obsolete == *each;
        if (is_obsolete)
            warnings_add(&operation->warnings,
                         "%s is left in place, though the release no longer has it: you may not read it",
                         resource_label(*each).text);
        else if (!(*each)->hook || runs_in(*each, &(struct strings){ events->items, MIN(events->count, 2) }))
            vector_push(arena, &vital, *each);
    }
    return resources_fetch(&vital, operation->cluster, false, error);
}

int operation_survey(struct operation *operation, const struct revisions *earlier, struct definitions *definitions,
                     struct error **error)
{
    struct plan_input *input = &operation->input;
    struct arena *arena = operation->arena;
    struct cluster *cluster = operation->cluster;
    struct revision *revision = operation->revision;
    struct strings events = events_of(operation), no_events = { 0 };
    bool applies = operation_deploys(input->operation) && !input->failure;
    if ((applies ? contents_read_target(&input->target, arena, cluster, revision, definitions, &events, error)
                 : contents_read_stored(&input->target, arena, cluster, revision, &events, error)) < 0 ||
        store_load(earlier, arena, cluster, RECORD_WHOLE, error) < 0)
        return -1;
    contents_drop_repeats(&input->target, applies ? &operation->warnings : NULL);
    vector_each(each, earlier) {
        struct contents contents;
        if (contents_read_stored(&contents, arena, cluster, *each, &no_events, error) < 0)
            return -1;
        contents_drop_repeats(&contents, NULL);
        contents_share(&contents, &input->target);
        vector_push(arena, &input->earlier, contents);
    }
    input->obsolete = contents_obsolete(arena, &input->earlier, &input->target);
    vector_each(contents, &input->earlier) {
        if (input->obsolete.count) /* for the order in which they go */
            needs_resolve(contents, arena, contents->revision->run.subcharts, NULL);
    }

    operation_list_leftovers(operation);
    if (read_annotations(operation, definitions, error) < 0 || fetch_objects(operation, &events, error) < 0)
        return -1;
    if (!revision->uid || !input->resumes)
        (input->operation == OPERATION_TEST ? &operation->run : &revision->run)->once =
            operation_once_ledger(operation);
    if (input->operation != OPERATION_TEST && !input->run->undoes)
        operation_find_unsettled(operation);
    return 0;
}
