#include "unit.h"

#include "kube/managed.h"
#include "kube/patch.h"
#include "value/compare.h"
#include "value/quantity.h"

static json_object *with_spec(struct arena *arena, json_object *spec)
{
    if (!spec)
        return NULL;
    json_object *object = object_from_yaml(arena, "{apiVersion: test/v1, metadata: {name: x, labels: {a: b}}}");
    object_set(object, "spec", json_object_get(spec));
    return object;
}

static void assert_same(const char *name, json_object *actual, json_object *expected)
{
    if (!compare_equal(actual, expected))
        fail_msg("%s: got %s, expected %s", name, json_object_to_json_string(actual),
                 json_object_to_json_string(expected));
}

static void check_strategic_case(struct arena *arena, const struct kube_schema *schema, json_object *row)
{
    const char *name = object_get_string(row, "name", "");
    json_object *previous = with_spec(arena, object_get(row, "previous")), *patch = NULL;
    json_object *desired = with_spec(arena, object_get(row, "desired"));
    json_object *live = with_spec(arena, object_get(row, "live"));
    if (object_get(row, "error")) {
        assert_fails(patch_strategic(&patch, previous, desired, live, schema, error),
                     object_get_string(row, "error", ""));
        return;
    }
    assert_succeeds(patch_strategic(&patch, previous, desired, live, schema, error));
    assert_same(name, object_get(object_keep(arena, patch), "spec"), object_get(row, "patch"));
    assert_int_equal(patch != NULL, object_get(row, "patch") != NULL);

    if (!patch_needs_schema(desired, live)) {
        json_object *without = NULL;
        assert_succeeds(patch_strategic(&without, previous, desired, live, NULL, error));
        assert_same(name, object_keep(arena, without), patch);
    }
}

static void test_strategic_patches(void **state)
{
    struct table kinds = { 0 };
    assert_succeeds(kube_schema_read(&kinds, *state, fixture_read(*state, "kube/openapi.json"), error));
    assert_fails(kube_schema_read(&kinds, *state, TEXT("{}"), error), "no components.schemas");
    array_each(row, fixture_object(*state, "kube/strategic.yaml"))
        check_strategic_case(*state, table_get(&kinds, TEXT("Thing")), row);
}

static void test_data_and_labels_need_no_schema(void **state)
{
    json_object *live = object_from_yaml(*state, "{metadata: {labels: {a: b}, finalizers: [x]}, data: {k: old}}");
    assert_false(patch_needs_schema(object_from_yaml(*state, "{metadata: {labels: {a: c}}, data: {k: new}}"), live));
    assert_true(patch_needs_schema(object_from_yaml(*state, "{metadata: {finalizers: [z]}}"), live));
}

static void test_numbers_compare_by_value(UNUSED void **state)
{
    cleanup_object json_object *whole = json_object_new_int(1), *real = json_object_new_double(1.0);
    assert_true(compare_equal(whole, real));
}

