#include "value/yaml.h"

#include "base/encoding.h"
#include "base/table.h"
#include "base/utf8.h"
#include "gocompat/quote.h"
#include "value/json.h"
#include "value/number.h"
#include "value/yaml_events.h"
#include "value/yaml_scalar.h"

#include <math.h>

#define CORE_TAG_PREFIX "tag:yaml.org,2002:"
#define MAX_ALIASED_BYTES (100 * MIB)

/* How much a document, or a part of one, stands for once its aliases are spelt out. */
struct extent {
    size_t nodes, bytes;
};

struct anchor {
    struct value value;
    struct extent extent;
    size_t height; /* in levels of lists and maps */
    bool complete;
};

struct reader {
    struct yaml_events *events;
    const struct yaml_options *options;
    struct arena *arena;
    struct table anchors;
    struct extent total, aliased;
    size_t depth, deepest;
    struct error *objection; /* the first fault in what the document means; a fault in its syntax is reported instead */
    struct error **error;
};

/* The selection for a node that is only checked. What is read with it tells its kind and nothing else. */
static const struct yaml_selection skipped[1];

static const yaml_event_t *current(const struct reader *reader)
{
    return &reader->events->event;
}

static int advance(struct reader *reader)
{
    return yaml_events_next(reader->events, reader->error);
}

static void object_to(struct reader *reader, yaml_mark_t mark, const char *origin, const char *problem)
{
    if (!reader->objection)
        yaml_events_fail(reader->events, mark, origin, problem, &reader->objection);
}

static int fail(struct reader *reader, const char *problem)
{
    return yaml_events_fail(reader->events, current(reader)->start_mark, "yaml: ", problem, reader->error);
}

/* The "int" of !!int. Other tags mean nothing to Helm. */
static const char *core_tag(const yaml_char_t *tag)
{
    struct text full = text_of((const char *)tag);
    return text_has_prefix(full, TEXT(CORE_TAG_PREFIX)) ? full.data + strlen(CORE_TAG_PREFIX) : "";
}

static struct value decode_binary(struct reader *reader, struct text encoded)
{
    cleanup_buffer struct buffer bytes = { 0 }, valid = { 0 };
    if (base64_decode(&bytes, encoded, NULL) < 0)
        object_to(reader, current(reader)->start_mark, "yaml: ", "!!binary value contains invalid base64 data");
    for (struct text rest = buffer_text(&bytes); rest.length;)
        utf8_add(&valid, utf8_next(&rest));
    return value_string(buffer_finish(&valid, reader->arena));
}

static struct value resolve_tagged(struct reader *reader, const char *tag, struct text text)
{
    static const char *const tags[] = {
        [VALUE_NIL] = "null",    [VALUE_BOOL] = "bool",        [VALUE_INT] = "int",
        [VALUE_FLOAT] = "float", [VALUE_STRING] = "timestamp",
    };
    if (string_equal(tag, "binary"))
        return decode_binary(reader, text);
    size_t wanted = 0;
    while (wanted < ARRAY_LENGTH(tags) && !string_equal(tag, tags[wanted]))
        wanted++;
    if (wanted == ARRAY_LENGTH(tags))
        return value_string(text);

    struct value value = yaml_resolve(text);
    if (wanted == VALUE_FLOAT && value.kind == VALUE_INT && value.int_type != GO_UINT64)
        return value_float((double)value.integer);
    if (value.kind != wanted || (wanted == VALUE_STRING && !yaml_is_timestamp(text)))
        object_to(reader, current(reader)->start_mark, "yaml: ",
                  arena_printf(reader->arena, "cannot decode !!%s `%.*s` as a !!%s",
                               value.kind == VALUE_STRING ? "str" : tags[value.kind], TEXT_ARG(text), tag));
    return value;
}

static struct text scalar_text(const yaml_event_t *event)
{
    return (struct text){ (const char *)event->data.scalar.value, event->data.scalar.length };
}

static struct value read_scalar(struct reader *reader, const struct yaml_selection *select)
{
    const yaml_event_t *event = current(reader);
    struct value value = value_string(scalar_text(event));
    reader->total.bytes += value.length;
    if (event->data.scalar.tag)
        value = resolve_tagged(reader, core_tag(event->data.scalar.tag), value_text(value));
    else if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
        value = yaml_resolve(value_text(value));
    if (value.kind == VALUE_STRING && select != skipped)
        value = value_string(arena_text(reader->arena, value_text(value)));
    return value;
}

