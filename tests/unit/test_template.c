/* What one-file cases cannot show: several files in a set, whole error messages, limits and growth. */
#include "unit.h"

#include "template/template.h"

#define RECURSE(body) "{{ define \"r\" }}" body "{{ end }}{{ include \"r\" . }}"
#define DOUBLE_40_TIMES(start, step) "{{ $x := " start " }}{{ range 40 }}{{ $x = " step " }}{{ end }}"

static const char helpers[] = "{{ define \"bad\" }}\n {{ .a.b }}{{ end }}"
                              "{{ define \"outer\" }}{{ include \"bad\" . }}{{ end }}"
                              "{{ define \"shared\" }}first{{ end }}";

/* Runs `source` as "main", in a set with the helpers, on an empty map. */
static int run(struct text *out, struct arena *arena, const char *source, struct template_options options,
               struct error **error)
{
    cleanup_buffer struct buffer output = { 0 };
    struct template_set *set = template_set_new(arena, &options);
    if (template_parse(set, "helpers", text_of(helpers), error) < 0 ||
        template_parse(set, "main", text_of(source), error) < 0 ||
        template_execute(&output, set, "main", value_map(map_new(arena)), error) < 0)
        return -1;
    *out = buffer_finish(&output, arena);
    return 0;
}

static struct text output_of(struct arena *arena, const char *source)
{
    struct text out = { 0 };
    assert_succeeds(run(&out, arena, source, (struct template_options){ 0 }, error));
    return out;
}

static const char *error_of(struct arena *arena, const char *source, struct template_options options)
{
    cleanup_error struct error *error = NULL;
    struct text out;
    if (run(&out, arena, source, options, &error) == 0)
        fail_msg("%.200s succeeded", source);
    return arena_strdup(arena, unit_error_text(error));
}

static const char *nested(struct arena *arena, const char *open, const char *middle, const char *close, size_t depth)
{
    cleanup_buffer struct buffer source = { 0 };
    for (size_t i = 0; i < 2 * depth + 1; i++)
        buffer_add_string(&source, i < depth ? open : i == depth ? middle : close);
    return buffer_finish(&source, arena).data;
}

static void test_later_files_replace_definitions_unless_blank(void **state)
{
    assert_text_is(output_of(*state, "{{ define \"shared\" }}second{{ end }}{{ template \"shared\" }}"), "second");
    assert_text_is(output_of(*state, "{{ define \"shared\" }} {{ end }}{{ template \"shared\" }}"), "first");
}

