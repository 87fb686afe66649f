/* The planner, from files: data/plans/NAME.yaml has a history, manifests and live objects, and NAME.txt the graph.
 * With UPDATE_PLANS=1 the graphs are written instead, to be read as a diff. */
#include "plan_text.h"
#include "unit.h"

#include "release/objects/once.h"
#include "release/objects/ownership.h"
#include "release/plan/planner.h"
#include "release/store/history.h"

#define RUN_ID "run"

static bool has_flag(json_object *given, const char *flag)
{
    array_each(item, object_get(given, "flags")) {
        if (text_is(object_text(item), flag))
            return true;
    }
    return false;
}

static const struct operation_options *read_options(struct arena *arena, json_object *given)
{
    struct operation_options *options = arena_make(arena, struct operation_options);
    *options = (struct operation_options){
        .history_max = (int)object_get_int(given, "history-max", 0),
        .hook_parallelism = (int)object_get_int(given, "hook-parallelism", 1),
        .wait = has_flag(given, "wait") ? WAIT_WATCHER : WAIT_HOOKS_ONLY,
        .hook_wait = has_flag(given, "hook-wait=jobs") ? HOOK_WAIT_JOBS : HOOK_WAIT_ALL,
        .no_hooks = has_flag(given, "no-hooks"),
        .prune_hooks = has_flag(given, "prune-hooks"),
        .force_replace = has_flag(given, "force-replace"),
        .create_namespace = has_flag(given, "create-namespace"),
        .upgrade_crds = has_flag(given, "upgrade-crds"),
        .rollback_on_failure = has_flag(given, "rollback-on-failure"),
        .cleanup_on_fail = has_flag(given, "cleanup-on-fail"),
        .keep_history = has_flag(given, "keep-history"),
    };
    array_each(name, object_get(given, "rerun-hook"))
        vector_push(arena, &options->rerun_hooks, object_text(name).data);
    array_each(name, object_get(given, "filter"))
        vector_push(arena, &options->only_tests, object_text(name).data);
    return options;
}

/* An object is written "APIVERSION KIND NAME: {FIELDS}", with its annotations under the key "with". */
static json_object *expand(struct arena *arena, const char *identity, json_object *fields)
{
    json_object *object = object_keep(arena, fields ? object_copy(fields) : json_object_new_object());
    static const char *const paths[] = { "apiVersion", "kind", "metadata.name" };
    struct text rest = text_of(identity), part;
    for (size_t i = 0; i < ARRAY_LENGTH(paths) && text_split(&part, &rest, ' '); i++)
        object_set_string(object, paths[i], arena_string(arena, part));
    if (object_get(object, "with"))
        object_set(object, "metadata.annotations", json_object_get(object_get(object, "with")));
    object_remove(object, "with");
    return object;
}

static struct revision *make_revision(struct arena *arena, int number, json_object *given)
{
    struct revision *revision = arena_make(arena, struct revision);
    *revision = (struct revision){ "app", "default", number, .loaded = true,
                                   .apply_method = object_get_string(given, "method", "ssa") };
    struct buffer manifest = { 0 };
    json_object_object_foreach(object_make_map(given, "objects"), identity, fields) {
        struct text document = arena_text(arena, object_to_json(expand(arena, identity, fields)));
        const char *path = object_get_string(fields, "from", "app/templates/all.yaml");
        struct manifest_head head;
        struct hook hook = { 0 };
        assert_succeeds(manifest_read_head(&head, arena, document, error));
        if (!manifest_is_hook(&head)) {
            manifest_add(&manifest, path, document);
            continue;
        }
        manifest_read_hook(&hook.definition, arena, &head);
        hook.definition.path = path;
        hook.definition.contents = document;
        vector_push(arena, &revision->hooks, hook);
    }
    revision->manifest = buffer_finish(&manifest, arena);
    return revision;
}

/* What the cluster would say: where each is, and what is there. A live object with `ours` is marked as the release's.
 */
