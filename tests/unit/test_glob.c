#include "unit.h"

#include "gocompat/glob.h"

static void test_matches(UNUSED void **state)
{
    static const struct {
        const char *pattern, *path;
        bool plain, extended;
    } cases[] = {
        { "", "", true, true },
        { "a*c", "abbc", true, true },
        { "a*c", "a/c", false, false },
        { "a**c", "a/b/c", false, true },
        { "a/**/c", "a/c", false, true },
        { "a/**/*c", "a/c", false, false },
        { "?", "é", true, true },
        { "??", "é", false, false },
        { "?", "/", false, false },
        { "[a-c]", "b", true, true },
        { "[a-cx]", "b", true, false },
        { "[xa-c]", "b", true, false },
        { "[ab-]", "-", false, true },
        { "[^a]", "b", true, false },
        { "[!a]", "b", false, true },
        { "[\\]]", "]", true, true },
        { "\\*", "*", true, true },
        { "\\*", "a", false, false },
        { "{a,b{c,d}}e", "bde", false, true },
        { "{a,}e", "e", false, true },
        { "{a,b}", "{a,b}", true, false },
        { "*a*a*a*a*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", false, false },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct text pattern = text_of(cases[i].pattern), path = text_of(cases[i].path);
        if (glob_matches(pattern, GLOB_PLAIN, path) != cases[i].plain ||
            glob_matches(pattern, GLOB_EXTENDED, path) != cases[i].extended)
            fail_msg("%s against %s", cases[i].pattern, cases[i].path);
    }
}

static void test_malformed_patterns(UNUSED void **state)
{
    static const char *const patterns[] = { "[", "[]", "[a", "[a-]", "[-a]", "a\\" };
    for (size_t i = 0; i < ARRAY_LENGTH(patterns); i++)
        if (glob_is_valid(text_of(patterns[i]), GLOB_PLAIN))
            fail_msg("%s passes as valid", patterns[i]);

    cleanup_buffer struct buffer deep = { 0 };
    buffer_add_repeated(&deep, '{', 100000);
    assert_false(glob_is_valid(buffer_text(&deep), GLOB_EXTENDED));
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(test_matches), cmocka_unit_test(test_malformed_patterns) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
