#include "format_cases.h"

#include "base/utf8.h"
#include "value/json_items.h"
#include "value/toml.h"

#include <math.h>

/* A stand-in for the template functions' time.Time, with what the writers ask of one. */
struct moment {
    struct timestamp time;
    const char *zone;
};

static void show_moment(struct buffer *out, struct value self)
{
    buffer_printf(out, "a time in %s", ((struct moment *)self.structure->data)->zone);
}

static struct value marshal_moment(struct arena *arena, struct value self)
{
    cleanup_buffer struct buffer text = { 0 };
    timestamp_format(&text, ((struct moment *)self.structure->data)->time);
    return value_string(buffer_finish(&text, arena));
}

static struct value make_moment(struct arena *arena, struct timestamp time, const char *zone)
{
    static const struct value_type type = { "time.Time", "struct", .format = show_moment, .marshal = marshal_moment };
    struct moment *moment = arena_make(arena, struct moment);
    *moment = (struct moment){ time, zone };
    return value_struct_new(arena, &type, moment);
}

enum format { AS_YAML, AS_PRETTY, AS_JSON, AS_TOML, FORMAT_COUNT };

static int write_as(struct buffer *out, enum format format, struct value value, struct error **error)
{
    if (format == AS_JSON)
        return json_write(out, value, 0, error);
    if (format == AS_TOML)
        return toml_write(out, value, error);
    return yaml_write(out, value, format == AS_YAML ? YAML_PLAIN : YAML_PRETTY, error);
}

static int read_as(struct value *out, struct arena *arena, enum format format, struct text text, struct error **error)
{
    if (format == AS_JSON)
        return json_read(out, arena, text, 0, error);
    if (format != AS_TOML)
        return yaml_read(out, arena, text, NULL, error);
    *out = value_map(NULL);
    return toml_read(&out->map, arena, text, make_moment, error);
}

static const char *check_json_read(struct arena *arena, struct map *row)
{
    cleanup_error struct error *error = NULL;
    struct value value = { 0 };
    if (json_read(&value, arena, case_text(row, "text"), 0, &error) == 0)
        json_expect(value, VALUE_MAP, &error);
    return unless_read_as_expected(arena, row, value, error);
}

static const char *check_toml_read(struct arena *arena, struct map *row)
{
    cleanup_error struct error *failure = NULL;
    cleanup_buffer struct buffer written = { 0 };
    struct value value;
    if (read_as(&value, arena, AS_TOML, case_text(row, "text"), &failure) < 0)
        return unless_field_is(arena, row, "error", text_of(failure->message));
    assert_succeeds(toml_write(&written, value, error));
    return map_find(row, TEXT("error")) ? "no error" : unless_field_is(arena, row, "written", buffer_text(&written));
}

/* The cases hold what the template functions give: YAML lacks its last newline, and an error is TOML's result. */
static const char *check_write(struct arena *arena, struct map *row)
{
    static const char *const fields[FORMAT_COUNT] = { "yaml", "pretty", "json", "toml" };
    const char *got = NULL;
    for (enum format format = 0; format < FORMAT_COUNT && !got; format++) {
        cleanup_error struct error *error = NULL;
        cleanup_buffer struct buffer out = { 0 };
        if (write_as(&out, format, map_get(row, "value"), &error) < 0 && format == AS_TOML)
            buffer_add_string(&out, error->message);
        out.length -= format <= AS_PRETTY && text_has_suffix(buffer_text(&out), TEXT("\n"));
        if (map_find(row, text_of(fields[format])))
            got = unless_field_is(arena, row, fields[format], buffer_text(&out));
    }
    return got;
}

static void test_json_cases(void **state)
{
    run_format_cases(*state, "json_read.jsonl", check_json_read);
}

static void test_toml_cases(void **state)
{
    run_format_cases(*state, "toml_read.jsonl", check_toml_read);
}

static void test_write_cases(void **state)
{
    run_format_cases(*state, "write.jsonl", check_write);
}