static void survey(const struct resources *resources, struct arena *arena, json_object *given,
                   const struct revision *revision)
{
    static const char cluster_wide[] = " Namespace CustomResourceDefinition StorageClass PersistentVolume ";
    vector_each(each, resources) {
        struct resource *resource = *each;
        const char *kind = object_kind(resource->object), *written = object_namespace(resource->object);
        if (!strstr(cluster_wide, arena_printf(arena, " %s ", kind)))
            resource->ref.namespace = *written ? written : "default";
        resource->awaits_definition = object_get_bool(resource->object, "undefined", false);
        resource_set_name(resource, arena, object_name(resource->object));

        const char *identity = arena_printf(arena, "%s %s %s", object_get_string(resource->object, "apiVersion", ""),
                                            kind, resource->ref.name);
        json_object *fields = object_member(object_get(given, "live"), identity);
        resource_set_live(resource, fields ? expand(arena, identity, fields) : NULL);
        if (object_get_bool(fields, "ours", false))
            ownership_mark(resource->live, revision);
        if (fields)
            object_set_string(resource->live, "metadata.uid", resource->ref.name);
    }
}

static struct contents read_contents(struct arena *arena, struct revision *revision, json_object *given)
{
    struct contents contents;
    assert_succeeds(contents_parse(&contents, arena, revision, &(struct strings){ 0 }, error));
    survey(&contents.resources, arena, given, revision);
    survey(&contents.hooks, arena, given, revision);
    return contents;
}

static void read_history(struct revisions *history, struct arena *arena, json_object *given)
{
    array_each(item, object_get(given, "history")) {
        struct revision *revision = make_revision(arena, (int)history->count + 1, item);
        revision->status = revision_status_named(object_text(object_get(item, "status")));
        revision->uid = "stored";
        if (object_get(item, "adopted"))
            revision->run =
                (struct run){ "earlier", OPERATION_UPGRADE, .adopted = object_get_string(item, "adopted", "") };
        vector_push(arena, history, revision);
    }
}

static void read_earlier(struct plan_input *input, struct arena *arena, json_object *given)
{
    struct revisions prior = history_before(input->history, input->target.revision->number);
    struct revisions standing = history_standing(arena, &prior);
    bool has_earlier = input->operation == OPERATION_UPGRADE || input->operation == OPERATION_ROLLBACK ||
                       (input->operation == OPERATION_UNINSTALL && input->target.revision->status == STATUS_FAILED);
    for (size_t i = standing.count; has_earlier && i-- > 0;)
        vector_push(arena, &input->earlier, read_contents(arena, standing.items[i], given));
    input->obsolete = contents_obsolete(arena, &input->earlier, &input->target);
    vector_each(contents, &input->earlier) {
        vector_each(hook, &contents->hooks) {
            if (hook_is_running((*hook)->live))
                vector_push(arena, &input->unsettled, *hook);
            else if (object_get_bool((*hook)->object, "dropped", false))
                vector_push(arena, &input->leftovers,
                            (struct removal){ *hook, REMOVAL_LEFTOVER, .maker = contents->revision });
        }
    }
}

static void read_progress(struct plan_input *input, struct run *run, struct arena *arena, json_object *given)
{
    struct progress *progress = arena_make(arena, struct progress);
    json_object_object_foreach(object_make_map(given, "progress"), step, state) {
        progress_add(progress, arena, &(struct step_result){ RUN_ID, step, { hook_state_named(object_text(state)) } });
    }
    input->progress = progress;
    input->resumes = progress->count > 0;
    input->now = 90;
    input->last_hooks_began = has_flag(given, "last hooks began");
    input->deleting_began = has_flag(given, "deleting began");
    input->failure = object_get_string(given, "failure", NULL);
    input->failed_phase = object_get_string(given, "failed-phase", NULL);
    run->round = (int)object_get_int(given, "round", 0);
    vector_each(hook, &input->target.hooks) {
        if (object_get_bool((*hook)->object, "has-run", false))
            run->once = once_after(arena, run->once, *hook, true);
    }
}

