#include "chart/objects.h"

#include "base/path.h"
#include "gocompat/glob.h"
#include "template/function.h"
#include "value/json.h"
#include "value/yaml.h"

static int values_as_map(struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    *result = value_map(call->self.map);
    return 0;
}

static int values_table(struct value *result, const struct template_call *call, struct error **error)
{
    struct map *table = call->self.map;
    for (struct text rest = call_text(call, 0), key; text_split(&key, &rest, '.');) {
        const struct value *inner = map_find(table, key);
        if (!inner || inner->kind != VALUE_MAP)
            return error_set(error, "\"%.*s\" is not a table", TEXT_ARG(key));
        table = inner->map;
    }
    *result = objects_values(table);
    return 0;
}

static int values_path_value(struct value *result, const struct template_call *call, struct error **error)
{
    struct text rest = call_text(call, 0), key = rest;
    if (!rest.length)
        return error_set(error, "YAML path cannot be empty");
    const struct value *found = &call->self;
    while (text_split(&key, &rest, '.'))
        found = found && found->kind == VALUE_MAP ? map_find(found->map, key) : NULL;
    if (!found || found->kind == VALUE_MAP)
        return error_set(error, "\"%.*s\" is not a value", TEXT_ARG(key));
    *result = *found;
    return 0;
}

static int values_yaml(struct value *result, const struct template_call *call, struct error **error)
{
    cleanup_buffer struct buffer yaml = { 0 };
    if (yaml_write(&yaml, call->self, YAML_PLAIN, error) < 0)
        return -1;
    *result = value_string(buffer_finish(&yaml, call->arena));
    return 0;
}

static const struct template_function values_methods[] = {
    { "AsMap", values_as_map },
    { "PathValue", values_path_value, { ARG_STRING } },
    { "Table", values_table, { ARG_STRING } },
    { "YAML", values_yaml },
    { 0 },
};

static const struct value_type values_type = { .name = "common.Values", .kind = "map", .methods = values_methods };

struct value objects_values(struct map *map)
{
    map->named_type = &values_type;
    return (struct value){ .kind = VALUE_MAP, .is_named = true, .map = map };
}

/* A missing file reads as an empty one. */
static struct text named_file(const struct template_call *call)
{
    const struct value *contents = map_find(call->self.map, call_text(call, 0));
    return contents ? value_text(*contents) : TEXT("");
}

static int files_get(struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    *result = value_string(named_file(call));
    return 0;
}

static int files_get_bytes(struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    *result = value_bytes(named_file(call));
    return 0;
}

static int files_lines(struct value *result, const struct template_call *call, struct error **error)
{
    *result = value_list(list_new(call->arena, 0));
    result->list->type = &value_type_string_list;
    if (!map_find(call->self.map, call_text(call, 0)))
        return 0;
    struct text rest = named_file(call);
    if (!rest.length)
        return error_set(error, "runtime error: index out of range [-1]");
    rest.length -= text_has_suffix(rest, TEXT("\n"));
    for (struct text line; text_split(&line, &rest, '\n');)
        list_push(call->arena, result->list, value_string(line));
    return 0;
}

/* A malformed pattern selects every file, as it does in Helm. */
static int files_glob(struct value *result, const struct template_call *call, UNUSED struct error **error)
{
    struct text pattern = glob_is_valid(call_text(call, 0), GLOB_EXTENDED) ? call_text(call, 0) : TEXT("**");
    *result = value_map(map_new(call->arena));
    result->map->type = call->self.map->type;
    map_each(file, call->self.map)
        if (glob_matches(pattern, GLOB_EXTENDED, file->key))
            map_set(result->map, file->key, file->value);
    return 0;
}

enum { AS_CONFIG, AS_SECRETS };

static int files_as_data(struct value *result, const struct template_call *call, struct error **error)
{
    struct map *data = map_new(call->arena);
    map_each(file, call->self.map) {
        bool is_secret = call->function->variant == AS_SECRETS;
        map_set(data, path_base(file->key),
                is_secret ? json_view(call->arena, file->value) : value_string(value_text(file->value)));
    }
    cleanup_buffer struct buffer yaml = { 0 };
    if (yaml_write(&yaml, value_map(data), YAML_PLAIN, error) < 0)
        return -1;
    yaml.length--;
    *result = value_string(buffer_finish(&yaml, call->arena));
    return 0;
}

static const struct template_function files_methods[] = {
    { "AsConfig", files_as_data, .variant = AS_CONFIG },
    { "AsSecrets", files_as_data, .variant = AS_SECRETS },
    { "Get", files_get, { ARG_STRING } },
    { "GetBytes", files_get_bytes, { ARG_STRING } },
    { "Glob", files_glob, { ARG_STRING } },
    { "Lines", files_lines, { ARG_STRING } },
    { 0 },
};

static const struct value_type files_type = {
    .name = "engine.files",
    .kind = "map",
    .methods = files_methods,
    .zero = { .kind = VALUE_BYTES, .data = "" },
};

struct value objects_files(struct arena *arena, const struct chart_files *files)
{
    struct map *map = map_new(arena);
    map->type = &files_type;
    vector_each(file, files)
        map_set(map, text_of(file->name), value_bytes(file->contents));
    return value_map(map);
}
