#include "format_cases.h"

#include "chart/schema/schema.h"

/* The problems, or else the error. `other` is the chart's file other.json. */
static const char *check(struct arena *arena, const char *schema, const char *other, struct value values)
{
    struct chart chart = { .schema = { "values.schema.json", text_of(schema) } };
    vector_push(arena, &chart.raw, (struct chart_file){ "other.json", text_of(other) });
    cleanup_buffer struct buffer problems = { 0 };
    cleanup_error struct error *error = NULL;
    if (schema_check(&problems, &chart, values.map, &(struct chart_fetcher){ 0 }, &(struct warnings){ 0 }, &error) < 0)
        return arena_strdup(arena, error->message);
    return buffer_finish(&problems, arena).data;
}

static const char *check_case(struct arena *arena, struct map *row)
{
    const char *report = check(arena, as_json(arena, map_get(row, "schema")), "", map_get(row, "values"));
    return unless_field_is(arena, row, map_find(row, TEXT("error")) ? "error" : "problems", text_of(report));
}

static void test_cases(void **state)
{
    run_format_cases(*state, "schema.jsonl", check_case);
}

/* Single quotes stand for double ones. */
static const char *json(struct arena *arena, const char *text)
{
    char *copy = arena_strdup(arena, text);
    for (char *quote; (quote = strchr(copy, '\''));)
        *quote = '"';
    return copy;
}

#define STANDARD "https://json-schema.org/draft/2020-12/"
#define CUSTOM_DIALECT "{'$schema': 'file:///other.json', 'properties': {'a': {'maxLength': 0, 'format': 'ipv4'}}}"
#define REQUIRING(vocabulary) \
    "{'$schema': '" STANDARD "schema', '$vocabulary': {'" STANDARD "vocab/applicator': true, '" vocabulary "': true}}"

static void test_documents_and_their_faults(void **state)
{
    static const struct {
        const char *schema, *other, *expected;
    } cases[] = {
        { "{'properties': {'a': {'$ref': 'sub/../other.json#/b'}}}", "{'b': {'type': 'null'}}",
          "got string, want null" },
        { "{'$ref': 'other.json'}", "{'$ref': 'values.schema.json'}", "causing reference cycle" },
        { "{'$ref': 'other.json'}", "{'type': 1}", "\"file:///other.json#\" is not valid against metaschema" },
        { "{'$ref': 'other.json'}", "{\n  x}", "other.json:2:3: invalid character 'x'" },
        { "", "", "values.schema.json:1:1: unexpected end of JSON input" },
        { "{'$ref': 'none.json'}", "", "the chart has no file none.json" },
        { "{'$ref': 'https://example.test/a'}", "", "failing loading \"https://example.test/a\"" },
        { "{'$defs': {'a': {'$id': 'x'}, 'b': {'$id': 'x'}}}", "", "duplicate id \"file:///x\"" },
        { "{'$defs': {'a': {'$anchor': 'x'}, 'b': {'$anchor': 'x'}}}", "", "at \"/$defs/a\" and \"/$defs/b\"" },
        { CUSTOM_DIALECT, REQUIRING(STANDARD "vocab/format-assertion"), "is not valid ipv4" },
        { CUSTOM_DIALECT, REQUIRING(STANDARD "vocab/validation"), "maxLength: got 1, want 0" },
        { CUSTOM_DIALECT, REQUIRING("urn:own"), "unsupported vocabulary \"urn:own\"" },
        { CUSTOM_DIALECT, CUSTOM_DIALECT, "cycle in resolving $schema" },
    };
    struct value values = value_from_yaml(*state, "a: b");
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_contains(check(*state, json(*state, cases[i].schema), json(*state, cases[i].other), values),
                        cases[i].expected);
}

/* Definitions that each refer to the next, `fan_out` times. */
static const char *chain(struct arena *arena, int length, int fan_out)
{
    cleanup_buffer struct buffer schema = { 0 };
    buffer_add(&schema, TEXT("{\"$ref\": \"#/$defs/0\", \"$defs\": {"));
    for (int i = 0; i < length; i++) {
        const char *next = arena_printf(arena, "{\"$ref\": \"#/$defs/%d\"},", i + 1);
        buffer_printf(&schema, "\"%d\": {\"allOf\": [%s false]},", i,
                      nested(arena, next, "", "", (size_t)fan_out).data);
    }
    buffer_printf(&schema, "\"%d\": true}}", length);
    return buffer_finish(&schema, arena).data;
}

static void test_work_is_bounded(void **state)
{
    struct value values = value_from_yaml(*state, "{}");
    assert_contains(check(*state, chain(*state, 3000, 1), "", values), "nested too deeply");
    assert_contains(check(*state, chain(*state, 60, 2), "", values), "takes too much work");
    assert_string_equal(check(*state, nested(*state, "{\"items\":", "true", "}", MAX_DEPTH - 1).data, "", values), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_cases),
        unit_test_with_arena(test_documents_and_their_faults),
        unit_test_with_arena(test_work_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