static void read_input(struct plan_input *input, struct arena *arena, json_object *given)
{
    static const enum revision_status pending[] = { [OPERATION_INSTALL] = STATUS_PENDING_INSTALL,
                                                    [OPERATION_UPGRADE] = STATUS_PENDING_UPGRADE,
                                                    [OPERATION_ROLLBACK] = STATUS_PENDING_ROLLBACK };
    struct revisions *history = arena_make(arena, struct revisions);
    read_history(history, arena, given);
    input->operation = operation_named(object_text(object_get(given, "operation")));
    input->options = read_options(arena, given);
    input->history = history;
    input->namespace = has_flag(given, "create-namespace") ? NAMESPACE_MISSING : NAMESPACE_EXISTS;
    input->abandoned = has_flag(given, "last run died") ? revisions_last(history) : NULL;

    struct revision *revision = revisions_last(history);
    if (operation_deploys(input->operation)) {
        revision = make_revision(arena, (int)history->count + 1, given);
        revision->status = pending[input->operation];
    }
    revision->run = (struct run){ RUN_ID, input->operation };
    input->run = &revision->run;
    input->target = read_contents(arena, revision, given);
    contents_drop_repeats(&input->target, NULL);
    input->crds = read_contents(arena, make_revision(arena, 0, object_make_map(given, "crds")), given).resources;
    array_each(key, object_get(given, "immutable"))
        table_set(arena, &input->recreated, object_text(key), key);
    read_earlier(input, arena, given);
    read_progress(input, &revision->run, arena, given);
}

static const char *graph_of(struct arena *arena, const char *name)
{
    struct plan_input input = { 0 };
    read_input(&input, arena, fixture_object(arena, name));
    const struct plan *plan;
    cleanup_error struct error *refusal = NULL;
    if (needs_resolve(&input.target, arena, "db", &refusal) < 0 || plan_build(&plan, arena, &input, &refusal) < 0)
        return arena_printf(arena, "refused: %s\n", refusal->message);

    struct table ids = { 0 };
    vector_each(step, &plan->steps) {
        if (table_get(&ids, text_of((*step)->id)))
            fail_msg("%s: two steps have the id %s", name, (*step)->id);
        table_set(arena, &ids, text_of((*step)->id), (void *)*step);
    }
    struct buffer graph = { 0 };
    plan_write(&graph, plan);
    return buffer_finish(&graph, arena).data;
}

static void test_plans(void **state)
{
    struct strings names = { 0 };
    size_t wrong = 0;
    assert_succeeds(folder_list(&names, *state, fixture_path(*state, "plans"), error));
    assert_true(names.count > 0);
    vector_each(each, &names) {
        struct text name = text_of(*each);
        if (!text_has_suffix(name, TEXT(".yaml")))
            continue;
        const char *graph = graph_of(*state, arena_printf(*state, "plans/%s", *each));
        const char *expected = arena_printf(*state, "plans/%.*s.txt", (int)(name.length - strlen(".yaml")), name.data);
        if (getenv("UPDATE_PLANS"))
            assert_succeeds(file_write(fixture_path(*state, expected), text_of(graph), 0644, error));
        if (!text_is(fixture_read(*state, expected), graph)) {
            fprintf(stderr, "%s is now:\n%s", expected, graph);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static const char *id_of_run(struct arena *arena, const char *yaml)
{
    struct plan_input input = { 0 };
    const struct plan *plan;
    read_input(&input, arena, object_from_yaml(arena, yaml));
    assert_succeeds(plan_build(&plan, arena, &input, error));
    vector_each(step, &plan->steps) {
        if ((*step)->action == ACTION_RUN && string_equal((*step)->resource->ref.name, "migrate"))
            return (*step)->id;
    }
    return "";
}

/* Journals hold these, so they may never change. */
static void test_an_id_does_not_depend_on_what_else_is_planned(void **state)
{
    static const char *const charts[] = {
        "{operation: install, objects: {batch/v1 Job migrate: {with: {helm.sh/hook: pre-install}}}}",
        "{operation: install, flags: [wait], objects: {v1 Pod early: {with: {helm.sh/hook: pre-install}},"
        " v1 ConfigMap a: {}, batch/v1 Job migrate: {with: {helm.sh/hook: pre-install, helm.sh/hook-weight: '3'}}}}",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(charts); i++)
        assert_string_equal(id_of_run(*state, charts[i]), "pre-install/run/batch/Job/default/migrate");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_plans),
        unit_test_with_arena(test_an_id_does_not_depend_on_what_else_is_planned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
