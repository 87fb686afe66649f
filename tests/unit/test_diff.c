#include "unit.h"

#include "base/diff.h"

/* Each letter stands for a line. */
static struct text lines_of(struct arena *arena, const char *letters)
{
    struct buffer out = { 0 };
    for (; *letters; letters++)
        buffer_printf(&out, "%c\n", *letters);
    return buffer_finish(&out, arena);
}

static struct text diff_of(struct arena *arena, struct text before, struct text after)
{
    struct buffer out = { 0 };
    diff_unified(&out, before, after);
    return buffer_finish(&out, arena);
}

static void test_hunks(void **state)
{
    static const struct {
        const char *before, *after, *expected;
    } cases[] = {
        { "", "", "" },
        { "abc", "abc", "" },
        { "", "ab", "@@ -0,0 +1,2 @@\n+a\n+b\n" },
        { "a", "", "@@ -1 +0,0 @@\n-a\n" },
        { "abcdefghi", "abcdXfghi", "@@ -2,7 +2,7 @@\n b\n c\n d\n-e\n+X\n f\n g\n h\n" },
        { "abcde", "abcdeX", "@@ -3,3 +3,4 @@\n c\n d\n e\n+X\n" },
        { "XabcdefY", "abcdef", "@@ -1,8 +1,6 @@\n-X\n a\n b\n c\n d\n e\n f\n-Y\n" },
        { "XabcdefgY", "abcdefg", "@@ -1,4 +1,3 @@\n-X\n a\n b\n c\n@@ -6,4 +5,3 @@\n e\n f\n g\n-Y\n" },
        { "abc", "bca", "@@ -1,3 +1,3 @@\n-a\n b\n c\n+a\n" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct text diff = diff_of(*state, lines_of(*state, cases[i].before), lines_of(*state, cases[i].after));
        if (!text_is(diff, cases[i].expected))
            fail_msg("%s to %s gives\n%s", cases[i].before, cases[i].after, diff.data);
    }
    assert_text_is(diff_of(*state, TEXT("a\nb"), TEXT("a\nb\n")), "");
}

/* Applies a diff of one-letter lines to `before`, and counts its edits. */
static const char *patched(size_t *edits, struct arena *arena, const char *before, struct text diff)
{
    struct buffer out = { 0 };
    size_t position = 0;
    *edits = 0;
    for (struct text line; diff.length && text_split(&line, &diff, '\n');) {
        int64_t start;
        if (text_take(&line, TEXT("@@ -"))) {
            assert_true(text_to_integer(&start, text_take_digits(&line)));
            while ((int64_t)position + 1 < start)
                buffer_add_byte(&out, before[position++]);
            continue;
        }
        if (line.data[0] != '+')
            assert_int_equal(line.data[1], before[position++]);
        if (line.data[0] != '-')
            buffer_add_byte(&out, line.data[1]);
        *edits += line.data[0] != ' ';
    }
    buffer_add_string(&out, before + position);
    return buffer_finish(&out, arena).data;
}

enum { LONGEST = 30 };

static size_t fewest_edits(const char *a, const char *b)
{
    size_t common[LONGEST + 1][LONGEST + 1] = { 0 };
    for (size_t i = 0; a[i]; i++) {
        for (size_t j = 0; b[j]; j++)
            common[i + 1][j + 1] = a[i] == b[j] ? common[i][j] + 1 : MAX(common[i][j + 1], common[i + 1][j]);
    }
    return strlen(a) + strlen(b) - 2 * common[strlen(a)][strlen(b)];
}

static uint32_t next_below(uint32_t *seed, uint32_t bound)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % bound;
}

static const char *random_letters(struct arena *arena, uint32_t *seed, size_t length, uint32_t alphabet)
{
    char *letters = arena_calloc(arena, length + 1, 1);
    for (size_t i = 0; i < length; i++)
        letters[i] = (char)('a' + next_below(seed, alphabet));
    return letters;
}

static size_t check_round_trip(struct arena *arena, const char *before, const char *after)
{
    size_t edits;
    assert_string_equal(patched(&edits, arena, before, diff_of(arena, lines_of(arena, before), lines_of(arena, after))),
                        after);
    return edits;
}

static void test_random_diffs_apply_and_are_shortest(void **state)
{
    uint32_t seed = 1;
    for (uint32_t round = 0; round < 3000; round++) {
        const char *before = random_letters(*state, &seed, next_below(&seed, LONGEST), 1 + round % 7);
        const char *after = random_letters(*state, &seed, next_below(&seed, LONGEST), 1 + round % 5);
        if (check_round_trip(*state, before, after) != fewest_edits(before, after))
            fail_msg("%s to %s takes too many edits", before, after);
    }
}

static void test_a_diff_past_the_limit_still_applies(void **state)
{
    uint32_t seed = 2;
    const char *before = random_letters(*state, &seed, 20000, 20), *after = random_letters(*state, &seed, 20000, 20);
    assert_in_range(check_round_trip(*state, before, after), DIFF_SEARCH_LIMIT, 40000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_hunks),
        unit_test_with_arena(test_random_diffs_apply_and_are_shortest),
        unit_test_with_arena(test_a_diff_past_the_limit_still_applies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