/* The integer that a whole float becomes when JSON writes it, which is its shortest digits and then zeros. */
static struct value whole_number(double number)
{
    cleanup_buffer struct buffer digits = { 0 };
    json_write_float(&digits, number);
    int64_t integer;
    return number_parse_int(&integer, buffer_text(&digits), 10) == NUMBER_OK ? value_int64(integer)
                                                                             : value_float(number);
}

/* What is left of a number after the trip through JSON. */
static struct value convert_number(struct reader *reader, struct value value)
{
    const struct yaml_options *options = reader->options;
    if (value.kind == VALUE_INT && value.int_type == GO_UINT64 && !options->keep_floats)
        return value_float((double)(uint64_t)value.integer);
    if (value.kind == VALUE_INT)
        return options->keep_integers ? value : value_float((double)value.integer);
    if (value.kind != VALUE_FLOAT)
        return value;

    cleanup_error struct error *problem = NULL;
    if (json_check_float(value.real, &problem) < 0)
        object_to(reader, current(reader)->start_mark, "", problem->message);
    else if (options->keep_integers && !options->keep_floats)
        return whole_number(value.real);
    return value;
}

/* Helm's rule, so that the same documents pass: aliases may make up 99% of a small document, and a share that falls
 * to 10% as it grows from 400,000 nodes to 4,000,000. */
static bool aliases_are_excessive(const struct reader *reader)
{
    double nodes = (double)reader->total.nodes;
    double allowed_share = 0.99 - 0.89 * fmin(fmax((nodes - 400e3) / 3600e3, 0), 1);
    return reader->aliased.bytes > MAX_ALIASED_BYTES ||
           (nodes > 1000 && (double)reader->aliased.nodes > allowed_share * nodes);
}

static int reach_depth(struct reader *reader, size_t depth)
{
    if (depth > MAX_DEPTH)
        return fail(reader, arena_printf(reader->arena, "exceeded max depth of %d", MAX_DEPTH));
    reader->deepest = MAX(reader->deepest, depth);
    return 0;
}

static void extent_add(struct extent *sum, struct extent more)
{
    sum->nodes += more.nodes;
    sum->bytes += more.bytes;
}

static int read_alias(struct value *out, struct reader *reader, const struct yaml_selection *select)
{
    const char *name = (const char *)current(reader)->data.alias.anchor;
    const struct anchor *anchor = table_get(&reader->anchors, text_of(name));
    if (!anchor)
        return fail(reader, arena_printf(reader->arena, "unknown anchor '%s' referenced", name));
    if (!anchor->complete)
        return fail(reader, arena_printf(reader->arena, "anchor '%s' value contains itself", name));
    extent_add(&reader->total, anchor->extent);
    extent_add(&reader->aliased, anchor->extent);
    if (aliases_are_excessive(reader))
        return fail(reader, "document contains excessive aliasing");
    if (reach_depth(reader, reader->depth + anchor->height) < 0)
        return -1;
    *out = anchor->value;
    return select == skipped ? 0 : value_copy(out, reader->arena, anchor->value, reader->error);
}

static int read_node(struct value *out, struct reader *reader, const struct yaml_selection *select);

static int read_value(struct value *out, struct reader *reader, const struct yaml_selection *select)
{
    if (read_node(out, reader, select) < 0)
        return -1;
    *out = convert_number(reader, *out);
    return 0;
}

static int read_sequence(struct value *out, struct reader *reader, const struct yaml_selection *select)
{
    *out = value_list(select == skipped ? NULL : list_new(reader->arena, 0));
    while (advance(reader) == 0) {
        if (current(reader)->type == YAML_SEQUENCE_END_EVENT)
            return 0;
        struct value item;
        if (read_value(&item, reader, select) < 0)
            return -1;
        if (out->list)
            list_push(reader->arena, out->list, item);
    }
    return -1;
}

static void set_entry(struct reader *reader, struct map *map, struct text key, struct value value, yaml_mark_t mark)
{
    if (reader->options->strict && map_find(map, key))
        object_to(reader, mark, arena_printf(reader->arena, "yaml: unmarshal errors:\n  line %zu: ", mark.line + 1),
                  arena_printf(reader->arena, "key \"%.*s\" already set in map", TEXT_ARG(key)));
    map_set(map, key, value);
}

static bool is_merge_key(const yaml_event_t *event)
{
    return event->type == YAML_SCALAR_EVENT && text_equal(scalar_text(event), TEXT("<<")) &&
           (event->data.scalar.plain_implicit || string_equal(core_tag(event->data.scalar.tag), "merge"));
}

