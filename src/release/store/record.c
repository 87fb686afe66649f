#include "release/store/record.h"

#include "base/encoding.h"
#include "base/gzip.h"
#include "chart/names.h"
#include "value/fields.h"
#include "value/json.h"

#define UNPACKED_LIMIT (256 * MIB)
#define LONGEST_NAME 53

static const char *const status_names[] = {
    [STATUS_UNKNOWN] = "unknown",
    [STATUS_DEPLOYED] = "deployed",
    [STATUS_UNINSTALLED] = "uninstalled",
    [STATUS_SUPERSEDED] = "superseded",
    [STATUS_FAILED] = "failed",
    [STATUS_UNINSTALLING] = "uninstalling",
    [STATUS_PENDING_INSTALL] = "pending-install",
    [STATUS_PENDING_UPGRADE] = "pending-upgrade",
    [STATUS_PENDING_ROLLBACK] = "pending-rollback",
};
static const char *const hook_state_names[] = { "", "Unknown", "Running", "Succeeded", "Failed" };
static const char *const operation_names[] = { "", "install", "upgrade", "rollback", "uninstall", "test" };

/* 0 for a name that is not there. */
static int position_of(struct text name, const char *const *names, size_t count)
{
    while (--count > 0 && !text_is(name, names[count]))
        continue;
    return (int)count;
}

const char *revision_status_name(enum revision_status status)
{
    return status_names[status];
}

enum revision_status revision_status_named(struct text name)
{
    return position_of(name, status_names, ARRAY_LENGTH(status_names));
}

const char *hook_state_name(enum hook_state state)
{
    return hook_state_names[state];
}

enum hook_state hook_state_named(struct text name)
{
    return position_of(name, hook_state_names, ARRAY_LENGTH(hook_state_names));
}

const char *operation_name(enum operation_kind kind)
{
    return operation_names[kind];
}

enum operation_kind operation_named(struct text name)
{
    return position_of(name, operation_names, ARRAY_LENGTH(operation_names));
}

int release_name_check(const char *name, struct error **error)
{
    if (strlen(name) <= LONGEST_NAME && name_is_subdomain(text_of(name)))
        return 0;
    if (strchr(name, '/') || text_has_suffix(text_of(name), TEXT(".tgz")))
        return error_set(
            error, "invalid release name \"%s\": that looks like a chart, and the release's name comes first", name);
    return error_set(error,
                     "invalid release name \"%s\": use at most %d lower-case letters, digits, dashes and dots, with a "
                     "letter or digit at each end and around each dot",
                     name, LONGEST_NAME);
}

struct revision *revision_copy(struct arena *arena, const struct revision *revision)
{
    struct revision *copy = arena_make(arena, struct revision);
    *copy = *revision;
    copy->hooks.count = copy->hooks.capacity = 0;
    vector_each(hook, &revision->hooks)
        vector_push(arena, &copy->hooks, *hook);
    return copy;
}

bool hook_ran_in(const struct hook *hook, const struct revision *revision)
{
    struct timestamp started = hook->last_run.started, deployed = revision->last_deployed;
    return started.set && (started.seconds != deployed.seconds ? started.seconds > deployed.seconds
                                                               : started.nanoseconds >= deployed.nanoseconds);
}

struct revision *revisions_find(const struct revisions *revisions, int number)
{
    vector_each(each, revisions) {
        if ((*each)->number == number)
            return *each;
    }
    return NULL;
}

struct text revision_chart_field(const struct revision *revision, const char *field)
{
    return value_text(value_at(value_at(revision->chart, "metadata"), field));
}

struct chart revision_stored_chart(struct arena *arena, const struct revision *revision)
{
    struct value defaults = value_at(revision->chart, "values");
    return (struct chart){
        .name = arena_string(arena, revision_chart_field(revision, "name")),
        .metadata = map_new(arena),
        .values = defaults.kind == VALUE_MAP ? defaults.map : NULL,
    };
}

