#include "unit.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/gzip.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/table.h"
#include "base/utf8.h"
#include "gocompat/duration.h"

#include <signal.h>

static void test_durations(UNUSED void **state)
{
    static const struct {
        const char *text, *written;
    } cases[] = {
        { "0", "0s" },
        { "90m", "1h30m0s" },
        { "1.5s", "1.5s" },
        { "+.25ms", "250\u00b5s" },
        { "1us1ns", "1.001\u00b5s" },
        { "-1m0.5s", "-1m0.5s" },
        { "999ns", "999ns" },
        { "-9223372036854775808ns", "-2562047h47m16.854775808s" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        cleanup_buffer struct buffer written = { 0 };
        int64_t length = 0;
        assert_succeeds(duration_parse(&length, text_of(cases[i].text), error));
        duration_format(&written, length);
        assert_text_is(buffer_text(&written), cases[i].written);
    }

    static const char *const refused[][2] = {
        { "", "invalid duration" },
        { "5", "missing unit" },
        { "5d", "unknown unit \"d\"" },
        { ".s", "invalid duration" },
        { "9223372036854775808ns", "invalid duration" },
        { "3000000h", "invalid duration" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(refused); i++)
        assert_fails(duration_parse(&(int64_t){ 0 }, text_of(refused[i][0]), error), refused[i][1]);
}

static void test_duration_labels(UNUSED void **state)
{
    static const struct {
        int64_t milliseconds;
        const char *label;
    } cases[] = { { -5, "0ms" },    { 80, "80ms" },      { 2450, "2.4s" },     { 37900, "37s" },
                  { 300000, "5m" }, { 185000, "3m05s" }, { 7800000, "2h10m" }, { 273600000, "3d4h" } };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_string_equal(duration_label(cases[i].milliseconds).text, cases[i].label);
}

static void test_timestamps(UNUSED void **state)
{
    struct timestamp time;
    cleanup_buffer struct buffer written = { 0 };
    assert_true(timestamp_parse(&time, TEXT("1970-01-02T00:00:00.120-03:30")));
    assert_int_equal(time.seconds, 86400 + 12600);
    timestamp_format(&written, time);
    assert_text_is(buffer_text(&written), "1970-01-02T00:00:00.12-03:30");

    static const char *const refused[] = { "", "2026-01-02", "2026-13-02T00:00:00Z", "2026-01-02T00:00:00",
                                           "2026-01-02T00:00:00Zx" };
    for (size_t i = 0; i < ARRAY_LENGTH(refused); i++)
        assert_false(timestamp_parse(&time, text_of(refused[i])));
}

static void test_base64(UNUSED void **state)
{
    static const char *const cases[][2] = { { "", "" }, { "a", "YQ==" }, { "ab", "YWI=" }, { "abc\xff", "YWJj/w==" } };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        cleanup_buffer struct buffer encoded = { 0 }, decoded = { 0 };
        base64_encode(&encoded, text_of(cases[i][0]));
        assert_text_is(buffer_text(&encoded), cases[i][1]);
        buffer_add_string(&encoded, "\r\n");
        assert_succeeds(base64_decode(&decoded, buffer_text(&encoded), error));
        assert_text_is(buffer_text(&decoded), cases[i][0]);
    }

    static const char *const refused[][2] = {
        { "YQ", "byte 0" }, { "YQ=", "byte 3" }, { "Y===", "byte 1" }, { "YQ==YQ==", "byte 4" }, { "YW!j", "byte 2" }
    };
    for (size_t i = 0; i < ARRAY_LENGTH(refused); i++) {
        cleanup_buffer struct buffer decoded = { 0 };
        assert_fails(base64_decode(&decoded, text_of(refused[i][0]), error), refused[i][1]);
    }
}

static void test_paths(void **state)
{
    static const char *const cases[][5] = {
        /* the path, cleaned, its folder, base and extension */
        { "", ".", ".", ".", "" },
        { "/", "/", "/", "/", "" },
        { "a//b/../c.tar.gz", "a/c.tar.gz", "a", "c.tar.gz", ".gz" },
        { "../../a.b/", "../../a.b", "../../a.b", "a.b", "" },
        { "/../a/./", "/a", "/a", ".", "" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct text path = text_of(cases[i][0]);
        assert_string_equal(path_clean(*state, path), cases[i][1]);
        assert_string_equal(path_folder(*state, path), cases[i][2]);
        assert_text_is(path_base(path), cases[i][3]);
        assert_text_is(path_extension(path), cases[i][4]);
    }
}

static void test_text_from_files_and_for_terminals(void **state)
{
    assert_text_is(utf8_from_file(*state, TEXT("\xEF\xBB\xBF"
                                               "a")),
                   "a");
    assert_text_is(utf8_from_file(*state, TEXT("\xFF\xFE"
                                               "a\0\x3D\xD8\x00\xDE")),
                   "a\U0001F600");
    assert_text_is(utf8_from_file(*state, TEXT("\xFE\xFF\0\xE9")), "\u00e9");
    assert_text_is(text_trim(TEXT("\u00a0 a\xA0\u3000\n")), "a\xA0");

    cleanup_buffer struct buffer shown = { 0 };
    utf8_add_printable(&shown, TEXT("\u00e9\t\x1b[2J\r\xC2\x9B\xED\xA0\x80"));
    assert_text_is(buffer_text(&shown), "\u00e9\t\\x1b[2J\\x0d\\u009b\\xed\\xa0\\x80");
}

static void test_gzip_is_bounded_and_checked(void **state)
{
    struct text zeros = { arena_calloc(*state, MIB, 1), MIB };
    cleanup_buffer struct buffer packed = { 0 }, unpacked = { 0 };
    gzip_compress(&packed, zeros, GZIP_FAST);
    gzip_compress(&packed, TEXT("a second member"), GZIP_SMALL);
    assert_succeeds(gzip_decompress(&unpacked, buffer_text(&packed), 2 * MIB, error));
    assert_text_is(text_from(buffer_text(&unpacked), MIB), "a second member");
    assert_fails(gzip_decompress(&unpacked, buffer_text(&packed), MIB, error), "limit of 1 MiB");
    assert_fails(gzip_decompress(&unpacked, text_slice(buffer_text(&packed), 0, 100), MIB, error), "cut short");
}

static void test_gzip_does_not_stop_at_the_claimed_size(UNUSED void **state)
{
    cleanup_buffer struct buffer packed = { 0 }, unpacked = { 0 };
    gzip_compress(&packed, TEXT("one"), GZIP_FAST);
    size_t first = packed.length;
    gzip_compress(&packed, TEXT("two"), GZIP_FAST);
    assert_succeeds(gzip_decompress(&unpacked, buffer_text(&packed), MIB, error));
    assert_text_is(buffer_text(&unpacked), "onetwo");

    packed.data[first - 8] ^= 1; /* in the checksum */
    assert_fails(gzip_decompress(&unpacked, text_slice(buffer_text(&packed), 0, first), MIB, error), "data check");
}

static int fail_from_the_third(size_t index, UNUSED struct arena *arena, void *ran, struct error **error)
{
    ((bool *)ran)[index] = true;
    return index < 2 ? 0 : error_set(error, "piece %zu failed", index);
}

static void test_parallel_work_fails_as_its_first_failure(void **state)
{
    bool ran[500] = { 0 };
    assert_succeeds(parallel_each(*state, 2, fail_from_the_third, ran, error));
    assert_fails(parallel_each(*state, ARRAY_LENGTH(ran), fail_from_the_third, ran, error), "piece 2 failed");
    assert_null(memchr(ran, false, sizeof(ran)));
}

static void test_files(void **state)
{
    const char *folder = scratch_folder(*state), *path = path_join(*state, folder, "new/file");
    struct text contents = { 0 };
    struct strings names = { 0 };
    assert_fails(file_read(&contents, *state, path, MIB, error), "new/file: no such file");
    assert_succeeds(file_write(path, TEXT("12345"), 0600, error));
    assert_succeeds(file_read(&contents, *state, path, 5, error));
    assert_text_is(contents, "12345");
    assert_fails(file_read(&contents, *state, path, 4, error), "larger than the limit");
    assert_fails(file_read(&contents, *state, "/dev/zero", MIB, error), "larger than the limit of 1 MiB");

    assert_fails(file_write(path_join(*state, folder, "new"), contents, 0600, error), "is a folder");
    assert_succeeds(folder_list(&names, *state, folder, error));
    assert_string_equal(strings_join(*state, &names, " "), "new");
}

static void test_processes(void **state)
{
    const char *words[] = { "sh", "-c", "cat; printf %s \"$HOME\"" }, *settings[] = { "HOME=elsewhere" };
    struct process process = { { words, 3 }, { settings, 1 }, { arena_calloc(*state, MIB, 1), MIB } };
    cleanup_buffer struct buffer output = { 0 };
    signal(SIGPIPE, SIG_IGN);
    assert_succeeds(process_run(&output, &process, error));
    assert_text_is(text_from(buffer_text(&output), MIB), "elsewhere");

    words[2] = "exit 3";
    assert_fails(process_run(&output, &process, error), "sh exited with status 3");
    words[2] = "kill -9 $$";
    assert_fails(process_run(&output, &process, error), "ended by signal 9");
    words[2] = "exec yes";
    process.output_limit = MIB;
    assert_fails(process_run(&output, &process, error), "more than the limit");
    words[0] = "no-such-program";
    assert_fails(process_run(&output, &process, error), "run no-such-program: no such file");
}

static uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 16;
}

static int compare_high_halves(const void *a, const void *b)
{
    return (int)(*(const uint32_t *)a >> 16) - (int)(*(const uint32_t *)b >> 16);
}

static void test_sorting_is_stable(void **state)
{
    uint32_t seed = 1;
    VECTOR(uint32_t) numbers = { 0 };
    for (uint32_t position = 0; position < 1001; position++)
        vector_push(*state, &numbers, next_random(&seed) % 50 << 16 | position);
    vector_sort(&numbers, compare_high_halves);
    for (size_t i = 1; i < numbers.count; i++)
        assert_true(numbers.items[i - 1] < numbers.items[i]);
}

/* The table is the model: after any sets and removals the map, and a copy of it, agree with it. */
static void test_maps_against_a_table(void **state)
{
    uint32_t seed = 2;
    struct map *map = map_new(*state);
    struct table model = { 0 };
    for (int step = 0; step < 5000; step++) {
        char *key = arena_printf(*state, "key-%u", next_random(&seed) % (uint32_t)(5 + step / 50));
        assert_ptr_equal(map_get(map, key).data, table_get(&model, text_of(key)));
        bool removes = next_random(&seed) % 3 == 0;
        table_set(*state, &model, text_of(key), removes ? NULL : key);
        if (removes)
            map_remove(map, text_of(key));
        else
            map_set(map, text_of(key), value_cstring(key));
        if (step % 97 == 0)
            map = map_clone(*state, map);
    }
    for (uint32_t i = 1; i < map->count; i++)
        assert_true(text_compare(map_sorted(map)[i - 1]->key, map_sorted(map)[i]->key) < 0);
}

static void test_appending_leaves_earlier_lists_alone(void **state)
{
    struct list *one = list_appended(*state, list_new(*state, 0), value_int(1));
    struct list *left = list_appended(*state, one, value_int(2)), *right = list_appended(*state, one, value_int(3));
    assert_int_equal(one->count, 1);
    assert_int_equal(left->items[1].integer, 2);
    assert_int_equal(right->items[1].integer, 3);
}

static void test_objects(void **state)
{
    json_object *object = object_from_yaml(*state, "{apiVersion: a.b/v1, spec: {size: 3.0, items: [x]}, metadata: 7}");
    assert_text_is(object_group(object), "a.b");
    assert_int_equal(object_get_int(object, "spec.items.size", -1), -1);
    assert_null(object_label(object, "a"));
    object_set_label(object, "a.b/c", "d");
    object_remove(object, "spec.items");
    assert_text_is(object_to_json(object),
                   "{\"apiVersion\":\"a.b/v1\",\"spec\":{\"size\":3},\"metadata\":{\"labels\":{\"a.b/c\":\"d\"}}}");
    assert_fails(object_parse(&object, TEXT("{\"a\": 1} x"), error), "malformed JSON");
    assert_fails(object_parse(&object, TEXT("{\"a\":"), error), "malformed JSON");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_durations),
        cmocka_unit_test(test_duration_labels),
        cmocka_unit_test(test_timestamps),
        cmocka_unit_test(test_base64),
        unit_test_with_arena(test_paths),
        unit_test_with_arena(test_text_from_files_and_for_terminals),
        unit_test_with_arena(test_parallel_work_fails_as_its_first_failure),
        unit_test_with_arena(test_gzip_is_bounded_and_checked),
        cmocka_unit_test(test_gzip_does_not_stop_at_the_claimed_size),
        unit_test_with_arena(test_files),
        unit_test_with_arena(test_processes),
        unit_test_with_arena(test_sorting_is_stable),
        unit_test_with_arena(test_maps_against_a_table),
        unit_test_with_arena(test_appending_leaves_earlier_lists_alone),
        unit_test_with_arena(test_objects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