static void test_errors_show_the_chain_of_includes(void **state)
{
    static const struct {
        const char *source, *message;
    } cases[] = {
        { "\n  {{ include \"outer\" . }}",
          "main:2:5\n  executing \"main\" at <include \"outer\" .>:\n    error calling include:\n"
          "helpers:2:43\n  executing \"outer\" at <include \"bad\" .>:\n    error calling include:\n"
          "helpers:2:6\n  executing \"bad\" at <.a.b>:\n    nil pointer evaluating interface {}.b" },
        { "{{ template \"bad\" . }}",
          "helpers:2:6\n  executing \"bad\" at <.a.b>:\n    nil pointer evaluating interface {}.b" },
        { "{{ template \"none\" $x := 1|print }}",
          "main:1:12\n  executing \"main\" at <{{template \"none\" $x := 1 | print}}>:\n"
          "    template \"none\" not defined" },
        { "{{ tpl `{{ template \"bad\" . }}` . }}",
          "template: main:1:3: executing \"main\" at <tpl `{{ template \"bad\" . }}` .>: error calling tpl: "
          "error during tpl function execution for \"{{ template \\\"bad\\\" . }}\": "
          "template: helpers:2:6: executing \"bad\" at <.a.b>: nil pointer evaluating interface {}.b" },
        { " {{ tpl `{{ fail \"a: b\" }}` . }}", "execution error at (main:1:4): a: b" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_string_equal(error_of(*state, cases[i].source, (struct template_options){ 0 }), cases[i].message);
}

static void test_a_set_runs_again_after_a_failure(void **state)
{
    cleanup_buffer struct buffer out = { 0 };
    struct template_set *set = template_set_new(*state, &(struct template_options){ 0 });
    assert_succeeds(template_parse(set, "main", TEXT("a{{ print 1 (tpl `{{ required \"no\" . }}` .) }}"), error));
    assert_fails(template_execute(&out, set, "main", VALUE_NONE, error), "no");
    assert_fails(template_execute(&out, set, "other", VALUE_NONE, error), "no template is named \"other\"");
    assert_succeeds(template_execute(&out, set, "main", value_int(2), error));
    assert_text_is(buffer_text(&out), "a12");
}

static void test_nesting_is_limited(void **state)
{
    static const struct {
        const char *before, *open, *middle, *close, *after;
    } cases[] = {
        { "{{ ", "(print ", "1", ")", " }}" },
        { "", "{{ if 1 }}", "1", "{{ end }}", "" },
        { "", "{{ range 1 }}", "1", "{{ end }}", "" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        for (size_t depth = MAX_DEPTH; depth <= MAX_DEPTH + 1; depth++) {
            const char *inside = nested(*state, cases[i].open, cases[i].middle, cases[i].close, depth);
            const char *source = arena_printf(*state, "%s%s%s", cases[i].before, inside, cases[i].after);
            if (depth == MAX_DEPTH)
                assert_text_is(output_of(*state, source), "1");
            else
                assert_contains(error_of(*state, source, (struct template_options){ 0 }), "more than 1000 levels");
        }
    }
}

static void test_a_chain_of_else_is_not_nesting(void **state)
{
    const char *branches = nested(*state, "{{ else if 0 }}", "{{ else }}last", "", 50000);
    assert_text_is(output_of(*state, arena_printf(*state, "{{ if 0 }}%s{{ end }}", branches)), "last");
}

static void test_nesting_within_includes_cannot_overflow_the_stack(void **state)
{
    const char *bodies[] = {
        nested(*state, "{{ with . }}", "{{ include \"r\" . }}", "{{ end }}", MAX_DEPTH - 1),
        arena_printf(*state, "{{ %s }}", nested(*state, "(print ", "(include \"r\" .)", ")", MAX_DEPTH - 2)),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(bodies); i++) {
        const char *source = arena_printf(*state, "{{ define \"r\" }}%s{{ end }}{{ include \"r\" 1 }}", bodies[i]);
        assert_contains(error_of(*state, source, (struct template_options){ 0 }), "nest too deeply");
    }
}

static void test_what_runs_away_is_stopped(UNUSED void **state)
{
    static const struct {
        const char *source, *message;
    } cases[] = {
        { RECURSE("{{ include \"r\" . }}"), "nested reference name: r: unable to execute template" },
        { RECURSE("{{ tpl `{{ include \"r\" . }}` . }}"), "includes nest more than 1000 levels deep" },
        { RECURSE("{{ template \"r\" . }}"), "exceeded maximum template depth (1000)" },
        { "{{ $_ := set . \"self\" . }}{{ . }}", "contains itself" },
        { "{{ range 1000000000000 }}{{ end }}", "limit of 100000 loop turns" },
        { "{{ define `t` }}{{ end }}{{ range 20000 }}{{ include `t` . }}{{ end }}", "or 10000 template calls" },
        { "{{ range 1000000000000 }}{{ printf `%999d` 1 }}{{ end }}", "limit of 8 MiB" },
        { DOUBLE_40_TIMES("`a`", "print $x $x"), "limit of 8 MiB" },
        { DOUBLE_40_TIMES("`\\`", "js $x"), "limit of 8 MiB" },
        { "{{ tpl (repeat 500000 `{{.}}`) . }}", "limit of 8 MiB" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        cleanup_arena struct arena *arena = arena_new();
        struct template_options small = { .memory_limit = 8 * MIB, .step_limit = 100000 };
        const char *message = error_of(arena, cases[i].source, small);
        assert_contains(message, cases[i].message);
        assert_in_range(strlen(message), 1, 2000);
    }
}

static size_t memory_for_loop(const char *body, int turns)
{
    cleanup_arena struct arena *arena = arena_new();
    output_of(arena, arena_printf(arena, "{{ $list := list }}{{ $a := `` }}{{ $b := `` }}{{ range %d }}%s{{ end }}",
                                  turns, body));
    return arena_size(arena);
}

static void test_loops_take_linear_memory(UNUSED void **state)
{
    static const char *const bodies[] = {
        "{{ $list = append $list . }}",
        "{{ $list = prepend $list . }}",
        "{{ $a = printf `%s,item%d` $a . }}{{ $b = cat $b . }}",
        "{{ tpl `{{ . }}` . }}",
        "{{ tpl (printf `{{ define \"a\" }}%d{{ end }}{{ template \"a\" }}` .) . }}",
    };
    for (size_t i = 0; i < ARRAY_LENGTH(bodies); i++)
        assert_in_range(memory_for_loop(bodies[i], 10000), 1, 20 * memory_for_loop(bodies[i], 1000));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_later_files_replace_definitions_unless_blank),
        unit_test_with_arena(test_errors_show_the_chain_of_includes),
        unit_test_with_arena(test_a_set_runs_again_after_a_failure),
        unit_test_with_arena(test_nesting_is_limited),
        unit_test_with_arena(test_a_chain_of_else_is_not_nesting),
        unit_test_with_arena(test_nesting_within_includes_cannot_overflow_the_stack),
        cmocka_unit_test(test_what_runs_away_is_stopped),
        cmocka_unit_test(test_loops_take_linear_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
