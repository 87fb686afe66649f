/* Each file in data/ready/ is a list of cases. A case has a `name`, an `object`, and maybe `related` objects, `rules`,
 * `now` and the flags `hook`, `started_jobs` and `legacy`. `verdict` is how its description() must start, and `says` is
 * a part of its message, and `by` is "RULE: FIELD".
 *
 * To keep cases short, `with` changes the object: its keys are paths, and null removes a field. A related object may
 * have a `with` too. An entry without a name only holds anchors. */
#include "unit.h"

#include "base/table.h"
#include "base/utf8.h"
#include "ready/rules.h"

static json_object *changed(struct arena *arena, json_object *original, json_object *changes)
{
    if (!original || !changes)
        return original;
    json_object *object = object_keep(arena, object_copy(original));
    json_object_object_foreach(changes, path, field) {
        if (field)
            object_set(object, path, object_copy(field));
        else
            object_remove(object, path);
    }
    return object;
}

static struct ready_input input_of(struct arena *arena, json_object *test)
{
    VECTOR(json_object *) related = { 0 };
    array_each(each, object_get(test, "related"))
        vector_push(arena, &related, changed(arena, each, object_get(each, "with")));

    struct ready_rules *rules = ready_rules_new(arena);
    if (object_get(test, "rules"))
        assert_succeeds(ready_rules_add(rules, "rules", object_to_json(object_get(test, "rules")), error));
    return (struct ready_input){
        .object = changed(arena, object_get(test, "object"), object_get(test, "with")),
        .related = related.items,
        .related_count = related.count,
        .now = object_get_int(test, "now", 0),
        .rules = rules,
        .hook = object_get_bool(test, "hook", false),
        .started_jobs = object_get_bool(test, "started_jobs", false),
        .legacy = object_get_bool(test, "legacy", false),
    };
}

/* "Status[/trouble][/guess] Reason [pod/container] [exit N now|earlier] [until T] " */
static const char *description(struct arena *arena, const struct ready_verdict *verdict)
{
    static const char *const troubles[] = { "", "/slow", "/crash-loop", "/stuck", "/final" };
    cleanup_buffer struct buffer out = { 0 };
    buffer_printf(&out, "%s%s%s %s ", ready_status_name(verdict->status), troubles[verdict->trouble],
                  verdict->is_guess ? "/guess" : "", verdict->reason);
    if (*verdict->culprit.pod)
        buffer_printf(&out, "%s/%s ", verdict->culprit.pod, verdict->culprit.container);
    if (verdict->culprit.has_exit_code)
        buffer_printf(&out, "exit %d %s ", verdict->culprit.exit_code, verdict->culprit.restarted ? "earlier" : "now");
    if (verdict->changes_at)
        buffer_printf(&out, "until %lld ", (long long)verdict->changes_at);
    return buffer_finish(&out, arena).data;
}

static bool passes(struct arena *arena, json_object *test)
{
    struct ready_input input = input_of(arena, test);
    struct ready_verdict verdict = ready_check(&input);
    const char *actual = description(arena, &verdict);
    const char *expected = arena_printf(arena, "%s ", object_get_string(test, "verdict", "(none given)"));
    const char *by = arena_printf(arena, "%s: %s", verdict.rule, verdict.field);

    if (text_has_prefix(text_of(actual), text_of(expected)) && *verdict.message && *verdict.rule &&
        string_equal(by, object_get_string(test, "by", by)) &&
        strstr(verdict.message, object_get_string(test, "says", "")))
        return true;
    print_message("%s: got %s\"%s\" by %s\n", object_get_string(test, "name", ""), actual, verdict.message, by);
    return false;
}

static void test_cases(void **state)
{
    struct strings files = { 0 };
    size_t count = 0, failures = 0;
    assert_succeeds(folder_list(&files, *state, fixture_path(*state, "ready"), error));
    vector_each(file, &files) {
        array_each(test, fixture_object(*state, path_join(*state, "ready", *file))) {
            if (!object_get(test, "name"))
                continue;
            count++;
            failures += !passes(*state, test);
        }
    }
    assert_true(count > 0);
    assert_int_equal(failures, 0);
}

