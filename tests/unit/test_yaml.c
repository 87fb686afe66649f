#include "format_cases.h"

static const char *check_read(struct arena *arena, struct map *row)
{
    cleanup_error struct error *error = NULL;
    struct value value = { 0 };
    yaml_read(&value, arena, case_text(row, "text"), NULL, &error);
    return unless_read_as_expected(arena, row, value, error);
}

static const char *check_read_keeping_nothing(struct arena *arena, struct map *row)
{
    cleanup_error struct error *error = NULL;
    struct yaml_options options = { .select = (const struct yaml_selection[]){ { 0 } } };
    struct value value;
    yaml_read(&value, arena, case_text(row, "text"), &options, &error);
    return unless_field_is(arena, row, "error", text_of(error ? error->message : ""));
}

static void test_cases(void **state)
{
    run_format_cases(*state, "yaml_read.jsonl", check_read);
}

static void test_what_is_left_out_is_still_checked(void **state)
{
    run_format_cases(*state, "yaml_read.jsonl", check_read_keeping_nothing);
}

static void test_named_errors_say_where_and_what_to_do(void **state)
{
    static const struct {
        const char *text, *expected;
    } cases[] = {
        { "a:\n\tb: 1", "v.yaml:2:1: found character that cannot start any token; indent with spaces, not tabs" },
        { "a: b: c", "v.yaml:1:5: mapping values are not allowed in this context; check the indentation, and quote" },
        { "a: 1\nb: \"c\nd: 2\n", "that starts on line 2; a quote is not closed" },
        { "a: 1\nb: caf\xE9 noir", "v.yaml:2:8: invalid trailing UTF-8 octet; save the file as UTF-8" },
        { "a: {{ .b }}",
          "v.yaml:1:5: invalid map key: a list or map cannot be a key; quote a value that starts with {{" },
        { "a: [http://b?c]", "quote a value that contains ?" },
        { "a: 1\nb: *c", "v.yaml:2:4: unknown anchor 'c' referenced" },
        { "a: 1\n~: 2", "v.yaml:2:1: unsupported map key" },
        { "a: 1\nb: 2\na: 3", "v.yaml:3:4: key \"a\" already set in map" },
    };
    struct yaml_options options = { .name = "v.yaml", .strict = true };
    struct value value;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_fails(yaml_read(&value, *state, text_of(cases[i].text), &options, error), cases[i].expected);
}

static void test_number_options(void **state)
{
    struct text text = TEXT("[9007199254740993, 1e7, 1.10]");
    struct value value = { 0 };
    assert_succeeds(yaml_read(&value, *state, text, &(struct yaml_options){ .keep_integers = true }, error));
    assert_true(value_equal(value.list->items[0], value_int64(9007199254740993)));
    assert_true(value_equal(value.list->items[1], value_int64(10000000)));
    assert_succeeds(
        yaml_read(&value, *state, text, &(struct yaml_options){ .keep_integers = true, .keep_floats = true }, error));
    assert_text_is(yaml_scalar_text(*state, value.list->items[1]), "1e+07");
    assert_text_is(yaml_scalar_text(*state, value.list->items[2]), "1.1");
}

static void test_json_is_read_as_json_only_where_yaml_agrees(void **state)
{
    const char *const alike[] = { "{\"a\":[1,-0,1.0,1e3,true,null,\"yes\"],\"a\": {\"<<\":{\"b\":1}}}\n",
                                  "{\"\\u003c\":\"caf\xC3\xA9 \\\"#: \\\\ \\n\"}" };
    const char *const others[] = { "{\"a\":\"\\/\"}",
                                   "{\"a\":\"\\ud83d\\ude00\"}",
                                   "{\"a\":\"\x7F\"}",
                                   "{\"a\":\"\xC2\x85\"}",
                                   "{\"a\":\"\xE9\"}",
                                   "{\"a\"\n:1}",
                                   "{\"a\":9223372036854775808}",
                                   "{\"a\":1,}",
                                   arena_printf(*state, "{\"a\":[{\"%1024s\":1}]}", "b"),
                                   arena_printf(*state, "{\"a\"%1024s1}", ":") };
    const struct yaml_options options = { .keep_integers = true, .keep_floats = true };
    struct value json, yaml;
    for (size_t i = 0; i < ARRAY_LENGTH(alike); i++) {
        assert_true(yaml_read_if_json(&json, *state, text_of(alike[i])));
        assert_succeeds(yaml_read(&yaml, *state, text_of(alike[i]), &options, error));
        assert_true(value_equal(json, yaml));
    }
    for (size_t i = 0; i < ARRAY_LENGTH(others); i++)
        assert_false(yaml_read_if_json(&json, *state, text_of(others[i])));
}

