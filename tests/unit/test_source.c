#include "unit.h"

#include "base/tar.h"
#include "scaffold/chart_edit.h"
#include "source/oci/oci.h"
#include "source/repo/index.h"
#include "source/repo/index_skim.h"

#define HEAD "apiVersion: v1\nentries:\n"
#define ENTRY "{\"version\": \"1.0.0\", \"urls\": [\"right\"]}"
#define DECOY "{\"version\": \"9.0.0\", \"urls\": [\"wrong\"]}"

static bool wants_web(struct text name, UNUSED void *context)
{
    return text_is(name, "web");
}

static bool takes_anything(UNUSED struct text list, UNUSED bool is_json, UNUSED void *context)
{
    return true;
}

/* The entry's URL, or else the error. */
static const char *find_web(struct arena *arena, struct text index, const char *wanted)
{
    cleanup_file FILE *file = fmemopen((void *)index.data, index.length, "r");
    cleanup_error struct error *error = NULL;
    struct version_choice choice;
    struct index_entry entry;
    if (version_choice_start(&choice, arena, wanted, &error) < 0 ||
        index_find(&entry, file, "web", &choice, &error) < 0 || version_choice_finish(&choice, "web", &error) < 0)
        return arena_strdup(arena, unit_error_text(error));
    return entry.url;
}

static void test_a_chart_is_found_in_any_layout(void **state)
{
    static const struct {
        const char *index;
        bool is_regular;
    } cases[] = {
        { HEAD "  a:\n  - " DECOY "\n  web:\n  - urls:\n    - right\n    version: 1.0.0\n  z: []\ngenerated: \"x\"",
          true },
        { "---\r\n# hello\r\nentries:\r\n    'web':\r\n\r\n        - " ENTRY "\r\napiVersion: v1\r\n", true },
        { HEAD "  a:\n  - description: |\n      web:\n      - " DECOY "\n  web:\n  - " ENTRY "\n", true },
        { HEAD "  web:\n  - null\n  - {version: bad, urls: [a]}\n  - {version: 3.0.0}\n  - " ENTRY "\n", true },
        { HEAD "  web:\n  - " ENTRY "\nserverInfo:\n  web:\n  - " DECOY "\n", true },
        { HEAD "  a:\n  - &entry " ENTRY "\n  web:\n  - *entry\n", true },
        { HEAD "  a: &all\n  - " ENTRY "\n  web: *all\n", false },
        { HEAD "  web: [" ENTRY "]\n", false },
        { HEAD "  ? web\n  : - " ENTRY "\n", false },
        { HEAD "  web:\n  - " ENTRY "\n---\nentries:\n  web:\n  - " DECOY "\n", false },
        { "\xEF\xBB\xBF" HEAD "  web:\n  - " ENTRY "\n", false },
        { "{apiVersion: v1, entries: {web: [" ENTRY "]}}", false },
        { "{\"entries\":{\"a\":[{\"x\":\"\\\\\",\"y\":\"\\\"]},\"}],\"web\":[" ENTRY "]},\"apiVersion\":\"v1\"}",
          true },
        { " {\n\t\"apiVersion\" : \"v1\" ,\"entries\": {\"a\": null, \"web\": [ null, " ENTRY " ] }\n}\n", true },
        { "{\"apiVersion\": \"v1\", \"entries\": {\"w\\u0065b\": [" ENTRY "]}}", false },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        const char *found = find_web(*state, text_of(cases[i].index), NULL);
        cleanup_file FILE *file = fmemopen((void *)cases[i].index, strlen(cases[i].index), "r");
        cleanup_buffer struct buffer rest = { 0 };
        bool is_regular = index_skim(&rest, file, &(struct skim_visitor){ wants_web, takes_anything });
        if (!string_equal(found, "right") || is_regular != cases[i].is_regular)
            fail_msg("%s\ngave %s, %s", cases[i].index, found, is_regular ? "by skimming" : "by parsing");

        struct strings names = { 0 };
        assert_succeeds(index_check(&names, *state, file, error));
        assert_true(strings_contain(&names, "web"));
    }
}