static bool lives_as_told(struct arena *arena, json_object *life)
{
    static const struct {
        const char *name, *status, *verdict;
        int generation;
    } stages[] = {
        { "fresh", NULL, "InProgress", 1 },     { "working", "working", "InProgress", 1 },
        { "ready", "ready", "Current", 1 },     { "failed", "failed", "Failed/stuck", 1 },
        { "edited", "ready", "InProgress", 2 },
    };
    bool is_as_told = true;
    for (size_t i = 0; i < ARRAY_LENGTH(stages); i++) {
        json_object *status = NULL, *object = object_get(life, "object");
        if (stages[i].status)
            assert_true(json_object_object_get_ex(life, stages[i].status, &status));
        if (stages[i].status && !status)
            continue;
        cleanup_object json_object *test = json_object_new_object();
        object_set(test, "object", object_copy(object));
        object_set(test, "object.metadata.generation", json_object_new_int(stages[i].generation));
        if (status)
            object_set(test, "object.status", object_copy(status));
        object_set_string(test, "name", arena_printf(arena, "%s, %s", object_kind(object), stages[i].name));
        object_set_string(test, "verdict",
                          object_get_string(object_get(life, "verdicts"), stages[i].name, stages[i].verdict));
        is_as_told &= passes(arena, test);
    }
    return is_as_told;
}

static void test_every_built_in_rule_has_a_life(void **state)
{
    struct ready_rules *rules = ready_rules_new(*state);
    struct table covered = { 0 };
    size_t failures = 0, rule_count = 0;
    array_each(life, fixture_object(*state, "lives.yaml")) {
        if (!object_get(life, "object"))
            continue;
        failures += !lives_as_told(*state, life);
        const struct rule *rule = rules_find_built_in(rules, object_get(life, "object"));
        if (rule)
            table_set(*state, &covered, text_of(arena_printf(*state, "%p", (const void *)rule)), life);
    }
    for (const struct embedded_file *file = ready_rule_files; file->name; file++) {
        const char *yaml = arena_string(*state, file->contents);
        assert_contains(yaml, "\n# Checked against ");
        rule_count += array_length(object_from_yaml(*state, yaml));
    }
    assert_int_equal(failures, 0);
    assert_int_equal(covered.count, rule_count);
}

#define PICK(random, words) ((words)[next_random(random) % ARRAY_LENGTH(words)])

static uint32_t next_random(uint64_t *random)
{
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*random >> 33);
}

/* A custom resource whose structure comes from `shape`, and whose names, nouns and messages come from `wording`. */
static json_object *random_resource(struct arena *arena, uint64_t shape, uint64_t wording)
{
    static const char *const states[] = { "Ready",    "Ready",       "Available", "Synced",     "Running", "Failed",
                                          "Degraded", "Progressing", "Stalled",   "Configured", "Error" };
    static const char *const truths[] = { "True", "False", "Unknown" };
    static const char *const reasons[] = { "", "NotReady", "Running", "ReconcileError", "Creating", "Succeeded" };
    static const char *const severities[] = { "", "", "", "Error", "Info" };
    static const char *const phases[] = { "Enforcing", "Running", "Pending", "Failed", "Ready", "Blue" };
    static const char *const nouns[] = { "Cache",   "Crash",   "DeadLetter", "ErrorTracker", "Failed",
                                         "Invalid", "Stalled", "Not",        "Ready",        "Paused" };
    static const char *const messages[] = { "",
                                            "all is well",
                                            "Failed",
                                            "error: cannot start",
                                            "3 of 5 synced, 0 errors",
                                            "Waiting for StatefulSet error-tracker",
                                            "Running reconciliation" };

    json_object *object =
        object_from_yaml(arena, "{apiVersion: example.com/v1, kind: Widget, status: {conditions: []}}");
    object_set_string(object, "metadata.name", PICK(&wording, nouns));
    object_set_string(object, "status.message", PICK(&wording, messages));
    if (next_random(&shape) % 2)
        object_set_string(object, "status.phase", PICK(&shape, phases));
    for (uint32_t count = next_random(&shape) % 4; count > 0; count--) {
        json_object *condition = json_object_new_object();
        const char *noun = next_random(&shape) % 2 ? PICK(&wording, nouns) : "";
        /* NotReady is a type of its own, and no noun. */
        noun = string_equal(noun, "Not") ? "NotSo" : noun;
        object_set_string(condition, "type", arena_printf(arena, "%s%s", noun, PICK(&shape, states)));
        object_set_string(condition, "status", PICK(&shape, truths));
        object_set_string(condition, "reason", PICK(&shape, reasons));
        object_set_string(condition, "severity", PICK(&shape, severities));
        object_set_string(condition, "lastTransitionTime",
                          arena_printf(arena, "2024-01-0%uT00:00:00Z", 1 + next_random(&shape) % 3));
        object_set_string(condition, "message", PICK(&wording, messages));
        json_object_array_add(object_get(object, "status.conditions"), condition);
    }
    return object;
}