static void test_files_as_people_save_them(void **state)
{
    struct list *documents = NULL;
    assert_succeeds(yaml_read_all(&documents, *state, TEXT("a: 1\r\n---\r\n# none\r\n---\r\n- b"), NULL, error));
    assert_string_equal(as_json(*state, value_list(documents)), "[{\"a\":1},null,[\"b\"]]");
    assert_succeeds(yaml_read_all(&documents, *state, TEXT("\xFF\xFE\\'\n\0"), NULL, error));
    assert_string_equal(as_json(*state, value_list(documents)), "[\"\xE2\x9D\x9C\"]");
    assert_int_equal(value_from_yaml(*state, "").kind, VALUE_NIL);
    assert_int_equal(value_from_yaml(*state, "# nothing").kind, VALUE_NIL);
}

static void test_aliases_are_copies(void **state)
{
    struct value value = value_from_yaml(*state, "a: &x {b: {c: 1}}\nd: *x\ne: {<<: *x}");
    map_set(value_at(value, "a.b").map, TEXT("c"), VALUE_NONE);
    assert_string_equal(as_json(*state, value),
                        "{\"a\":{\"b\":{\"c\":null}},\"d\":{\"b\":{\"c\":1}},\"e\":{\"b\":{\"c\":1}}}");
}

static void test_aliases_are_bounded(void **state)
{
    cleanup_buffer struct buffer wide = { 0 };
    buffer_add(&wide, TEXT("- &a0 [x]\n"));
    for (int i = 0; i < 40; i++)
        buffer_printf(&wide, "- &a%d [*a%d, *a%d]\n", i + 1, i, i);
    const char *long_text = arena_printf(*state, "[&a %s%s]", nested(*state, "x", "", "", MIB).data,
                                         nested(*state, ", *a", "", "", 200).data);
    const char *deep = arena_printf(*state, "[&a %s, %s]", nested(*state, "[", "", "]", 600).data,
                                    nested(*state, "[", "*a", "]", 600).data);
    struct value value;
    assert_fails(yaml_read(&value, *state, buffer_text(&wide), NULL, error), "excessive aliasing");
    assert_fails(yaml_read(&value, *state, text_of(long_text), NULL, error), "excessive aliasing");
    assert_fails(yaml_read(&value, *state, text_of(deep), NULL, error), "exceeded max depth of 1000");
}

static void test_a_selection_from_a_file_costs_only_what_it_keeps(void **state)
{
    static const struct yaml_selection fields[] = { { "version" }, { 0 } }, charts[] = { { "web", fields }, { 0 } },
                                       root[] = { { "entries", charts }, { "*" }, { 0 } };
    cleanup_buffer struct buffer index = { 0 };
    buffer_add(&index, TEXT("apiVersion: v1\nentries:\n  web: [{version: 1.0.0, icon: a}, {version: 2.0.0}]\n"));
    for (int i = 0; i < 10000; i++)
        buffer_printf(&index, "  chart%d: [{version: 1.0.%d, urls: [https://example.test/chart.tgz]}]\n", i, i);
    cleanup_file FILE *file = fmemopen(index.data, index.length, "r");
    struct yaml_options options = { .select = root };
    struct value value = { 0 };
    cleanup_arena struct arena *arena = arena_new();
    assert_succeeds(yaml_read_file(&value, arena, file, &options, error));
    assert_string_equal(
        as_json(*state, value),
        "{\"apiVersion\":\"v1\",\"entries\":{\"web\":[{\"version\":\"1.0.0\"},{\"version\":\"2.0.0\"}]}}");
    assert_in_range(arena_size(arena), 1, 128 * KIB);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_cases),
        unit_test_with_arena(test_what_is_left_out_is_still_checked),
        unit_test_with_arena(test_named_errors_say_where_and_what_to_do),
        unit_test_with_arena(test_number_options),
        unit_test_with_arena(test_json_is_read_as_json_only_where_yaml_agrees),
        unit_test_with_arena(test_files_as_people_save_them),
        unit_test_with_arena(test_aliases_are_copies),
        unit_test_with_arena(test_aliases_are_bounded),
        unit_test_with_arena(test_a_selection_from_a_file_costs_only_what_it_keeps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
