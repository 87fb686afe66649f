/* The pure parts of a release: its stored forms, what its history means, and the plans that are built from them. */
#include "unit.h"

#include "base/encoding.h"
#include "base/gzip.h"
#include "release/plan.h"
#include "release/store/history.h"
#include "value/json.h"

static int decode(struct revision *out, struct arena *arena, struct text json, struct error **error)
{
    cleanup_buffer struct buffer stored = { 0 };
    base64_encode(&stored, json);
    *out = (struct revision){ "app", "default", 2 };
    return record_decode(out, arena, buffer_text(&stored), RECORD_WHOLE, error);
}

static void test_a_record_of_helm_3_is_read_and_written_back(void **state)
{
    struct revision revision, again = { "app", "default", 2 };
    assert_succeeds(decode(&revision, *state, fixture_read(*state, "release/helm3-record.json"), error));
    assert_int_equal(revision.status, STATUS_DEPLOYED);
    assert_false(revision.deleted.set || revision_is_server_side(&revision));
    assert_int_equal(revision.hooks.items[0].definition.weight, -5);
    assert_string_equal(value_type_name(map_get(revision.config, "big")), "float64");

    cleanup_buffer struct buffer stored = { 0 }, json = { 0 };
    assert_succeeds(record_encode(&stored, &revision, error));
    assert_succeeds(record_decode(&again, *state, buffer_text(&stored), RECORD_WHOLE, error));
    assert_succeeds(json_write(&json, value_map(record_to_value(*state, &again)), 0, error));
    assert_contains(buffer_string(&json), "{\"first_deployed\":\"2026-01-02T15:04:05.5+05:30\",");
    assert_contains(buffer_string(&json),
                    "\"values\":{\"size\":1},\"schema\":null,\"files\":null},\"config\":{\"big\":10000000,");
    assert_contains(buffer_string(&json), "\"last_run\":{\"phase\":\"\"},\"weight\":-5,");
}