static void test_wording_makes_no_certain_failure(void **state UNUSED)
{
    size_t certain_count = 0;
    for (uint64_t shape = 1; shape <= 1500; shape++) {
        cleanup_arena struct arena *arena = arena_new();
        bool is_certain[5];
        for (size_t i = 0; i < ARRAY_LENGTH(is_certain); i++) {
            json_object *object = random_resource(arena, shape, shape * 8 + i);
            struct ready_verdict verdict = ready_check(&(struct ready_input){ .object = object });
            assert_false(verdict.is_guess && verdict.trouble == TROUBLE_FINAL);
            is_certain[i] = verdict.status == READY_FAILED && !verdict.is_guess;
            if (is_certain[i] != is_certain[0])
                fail_msg("shape %d: wording alone decides on %.*s", (int)shape, TEXT_ARG(object_to_json(object)));
        }
        certain_count += is_certain[0];
    }
    assert_in_range(certain_count, 50, 500);
}

/* What a timeout offers to paste has to compile, and to end the wait. */
static void test_suggested_tests(void **state)
{
    static const char *const cases[][2] = {
        { "{phase: Terminated}", "status.phase == 'Terminated'" },
        { "{conditions: [{type: TLSReady, status: 'False'}, {type: Deployed, status: 'True'}]}",
          "status.conditions.exists(c, c.type == 'Deployed' && c.status == 'True')" },
        { "{state: 'Waiting \"for'' it'}", "true" },
        { "{replicas: 2, readyReplicas: 1}", "true" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct ready_input input = { object_from_yaml(
            *state, arena_printf(*state, "{apiVersion: a.example/v1, kind: A, status: %s}", cases[i][0])) };
        assert_true(ready_check(&input).is_guess);
        assert_string_equal(ready_suggest_test(*state, input.object), cases[i][1]);
        object_set_annotation(input.object, "hookrun/ready-when", cases[i][1]);
        assert_int_equal(ready_check(&input).status, READY_CURRENT);
    }
}

static void test_built_in_rules_compile(void **state)
{
    assert_non_null(ready_rule_files[0].name);
    for (const struct embedded_file *file = ready_rule_files; file->name; file++)
        assert_succeeds(ready_rules_add(ready_rules_new(*state), file->name, file->contents, error));
}

static void test_bad_rules(void **state)
{
    static const char *const cases[][2] = {
        { "[", "rules.yaml:" },
        { "kind: A", "rules.yaml: expected a list of rules" },
        { "[x]", "rule 1: expected a map" },
        { "[{kind: A, current: a}]", "rule 1, for A: apiVersion is missing" },
        { "[{apiVersion: a.b/v1, kind: A, failed: a}]", "current is missing" },
        { "[{apiVersion: 1, current: a}]", "apiVersion: expected a group and version" },
        { "[{apiVersion: v1, kind: [], current: a}]", "kind: expected the name of a kind" },
        { "[{apiVersion: v1, current: [a]}]", "current: expected a CEL expression" },
        { "[{apiVersion: v1, current: a, ready: a}]", "ready: unknown field" },
        { "[{apiVersion: v1, current: a}, {apiVersion: v1, kind: B, current: a = 1}]",
          "rules.yaml: rule 2, for B: current: line 1, column 3: unexpected =" },
    };
    json_object *config_map = object_from_yaml(*state, "{apiVersion: v1, kind: ConfigMap}");
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct ready_rules *rules = ready_rules_new(*state);
        assert_fails(ready_rules_add(rules, "rules.yaml", text_of(cases[i][0]), error), cases[i][1]);
        assert_true(ready_on_creation(config_map, rules));
    }
}

static void test_annotations(void **state)
{
    json_object *object = object_from_yaml(*state, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}");
    assert_succeeds(ready_check_annotations(object, error));
    object_set_annotation(object, "hookrun/ready-when", "has(data.done)");
    assert_succeeds(ready_check_annotations(object, error));
    assert_false(ready_on_creation(object, NULL));
    object_set_annotation(object, "hookrun/failed-when", "has(");
    assert_fails(ready_check_annotations(object, error), "ConfigMap a: annotation hookrun/failed-when: line 1");
}

