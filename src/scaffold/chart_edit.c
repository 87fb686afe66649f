#include "scaffold/chart_edit.h"

#include "base/utf8.h"
#include "chart/values.h"
#include "value/json.h"
#include "value/yaml.h"

#define WHITE_SPACE TEXT(" \t\r\n")

/* Puts `insertion` in the place of `part`, which points into `whole`. */
static struct text splice(struct arena *arena, struct text whole, struct text part, struct text insertion)
{
    cleanup_buffer struct buffer out = { 0 };
    size_t start = (size_t)(part.data - whole.data);
    buffer_add(&out, text_slice(whole, 0, start));
    if (text_find(whole, TEXT("\r\n")) == TEXT_NOT_FOUND)
        buffer_add(&out, insertion);
    else
        buffer_add_replacing(&out, insertion, TEXT("\n"), TEXT("\r\n"));
    buffer_add(&out, text_from(whole, start + part.length));
    return buffer_finish(&out, arena);
}

static struct text start_of(struct text text)
{
    return text_slice(text, 0, 0);
}

struct values_edit {
    struct arena *arena;
    struct text values, section;
    struct map *addition;   /* what `section` holds */
    struct text opening;    /* from where the first document's own lines start */
    struct text first_line; /* its first that is neither blank nor a comment */
};

static void find_first_line(struct values_edit *edit)
{
    struct text rest = edit->values, line;
    text_take(&rest, TEXT("\xEF\xBB\xBF"));
    edit->opening = rest;
    edit->first_line = start_of(rest);
    while (text_split(&line, &rest, '\n')) {
        struct text words = text_trim(line);
        if (text_has_prefix(line, TEXT("---")) && rest.length) {
            edit->opening = rest;
        } else if (words.length && words.data[0] != '#' && words.data[0] != '%') {
            edit->first_line = line;
            return;
        }
    }
}

static struct text add_at_end(const struct values_edit *edit)
{
    const char *gap = !edit->values.length ? "" : text_has_suffix(edit->values, TEXT("\n")) ? "\n" : "\n\n";
    return splice(edit->arena, edit->values, text_from(edit->values, edit->values.length),
                  text_of(arena_printf(edit->arena, "%s%.*s", gap, TEXT_ARG(edit->section))));
}

/* For a file that is indented, has several documents, or ends in a block of text that a new line would change. */
static struct text add_at_start(const struct values_edit *edit)
{
    cleanup_buffer struct buffer indented = { 0 };
    struct text first_line = edit->first_line, indent = text_take_span(&first_line, TEXT(" "));
    for (struct text rest = edit->section, line; text_split(&line, &rest, '\n');)
        buffer_printf(&indented, "%.*s%.*s\n", TEXT_ARG(line.length ? indent : line), TEXT_ARG(line));
    return splice(edit->arena, edit->values, start_of(edit->opening), buffer_text(&indented));
}

/* For a file that says only {} or null. */
static struct text replace_placeholder(const struct values_edit *edit)
{
    struct text rest = text_trim(edit->first_line);
    struct text placeholder = text_take_span(&rest, TEXT("{}~nul"));
    return splice(edit->arena, edit->values, placeholder, text_trim(edit->section));
}

/* For a file in the style of JSON. */
static struct text add_within_braces(const struct values_edit *edit)
{
    cleanup_buffer struct buffer json = { 0 };
    struct text rest = text_trim(edit->first_line), brace = text_take_span(&rest, TEXT("{"));
    json_write(&json, value_map(edit->addition), JSON_INDENT, NULL);
    json.length -= strlen("\n}");
    buffer_add_byte(&json, ',');
    return splice(edit->arena, edit->values, brace, buffer_text(&json));
}

/* As Helm 3 reads values, which is the first document alone, and as Helm 4 does. */
struct readings {
    struct map *first, *all;
};

static int read_both_ways(struct readings *out, struct arena *arena, struct text values, struct error **error)
{
    struct value first;
    if (values_parse(&out->all, arena, "values.yaml", values, NULL, error) < 0 ||
        yaml_read(&first, arena, utf8_from_file(arena, values), &(struct yaml_options){ 0 }, error) < 0)
        return -1;
    out->first = first.kind == VALUE_MAP ? first.map : map_new(arena);
    return 0;
}

static bool reads_as(struct arena *arena, struct text values, const struct readings *expected)
{
    struct readings actual;
    return read_both_ways(&actual, arena, values, NULL) == 0 &&
           value_equal(value_map(actual.first), value_map(expected->first)) &&
           value_equal(value_map(actual.all), value_map(expected->all));
}

/* YAML has too many layouts to reason about, so each place is tried, and the result read back. */
int chart_edit_values(struct text *out, struct arena *arena, struct text values, struct text section,
                      struct error **error)
{
    static struct text (*const placements[])(const struct values_edit *) = { add_at_end, add_at_start,
                                                                             replace_placeholder, add_within_braces };
    struct values_edit edit = { arena, values, section };
    struct readings expected;
    if (values_parse(&edit.addition, arena, "the new values", section, NULL, error) < 0 ||
        read_both_ways(&expected, arena, values, error) < 0)
        return -1;

