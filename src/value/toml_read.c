#include "value/toml.h"

#include "base/utf8.h"
#include "value/toml_scalar.h"

/* What [[name]] makes. */
static const struct value_type table_array_type = { .name = "[]map[string]interface {}", .kind = "slice" };

/* Marks, until the end of the input, a table that has only been named on the way to another and may yet be defined. */
static const struct value_type implied_table_type;

struct reader {
    struct toml_input input;
    struct map *root, *table;
    VECTOR(struct map *) implied;
    size_t array_depth;
};

static void skip_blanks(struct toml_input *input)
{
    toml_take_any(input, " \t");
}

static void skip_comment(struct toml_input *input)
{
    skip_blanks(input);
    if (toml_peek(input) == '#')
        input->rest = text_from(input->rest, MIN(text_find(input->rest, TEXT("\n")), input->rest.length));
}

static void skip_empty_lines(struct toml_input *input)
{
    do
        skip_comment(input);
    while (toml_take_any(input, "\r\n").length);
}

static const char *next_or_end(const struct toml_input *input)
{
    return input->rest.length ? toml_next_quoted(input) : "end of file";
}

static int check_depth(struct reader *reader, size_t more)
{
    if (reader->input.path.count + reader->array_depth + more <= MAX_DEPTH)
        return 0;
    reader->input.path.count = 0;
    return toml_fail(&reader->input, "nested more than %d levels deep", MAX_DEPTH);
}

/* Reads names joined by dots. If one is missing, *out is left empty. */
static int read_key(struct toml_path *out, struct toml_input *input)
{
    do {
        struct text name;
        skip_blanks(input);
        if (toml_read_name(&name, input) < 0)
            return -1;
        if (!name.data) {
            out->count = 0;
            return 0;
        }
        vector_push(input->arena, out, name);
        skip_blanks(input);
    } while (toml_take(input, "."));
    return 0;
}

static int fail_defined(struct toml_input *input, const struct text *names, size_t count, const char *problem)
{
    cleanup_buffer struct buffer key = { 0 };
    toml_add_key(&key, names, count);
    return toml_fail(input, "Key '%s' %s.", buffer_string(&key), problem);
}

static struct map *add_table(struct map *parent, struct text name)
{
    struct map *table = map_new(parent->arena);
    map_set(parent, name, value_map(table));
    return table;
}

/* Whether `found` is an implied table, which from now on counts as defined. */
static bool claim_implied(const struct value *found)
{
    if (value_type_of(*found) != &implied_table_type)
        return false;
    found->map->type = &value_type_map;
    return true;
}

enum route { BY_HEADER, BY_DOTTED_KEY };

/* Goes down from *table through all but the last of `path`'s names, starting at `first`. Like Helm, and unlike the
 * specification, it lets any table be added to later, even an inline one. A dotted key defines the implied tables that
 * it passes through. */
static int descend(struct map **table, struct reader *reader, const struct toml_path *path, size_t first,
                   enum route route)
{
    for (size_t i = first; i + 1 < path->count; i++) {
        const struct value *found = map_find(*table, path->items[i]);
        if (!found) {
            *table = add_table(*table, path->items[i]);
            (*table)->type = &implied_table_type;
            vector_push(reader->input.arena, &reader->implied, *table);
        } else if (found->kind == VALUE_MAP) {
            if (route == BY_DOTTED_KEY)
                claim_implied(found);
            *table = found->map;
        } else if (value_type_of(*found) == &table_array_type) {
            *table = found->list->items[found->list->count - 1].map;
        } else {
            return fail_defined(&reader->input, path->items, i + 1,
                                route == BY_HEADER ? "was already created as a hash" : "has already been defined");
        }
    }
    return 0;
}

static int read_value(struct value *out, struct reader *reader);

