#include "unit.h"

#include "cli/output/markdown.h"

static void add_diff(struct buffer *out, struct text text)
{
    markdown_add_block(out, "diff", text);
}

static void test_any_bytes_stay_text(UNUSED void **state)
{
    static const struct {
        void (*add)(struct buffer *out, struct text text);
        const char *text, *expected;
    } cases[] = {
        { markdown_add_text, "Upgrade of my-shop.eu, größe (2)", "Upgrade of my-shop.eu, größe (2)" },
        { markdown_add_text, "<b>*a*|`&", "&#60;b&#62;&#42;a&#42;&#124;&#96;&#38;" },
        { markdown_add_text, "1. a\n# b", "1&#46;&#32;a &#35; b" },
        { markdown_add_text, "- www.a.b http://c", "&#45;&#32;www&#46;a.b http&#58;//c" },
        { markdown_add_text, "a\r\xff", "a&#92;x0d&#92;xff" },
        { markdown_add_code, "Job/<a>\n\n\x1b", "`Job/<a>  \\x1b`" },
        { markdown_add_code, "a|b", "<code>a&#124;b</code>" },
        { markdown_add_code, "`", "<code>&#96;</code>" },
        { markdown_add_code, "", "<code></code>" },
        { add_diff, "+a\n-<b>\n", "```diff\n+a\n-<b>\n```\n" },
        { add_diff, "```\n ````\r\xff", "`````diff\n```\n ````\\x0d\\xff\n`````\n" },
        { add_diff, "", "```diff\n```\n" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        cleanup_buffer struct buffer out = { 0 };
        cases[i].add(&out, text_of(cases[i].text));
        assert_text_is(buffer_text(&out), cases[i].expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_bytes_stay_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
