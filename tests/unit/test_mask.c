#include "unit.h"

#include "ready/verdict.h"
#include "secrets/conceal.h"
#include "wait/log_filter.h"

static struct mask *mask_of(struct arena *arena, const char *fields)
{
    struct mask *mask = mask_new(arena);
    mask_add_secret(mask, object_from_yaml(arena, arena_printf(arena, "{apiVersion: v1, kind: Secret, %s}", fields)));
    return mask;
}

static void test_values_are_hidden(void **state)
{
    static const struct {
        const char *secret, *text, *expected;
    } cases[] = {
        { "stringData: {a: hunter2}", "a hunter2, hunter2.", "a ***, ***." },
        { "data: {a: aHVudGVyMg==}", "hunter2 aHVudGVyMg==", "*** ***" },
        { "stringData: {a: hunter2}", "aHVudGVyMg==", "***" },
        { "stringData: {a: 'long password'}", "bG9uZyBwYXNzd29yZAo=", "***ZAo=" },
        { "stringData: {a: 'long password'}", "dTpsb25nIHBhc3N3b3Jk", "dTps***" },
        { "stringData: {a: 'long password'}", "Ym9iOmxvbmcgcGFzc3dvcmQ=", "Ym9iOmxv***cmQ=" },
        { "stringData: {a: 'p@ss/word'}", "db://u:p%40ss%2Fword@h", "db://u:***@h" },
        { "stringData: {a: \"hunter2\\n\"}", "[hunter2]", "[***]" },
        { "stringData: {a: \"first line\\r\\n  second line\\n}\"}", "second line } first line", "*** } ***" },
        { "stringData: {a: \"two  gaps\\tin it\"}", "bad: two gaps in it", "bad: ***" },
        { "stringData: {a: abcdef, b: abcdefgh}", "abcdefgh abcdefg", "*** ***g" },
        { "stringData: {a: abcdefgh, b: efghijkl}", "<abcdefghijkl>", "<***>" },
        { "stringData: {a: admin, b: '', c: null}", "admin YWRtaW4=", "admin YWRtaW4=" },
        { "stringData: {a: 12345678}", "pin 12345678", "pin ***" },
        { "data: {a: 'not base64!'}", "not base64!", "***" },
        { "data: [hunter2]", "hunter2", "***" },
        { "stringData: {a: 'postgres://shopper:hunter2@db/x'}", "shopper, hunter2 at db", "shopper, *** at db" },
        { "stringData: {a: 'redis://:p%40ss%2Fword@db'}", "p@ss/word p%40ss%2Fword", "*** ***" },
        { "stringData: {a: 'amqp://u:un@escaped/it@mq,amqp://v:second@mq'}", "un@escaped/it second", "*** ***" },
        { "stringData: {a: 'https://u:hunter2@h'}", "Basic dTpodW50ZXIy", "Basic ***" },
        { "stringData: {a: 'https://0123456789abcdef@git/x'}", "0123456789abcdef", "***" },
        { "stringData: {a: 'ssh://deployer@example.com:2222/x'}", "deployer example.com", "deployer example.com" },
        { "stringData: {a: 'jdbc:x://db?user=shopper&password=hunter2&a=b'}", "shopper hunter2", "shopper ***" },
        { "stringData: {a: 'root:hunter2@tcp(db:3306)/x'}", "hunter2", "***" },
        { "stringData: {a: 'Server=db;Password=two words;User=shopper'}", "two words, shopper", "***, shopper" },
        { "stringData: {a: \"host: example\\napi_key: 'hunter2'\"}", "example hunter2", "example ***" },
        { "stringData: {a: '{\"auths\":{\"example.com\":{\"auth\":\"dTpodW50ZXIy\"}}}'}",
          "example.com hunter2 dTpodW50ZXIy", "example.com *** ***" },
        { "stringData: {a: '{\"r\":{\"password\": \"a\\u0026b\\\"cd\",\"identitytoken\":\"abcdef\"}}'}",
          "a&b\"cd abcdef", "*** ***" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        cleanup_buffer struct buffer out = { 0 };
        mask_apply(&out, mask_of(*state, cases[i].secret), text_of(cases[i].text));
        assert_text_is(buffer_text(&out), cases[i].expected);
    }
}

static void test_a_quoted_request_is_hidden(void **state)
{
    static const struct {
        const char *request, *message, *expected;
    } cases[] = {
        { "{\"stringData\":{\"pin\":1234}}", "got {Value:1234} at 12345", "got {Value:***} at 12345" },
        { "{\"stringData\":{\"k\":\"hunter2\"}}", "bad aHVudGVyMg==", "bad ***" },
        { "{\"data\":{\"k\":\"aHVudGVyMg==\"}}", "bad hunter2", "bad ***" },
        { "{\"stringData\":{\"k\":[{\"deep\":\"a\\\"b\"}]}}", "got \"a\\\"b\"", "got \"***\"" },
        { "{\"stringData\":{\"k\":\"a\"}}", "data is bad", "data is bad" },
        { "{\"stringData\":{\"a\":\"admin\",\"b\":\"db://admin:hunter2@h\"}}", "bad db://admin:hunter2@h", "bad ***" },
        { "{}", "patch: Invalid value: \"{\\\"data\\\":\\\"live\\\"}\": no", "patch: Invalid value: ***: no" },
        { "{}", "Invalid value: \"map[data:map[k:live]]\": no", "Invalid value: ***: no" },
        { "{}", "Invalid value: {\"a\":{\"b\":\"}\"}}: no", "Invalid value: ***: no" },
        { "{}", "Invalid value: {k:a)] live}: no", "Invalid value: ***: no" },
        { "{}", "Invalid value: \"{never ends", "Invalid value: ***" },
        { "[]", "name: Invalid value: \"A\": no", "name: Invalid value: \"A\": no" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        cleanup_buffer struct buffer unquoted = { 0 }, out = { 0 };
        struct mask *mask = mask_new_strict(*state);
        mask_add_data(mask, object_from_yaml(*state, cases[i].request));
        conceal_quoted_objects(&unquoted, text_of(cases[i].message));
        mask_apply(&out, mask, buffer_text(&unquoted));
        assert_text_is(buffer_text(&out), cases[i].expected);
    }
}

/* Two letters make values that overlap, and that start one another. */
static struct text random_letters(struct arena *arena, unsigned *seed, size_t length)
{
    char *letters = arena_alloc(arena, length);
    for (size_t i = 0; i < length; i++)
        letters[i] = "<>"[(*seed = *seed * 1103515245 + 12345) >> 16 & 1];
    return (struct text){ letters, length };
}

static void test_the_search_agrees_with_a_plain_one(void **state)
{
    for (unsigned round = 0, seed = 1; round < 200; round++) {
        struct mask *mask = mask_new(*state);
        struct text values[12], text = random_letters(*state, &seed, 200);
        for (size_t i = 0; i < ARRAY_LENGTH(values); i++)
            mask_add_value(mask, values[i] = random_letters(*state, &seed, MASK_MIN_LENGTH + i % 5));

        cleanup_buffer struct buffer out = { 0 }, expected = { 0 };
        for (size_t position = 0, hidden_until = 0; position < text.length; position++) {
            size_t length = 0;
            for (size_t i = 0; i < ARRAY_LENGTH(values); i++)
                length = MAX(length, text_has_prefix(text_from(text, position), values[i]) ? values[i].length : 0);
            if (position >= hidden_until)
                buffer_add(&expected, length ? TEXT(MASK_REPLACEMENT) : text_slice(text, position, position + 1));
            hidden_until = MAX(hidden_until, position + length);
        }
        mask_apply(&out, mask, text);
        assert_text_is(buffer_text(&out), buffer_string(&expected));
    }
}

static void test_other_kinds_are_not_secret(void **state)
{
    struct mask *mask = mask_new(*state);
    mask_add_secret(mask, object_from_yaml(*state, "{apiVersion: v1, kind: ConfigMap, data: {a: hunter22}}"));
    mask_add_secret(mask, object_from_yaml(*state, "{apiVersion: x.io/v1, kind: Secret, stringData: {a: hunter22}}"));
    cleanup_buffer struct buffer out = { 0 };
    mask_apply(&out, mask, TEXT("hunter22"));
    mask_apply(&out, NULL, TEXT(" hunter22"));
    assert_text_is(buffer_text(&out), "hunter22 hunter22");
}

static void test_a_value_that_a_verdict_was_cut_in_is_hidden(void **state)
{
    const struct mask *mask = mask_of(*state, "stringData: {a: correct-horse-battery-staple}");
    for (int padding = 720; padding < 770; padding++) {
        struct ready_verdict verdict =
            verdict_slow("Refused", "%0*d correct-horse-battery-staple is wrong", padding, 0);
        ready_verdict_mask(&verdict, mask);
        assert_null(strstr(verdict.message, "correc"));
        assert_true(strlen(verdict.message) >= 720);
    }
}

static void collect(struct text line, void *out)
{
    assert_true(line.length <= 16 * KIB);
    buffer_add(out, line);
}

static void test_a_value_split_between_pieces_is_hidden(void **state)
{
    const struct mask *mask = mask_of(*state, "stringData: {a: hunter2}");
    for (size_t padding = 16 * KIB - 16; padding < 16 * KIB + 2; padding++) {
        for (size_t cut = 0; cut <= 7; cut++) {
            cleanup_buffer struct buffer line = { 0 }, out = { 0 };
            buffer_add_repeated(&line, '.', padding);
            buffer_add_string(&line, "hunter2!");
            struct log_filter filter = { mask, collect, &out };
            log_filter_add(&filter, text_slice(buffer_text(&line), 0, padding + cut), true);
            log_filter_add(&filter, text_from(buffer_text(&line), padding + cut), true);
            log_filter_finish(&filter);
            assert_text_is(text_from(buffer_text(&out), padding), "***!");
        }
    }
}

static void test_an_endless_line_is_not_hoarded(void **state)
{
    cleanup_buffer struct buffer piece = { 0 }, out = { 0 };
    for (int i = 0; i < 3000; i++)
        buffer_add_string(&piece, "€");
    struct log_filter filter = { mask_of(*state, "stringData: {a: hunter2}"), collect, &out };
    for (size_t i = 1; i <= 20; i++) {
        log_filter_add(&filter, buffer_text(&piece), true);
        assert_true(out.length + 32 * KIB > i * piece.length);
    }
    log_filter_finish(&filter);
    assert_int_equal(out.length, 20 * piece.length); /* so no character was cut in two and escaped */
}

static void test_control_characters_are_escaped(UNUSED void **state)
{
    cleanup_buffer struct buffer out = { 0 };
    struct log_filter filter = { NULL, collect, &out };
    log_filter_add(&filter, TEXT("a\033[2J\rb\0c\r"), false);
    log_filter_finish(&filter);
    for (size_t i = 0; i < out.length; i++)
        assert_true(out.data[i] >= ' ');
    assert_true(text_has_suffix(buffer_text(&out), TEXT("c")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_values_are_hidden),
        unit_test_with_arena(test_a_quoted_request_is_hidden),
        unit_test_with_arena(test_the_search_agrees_with_a_plain_one),
        unit_test_with_arena(test_other_kinds_are_not_secret),
        unit_test_with_arena(test_a_value_that_a_verdict_was_cut_in_is_hidden),
        unit_test_with_arena(test_a_value_split_between_pieces_is_hidden),
        unit_test_with_arena(test_an_endless_line_is_not_hoarded),
        cmocka_unit_test(test_control_characters_are_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