/* In Helm, and against the YAML specification, what is merged replaces the keys that stand before the "<<". */
static int read_merge(struct map *map, struct reader *reader, const struct yaml_selection *select)
{
    if (advance(reader) < 0)
        return -1;
    yaml_mark_t mark = current(reader)->start_mark;
    bool is_list = current(reader)->type == YAML_SEQUENCE_START_EVENT;
    struct value merged;
    if (read_node(&merged, reader, select == skipped ? NULL : select) < 0)
        return -1;
    const struct value *sources = is_list ? merged.list->items : &merged;
    for (size_t i = is_list ? merged.list->count : 1; i-- > 0;) {
        if (sources[i].kind != VALUE_MAP)
            object_to(reader, mark, "yaml: ", "map merge requires map or sequence of maps as the value");
        else if (map)
            map_each(entry, sources[i].map)
                set_entry(reader, map, entry->key, entry->value, mark);
    }
    return 0;
}

/* As Go's %#v prints what its YAML library has read. */
static void add_go_syntax(struct buffer *out, struct value value)
{
    if (value.kind == VALUE_STRING) {
        quote_add(out, value_text(value), '"');
    } else if (value.kind == VALUE_LIST) {
        buffer_add(out, TEXT("[]interface {}{"));
        for (size_t i = 0; i < value.list->count; i++) {
            buffer_add_string(out, i ? ", " : "");
            add_go_syntax(out, value.list->items[i]);
        }
        buffer_add_byte(out, '}');
    } else if (value.kind == VALUE_MAP) {
        buffer_add(out, TEXT("map[interface {}]interface {}{"));
        for (size_t i = 0; i < value.map->count; i++) {
            buffer_add_string(out, i ? ", " : "");
            quote_add(out, map_sorted(value.map)[i]->key, '"');
            buffer_add_byte(out, ':');
            add_go_syntax(out, map_sorted(value.map)[i]->value);
        }
        buffer_add_byte(out, '}');
    } else if (value.kind == VALUE_NIL) {
        buffer_add(out, TEXT("interface {}(nil)"));
    } else {
        json_write(out, value, 0, NULL);
    }
}

/* This is what `name: {{ .Values.name }}` comes to in a file that is not a template. */
static void object_to_collection_key(struct reader *reader, yaml_mark_t mark, struct value key)
{
    cleanup_buffer struct buffer problem = { 0 };
    buffer_add(&problem, TEXT("invalid map key: "));
    if (reader->options->name)
        buffer_add(&problem, TEXT("a list or map cannot be a key; quote a value that starts with {{"));
    else if (!reader->objection)
        add_go_syntax(&problem, key);
    object_to(reader, mark, "yaml: ", buffer_string(&problem));
}

/* The key is good until the next event. */
static int read_key(struct text *out, struct reader *reader)
{
    yaml_mark_t mark = current(reader)->start_mark;
    struct value key;
    if (read_node(&key, reader, current(reader)->type == YAML_SCALAR_EVENT ? skipped : NULL) < 0)
        return -1;
    if (key.kind == VALUE_LIST || key.kind == VALUE_MAP)
        object_to_collection_key(reader, mark, key);
    else if (key.kind == VALUE_NIL)
        object_to(reader, mark, "", "unsupported map key of type: null");
    else if (key.kind == VALUE_INT && key.int_type == GO_UINT64)
        object_to(reader, mark, "", "unsupported map key of type: uint64");
    *out = yaml_scalar_text(reader->arena, key);
    return 0;
}

static const struct yaml_selection *select_below(const struct yaml_selection *select, struct text key)
{
    if (!select)
        return NULL;
    for (; select->key; select++)
        if (text_equal_ignoring_case(key, text_of(select->key)) || string_equal(select->key, "*"))
            return select->below;
    return skipped;
}

static int read_entry(struct map *map, struct reader *reader, const struct yaml_selection *select)
{
    struct text key;
    if (read_key(&key, reader) < 0)
        return -1;
    const struct yaml_selection *below = select_below(select, key);
    if (below != skipped)
        key = arena_text(reader->arena, key);
    if (advance(reader) < 0)
        return -1;
    yaml_mark_t mark = current(reader)->start_mark;
    struct value value;
    if (read_value(&value, reader, below) < 0)
        return -1;
    if (below != skipped)
        set_entry(reader, map, key, value, mark);
    return 0;
}

static int read_mapping(struct value *out, struct reader *reader, const struct yaml_selection *select)
{
    *out = value_map(select == skipped ? NULL : map_new(reader->arena));
    while (advance(reader) == 0) {
        if (current(reader)->type == YAML_MAPPING_END_EVENT)
            return 0;
        if ((is_merge_key(current(reader)) ? read_merge : read_entry)(out->map, reader, select) < 0)
            return -1;
    }
    return -1;
}

