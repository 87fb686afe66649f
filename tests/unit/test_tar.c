/* The corners of the format. Archives as real tools write them are read in tests/e2e/test_chart_files.py. */
#include "unit.h"

#include "base/tar.h"

#include <stdio.h>

enum { BLOCK = 512, SIZE = 124, MODIFIED = 136, CHECKSUM = 148, TYPE = 156 };

/* `size` is the raw field, or empty for the length of `contents`. */
static void add_entry(struct buffer *archive, const char *name, char type, struct text size, const char *contents)
{
    char header[BLOCK] = { [TYPE] = type, [MODIFIED] = '7' };
    snprintf(header, SIZE, "%s", name);
    snprintf(header + SIZE, MODIFIED - SIZE, "%o", (unsigned)strlen(contents));
    memcpy(header + SIZE, size.data, size.length);
    unsigned sum = 8 * ' ';
    for (size_t i = 0; i < BLOCK; i++)
        sum += (unsigned char)header[i];
    snprintf(header + CHECKSUM, TYPE - CHECKSUM, "%06o", sum & 0777777);
    buffer_add(archive, (struct text){ header, BLOCK });
    buffer_add_string(archive, contents);
    buffer_add_repeated(archive, '\0', -archive->length % BLOCK);
}

static void test_entries(void **state)
{
    cleanup_buffer struct buffer archive = { 0 };
    add_entry(&archive, "global", 'g', TEXT(""), "ignored");
    add_entry(&archive, "binary", '0', TEXT("\x80\0\0\0\0\0\0\0\0\0\0\2"), "ab");
    add_entry(&archive, "pax", 'x', TEXT(""), "13 path=long\n14 mtime=12.5\n9 size=3\n");
    add_entry(&archive, "short", '0', TEXT("0"), "abc");
    add_entry(&archive, "link", '2', TEXT("777"), "");
    add_entry(&archive, "old/", '\0', TEXT(""), "");
    static const struct {
        const char *name, *contents;
        enum tar_type type;
        int64_t modified;
    } expected[] = {
        { "binary", "ab", TAR_FILE, 7 },
        { "long", "abc", TAR_FILE, 12 },
        { "link", "", TAR_OTHER, 7 },
        { "old/", "", TAR_FOLDER, 7 },
    };

    struct text rest = buffer_text(&archive);
    struct tar_entry entry;
    for (size_t i = 0; i < ARRAY_LENGTH(expected); i++) {
        assert_int_equal(tar_next(&entry, &rest, *state, NULL), 1);
        assert_text_is(entry.name, expected[i].name);
        assert_text_is(entry.contents, expected[i].contents);
        assert_int_equal(entry.type, expected[i].type);
        assert_int_equal(entry.modified, expected[i].modified);
    }
    assert_int_equal(tar_next(&entry, &rest, *state, NULL), 0);
}

static void test_damage(void **state)
{
    static const struct {
        char type;
        const char *size, *contents, *complaint;
    } cases[] = {
        { '0', "7777", "", "cut short" },
        { '0', "8", "", "invalid tar header" },
        { '0', "\x80\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f", "", "invalid tar header" },
        { 'x', "", "99 path=a\n", "invalid PAX record" },
        { 'x', "", "7 path\n", "invalid PAX record" },
        { 'x', "", "11 size=-1\n", "invalid PAX record" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        cleanup_buffer struct buffer archive = { 0 };
        add_entry(&archive, "a", cases[i].type, text_of(cases[i].size), cases[i].contents);
        struct text rest = buffer_text(&archive);
        assert_fails(tar_next(&(struct tar_entry){ 0 }, &rest, *state, error), cases[i].complaint);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { unit_test_with_arena(test_entries), unit_test_with_arena(test_damage) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