static int read_assigned_key(struct toml_path *key, struct toml_input *input)
{
    if (toml_peek(input) == '=')
        return toml_fail(input, "unexpected '=': key name appears blank");
    if (read_key(key, input) < 0)
        return -1;
    if (!key->count && (toml_peek(input) == '=' || toml_peek(input) == '.'))
        return toml_fail(input, "unexpected %s", toml_next_quoted(input));
    if (!input->rest.length)
        return toml_fail(input, "unexpected EOF; expected key separator '='");
    if (!toml_take(input, "="))
        return toml_fail(input, "expected '.' or '=', but got %s instead", toml_next_quoted(input));
    skip_blanks(input);
    return 0;
}

/* Reads "key = value", and leaves the key at the end of the path. */
static int read_assignment(struct map *table, struct reader *reader)
{
    struct toml_input *input = &reader->input;
    struct toml_path key = { 0 };
    size_t first = input->path.count;
    if (read_assigned_key(&key, input) < 0)
        return -1;
    vector_each(name, &key)
        vector_push(input->arena, &input->path, *name);
    struct value value;
    if (check_depth(reader, 0) < 0 || descend(&table, reader, &input->path, first, BY_DOTTED_KEY) < 0 ||
        read_value(&value, reader) < 0)
        return -1;

    /* Where the key is an implied table, Helm lets an array replace it, and drops a scalar without a word. */
    struct text name = input->path.items[input->path.count - 1];
    const struct value *found = map_find(table, name);
    if (found && (value.kind == VALUE_MAP || !claim_implied(found)))
        return fail_defined(input, input->path.items, input->path.count, "has already been defined");
    if (!found || value.kind == VALUE_LIST)
        map_set(table, name, value);
    return 0;
}

static int read_array(struct list *list, struct reader *reader)
{
    struct toml_input *input = &reader->input;
    for (skip_empty_lines(input); !toml_take(input, "]"); skip_empty_lines(input)) {
        struct value item;
        if (toml_peek(input) == ',')
            return toml_fail(input, "unexpected comma");
        if (read_value(&item, reader) < 0)
            return -1;
        list_push(input->arena, list, item);
        skip_empty_lines(input);
        if (!toml_take(input, ",") && toml_peek(input) != ']')
            return toml_fail(input, "expected a comma (',') or array terminator (']'), but got %s", next_or_end(input));
    }
    return 0;
}

static int read_inline_table(struct map *table, struct reader *reader)
{
    struct toml_input *input = &reader->input;
    size_t path_length = input->path.count;
    for (skip_empty_lines(input); !toml_take(input, "}"); skip_empty_lines(input)) {
        if (toml_peek(input) == ',')
            return toml_fail(input, "unexpected comma");
        if (read_assignment(table, reader) < 0)
            return -1;
        skip_empty_lines(input);
        if (!toml_take(input, ",") && toml_peek(input) != '}')
            return toml_fail(input, "expected a comma or an inline table terminator '}', but got %s instead",
                             next_or_end(input));
        input->path.count = path_length;
    }
    return 0;
}

static int read_value(struct value *out, struct reader *reader)
{
    struct toml_input *input = &reader->input;
    if (toml_take(input, "{")) {
        *out = value_map(map_new(input->arena));
        return read_inline_table(out->map, reader);
    }
    if (!toml_take(input, "["))
        return toml_read_scalar(out, input);
    *out = value_list(list_new(input->arena, 0));
    reader->array_depth++;
    if (check_depth(reader, 0) < 0 || read_array(out->list, reader) < 0)
        return -1;
    reader->array_depth--;
    return 0;
}

static int open_table(struct reader *reader, struct map *parent, const struct toml_path *key)
{
    struct text name = key->items[key->count - 1];
    const struct value *found = map_find(parent, name);
    if (found && !claim_implied(found))
        return fail_defined(&reader->input, key->items, key->count, "has already been defined");
    reader->table = found ? found->map : add_table(parent, name);
    return 0;
}