static void test_a_bad_index_is_explained(void **state)
{
    static const struct {
        const char *index, *error;
    } cases[] = {
        { "<html></html>", "it has no apiVersion" },
        { "entries:\n  web:\n  - " ENTRY "\n", "it has no apiVersion" },
        { "apiVersion: v1\nentries: [a]\n", "entries is not a map" },
        { HEAD "  web:\n    version: 1.0.0\n", "entries.web is not a list" },
        { HEAD "  web:\n  - " ENTRY "\ngenerated: \"20", "a quote is not closed" },
        { HEAD "  web:\n  - version: [\n", "index.yaml:5:" },
        { "{\"apiVersion\": \"v1\", \"entries\": {\"web\": [" ENTRY, "index.yaml:" },
        { "{\"apiVersion\": \"v1\", \"entries\": {}}", "chart web not found" },
        { HEAD "  web:\n  - {version: 1.0.0-a, urls: [a]}\n", "only pre-releases" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_contains(find_web(*state, text_of(cases[i].index), NULL), cases[i].error);
}

static void test_the_best_version_is_chosen_across_batches(void **state)
{
    static const struct {
        const char *wanted, *url;
    } cases[] = { { "", "1.4999.0+a" }, { "<1.7", "1.6.0+a" }, { "1.2500.0+b", "1.2500.0+b" }, { "1.3.0", "1.3.0+a" } };
    cleanup_buffer struct buffer yaml = { 0 }, json = { 0 };
    buffer_add_string(&yaml, HEAD "  web:\n");
    buffer_add_string(&json, "{\"apiVersion\": \"v1\", \"entries\": {\"web\": [null");
    for (int i = 0; i < 10000; i++) {
        const char *version = arena_printf(*state, "1.%d.0+%c", i / 2 * 7 % 5000, 'a' + i % 2);
        buffer_printf(&yaml, "  - urls:\n    - %s\n    version: %s\n", version, version);
        buffer_printf(&json, ",{\"urls\": [\"%s\"], \"version\": \"%s\"}", version, version);
    }
    buffer_add_string(&json, "]}}");
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        assert_string_equal(find_web(*state, buffer_text(&yaml), cases[i].wanted), cases[i].url);
        assert_string_equal(find_web(*state, buffer_text(&json), cases[i].wanted), cases[i].url);
    }
}

static void test_oci_notations(void **state)
{
    struct oci_reference reference;
    assert_succeeds(oci_reference_parse(&reference, *state, "oci://[::1]:5000/a/b.c:1.0.0+x", error));
    assert_string_equal(reference.host, "[::1]:5000");
    assert_string_equal(reference.path, "a/b.c");
    assert_string_equal(reference.tag, "1.0.0_x");

    static const char *const invalid[] = { "oci://",         "oci://h",       "oci://h/",       "oci://h/a//b",
                                           "oci://h/a/../b", "oci://h/A",     "oci://h/a:",     "oci://h/a:..",
                                           "oci://h/a?b",    "oci://u:p@h/a", "oci://h/a@md5:0" };
    for (size_t i = 0; i < ARRAY_LENGTH(invalid); i++)
        assert_fails(oci_reference_parse(&reference, *state, invalid[i], error), "invalid");

    const char *challenge = "Bearer error=denied, scope=\"a,realm=\\\"b\",Realm=\"https://t/\"";
    assert_string_equal(oci_challenge_parameter(*state, challenge, "realm"), "https://t/");
    assert_string_equal(oci_challenge_parameter(*state, challenge, "scope"), "a,realm=\"b");
    assert_null(oci_challenge_parameter(*state, challenge, "service"));
    assert_string_equal(oci_next_page(*state, "</a?last=next>; rel=prev, </b>; rel=\"next\""), "/b");
    assert_null(oci_next_page(*state, "</a>; rel=prev"));
}

static void test_values_take_a_key_in_any_layout(void **state)
{
#define SECTION "# why\nkey:\n  a: 1\n"
    static const struct {
        const char *before, *after;
    } cases[] = {
        { "", SECTION },
        { "# only", "# only\n\n" SECTION },
        { "x: 1\n", "x: 1\n\n" SECTION },
        { "x: 1\r\ny: 2", "x: 1\r\ny: 2\r\n\r\n# why\r\nkey:\r\n  a: 1\r\n" },
        { "x: |\n  text", SECTION "\nx: |\n  text" },
        { "\xEF\xBB\xBFx: |+\n  text\n", "\xEF\xBB\xBF" SECTION "\nx: |+\n  text\n" },
        { "  x: 1\n", "  # why\n  key:\n    a: 1\n\n  x: 1\n" },
        { "---\nx: 1\n---\ny: 2\n", "---\n" SECTION "\nx: 1\n---\ny: 2\n" },
        { "x: 1\n...\n", SECTION "\nx: 1\n...\n" },
        { "# none\n{}\n", "# none\n" SECTION },
        { "null\n", SECTION },
        { "{\n  \"x\": 1\n}", "{\n  \"key\": {\n    \"a\": 1\n  },\n  \"x\": 1\n}" },
    };
    struct text after;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        assert_succeeds(chart_edit_values(&after, *state, text_of(cases[i].before), TEXT(SECTION), error));
        assert_text_is(after, cases[i].after);
    }
    assert_fails(chart_edit_values(&after, *state, TEXT("\xFF\xFEx\0:\0 \0y\0"), TEXT(SECTION), error), "UTF-8");
}

