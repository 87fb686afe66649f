#include "unit.h"

#include "ready/cel/cel.h"

static const char subject[] = "kind: Widget\n"
                              "metadata: {generation: 3, annotations: {example.com/tier: gold}}\n"
                              "spec: {replicas: 2, ratio: 0.5, sizes: [1, 2, 3], empty: [], nothing: null, a-b: 1}\n"
                              "status:\n"
                              "  phase: Running\n"
                              "  conditions: [{type: Synced}, {type: Ready, status: 'True', reason: Fine}]\n";

static int run(bool *out, struct arena *arena, const char *source, struct error **error)
{
    const struct cel_node *expression = NULL;
    if (cel_compile(&expression, arena, text_of(source), error) < 0)
        fail_msg("%s: %s", source, unit_error_text(*error));
    return cel_test(out, expression, object_to_value(arena, object_from_yaml(arena, subject)), error);
}

static void expect_result(struct arena *arena, const char *source, bool expected)
{
    cleanup_error struct error *error = NULL;
    bool result = !expected;
    if (run(&result, arena, source, &error) < 0 || result != expected)
        fail_msg("%s: expected %d, got %d, %s", source, expected, result, unit_error_text(error));
}

static void test_true_expressions(void **state)
{
    static const char *const cases[] = {
        "status.phase == 'Running' && kind != \"Gadget\" && self.kind == kind",
        "metadata.annotations['example.com/tier'] == 'gold' && spec.`a-b` == 1 && spec.sizes[2] == 3",
        "has(status.phase) && !has(status.other) && has(status) && !has(data) && has(spec.nothing)",
        "size(spec.sizes) == 3 && spec.empty.size() == 0 && size('né') == 2 && size(metadata) == 2",
        "2 in spec.sizes && !(4 in spec.sizes) && 'phase' in status && !(1 in status)",
        "1 < 2 && 2 <= 2 && 3 > 2.5 && 2.0 >= 2 && 'a' < 'b' && !(2 < 2) && !('a' >= 'b')",
        "1 == 1.0 && 1 != '1' && null == spec.nothing && [1, [2]] == [1.0, [2]] && [1] != [1, 2]",
        "{'a': 1} == {'a': 1} && {'a': 1} != {'a': 2} && {'a': 1} != {'a': 1, 'b': 2} && {'a': 1}.a == 1",
        "9007199254740993 != 9007199254740992 && 9007199254740993 > 9007199254740992",
        "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9 && 7 / 2 == 3 && -7 % 4 == -3 && 5 - 2 - 1 == 2",
        "spec.ratio * 4 == 2 && 1.0 / 4 == .25 && 1.5 + 1 - 0.5 == 2e0 && -spec.ratio < 0 && 0x1F == 31u",
        "'a' + 'b' == 'ab' && [1] + [2,] == [1, 2] && spec.sizes.sum() == 6 && [].sum() == 0",
        "true || false && false",
        "false ? false : true ? true : false",
        "status.phase.startsWith('Run') && status.phase.endsWith('ing') && status.phase.contains('nn')",
        "status.phase.matches('^R.*g$') && !matches(status.phase, '^' + kind) && ''.contains('')",
        "' Aé '.trim().lowerAscii() == 'aé' && 'aé'.upperAscii() == 'Aé'",
        "int('42') == 42 && int(2.9) == 2 && int(1) == 1 && double('0.5') == 0.5 && double(1) / 2 == 0.5",
        "string(3) == '3' && string(0.5) == '0.5' && string(true) == 'true' && string(dyn('x')) == 'x'",
        "'\\x41\\101\\u00e9\\n\\'' == \"AAé\\012'\" && r'\\d' == '\\\\d' && '''a\n'b''' == 'a\\n\\'b'",
        "// why\ntrue // and why not",
        "spec.sizes.all(n, n > 0) && !spec.sizes.all(n, n > 1) && spec.empty.all(n, false)",
        "spec.sizes.exists(n, n == 2) && !spec.empty.exists(n, true) && status.exists(key, key == 'phase')",
        "spec.sizes.exists_one(n, n > 2) && !spec.sizes.exists_one(n, n > 1)",
        "spec.sizes.filter(n, n > 1).map(n, n * 2) == [4, 6]",
        "[1].all(kind, [2].all(kind, kind == 2) && kind == 1) && kind == 'Widget'",
        "status.conditions.filter(e, e.type == 'Ready').all(e, e.status == 'True')",
        "status.?other.orValue(7) == 7 && status.?phase.orValue('') == 'Running' && status.?phase.value() != ''",
        "!status.?a.b.c.hasValue() && !has(status.?a.b) && has(self.?status.phase) && !spec.?nothing.x.hasValue()",
        "spec.sizes[?9].or(spec.sizes[?0]) == optional.of(1) && status[?'a'] == optional.none()",
        /* An error gives way to a term that decides the result, on whichever side it is. */
        "status.other || true",
        "true || status.other",
        "!(status.other && false) && !(false && 1 / 0 == 1)",
        "status.conditions.exists(c, c.reason == 'Fine') && !status.conditions.all(c, c.reason == 'Bad')",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        expect_result(*state, cases[i], true);
        expect_result(*state, arena_printf(*state, "!(%s\n)", cases[i]), false);
    }
}

