/* Runs the cases in data/template, whose README gives the format; or those in the files named on the command line. */
#include "unit.h"

#include "base/table.h"
#include "chart/templates.h"
#include "gocompat/quote.h"
#include "gocompat/unicode.h"
#include "template/functions/library.h"
#include "template/interpreter.h"

#define CASE_NAME "case/templates/case.yaml"

struct template_case {
    const char *place;
    struct text source, answer;
    char mark; /* of the answer: = or ~ for output, ! for an error */
};

struct suite {
    struct arena *arena;
    struct strings paths;
    VECTOR(struct template_case) cases;
};

static struct text unescape(struct arena *arena, struct text text)
{
    cleanup_buffer struct buffer out = { 0 };
    while (text.length) {
        bool escaped = text.length >= 4 && text_take(&text, TEXT("\\x"));
        buffer_add_byte(&out, escaped ? ascii_digit_value(text.data[0], 16) * 16 + ascii_digit_value(text.data[1], 16)
                                      : text.data[0]);
        text = text_from(text, escaped ? 2 : 1);
    }
    return buffer_finish(&out, arena);
}

static struct text join_lines(struct arena *arena, struct text first, struct text second)
{
    cleanup_buffer struct buffer out = { 0 };
    buffer_add(&out, first);
    buffer_add_byte(&out, '\n');
    buffer_add(&out, second);
    return buffer_finish(&out, arena);
}

static void read_cases(struct suite *suite, const char *path)
{
    struct text rest, line;
    assert_succeeds(file_read(&rest, suite->arena, path, 64 * MIB, error));
    char previous = '#';
    for (size_t number = 1; text_split(&line, &rest, '\n'); number++) {
        char mark = line.length ? line.data[0] : '#';
        bool continues = mark == previous;
        previous = mark;
        if (mark == '#')
            continue;
        const char *place = arena_printf(suite->arena, "%.*s:%zu", TEXT_ARG(path_base(text_of(path))), number);
        if (mark == '>' && !continues)
            vector_push(suite->arena, &suite->cases, (struct template_case){ place });
        if (!suite->cases.count || !strchr(">=~!", mark))
            fail_msg("%s: this line belongs to no case", place);

        struct template_case *latest = &suite->cases.items[suite->cases.count - 1];
        struct text *field = mark == '>' ? &latest->source : &latest->answer;
        struct text text = text_from(line, MIN(line.length, 2));
        text = mark == '~' ? unescape(suite->arena, text) : text;
        *field = continues ? join_lines(suite->arena, *field, text) : text;
        latest->mark = mark;
    }
}

static void read_suite(struct suite *suite)
{
    if (!suite->paths.count) {
        const char *folder = fixture_path(suite->arena, "template");
        struct strings names = { 0 };
        assert_succeeds(folder_list(&names, suite->arena, folder, error));
        vector_each(name, &names)
            if (text_has_suffix(text_of(*name), TEXT(".cases")))
                vector_push(suite->arena, &suite->paths, path_join(suite->arena, folder, *name));
    }
    vector_each(path, &suite->paths)
        read_cases(suite, *path);
}

static bool passes(const struct template_case *each, const char *values)
{
    cleanup_arena struct arena *arena = arena_new();
    struct map *top = map_new(arena);
    map_set(top, TEXT("Values"), value_from_yaml(arena, values));
    struct template_options options = { chart_functions + LINT_ONLY_FUNCTIONS, &(struct render_options){ 0 } };
    struct template_set *set = template_set_new(arena, &options);
    cleanup_buffer struct buffer out = { 0 };
    cleanup_error struct error *error = NULL;
    if (template_parse(set, CASE_NAME, each->source, &error) == 0)
        template_execute(&out, set, CASE_NAME, value_map(top), &error);

    struct text got = error ? text_of(error->message) : buffer_text(&out);
    if (each->mark == '!' ? error && text_find(got, each->answer) != TEXT_NOT_FOUND
                          : each->mark != '>' && !error && text_equal(got, each->answer))
        return true;
    print_error("%s: %.*s\n    expected %c %s\n         got %c %s\n", each->place, TEXT_ARG(each->source), each->mark,
                quote_text(arena, each->answer), error ? '!' : '=', quote_text(arena, got));
    return false;
}

static void test_cases(void **state)
{
    const struct suite *suite = *state;
    const char *values = fixture_read(suite->arena, "template/values.yaml").data;
    size_t failures = 0;
    vector_each(each, &suite->cases)
        failures += !passes(each, values);
    assert_int_not_equal(suite->cases.count, 0);
    assert_int_equal(failures, 0);
}

/* Notes each word that stands where a call can: at the start of an action, or after a parenthesis, a bar or :=. */
static void note_calls(struct table *called, struct arena *arena, struct text source)
{
    while (source.length) {
        bool opens = text_take_span(&source, TEXT("{(|=")).length > 0;
        text_take_span(&source, TEXT("- "));
        size_t length = 0;
        while (length < source.length && (ascii_is_alphanumeric(source.data[length]) || source.data[length] == '_'))
            length++;
        if (opens && length)
            table_set(arena, called, text_slice(source, 0, length), called);
        bool stuck = !length && source.length && !text_contains_byte(TEXT("{(|="), source.data[0]);
        source = text_from(source, length + stuck);
    }
}

static size_t count_uncalled(const struct template_function *const *families, const struct table *called,
                             const char *kind)
{
    size_t count = 0;
    for (; *families; families++) {
        for (const struct template_function *function = *families; function->name; function++) {
            if (!table_get(called, text_of(function->name))) {
                print_error("%s has no case that %s\n", function->name, kind);
                count++;
            }
        }
    }
    return count;
}

static void test_every_function_has_cases(void **state)
{
    const struct suite *suite = *state;
    struct table called = { 0 }, misused = { 0 };
    vector_each(each, &suite->cases)
        note_calls(each->mark == '!' ? &misused : &called, suite->arena, each->source);

    const struct template_function *const others[] = { builtin_functions, comparison_functions, control_functions,
                                                       chart_functions, NULL };
    size_t missing =
        count_uncalled(template_library, &called, "succeeds") + count_uncalled(template_library, &misused, "fails");
    assert_int_equal(missing + count_uncalled(others, &misused, "fails"), 0);
}

int main(int count, char **arguments)
{
    cleanup_arena struct arena *arena = arena_new();
    struct suite suite = { arena };
    for (int i = 1; i < count; i++)
        vector_push(arena, &suite.paths, arguments[i]);
    setenv("TZ", "UTC", true);
    read_suite(&suite);

    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(test_cases, &suite),
        cmocka_unit_test_prestate(test_every_function_has_cases, &suite),
    };
    if (count > 1)
        cmocka_set_test_filter("test_cases");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