static void test_corrupt_records(void **state)
{
    static const char *const cases[][2] = {
        { "{", "unexpected end" },
        { "[]", "holds no release" },
        { "\x1f\x8b\x08", "gzip" },
        { "{\"info\":{\"deleted\":\"yesterday\"}}", "\"deleted\" is malformed" },
        { "{\"info\":{},\"hooks\":[1]}", "\"hooks\" is malformed" },
        { "{\"info\":{},\"config\":[]}", "\"config\" is malformed" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_fails(decode(&(struct revision){ 0 }, *state, text_of(cases[i][0]), error), cases[i][1]);
}

static int decode_progress(struct progress *out, struct arena *arena, struct text json, struct error **error)
{
    cleanup_buffer struct buffer stored = { 0 };
    gzip_compress(&stored, json, GZIP_FAST);
    return progress_decode(out, arena, buffer_text(&stored), error);
}

static void test_journal_format_1_stays_readable(void **state)
{
    struct progress progress = { 0 };
    assert_succeeds(decode_progress(&progress, *state, fixture_read(*state, "release/journal-format-1.json"), error));
    const struct hook_result *result = progress_find(&progress, "0123456789abcdef/pre-upgrade/0");
    assert_non_null(result);
    assert_int_equal(result->run.phase, HOOK_SUCCEEDED);
    assert_int_equal(result->run.completed.seconds - result->run.started.seconds, 9);
    assert_text_is(result->log, "main | done\n");
    assert_fails(decode_progress(&progress, *state, TEXT("{\"format\":2}"), error), "format 2");
}

static void test_progress_is_capped_and_replaces_an_earlier_run(void **state)
{
    cleanup_buffer struct buffer log = { 0 }, stored = { 0 };
    while (log.length < PROGRESS_LOG_LIMIT)
        buffer_printf(&log, "line %zu\n", log.length);
    struct progress progress = { 0 };
    progress_add(&progress, *state, &(struct hook_result){ "a/test/0", "test" });
    progress_add(&progress, *state, &(struct hook_result){ "a/pre-install/0", "pre-install", .log = TEXT("short\n") });
    progress_add(&progress, *state, &(struct hook_result){ "b/test/0", "test", .log = buffer_text(&log) });
    progress_add(&progress, *state, &(struct hook_result){ "b/test/1", "test", .log = buffer_text(&log) });
    assert_succeeds(progress_encode(&stored, &progress, error));
    assert_succeeds(progress_decode(&progress, *state, buffer_text(&stored), error));

    assert_int_equal(progress.count, 3);
    assert_text_is(progress.items[0].log, "short\n");
    struct text tail = progress.items[1].log;
    assert_in_range(tail.length, 1, PROGRESS_LOG_LIMIT / 2);
    assert_true(text_has_prefix(tail, TEXT("line ")) && text_has_suffix(buffer_text(&log), tail));
}

/* One letter for each revision: deployed, superseded, failed or uninstalled. */
static struct revisions history_of(struct arena *arena, const char *letters)
{
    static const enum revision_status statuses[] = {
        ['d'] = STATUS_DEPLOYED, ['s'] = STATUS_SUPERSEDED, ['f'] = STATUS_FAILED, ['u'] = STATUS_UNINSTALLED
    };
    struct revisions history = { 0 };
    for (int i = 0; letters[i]; i++) {
        struct revision *revision = arena_make(arena, struct revision);
        *revision = (struct revision){ "app", "default", i + 1, statuses[(int)letters[i]], .uid = "stored" };
        vector_push(arena, &history, revision);
    }
    return history;
}

static const char *numbers_of(struct arena *arena, struct revisions releases)
{
    struct strings numbers = { 0 };
    vector_each(each, &releases)
        vector_push(arena, &numbers, *each ? arena_printf(arena, "%d", (*each)->number) : "");
    return strings_join(arena, &numbers, "");
}

static void test_history(void **state)
{
    static const struct {
        const char *history, *base, *standing, *unsettled, *excess_over_2;
    } cases[] = {
        { "", "", "", "", "" },           { "ssd", "3", "3", "", "12" }, { "sdff", "2", "432", "43", "134" },
        { "ff", "2", "21", "21", "1" },   { "sf", "2", "21", "2", "1" }, { "su", "", "", "2", "1" },
        { "dsf", "1", "321", "3", "23" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct revisions history = history_of(*state, cases[i].history);
        struct revision *base = history_base(&history);
        assert_string_equal(numbers_of(*state, (struct revisions){ &base, 1 }), cases[i].base);
        assert_string_equal(numbers_of(*state, history_standing(*state, &history)), cases[i].standing);
        assert_string_equal(numbers_of(*state, history_unsettled(*state, &history)), cases[i].unsettled);
        assert_string_equal(numbers_of(*state, history_excess(*state, &history, 2)), cases[i].excess_over_2);
    }
}

static struct resource *add_resource(struct resources *resources, struct arena *arena, const char *api_version,
                                     const char *kind, const char *name)
{
    const char *yaml = arena_printf(arena, "{apiVersion: %s, kind: %s, metadata: {name: %s}}", api_version, kind, name);
    assert_succeeds(resources_parse(resources, arena, text_of(yaml), "test", error));
    struct resource *resource = resources->items[resources->count - 1];
    resource->key = resource->ref.name = name;
    return resource;
}

static void add_hook(struct contents *contents, struct arena *arena, const char *kind, const char *name,
                     const char *event, int weight)
{
    struct hook *hook = arena_make(arena, struct hook);
    hook->definition = (struct manifest_hook){ name, kind, .weight = weight };
    vector_push(arena, &hook->definition.events, event);
    add_resource(&contents->hooks, arena, "v1", kind, name)->hook = hook;
}

/* "PHASE(STEP STEP | STEP)", where a bar is a barrier. */
static const char *outline(struct arena *arena, const struct plan *plan)
{
    struct buffer out = { 0 };
    vector_each(phase, &plan->phases) {
        buffer_printf(&out, "%s%s(", out.length ? " " : "", phase->name);
        vector_each(step, &phase->steps) {
            buffer_add_string(&out, step == phase->steps.items ? "" : step->barrier ? " | " : " ");
            if (step->resource)
                buffer_add_string(&out, step->resource->ref.name);
            else
                buffer_printf(&out, "%d:%s", step->record.release->number,
                              step->record.forget ? "forget" : revision_status_name(step->record.status));
        }
        buffer_add_byte(&out, ')');
    }
    return buffer_finish(&out, arena).data;
}

static void test_plans(void **state)
{
    static const struct {
        enum operation_kind operation;
        const char *history;
        struct operation_options options;
        const char *outline;
    } cases[] = {
        { OPERATION_INSTALL,
          "u",
          { .wait = WAIT_WATCHER },
          "record(2:pending-install | 1:superseded) apply(a b | crd | widget) wait(a b widget crd) "
          "record(2:deployed)" },
        { OPERATION_UPGRADE,
          "sdf",
          { .history_max = 2 },
          "record(1:forget | 4:pending-upgrade | 3:forget) pre-upgrade(light | job map) apply(a b | crd | widget) "
          "record(2:superseded | 4:deployed)" },
        { OPERATION_UPGRADE,
          "f",
          { .hook_parallelism = 2 },
          "record(2:pending-upgrade) pre-upgrade(light | map job) apply(a b | crd | widget) record(1:superseded | "
          "2:deployed)" },
        { OPERATION_UNINSTALL,
          "sd",
          { 0 },
          "record(2:deployed) pre-delete(farewell) record(2:uninstalling) delete-instances(widget) "
          "wait-instances(widget) "
          "delete(crd | a b) record(1:forget | 2:forget)" },
        { OPERATION_UNINSTALL,
          "dd",
          { .no_hooks = true, .keep_history = true },
          "record(2:uninstalling) delete-instances(widget) wait-instances(widget) delete(crd | a b) "
          "record(1:superseded | 2:uninstalled)" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct revisions history = history_of(*state, cases[i].history);
        struct revision next = { "app", "default", (int)history.count + 1,
                                 cases[i].operation == OPERATION_INSTALL ? STATUS_PENDING_INSTALL
                                                                         : STATUS_PENDING_UPGRADE };
        struct plan_input input = { cases[i].operation, &cases[i].options, "run", .history = &history,
                                    .progress = &(struct progress){ 0 } };
        input.target.release = cases[i].operation == OPERATION_UNINSTALL ? revisions_last(&history) : &next;
        add_resource(&input.target.resources, *state, "v1", "ConfigMap", "a");
        add_resource(&input.target.resources, *state, "v1", "ConfigMap", "b");
        add_resource(&input.target.resources, *state, "example.com/v1", "Secret", "widget")->awaits_definition = true;
        add_resource(&input.target.resources, *state, "apiextensions.k8s.io/v1", "CustomResourceDefinition", "crd");
        add_hook(&input.target, *state, "ConfigMap", "map", "pre-upgrade", 0);
        add_hook(&input.target, *state, "Pod", "job", "pre-upgrade", 0);
        add_hook(&input.target, *state, "Pod", "light", "pre-upgrade", -1);
        add_hook(&input.target, *state, "Pod", "farewell", "pre-delete", 0);
        assert_string_equal(outline(*state, plan_build(*state, &input)), cases[i].outline);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_a_record_of_helm_3_is_read_and_written_back),
        unit_test_with_arena(test_corrupt_records),
        unit_test_with_arena(test_journal_format_1_stays_readable),
        unit_test_with_arena(test_progress_is_capped_and_replaces_an_earlier_run),
        unit_test_with_arena(test_history),
        unit_test_with_arena(test_plans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
