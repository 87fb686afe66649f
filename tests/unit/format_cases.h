/* format_cases.h: the cases in data/formats, one JSON object a line. The end-to-end tests confirm them with Helm. */
#pragma once

#include "unit.h"

#include "value/json.h"

/* Returns what the case came to if that is not what it expects, and otherwise NULL. */
typedef const char *format_case_check(struct arena *arena, struct map *row);

static inline void run_format_cases(struct arena *arena, const char *name, format_case_check *check)
{
    struct text rest = text_trim(fixture_read(arena, arena_printf(arena, "formats/%s", name))), line;
    size_t failures = 0;
    for (size_t number = 1; text_split(&line, &rest, '\n'); number++) {
        struct value row = { 0 };
        assert_succeeds(json_read(&row, arena, line, 0, error));
        const char *got = check(arena, row.map);
        if (got)
            print_error("%s:%zu: %.*s\ngot: %s\n", name, number, TEXT_ARG(line), got);
        failures += got != NULL;
    }
    assert_int_equal(failures, 0);
}

static inline struct text case_text(const struct map *row, const char *field)
{
    return value_text(map_get(row, field));
}

static inline const char *unless_field_is(struct arena *arena, const struct map *row, const char *field,
                                          struct text got)
{
    return text_equal(case_text(row, field), got) ? NULL : arena_string(arena, got);
}

static inline const char *as_json(struct arena *arena, struct value value)
{
    cleanup_buffer struct buffer json = { 0 };
    assert_succeeds(json_write(&json, value, 0, error));
    return buffer_finish(&json, arena).data;
}

/* For the cases of a reader, which have either a "value" or an "error". */
static inline const char *unless_read_as_expected(struct arena *arena, const struct map *row, struct value value,
                                                  const struct error *error)
{
    if (error)
        return unless_field_is(arena, row, "error", text_of(error->message));
    return map_find(row, TEXT("value")) && value_equal(value, map_get(row, "value")) ? NULL : as_json(arena, value);
}

/* `open` and `close`, each `count` times, around `middle`. */
static inline struct text nested(struct arena *arena, const char *open, const char *middle, const char *close,
                                 size_t count)
{
    cleanup_buffer struct buffer text = { 0 };
    for (size_t i = 0; i <= 2 * count; i++)
        buffer_add_string(&text, i < count ? open : i == count ? middle : close);
    return buffer_finish(&text, arena);
}