static struct value hook_to_value(struct arena *arena, const struct hook *hook)
{
    struct map *run = map_new_ordered(arena), *fields = map_new_ordered(arena);
    fields_put_time(run, "started_at", hook->last_run.started);
    fields_put_time(run, "completed_at", hook->last_run.completed);
    map_set(run, TEXT("phase"), value_cstring(hook_state_name(hook->last_run.state)));

    fields_put_string(fields, "name", hook->definition.name);
    fields_put_string(fields, "kind", hook->definition.kind);
    fields_put_string(fields, "path", hook->definition.path);
    fields_put(fields, "manifest", value_string(hook->definition.contents));
    fields_put_strings(fields, "events", &hook->definition.events);
    fields_put(fields, "last_run", value_map(run));
    fields_put(fields, "weight", value_int64(hook->definition.weight));
    fields_put_strings(fields, "delete_policies", &hook->definition.delete_policies);
    fields_put_strings(fields, "output_log_policies", &hook->definition.log_policies);
    return value_map(fields);
}

struct map *record_to_value(struct arena *arena, const struct revision *revision)
{
    struct map *info = map_new_ordered(arena);
    fields_put_time(info, "first_deployed", revision->first_deployed);
    fields_put_time(info, "last_deployed", revision->last_deployed);
    fields_put_time(info, "deleted", revision->deleted);
    fields_put_string(info, "description", revision->description);
    fields_put_string(info, "status", revision_status_name(revision->status));
    fields_put(info, "notes", value_string(revision->notes));

    struct list *hooks = list_new(arena, revision->hooks.count);
    vector_each(hook, &revision->hooks)
        list_push(arena, hooks, hook_to_value(arena, hook));

    struct map *record = map_new_ordered(arena);
    fields_put_string(record, "name", revision->name);
    fields_put(record, "info", value_map(info));
    fields_put(record, "chart", revision->chart);
    fields_put(record, "config", value_map(revision->config));
    fields_put(record, "manifest", value_string(revision->manifest));
    fields_put(record, "hooks", value_list(hooks));
    fields_put(record, "version", value_int(revision->number));
    fields_put_string(record, "namespace", revision->namespace);
    fields_put_string(record, "apply_method", revision->apply_method);
    return record;
}

int record_encode(struct buffer *out, const struct revision *revision, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    cleanup_buffer struct buffer json = { 0 }, packed = { 0 };
    if (json_write(&json, value_map(record_to_value(arena, revision)), 0, error) < 0)
        return error_wrap(error, "encoding the record of release %s", revision->name);

    gzip_compress(&packed, buffer_text(&json), GZIP_FAST);
    if (packed.length > RECORD_LIMIT / 2) {
        packed.length = 0;
        gzip_compress(&packed, buffer_text(&json), GZIP_SMALL);
    }
    base64_encode(out, buffer_text(&packed));
    return 0;
}

/* The record is read with its order and integers kept, so that it can be written back as it was. Values are then made
 * what Helm reads them as, since templates may see them again: plain maps, and numbers that are all float64. */
static void restore_values(struct value *value)
{
    if (value->kind == VALUE_INT) {
        *value = value_float(value->int_type == GO_UINT64 ? (double)(uint64_t)value->integer : (double)value->integer);
    } else if (value->kind == VALUE_LIST) {
        vector_each(item, value->list)
            restore_values(item);
    } else if (value->kind == VALUE_MAP && value->map) {
        value->map->type = &value_type_map;
        map_each(entry, value->map)
            restore_values(&entry->value);
    }
}

static struct map *read_values(struct fields_reader *reader, const struct map *fields, const char *name)
{
    struct value values = value_map(fields_map(reader, fields, name));
    restore_values(&values);
    return values.map;
}