static int read_contents(struct value *out, struct reader *reader, const struct yaml_selection *select)
{
    if (select != skipped && value_check_memory(reader->arena, reader->error) < 0)
        return -1;
    reader->total.nodes++;
    yaml_event_type_t type = current(reader)->type;
    if (type == YAML_SCALAR_EVENT) {
        *out = read_scalar(reader, select);
        return 0;
    }
    if (type == YAML_ALIAS_EVENT)
        return read_alias(out, reader, select);
    if (reach_depth(reader, ++reader->depth) < 0 ||
        (type == YAML_MAPPING_START_EVENT ? read_mapping : read_sequence)(out, reader, select) < 0)
        return -1;
    reader->depth--;
    return 0;
}

static int read_anchored(struct value *out, struct reader *reader, struct text name)
{
    struct anchor *anchor = arena_make(reader->arena, struct anchor);
    table_set(reader->arena, &reader->anchors, arena_text(reader->arena, name), anchor);
    struct extent before = reader->total;
    size_t deepest_before = reader->deepest;
    reader->deepest = reader->depth;
    if (read_contents(out, reader, NULL) < 0)
        return -1;
    *anchor = (struct anchor){
        .value = *out,
        .extent = { reader->total.nodes - before.nodes, reader->total.bytes - before.bytes },
        .height = reader->deepest - reader->depth,
        .complete = true,
    };
    reader->deepest = MAX(reader->deepest, deepest_before);
    return 0;
}

static const yaml_char_t *anchor_of(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return event->data.sequence_start.anchor;
    case YAML_MAPPING_START_EVENT:
        return event->data.mapping_start.anchor;
    default:
        return NULL;
    }
}

/* Reads from the current event to the node's last. */
static int read_node(struct value *out, struct reader *reader, const struct yaml_selection *select)
{
    const char *anchor = (const char *)anchor_of(current(reader));
    return anchor ? read_anchored(out, reader, text_of(anchor)) : read_contents(out, reader, select);
}

/* Adds up to `limit` documents to the list. */
static int read_documents(struct list *documents, struct arena *arena, struct yaml_events *events, size_t limit,
                          struct error **error)
{
    struct reader reader = { .events = events, .options = events->options, .arena = arena, .error = error };
    if (advance(&reader) < 0)
        return -1;
    while (documents->count < limit) {
        if (advance(&reader) < 0)
            return -1;
        if (current(&reader)->type == YAML_STREAM_END_EVENT)
            break;
        struct value document;
        reader.anchors = (struct table){ 0 };
        bool parsed = advance(&reader) == 0 && read_value(&document, &reader, reader.options->select) == 0 &&
                      advance(&reader) == 0;
        cleanup_error struct error *objection = steal_pointer(&reader.objection);
        if (!parsed)
            return -1;
        if (objection)
            return error_take(error, &objection);
        list_push(arena, documents, document);
    }
    return 0;
}

static int read_first(struct value *out, struct arena *arena, struct yaml_events *events, struct error **error)
{
    struct list *documents = list_new(arena, 1);
    if (read_documents(documents, arena, events, 1, error) < 0)
        return -1;
    *out = documents->count ? documents->items[0] : VALUE_NONE;

    /* A document ends with its first node, which comes early after a {} or a first line that is indented too far. */
    cleanup_error struct error *failure = NULL;
    if (events->options->warnings && yaml_events_next(events, &failure) < 0)
        warnings_add(events->options->warnings, "the rest of a document is ignored, as Helm ignores it: %s",
                     failure->message);
    return 0;
}

int yaml_read(struct value *out, struct arena *arena, struct text text, const struct yaml_options *options,
              struct error **error)
{
    cleanup_yaml_events struct yaml_events events = { 0 };
    yaml_events_open(&events, options, NULL, text);
    return read_first(out, arena, &events, error);
}

int yaml_read_file(struct value *out, struct arena *arena, FILE *file, const struct yaml_options *options,
                   struct error **error)
{
    cleanup_yaml_events struct yaml_events events = { 0 };
    yaml_events_open(&events, options, file, TEXT(""));
    return read_first(out, arena, &events, error);
}

int yaml_read_all(struct list **out, struct arena *arena, struct text text, const struct yaml_options *options,
                  struct error **error)
{
    cleanup_yaml_events struct yaml_events events = { 0 };
    yaml_events_open(&events, options, NULL, text);
    *out = list_new(arena, 0);
    return read_documents(*out, arena, &events, SIZE_MAX, error);
}