static void test_ready_on_creation(void **state)
{
    static const struct {
        const char *object;
        bool expected;
    } cases[] = {
        { "{apiVersion: v1, kind: Secret}", true },
        { "{apiVersion: batch/v1, kind: CronJob}", true },
        { "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role}", true },
        { "{apiVersion: apps/v1, kind: Deployment}", false },
        { "{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway}", false },
        { "{apiVersion: example.com/v1, kind: Secret}", false },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        if (ready_on_creation(object_from_yaml(*state, cases[i].object), NULL) != cases[i].expected)
            fail_msg("%s", cases[i].object);
}

static struct ready_needs needs_of(struct arena *arena, const char *yaml)
{
    struct ready_input input = { .object = object_from_yaml(arena, yaml), .rules = ready_rules_new(arena) };
    return ready_needs(arena, &input);
}

static void test_needs(void **state)
{
    struct ready_needs needs = needs_of(*state, "{apiVersion: apps/v1, kind: Deployment, spec: {selector: {"
                                                "matchLabels: {b: '2', a: '1'}, matchExpressions: ["
                                                "{key: c, operator: In, values: [p, q]}, {key: d, operator: Exists},"
                                                "{key: e, operator: NotIn, values: [r]},"
                                                "{key: f, operator: DoesNotExist}]}}}");
    assert_string_equal(needs.pod_selector, "!f,a=1,b=2,c in (p,q),d,e notin (r)");
    assert_true(needs.replica_sets && needs.events && !needs.definition);

    needs = needs_of(*state, "{apiVersion: v1, kind: ReplicationController, spec: {selector: {a: b}}}");
    assert_string_equal(needs.pod_selector, "a=b");
    needs = needs_of(*state, "{apiVersion: batch/v1, kind: Job, spec: {template: {metadata: {labels: {a: c}}}}}");
    assert_string_equal(needs.pod_selector, "a=c");
    assert_null(needs_of(*state, "{apiVersion: batch/v1, kind: Job}").pod_selector);

    needs = needs_of(*state, "{apiVersion: v1, kind: PersistentVolumeClaim, spec: {storageClassName: fast}}");
    assert_string_equal(needs.storage_class, "fast");
    assert_true(needs.claim_users);
    assert_false(needs_of(*state, "{apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Bound}}").claim_users);

    assert_true(needs_of(*state, "{apiVersion: example.com/v1, kind: A}").definition);
    assert_false(needs_of(*state, "{apiVersion: example.com/v1, kind: A, status: {phase: Ready}}").definition);
    assert_false(needs_of(*state, "{apiVersion: cert-manager.io/v1, kind: Issuer}").definition);
    assert_false(ready_needs(*state, &(struct ready_input){ 0 }).events);
}

static void test_aggregate(void **state UNUSED)
{
    assert_int_equal(ready_aggregate(READY_CURRENT, READY_CURRENT), READY_CURRENT);
    assert_int_equal(ready_aggregate(READY_CURRENT, READY_TERMINATING), READY_IN_PROGRESS);
    assert_int_equal(ready_aggregate(READY_IN_PROGRESS, READY_CURRENT), READY_IN_PROGRESS);
    assert_int_equal(ready_aggregate(READY_UNKNOWN, READY_NOT_FOUND), READY_UNKNOWN);
    assert_int_equal(ready_aggregate(READY_UNKNOWN, READY_FAILED), READY_FAILED);
}

static void test_long_message_is_cut_between_characters(void **state)
{
    for (size_t padding = 0; padding < 3; padding++) {
        cleanup_buffer struct buffer message = { 0 };
        buffer_add_repeated(&message, 'x', padding);
        for (int i = 0; i < 1000; i++)
            buffer_add_string(&message, "€");
        json_object *object = object_from_yaml(*state, "{apiVersion: example.com/v1, kind: A}");
        object_set_string(object, "status.error", buffer_string(&message));

        struct ready_verdict verdict = ready_check(&(struct ready_input){ .object = object });
        assert_true(utf8_is_valid(text_of(verdict.message)));
        assert_true(text_has_suffix(text_of(verdict.message), TEXT("€...")));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_cases),
        unit_test_with_arena(test_every_built_in_rule_has_a_life),
        cmocka_unit_test(test_wording_makes_no_certain_failure),
        unit_test_with_arena(test_suggested_tests),
        unit_test_with_arena(test_built_in_rules_compile),
        unit_test_with_arena(test_bad_rules),
        unit_test_with_arena(test_annotations),
        unit_test_with_arena(test_ready_on_creation),
        unit_test_with_arena(test_needs),
        cmocka_unit_test(test_aggregate),
        unit_test_with_arena(test_long_message_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
