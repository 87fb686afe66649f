/* The pure parts of a release: its stored forms, and what its history means. */
#include "unit.h"

#include "base/encoding.h"
#include "base/gzip.h"
#include "release/store/history.h"
#include "release/store/progress.h"
#include "value/json.h"

static int decode(struct revision *out, struct arena *arena, struct text json, struct error **error)
{
    cleanup_buffer struct buffer stored = { 0 };
    base64_encode(&stored, json);
    *out = (struct revision){ "app", "default", 2 };
    return record_decode(out, arena, buffer_text(&stored), RECORD_WHOLE, error);
}

static void test_a_record_of_helm_3_is_read_and_written_back(void **state)
{
    struct revision revision, again = { "app", "default", 2 };
    assert_succeeds(decode(&revision, *state, fixture_read(*state, "release/helm3-record.json"), error));
    assert_int_equal(revision.status, STATUS_DEPLOYED);
    assert_false(revision.deleted.set || revision_is_server_side(&revision));
    assert_int_equal(revision.hooks.items[0].definition.weight, -5);
    assert_string_equal(value_type_name(map_get(revision.config, "big")), "float64");

    cleanup_buffer struct buffer stored = { 0 }, json = { 0 };
    assert_succeeds(record_encode(&stored, &revision, error));
    assert_succeeds(record_decode(&again, *state, buffer_text(&stored), RECORD_WHOLE, error));
    assert_succeeds(json_write(&json, value_map(record_to_value(*state, &again)), 0, error));
    assert_contains(buffer_string(&json), "{\"first_deployed\":\"2026-01-02T15:04:05.5+05:30\",");
    assert_contains(buffer_string(&json),
                    "\"values\":{\"size\":1},\"schema\":null,\"files\":null},\"config\":{\"big\":10000000,");
    assert_contains(buffer_string(&json), "\"last_run\":{\"phase\":\"\"},\"weight\":-5,");
}

static void test_corrupt_records(void **state)
{
    static const char *const cases[][2] = {
        { "{", "unexpected end" },
        { "[]", "holds no release" },
        { "\x1f\x8b\x08", "gzip" },
        { "{\"info\":{\"deleted\":\"yesterday\"}}", "\"deleted\" is malformed" },
        { "{\"info\":{},\"hooks\":[1]}", "\"hooks\" is malformed" },
        { "{\"info\":{},\"config\":[]}", "\"config\" is malformed" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_fails(decode(&(struct revision){ 0 }, *state, text_of(cases[i][0]), error), cases[i][1]);
}

static int decode_progress(struct progress *out, struct arena *arena, struct text json, struct error **error)
{
    cleanup_buffer struct buffer stored = { 0 };
    gzip_compress(&stored, json, GZIP_FAST);
    return progress_decode(out, arena, buffer_text(&stored), error);
}

static void test_journal_format_1_stays_readable(void **state)
{
    struct progress progress = { 0 };
    assert_succeeds(decode_progress(&progress, *state, fixture_read(*state, "release/journal-format-1.json"), error));
    const struct step_result *result = progress_find_hook(&progress, "0123456789abcdef/pre-upgrade/0");
    assert_non_null(result);
    assert_int_equal(result->outcome.state, HOOK_SUCCEEDED);
    assert_int_equal(result->outcome.completed.seconds - result->outcome.started.seconds, 9);
    assert_text_is(result->log, "main | done\n");
    assert_fails(decode_progress(&progress, *state, TEXT("{\"format\":2}"), error), "format 2");
}

static void test_progress_is_capped_and_replaces_an_earlier_run(void **state)
{
    cleanup_buffer struct buffer log = { 0 }, stored = { 0 };
    while (log.length < PROGRESS_LOG_LIMIT)
        buffer_printf(&log, "line %zu\n", log.length);
    struct progress progress = { 0 };
    progress_add(&progress, *state, &(struct step_result){ "a", .stamp = "a/test/0", "test" });
    progress_add(&progress, *state,
                 &(struct step_result){ "a", .stamp = "a/pre-install/0", "pre-install", .log = TEXT("short\n") });
    progress_add(&progress, *state,
                 &(struct step_result){ "b", .stamp = "b/test/0", "test", .log = buffer_text(&log) });
    progress_add(&progress, *state,
                 &(struct step_result){ "b", .stamp = "b/test/1", "test", .log = buffer_text(&log) });
    assert_succeeds(progress_encode(&stored, &progress, error));
    assert_succeeds(progress_decode(&progress, *state, buffer_text(&stored), error));

    assert_int_equal(progress.count, 3);
    assert_text_is(progress.items[0].log, "short\n");
    struct text tail = progress.items[1].log;
    assert_in_range(tail.length, 1, PROGRESS_LOG_LIMIT / 2);
    assert_true(text_has_prefix(tail, TEXT("line ")) && text_has_suffix(buffer_text(&log), tail));
}

/* One letter for each revision: deployed, superseded, failed or uninstalled. */
static struct revisions history_of(struct arena *arena, const char *letters)
{
    static const enum revision_status statuses[] = {
        ['d'] = STATUS_DEPLOYED, ['s'] = STATUS_SUPERSEDED, ['f'] = STATUS_FAILED, ['u'] = STATUS_UNINSTALLED
    };
    struct revisions history = { 0 };
    for (int i = 0; letters[i]; i++) {
        struct revision *revision = arena_make(arena, struct revision);
        *revision = (struct revision){ "app", "default", i + 1, statuses[(int)letters[i]], .uid = "stored" };
        vector_push(arena, &history, revision);
    }
    return history;
}

static const char *numbers_of(struct arena *arena, struct revisions releases)
{
    struct strings numbers = { 0 };
    vector_each(each, &releases)
        vector_push(arena, &numbers, *each ? arena_printf(arena, "%d", (*each)->number) : "");
    return strings_join(arena, &numbers, "");
}

static void test_history(void **state)
{
    static const struct {
        const char *history, *base, *standing, *unsettled, *excess_over_2;
    } cases[] = {
        { "", "", "", "", "" },           { "ssd", "3", "3", "", "12" }, { "sdff", "2", "432", "43", "134" },
        { "ff", "2", "21", "21", "1" },   { "sf", "2", "21", "2", "1" }, { "su", "", "", "2", "1" },
        { "dsf", "1", "321", "3", "23" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct revisions history = history_of(*state, cases[i].history);
        struct revision *base = history_base(&history);
        assert_string_equal(numbers_of(*state, (struct revisions){ &base, 1 }), cases[i].base);
        assert_string_equal(numbers_of(*state, history_standing(*state, &history)), cases[i].standing);
        assert_string_equal(numbers_of(*state, history_unsettled(*state, &history)), cases[i].unsettled);
        assert_string_equal(numbers_of(*state, history_excess(*state, &history, 2)), cases[i].excess_over_2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_a_record_of_helm_3_is_read_and_written_back),
        unit_test_with_arena(test_corrupt_records),
        unit_test_with_arena(test_journal_format_1_stays_readable),
        unit_test_with_arena(test_progress_is_capped_and_replaces_an_earlier_run),
        unit_test_with_arena(test_history),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