static void test_a_closed_schema_lists_the_key(void **state)
{
#define CLOSED "\"additionalProperties\": false"
#define LISTED "\"key\": { \"type\": \"object\" }"
    static const struct {
        const char *before, *after;
    } cases[] = {
        { "{\"properties\": {\"a\": {" CLOSED "}}}" },
        { "{\"$ref\": \"#/a\", \"a\": {\"$ref\": \"#/a\"}}" },
        { "{" CLOSED "}", "{\"properties\": { " LISTED " }, " CLOSED "}" },
        { "{" CLOSED ", \"properties\": {}}", "{" CLOSED ", \"properties\": {" LISTED "}}" },
        { "{\"properties\": {\r\n\t\"a\": {}}, " CLOSED "}",
          "{\"properties\": {\r\n\t" LISTED ",\r\n\t\"a\": {}}, " CLOSED "}" },
        { "{\"allOf\": [{\"$ref\": \"#/$defs/a\"}], \"$defs\": {\"a\": {" CLOSED "}}}",
          "{\"allOf\": [{\"$ref\": \"#/$defs/a\"}], \"$defs\": {\"a\": {\"properties\": { " LISTED " }, " CLOSED
          "}}}" },
    };
    struct text after;
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        assert_succeeds(chart_edit_schema(&after, *state, text_of(cases[i].before), TEXT("key"), error));
        assert_text_is(after, cases[i].after ? cases[i].after : cases[i].before);
    }
    assert_fails(chart_edit_schema(&after, *state, TEXT("{" CLOSED ", \"properties\": 1}"), TEXT("key"), error),
                 "add key");
}

static void test_a_written_archive_reads_back(void **state)
{
    static const size_t lengths[] = { 1, 100, 101, 511, 512, 513 };
    cleanup_buffer struct buffer archive = { 0 }, filler = { 0 };
    buffer_add_repeated(&filler, 'x', 513);
    for (size_t i = 0; i < ARRAY_LENGTH(lengths); i++) {
        struct text text = { filler.data, lengths[i] };
        tar_add_file(&archive, &(struct tar_entry){ TAR_FILE, text, text, 1000 });
    }
    tar_end(&archive);

    struct text rest = buffer_text(&archive);
    struct tar_entry entry;
    for (size_t i = 0; i < ARRAY_LENGTH(lengths); i++) {
        assert_int_equal(tar_next(&entry, &rest, *state, NULL), 1);
        assert_int_equal(entry.name.length, lengths[i]);
        assert_true(text_equal(entry.name, entry.contents) && entry.modified == 1000);
    }
    assert_int_equal(tar_next(&entry, &rest, *state, NULL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_a_chart_is_found_in_any_layout),
        unit_test_with_arena(test_a_bad_index_is_explained),
        unit_test_with_arena(test_the_best_version_is_chosen_across_batches),
        unit_test_with_arena(test_oci_notations),
        unit_test_with_arena(test_values_take_a_key_in_any_layout),
        unit_test_with_arena(test_a_closed_schema_lists_the_key),
        unit_test_with_arena(test_a_written_archive_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