static void test_json_flags(void **state)
{
    struct value value = { 0 };
    cleanup_buffer struct buffer out = { 0 };
    struct text text = TEXT("{\"b\":[9007199254740993,{}],\"a\":\"<\xff\"}");
    assert_succeeds(json_read(&value, *state, text, JSON_KEEP_ORDER | JSON_KEEP_INTEGERS, error));
    assert_succeeds(json_write(&out, value, JSON_INDENT | JSON_RAW_HTML, error));
    assert_text_is(buffer_text(&out),
                   "{\n  \"b\": [\n    9007199254740993,\n    {}\n  ],\n  \"a\": \"<\xEF\xBF\xBD\"\n}");
    assert_fails(json_read_named(&value, *state, TEXT("{\n\"é\": x}"), 0, "a.json", error),
                 "a.json:2:6: invalid character 'x'");
}

static void add_item(struct text json, void *items)
{
    buffer_printf(items, "%.*s;", TEXT_ARG(json));
}

static void test_items_are_cut_out_wherever_the_pieces_end(UNUSED void **state)
{
    static const struct {
        const char *json, *items, *envelope;
    } cases[] = {
        { "{\"items\":[{\"a\":[{}]},{\"items\":[{}]}],\"b\":1}", "{\"a\":[{}]};{\"items\":[{}]};",
          "{\"items\":[],\"b\":1}" },
        { "{ \"items\" : [ {\"é\\\"}\\\\\":\"]\"} ] }", "{\"é\\\"}\\\\\":\"]\"};", "{ \"items\" : [] }" },
        { "{\"rows\":[{}],\"a\":{\"items\":[{}]}}", "", "{\"rows\":[{}],\"a\":{\"items\":[{}]}}" },
        { "{\"items\":null}", "", "{\"items\":null}" },
        { "{\"items\":[{},{\"cut\":{}", "{};", "{\"items\":[" },
        { "]}<html>", "", "]}<html>" },
    };
    cleanup_buffer struct buffer found = { 0 };
    struct json_items items = { add_item, &found };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        struct text json = text_of(cases[i].json);
        for (size_t step = 1; step <= json.length; step++) {
            for (size_t start = 0; start < json.length; start += step)
                json_items_add(&items, text_slice(json, start, MIN(start + step, json.length)));
            assert_string_equal(buffer_string(&found), cases[i].items);
            assert_string_equal(buffer_string(&items.envelope), cases[i].envelope);
            json_items_reset(&items);
            found.length = 0;
        }
    }
}

static void test_go_types_are_written(void **state)
{
    static const struct value_field fields[] = {
        { "When", "when" },
        { "Bytes", "bytes" },
        { "Nothing", "nothing" },
        { "Empty", "empty", true },
        { "Bad" },
        { 0 },
    };
    static const struct value_type type = { "test.Thing", "struct", .fields = fields };
    static const char *const expected[FORMAT_COUNT] = {
        [AS_YAML] = "bytes: aGk=\nnothing: null\nwhen: \"1970-01-01T00:00:01Z\"\n",
        [AS_PRETTY] =
            "when: 1970-01-01T00:00:01Z\nbytes:\n  - 104\n  - 105\nnothing: []\nempty: 0\nbad: !!binary /w==\n",
        [AS_JSON] = "{\"when\":\"1970-01-01T00:00:01Z\",\"bytes\":\"aGk=\",\"nothing\":null}",
        [AS_TOML] = "When = 1970-01-01T00:00:01Z\nBytes = [104, 105]\nEmpty = 0\nBad = \"\xff\"\n",
    };
    struct value thing = value_struct_new(*state, &type, NULL), *field = thing.structure->fields;
    field[0] = make_moment(*state, (struct timestamp){ .seconds = 1, .set = true }, "UTC");
    field[1] = value_bytes(TEXT("hi"));
    field[2] = value_list(list_new(*state, 0));
    field[2].list->is_nil = true;
    field[3] = value_int(0);
    field[4] = value_cstring("\xff");
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        cleanup_buffer struct buffer out = { 0 };
        assert_succeeds(write_as(&out, format, thing, error));
        assert_text_is(buffer_text(&out), expected[format]);
    }
}

static void test_what_cannot_be_written_adds_nothing(void **state)
{
    struct map *map = map_new(*state);
    map_set(map, TEXT("self"), value_map(map));
    cleanup_buffer struct buffer out = { 0 };
    for (enum format format = 0; format < FORMAT_COUNT; format++)
        assert_fails(write_as(&out, format, value_map(map), error), "contains itself");
    assert_fails(write_as(&out, AS_JSON, value_float(NAN), error), "json: unsupported value: NaN");
    assert_fails(write_as(&out, AS_YAML, value_float(INFINITY), error), "json: unsupported value: +Inf");
    assert_int_equal(out.length, 0);
}