static int open_array_item(struct reader *reader, struct map *parent, const struct toml_path *key)
{
    struct arena *arena = reader->input.arena;
    struct text name = key->items[key->count - 1];
    const struct value *found = map_find(parent, name);
    if (found && value_type_of(*found) != &table_array_type)
        return fail_defined(&reader->input, key->items, key->count,
                            "was already created and cannot be used as an array");
    struct list *list = found ? found->list : list_new(arena, 1);
    list->type = &table_array_type;
    reader->table = map_new(arena);
    list_push(arena, list, value_map(reader->table));
    map_set(parent, name, value_list(list));
    return 0;
}

/* Starts after the first bracket. */
static int read_header(struct reader *reader)
{
    struct toml_input *input = &reader->input;
    bool adds_item = toml_take(input, "[");
    struct toml_path key = { 0 };
    if (read_key(&key, input) < 0)
        return -1;
    if (!key.count)
        return toml_fail(input, "unexpected end of table name (table names cannot be empty)");
    if (!toml_take(input, "]"))
        return toml_fail(input, "expected '.' or ']' to end table name, but got %s instead", toml_next_quoted(input));
    if (adds_item && !toml_take(input, "]"))
        return toml_fail(input, "expected end of table array name delimiter ']', but got %s instead",
                         toml_next_quoted(input));

    struct map *parent = reader->root;
    input->path.count = 0;
    if (check_depth(reader, key.count) < 0 || descend(&parent, reader, &key, 0, BY_HEADER) < 0 ||
        (adds_item ? open_array_item : open_table)(reader, parent, &key) < 0)
        return -1;
    input->path = key;
    return 0;
}

static int read_lines(struct reader *reader)
{
    struct toml_input *input = &reader->input;
    for (skip_empty_lines(input); input->rest.length; skip_empty_lines(input)) {
        size_t path_length = input->path.count;
        bool is_header = toml_take(input, "[");
        if ((is_header ? read_header(reader) : read_assignment(reader->table, reader)) < 0)
            return -1;
        if (!is_header)
            input->path.count = path_length;
        skip_comment(input);
        if (input->rest.length && !toml_take_any(input, "\r\n").length)
            return toml_fail(input,
                             "expected a top-level item to end with a newline, comment, or EOF, but got %s instead",
                             toml_next_quoted(input));
    }
    return 0;
}

/* The length of `text` up to the first byte that TOML allows nowhere. */
static size_t sound_length(struct text text)
{
    for (struct text rest = text; rest.length;) {
        size_t offset = text.length - rest.length;
        uint32_t character = utf8_next(&rest);
        bool is_space =
            character == '\t' || character == '\n' || (character == '\r' && text_has_prefix(rest, TEXT("\n")));
        bool is_bad_byte = character == UTF8_REPLACEMENT && text.length - rest.length == offset + 1;
        if ((character < ' ' && !is_space) || character == 0x7F || is_bad_byte)
            return offset;
    }
    return text.length;
}

int toml_read(struct map **out, struct arena *arena, struct text text, toml_time_maker *make_time, struct error **error)
{
    if (text_has_prefix(text, TEXT("\xEF\xBB\xBF")))
        text = text_from(text, 3);
    struct text sound = text_slice(text, 0, sound_length(text));
    struct map *root = map_new(arena);
    struct reader reader = {
        .input = { .arena = arena, .text = sound, .rest = sound, .make_time = make_time, .error = error },
        .root = root,
        .table = root,
    };
    int result = read_lines(&reader);
    if (sound.length < text.length && !reader.input.rest.length) {
        unsigned char byte = (unsigned char)text.data[sound.length];
        error_clear(error);
        return toml_fail(&reader.input,
                         byte < 0x80 ? "TOML files cannot contain control characters: '0x%02x'"
                                     : "invalid UTF-8 byte: 0x%02x",
                         byte);
    }
    if (result < 0)
        return -1;
    vector_each(table, &reader.implied)
        (*table)->type = &value_type_map;
    *out = root;
    return 0;
}