static struct hook read_hook(struct fields_reader *reader, const struct map *fields)
{
    const struct map *run = fields_map(reader, fields, "last_run");
    struct manifest_hook definition = {
        .name = fields_string(reader, fields, "name"),
        .kind = fields_string(reader, fields, "kind"),
        .path = fields_string(reader, fields, "path"),
        .contents = fields_text(reader, fields, "manifest"),
        .weight = fields_int(reader, fields, "weight"),
        .events = fields_strings(reader, fields, "events"),
        .delete_policies = fields_strings(reader, fields, "delete_policies"),
        .log_policies = fields_strings(reader, fields, "output_log_policies"),
    };
    struct hook_outcome last_run = {
        .state = hook_state_named(fields_text(reader, run, "phase")),
        .started = fields_time(reader, run, "started_at"),
        .completed = fields_time(reader, run, "completed_at"),
    };
    return (struct hook){ definition, last_run };
}

static void read_info(struct revision *revision, struct fields_reader *reader, const struct map *info)
{
    revision->status = revision_status_named(fields_text(reader, info, "status"));
    revision->description = fields_string(reader, info, "description");
    revision->first_deployed = fields_time(reader, info, "first_deployed");
    revision->last_deployed = fields_time(reader, info, "last_deployed");
    revision->deleted = fields_time(reader, info, "deleted");
}

static void read_chart_summary(struct revision *revision, struct fields_reader *reader, const struct map *chart)
{
    static const char *const kept[] = { "name", "version", "appVersion" };
    struct map *metadata = map_new_ordered(reader->arena);
    for (size_t i = 0; i < ARRAY_LENGTH(kept); i++)
        fields_put_string(metadata, kept[i], fields_string(reader, fields_map(reader, chart, "metadata"), kept[i]));
    revision->chart = value_map(map_new_ordered(reader->arena));
    fields_put(revision->chart.map, "metadata", value_map(metadata));
}

static void read_body(struct revision *revision, struct fields_reader *reader, const struct map *record)
{
    read_values(reader, fields_map(reader, record, "chart"), "values");
    revision->chart = map_get(record, "chart");
    revision->config = read_values(reader, record, "config");
    revision->manifest = fields_text(reader, record, "manifest");
    revision->notes = fields_text(reader, fields_map(reader, record, "info"), "notes");
    revision->apply_method =
        map_get(record, "apply_method").kind ? fields_string(reader, record, "apply_method") : NULL;

    const struct list *hooks = fields_maps(reader, record, "hooks");
    revision->hooks.count = 0;
    vector_each(hook, hooks)
        vector_push(reader->arena, &revision->hooks, read_hook(reader, hook->map));
}

static int unpack(struct text *json, struct arena *arena, struct text stored, struct error **error)
{
    cleanup_buffer struct buffer packed = { 0 }, unpacked = { 0 };
    if (base64_decode(&packed, stored, error) < 0)
        return -1;
    bool compressed = gzip_is_compressed(buffer_text(&packed));
    if (compressed && gzip_decompress(&unpacked, buffer_text(&packed), UNPACKED_LIMIT, error) < 0)
        return -1;
    *json = buffer_finish(compressed ? &unpacked : &packed, arena);
    return 0;
}

int record_decode(struct revision *revision, struct arena *arena, struct text stored, enum record_depth depth,
                  struct error **error)
{
    cleanup_arena struct arena *scratch = arena_new();
    struct arena *home = depth == RECORD_WHOLE ? arena : scratch;
    struct text json;
    struct value record;
    if (unpack(&json, home, stored, error) < 0 ||
        json_read(&record, home, json, JSON_KEEP_ORDER | JSON_KEEP_INTEGERS, error) < 0)
        return -1;
    if (value_at(record, "info").kind != VALUE_MAP)
        return error_set(error, "it holds no release");

    struct fields_reader reader = { arena };
    read_info(revision, &reader, map_get(record.map, "info").map);
    if (depth == RECORD_WHOLE)
        read_body(revision, &reader, record.map);
    else
        read_chart_summary(revision, &reader, fields_map(&reader, record.map, "chart"));
    revision->loaded = depth == RECORD_WHOLE && !reader.malformed;
    return fields_check(&reader, error);
}