static void test_merge_patches(void **state)
{
    static const struct {
        const char *previous, *desired, *live, *patch;
    } cases[] = {
        { "{a: 1}", "{a: 1}", "{a: 1, theirs: 2}", "null" },
        { "{a: {b: 1, c: 2}}", "{a: {b: 3}}", "{a: {b: 1, c: 2, theirs: 4}}", "{a: {b: 3, c: null}}" },
        { "null", "{l: [{name: a}]}", "{l: [{name: a}, {name: b}]}", "{l: [{name: a}]}" },
        { "{a: 1}", "{a: {b: 1}, l: []}", "{a: 1}", "{a: {b: 1}, l: []}" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        cleanup_object json_object *patch =
            patch_merge(object_from_yaml(*state, cases[i].previous), object_from_yaml(*state, cases[i].desired),
                        object_from_yaml(*state, cases[i].live));
        assert_same(cases[i].desired, patch, object_from_yaml(*state, cases[i].patch));
    }
}

static void test_quantities_compare_by_amount(void **state)
{
    static const struct {
        const char *a, *b;
        int order;
        bool alike;
    } cases[] = {
        { "0.5", "500m", 0, true },    { "1024Mi", "1Gi", 0, true }, { "'1e3'", "1k", 0, true },
        { "0.3", "300m", 0, true },    { "1G", "1Gi", -1, false },   { "1Ti", "1099511627775", 1, false },
        { "900Mi", "2Gi", -1, false }, { "1GB", "2Gi", 0, false },   { "null", "1", 0, false },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        json_object *a = object_from_yaml(*state, cases[i].a), *b = object_from_yaml(*state, cases[i].b);
        if (quantity_compare(a, b) != cases[i].order || quantity_alike(a, b) != cases[i].alike)
            fail_msg("%s and %s", cases[i].a, cases[i].b);
    }
}

static void test_a_version_that_may_have_been_written(void **state)
{
    static const struct {
        const char *previous, *other, *live, *united, *overlaid;
    } cases[] = {
        { "{a: 1}", "{a: 2, b: 2}", "{a: 2, b: 2}", "{a: 1, b: 2}", "{a: 2, b: 2}" },
        { "{a: 1}", "{a: 1, b: 2}", "{a: 9, b: default}", "{a: 1}", "{a: 1, b: default}" },
        { "{}", "{m: {type: new}}", "{m: {type: default}}", "{}", "{m: {type: default}}" },
        { "{}", "{m: {cpu: 0.5}}", "{m: {cpu: 500m}}", "{m: {cpu: 0.5}}", "{m: {cpu: 500m}}" },
        { "{m: {a: 1}}", "{m: text}", "{m: text}", "{m: {a: 1}}", "{m: text}" },
        { "null", "{a: 1}", "{a: 1, theirs: 1}", "{a: 1}", "{a: 1, theirs: 1}" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        json_object *previous = object_from_yaml(*state, cases[i].previous);
        json_object *other = object_from_yaml(*state, cases[i].other), *live = object_from_yaml(*state, cases[i].live);
        cleanup_object json_object *united = patch_unite(previous, other, live, NULL);
        cleanup_object json_object *overlaid = patch_overlay(previous, other, live);
        assert_same(cases[i].other, united, object_from_yaml(*state, cases[i].united));
        assert_same(cases[i].other, overlaid, object_from_yaml(*state, cases[i].overlaid));
    }
}

static json_object *applied_object(struct arena *arena, json_object *row, const char *entry_fields)
{
    json_object *live = with_spec(arena, object_get(row, "live"));
    json_object *entries = object_from_yaml(
        arena, arena_printf(arena, "[{%s, fieldsV1: {'f:metadata': {'f:labels': {'f:a': {}}}}}]", entry_fields));
    object_set(json_object_array_get_idx(entries, 0), "fieldsV1.f:spec", json_object_get(object_get(row, "owned")));
    object_set(live, "metadata.managedFields", json_object_get(entries));
    return live;
}

static void test_settled(void **state)
{
    static const char *const strangers[] = {
        "manager: kubectl, operation: Apply, apiVersion: test/v1",
        "manager: helm, operation: Update, apiVersion: test/v1",
        "manager: helm, operation: Apply, apiVersion: test/v2",
        "manager: helm, operation: Apply, apiVersion: test/v1, subresource: status",
    };
    array_each(row, fixture_object(*state, "kube/settled.yaml")) {
        json_object *desired = with_spec(*state, object_get(row, "desired"));
        json_object *live = applied_object(*state, row, "manager: helm, operation: Apply, apiVersion: test/v1");
        if (managed_is_settled(live, desired) != object_get_bool(row, "settled", false))
            fail_msg("%s", object_get_string(row, "name", ""));

        object_set_label(live, "a", "drifted");
        assert_false(managed_is_settled(live, desired));
        assert_false(managed_is_settled(NULL, desired));
        for (size_t i = 0; i < ARRAY_LENGTH(strangers); i++)
            assert_false(managed_is_settled(applied_object(*state, row, strangers[i]), desired));
    }
}

#define ENTRY(manager, operation, version, fields) \
    "{manager: " manager ", operation: " operation ", apiVersion: " version ", fieldsV1: " fields "},"

static void test_migration(void **state)
{
    static const struct {
        const char *before, *after;
    } cases[] = {
        { ENTRY("helm", "Apply", "v1", "{a: {}}") ENTRY("other", "Update", "v1", "{b: {}}"), NULL },
        { ENTRY("helm, subresource: status", "Update", "v1", "{a: {}}"), NULL },
        { ENTRY("other", "Update", "v1", "{b: {}}") ENTRY("helm", "Update", "v1", "{a: {}}"),
          ENTRY("other", "Update", "v1", "{b: {}}") ENTRY("helm", "Apply", "v1", "{a: {}}") },
        { ENTRY("helm", "Update", "v1", "{m: {x: {}}, leaf: {}}") ENTRY("helm", "Update", "v0", "{old: {}}")
              ENTRY("helm", "Apply", "v1", "{m: {z: {}}, leaf: {c: {}}}"),
          ENTRY("helm", "Apply", "v1", "{m: {x: {}, z: {}}, leaf: {.: {}, c: {}}}") },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        const char *live = arena_printf(*state, "{metadata: {managedFields: [%s]}}", cases[i].before);
        cleanup_object json_object *migrated = managed_migrate(object_from_yaml(*state, live));
        assert_same(cases[i].before, migrated,
                    cases[i].after ? object_from_yaml(*state, arena_printf(*state, "[%s]", cases[i].after)) : NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbers_compare_by_value),
        unit_test_with_arena(test_strategic_patches),
        unit_test_with_arena(test_data_and_labels_need_no_schema),
        unit_test_with_arena(test_merge_patches),
        unit_test_with_arena(test_quantities_compare_by_amount),
        unit_test_with_arena(test_a_version_that_may_have_been_written),
        unit_test_with_arena(test_settled),
        unit_test_with_arena(test_migration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
