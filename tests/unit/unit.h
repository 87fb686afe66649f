/* unit.h: cmocka, and the helpers that the unit tests share. Include it first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#if !__has_include(<cmocka.h>)
#error "the unit tests need cmocka: install libcmocka-dev, libcmocka-devel or cmocka, and run configure again"
#endif
#include <cmocka.h>

#include "base/error.h"
#include "base/file.h"
#include "value/object.h"
#include "value/yaml.h"

#include <stdlib.h>

/* The call's last argument is `error`, which these declare:
 *     assert_succeeds(duration_parse(&length, TEXT("1s"), error));
 *     assert_fails(duration_parse(&length, TEXT("1x"), error), "unknown unit"); */
#define assert_succeeds(...)                                                    \
    do {                                                                        \
        struct error *failure_ = NULL, **error = &failure_;                     \
        if ((__VA_ARGS__) < 0 || failure_)                                      \
            fail_msg("%s failed: %s", #__VA_ARGS__, unit_error_text(failure_)); \
    } while (0)

#define assert_fails(call, expected_part)                                                \
    do {                                                                                 \
        struct error *failure_ = NULL, **error = &failure_;                              \
        if ((call) >= 0)                                                                 \
            fail_msg("%s succeeded, but should fail with \"%s\"", #call, expected_part); \
        assert_error_contains(failure_, expected_part);                                  \
        error_free(failure_);                                                            \
    } while (0)

#define assert_error_contains(error, expected_part) assert_contains(unit_error_text(error), expected_part)

#define assert_contains(string, expected_part)                          \
    do {                                                                \
        const char *string_ = (string), *part_ = (expected_part);       \
        if (!strstr(string_, part_))                                    \
            fail_msg("\"%s\" does not contain \"%s\"", string_, part_); \
    } while (0)

/* Compares a struct text with a C string. */
#define assert_text_is(actual, expected)                                             \
    do {                                                                             \
        struct text actual_ = (actual);                                              \
        const char *expected_ = (expected);                                          \
        if (!text_is(actual_, expected_))                                            \
            fail_msg("got \"%.*s\", expected \"%s\"", TEXT_ARG(actual_), expected_); \
    } while (0)

static inline const char *unit_error_text(const struct error *error)
{
    return error ? error->message : "(no error)";
}

/* A test listed with unit_test_with_arena(test_x) finds a fresh arena in *state. */
#define unit_test_with_arena(test) cmocka_unit_test_setup_teardown(test, unit_make_arena, unit_free_arena)

static inline int unit_make_arena(void **state)
{
    *state = arena_new();
    return 0;
}

static inline int unit_free_arena(void **state)
{
    arena_free(*state);
    return 0;
}

/* The path of a file of the source tree, wherever the tests are built and run. */
static inline const char *source_path(struct arena *arena, const char *name)
{
    return arena_printf(arena, "%s/%s", SOURCE_FOLDER, name);
}

/* Fixtures are named from tests/unit/data/. Whatever these return belongs to `arena`; a failure fails the test. */
static inline const char *fixture_path(struct arena *arena, const char *name)
{
    return arena_printf(arena, "%s/tests/unit/data/%s", SOURCE_FOLDER, name);
}

static inline struct text fixture_read(struct arena *arena, const char *name)
{
    struct text contents = { 0 };
    assert_succeeds(file_read(&contents, arena, fixture_path(arena, name), 64 * MIB, error));
    return contents;
}

/* Numbers are float64, as in a chart's values. */
static inline struct value value_from_yaml(struct arena *arena, const char *yaml)
{
    struct value value = { 0 };
    assert_succeeds(yaml_read(&value, arena, text_of(yaml), &(struct yaml_options){ .name = "test" }, error));
    return value;
}

static inline json_object *object_from_yaml(struct arena *arena, const char *yaml)
{
    struct yaml_options options = { .name = "test", .keep_integers = true };
    struct value value = { 0 };
    json_object *object = NULL;
    assert_succeeds(yaml_read(&value, arena, text_of(yaml), &options, error));
    assert_succeeds(object_from_value(&object, value, error));
    return object_keep(arena, object);
}

static inline json_object *fixture_object(struct arena *arena, const char *name)
{
    return object_from_yaml(arena, fixture_read(arena, name).data);
}

static inline void unit_remove_folder(void *path)
{
    file_remove_tree(path, NULL);
}

/* A new empty folder, removed with all in it when `arena` is freed. */
static inline const char *scratch_folder(struct arena *arena)
{
    const char *parent = getenv("TMPDIR");
    char *path = arena_printf(arena, "%s/hookrun-test-XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(path));
    arena_defer(arena, unit_remove_folder, path);
    return path;
}