    const struct map_entry *added = &edit.addition->entries[0];
    if (map_find(expected.all, added->key))
        return error_set_code(error, ERROR_CONFLICT, "values.yaml already has %.*s: remove or rename it first",
                              TEXT_ARG(added->key));
    map_set(expected.first, added->key, added->value);
    map_set(expected.all, added->key, added->value);

    find_first_line(&edit);
    for (size_t i = 0; i < ARRAY_LENGTH(placements); i++) {
        *out = placements[i](&edit);
        if (reads_as(arena, *out, &expected))
            return 0;
    }
    return error_set(error, "values.yaml has no place for %.*s: save it as UTF-8, with a line for each top-level key",
                     TEXT_ARG(added->key));
}

struct schema_search {
    struct value root;
    struct text key;
    int budget; /* references may go round in circles */
};

static struct value follow_reference(struct value root, struct text reference)
{
    if (!text_take(&reference, TEXT("#/")))
        return VALUE_NONE;
    for (struct text step; text_split(&step, &reference, '/');) {
        const struct value *next = root.kind == VALUE_MAP ? map_find(root.map, step) : NULL;
        root = next ? *next : VALUE_NONE;
    }
    return root;
}

static const struct map_entry *find_member(const struct map *object, const char *name)
{
    map_each(entry, object)
        if (text_is(entry->key, name))
            return entry;
    return NULL;
}

/* The member of `schema` that rules on the keys which it does not list, unless that lets all through. */
static const struct map_entry *find_restriction(const struct map *schema)
{
    const struct map_entry *rule = find_member(schema, "additionalProperties");
    rule = rule ? rule : find_member(schema, "unevaluatedProperties");
    return rule && !value_equal(rule->value, value_bool(true)) ? rule : NULL;
}

/* Among the schemas that apply to the values as a whole, one that restricts their keys and does not list ours. */
static const struct map *find_closed_schema(struct schema_search *search, struct value schema)
{
    static const char *const combiners[] = { "allOf", "anyOf", "oneOf" };
    if (schema.kind != VALUE_MAP || search->budget-- <= 0)
        return NULL;
    struct value listed = map_get(schema.map, "properties");
    if (find_restriction(schema.map) && !(listed.kind == VALUE_MAP && map_find(listed.map, search->key)))
        return schema.map;

    const struct map *found =
        find_closed_schema(search, follow_reference(search->root, value_text(map_get(schema.map, "$ref"))));
    for (size_t i = 0; i < ARRAY_LENGTH(combiners); i++) {
        struct value parts = map_get(schema.map, combiners[i]);
        for (size_t j = 0; !found && parts.kind == VALUE_LIST && j < parts.list->count; j++)
            found = find_closed_schema(search, parts.list->items[j]);
    }
    return found;
}

/* A key that needed no unescaping points into the text that it was read from. Gives that text from its quote on. */
static bool locate(struct text *out, struct text schema, const struct map_entry *member)
{
    uintptr_t offset = (uintptr_t)member->key.data - (uintptr_t)schema.data;
    if (offset >= schema.length)
        return false;
    *out = text_from(schema, offset - 1);
    return true;
}

static bool list_key(struct text *schema, struct arena *arena, const struct map *closed, struct text key)
{
    const struct map_entry *listed = find_member(closed, "properties");
    const char *addition = arena_printf(arena, "\"%.*s\": { \"type\": \"object\" }", TEXT_ARG(key));
    struct text rest;
    if (!locate(&rest, *schema, listed ? listed : find_restriction(closed)))
        return false;

    if (!listed) {
        addition = arena_printf(arena, "\"properties\": { %s }, ", addition);
    } else if (listed->value.kind == VALUE_MAP) {
        rest = text_from(rest, text_find(rest, TEXT("{")) + 1);
        struct text indent = text_take_span(&rest, WHITE_SPACE);
        size_t newline = text_find(indent, TEXT("\n"));
        if (listed->value.map->count)
            addition = arena_printf(arena, "%s,%.*s", addition,
                                    TEXT_ARG(newline == TEXT_NOT_FOUND ? indent : text_from(indent, newline)));
    } else {
        return false;
    }
    *schema = splice(arena, *schema, start_of(rest), text_of(addition));
    return true;
}

int chart_edit_schema(struct text *out, struct arena *arena, struct text schema, struct text key, struct error **error)
{
    for (*out = schema;;) {
        struct schema_search search = { .key = key, .budget = MAX_DEPTH };
        struct text json = *out;
        text_take(&json, TEXT("\xEF\xBB\xBF"));
        if (json_read_named(&search.root, arena, json, 0, "values.schema.json", error) < 0)
            return -1;
        const struct map *closed = find_closed_schema(&search, search.root);
        if (!closed)
            return 0;
        if (!list_key(out, arena, closed, key))
            return error_set(error, "add %.*s to the properties in values.schema.json first", TEXT_ARG(key));
    }
}