static void test_nesting_is_limited(void **state)
{
    static const struct {
        enum format format;
        const char *start, *open, *middle, *close;
    } cases[] = {
        { AS_JSON, "", "[", "", "]" },    { AS_JSON, "", "{\"a\":", "1", "}" }, { AS_YAML, "", "[", "", "]" },
        { AS_YAML, "", "- ", "a", "" },   { AS_TOML, "a=", "[", "", "]" },      { AS_TOML, "a=", "{a=", "1", "}" },
        { AS_TOML, "", "a.", "a=1", "" }, { AS_TOML, "[", "a.", "a]", "" },
    };
    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
        for (size_t depth = MAX_DEPTH - 1; depth <= MAX_DEPTH + 1; depth += 2) {
            struct text body = nested(*state, cases[i].open, cases[i].middle, cases[i].close, depth);
            struct text text = text_of(arena_printf(*state, "%s%s", cases[i].start, body.data));
            struct value value;
            if (depth < MAX_DEPTH)
                assert_succeeds(read_as(&value, *state, cases[i].format, text, error));
            else
                assert_fails(read_as(&value, *state, cases[i].format, text, error), "1000");
        }
    }
}

static uint32_t pick(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % bound;
}

static struct text random_text(struct arena *arena, uint64_t *seed)
{
    static const uint32_t characters[] = { ' ', ' ', '\n', '\t', '\r', 0,   'a', 'n', '0',  '1',    '.',    '-',
                                           ':', '#', '\'', '"',  '\\', '/', ',', ']', 0xE9, 0x2028, 0xFEFF, 0x1F600 };
    cleanup_buffer struct buffer text = { 0 };
    /* Long texts are mostly of few characters, so that every style of YAML string gets its turn at folding. */
    uint32_t first = pick(seed, ARRAY_LENGTH(characters)), variety = 1 + pick(seed, ARRAY_LENGTH(characters));
    for (uint32_t length = pick(seed, pick(seed, 4) ? 4 : 200); length > 0; length--)
        utf8_add(&text, pick(seed, 5) ? characters[(first + pick(seed, variety)) % ARRAY_LENGTH(characters)] : ' ');
    return buffer_finish(&text, arena);
}

static struct value random_value(struct arena *arena, uint64_t *seed, int depth)
{
    uint32_t kind = depth == 0 ? 0 : depth > 3 ? 2 + pick(seed, 4) : pick(seed, 6);
    if (kind > 3)
        return value_string(random_text(arena, seed));
    if (kind > 1)
        return kind == 2 ? value_bool(pick(seed, 2)) : value_float(ldexp(pick(seed, 1000), (int)pick(seed, 160) - 80));
    struct value value = kind ? value_list(list_new(arena, 0)) : value_map(map_new(arena));
    for (uint32_t count = pick(seed, 4); count > 0; count--) {
        struct value item = random_value(arena, seed, depth + 1);
        if (kind)
            list_push(arena, value.list, item);
        else
            map_set(value.map, random_text(arena, seed), item);
    }
    return value;
}

static void test_what_is_written_reads_back(UNUSED void **state)
{
    for (uint64_t round = 0, seed = 1; round < 2000; round++) {
        cleanup_arena struct arena *arena = arena_new();
        struct value value = random_value(arena, &seed, 0), reread = { 0 };
        /* Helm's toYamlPretty does not always read back: a block scalar may start with a tab. */
        for (enum format format = 0; format < FORMAT_COUNT; format += format == AS_YAML ? 2 : 1) {
            cleanup_buffer struct buffer text = { 0 };
            assert_succeeds(write_as(&text, format, value, error));
            assert_succeeds(read_as(&reread, arena, format, buffer_text(&text), error));
            assert_string_equal(as_json(arena, reread), as_json(arena, value));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_with_arena(test_json_cases),
        unit_test_with_arena(test_toml_cases),
        unit_test_with_arena(test_write_cases),
        unit_test_with_arena(test_json_flags),
        unit_test_with_arena(test_go_types_are_written),
        unit_test_with_arena(test_what_cannot_be_written_adds_nothing),
        unit_test_with_arena(test_nesting_is_limited),
        cmocka_unit_test(test_what_is_written_reads_back),
        cmocka_unit_test(test_items_are_cut_out_wherever_the_pieces_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