static void test_evaluation_errors(void **state)
{
    static const struct {
        const char *source, *message;
        bool is_missing;
    } cases[] = {
        { "data.x == 1", "data is not set", true },
        { "has(data.x)", "data is not set", true },
        { "status.other || false", "status.other is not set", true },
        { "true && spec.sizes[3] == 1", "spec.sizes[3] is not set", true },
        { "spec.sizes[-1] == 1", "spec.sizes[...] is not set", true },
        { "spec.nothing.exists(x, true)", "spec.nothing is not set", true },
        { "status.conditions.all(c, c.reason == 'Fine')", "c.reason is not set", true },
        { "status.conditions.filter(c, c.reason == 'Fine') == []", "c.reason is not set", true },
        { "status.?other.value()", "has no value", true },
        { "status.phase", "expected true or false, not a string" },
        { "status.phase ? true : false", "expected true or false, not a string" },
        { "status.phase > 1", "> does not work on a string and an int" },
        { "size(1) == 1", "size does not work on an int" },
        { "status.sum() == 1", "sum does not work on a map" },
        { "[kind].sum() == 1", "+ does not work on an int and a string" },
        { "1.5 % 1 == 1", "% does not work on a double and an int" },
        { "status.phase.x", "cannot look up a string in a string" },
        { "kind.all(x, true)", "expected a list or a map, not a string" },
        { "{1: 2} == {}", "key must be a string" },
        { "1 % 0 == 1", "division by zero" },
        { "9223372036854775807 + 1 > 0", "overflow" },
        { "(-9223372036854775807 - 1) / -1 > 0", "overflow" },
        { "int(1e19) > 0", "no 64-bit integer" },
        { "double('x') > 0", "no number" },
        { "kind.matches('(' + kind)", "error parsing regexp" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        cleanup_error struct error *error = NULL;
        bool result = false;
        if (run(&result, *state, cases[i].source, &error) == 0)
            fail_msg("%s: no error", cases[i].source);
        assert_error_contains(error, cases[i].message);
        assert_int_equal(error_is(error, ERROR_NOT_FOUND), cases[i].is_missing);
    }
}

static void test_compile_errors(void **state)
{
    static const char *const cases[][2] = {
        { "", "line 1, column 1: expected a value, but the expression ends" },
        { "a = 1", "line 1, column 3: unexpected =; write ==" },
        { "a &&\n  'é' == b and c", "line 2, column 12: expected an operator such as && or ||, not and" },
        { "a == 'x", "column 6: the quote is never closed" },
        { "a == “x”", "column 6: unexpected character U+201C" },
        { "$a", "unexpected $" },
        { "a.matches('\\d')", "column 12: unknown escape" },
        { "a.matches('(')", "column 11: error parsing regexp" },
        { "a > 30s", "30s is not a number" },
        { "a > 99999999999999999999", "is too large" },
        { "(a", "expected )" },
        { "a ? b", "expected :" },
        { "a[1", "expected ]" },
        { "{'a' 1} == a", "expected :, not 1" },
        { "a.", "expected the name of a field" },
        { "a.begins('x')", "column 3: unknown function begins" },
        { "size() > 1", "wrong number of arguments for size" },
        { "has('a')", "has takes one field" },
        { "a.exists(x > 1)", "exists takes a name and an expression" },
        { "'Ready'", "must be true or false" },
        { "size(a)", "must be true or false" },
        { "a.filter(x, x)", "must be true or false" },
        { "a == 'x' || 'y'", "must be true or false" },
        { "a ? 1 : 2", "must be true or false" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        const struct cel_node *expression = NULL;
        assert_fails(cel_compile(&expression, *state, text_of(cases[i][0]), error), cases[i][1]);
    }
}

static const char *repeated(struct arena *arena, const char *start, const char *part, size_t count, const char *end)
{
    cleanup_buffer struct buffer source = { 0 };
    buffer_add_string(&source, start);
    for (size_t i = 0; i < count; i++)
        buffer_add_string(&source, part);
    buffer_add_string(&source, end);
    return buffer_finish(&source, arena).data;
}

static void test_depth_is_bounded(void **state)
{
    static const char *const parts[] = { "(", "!", "[", "a.", "a||", "a?a:", "size(" };
    const struct cel_node *expression = NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        assert_fails(cel_compile(&expression, *state, text_of(repeated(*state, "", parts[i], 9000, "a")), error),
                     "nests too deeply");
    assert_fails(cel_compile(&expression, *state, text_of(repeated(*state, "", " ", 70000, "a")), error), "64 KiB");
}

static void test_work_is_bounded(void **state)
{
    const char *const cases[] = {
        repeated(*state, "['ab']", ".map(s, s + s)", 60, " == [] || true"),
        repeated(*state, "[[1]]", ".map(l, l + l)", 60, " == []"),
        repeated(*state, repeated(*state, "", "spec.sizes.all(n, ", 30, "true"), ")", 30, ""),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        bool result = false;
        assert_fails(run(&result, *state, cases[i], error), "too much work");
    }

    /* Parts that are shared are compared once. */
    const char *doubled = repeated(*state, "[1]", ".map(l, [l, l])", 40, "");
    bool same = false;
    assert_succeeds(run(&same, *state, arena_printf(*state, "%s == %s", doubled, doubled), error));
    assert_true(same);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_true_expressions), unit_test_with_arena(test_evaluation_errors),
        unit_test_with_arena(test_compile_errors),   unit_test_with_arena(test_depth_is_bounded),
        unit_test_with_arena(test_work_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
