#include "chart/metadata.h"

#include "base/table.h"
#include "base/utf8.h"
#include "gocompat/semver.h"
#include "gocompat/unicode.h"
#include "value/yaml.h"

static const struct shape_field maintainer_fields[] = {
    { "name", "Name", SHAPE_STRING },
    { "email", "Email", SHAPE_STRING },
    { "url", "URL", SHAPE_STRING },
    { 0 },
};
static const struct shape maintainer_shape = { "Maintainer", "v2.Maintainer", maintainer_fields };

static const struct shape_field dependency_fields[] = {
    { "name", "Name", SHAPE_STRING, .is_always_written = true },
    { "version", "Version", SHAPE_STRING },
    { "repository", "Repository", SHAPE_STRING, .is_always_written = true },
    { "condition", "Condition", SHAPE_STRING },
    { "tags", "Tags", SHAPE_STRING_LIST },
    { "enabled", "Enabled", SHAPE_BOOL },
    { "import-values", "ImportValues", SHAPE_ANY_LIST },
    { "alias", "Alias", SHAPE_STRING },
    { 0 },
};
const struct shape dependency_shape = { "Dependency", "v2.Dependency", dependency_fields };

static const struct shape_field metadata_fields[] = {
    { "name", "Name", SHAPE_STRING },
    { "home", "Home", SHAPE_STRING },
    { "sources", "Sources", SHAPE_STRING_LIST },
    { "version", "Version", SHAPE_STRING },
    { "description", "Description", SHAPE_STRING },
    { "keywords", "Keywords", SHAPE_STRING_LIST },
    { "maintainers", "Maintainers", SHAPE_STRUCT_LIST, &maintainer_shape },
    { "icon", "Icon", SHAPE_STRING },
    { "apiVersion", "APIVersion", SHAPE_STRING },
    { "condition", "Condition", SHAPE_STRING },
    { "tags", "Tags", SHAPE_STRING },
    { "appVersion", "AppVersion", SHAPE_STRING },
    { "deprecated", "Deprecated", SHAPE_BOOL },
    { "annotations", "Annotations", SHAPE_STRING_MAP },
    { "kubeVersion", "KubeVersion", SHAPE_STRING },
    { "dependencies", "Dependencies", SHAPE_STRUCT_LIST, &dependency_shape, .is_always_written = true },
    { "type", "Type", SHAPE_STRING },
    { 0 },
};
const struct shape metadata_shape = { "Metadata", "v2.Metadata", metadata_fields };

static const struct shape_field lock_fields[] = {
    { "generated", "Generated", SHAPE_STRING, .is_always_written = true },
    { "digest", "Digest", SHAPE_STRING, .is_always_written = true },
    { "dependencies", "Dependencies", SHAPE_STRUCT_LIST, &dependency_shape },
    { 0 },
};
static const struct shape lock_shape = { "Lock", "v2.Lock", lock_fields };

static int read_shape(struct map **out, struct arena *arena, const struct shape *shape, const struct chart_file *file,
                      struct error **error)
{
    struct value document;
    struct yaml_options options = { .name = file->name, .keep_integers = true, .keep_floats = true };
    if (yaml_read(&document, arena, utf8_from_file(arena, file->contents), &options, error) < 0)
        return -1;
    if (shape_read(out, arena, shape, document, error) < 0)
        return error_wrap(error, "cannot load %s", file->name);
    return 0;
}

int metadata_read(struct map **out, struct arena *arena, const struct chart_file *file, struct error **error)
{
    return read_shape(out, arena, &metadata_shape, file, error);
}

int metadata_read_lock(struct map **out, struct arena *arena, const struct chart_file *file, struct error **error)
{
    if (read_shape(out, arena, &lock_shape, file, error) < 0)
        return -1;

    struct timestamp time = { 0 };
    const char *written = shape_string(*out, "generated");
    if (*written && !timestamp_parse(&time, text_of(written)))
        return error_set(error, "cannot load %s: generated: \"%s\" is not an RFC 3339 time", file->name, written);
    cleanup_buffer struct buffer generated = { 0 };
    timestamp_format(&generated, time);
    map_set(*out, TEXT("generated"), value_string(buffer_finish(&generated, arena)));
    map_set(*out, TEXT("dependencies"), map_get(*out, "dependencies"));
    return 0;
}

static void sanitize_string(struct value *string, struct arena *arena)
{
    cleanup_buffer struct buffer clean = { 0 };
    for (struct text rest = value_text(*string); rest.length;) {
        uint32_t character = utf8_next(&rest);
        if (utf8_is_space(character))
            buffer_add_byte(&clean, ' ');
        else if (unicode_is_printable(character))
            utf8_add(&clean, character);
    }
    *string = value_string(buffer_finish(&clean, arena));
}

static bool is_free_text(struct text key)
{
    return !text_is(key, "version") && !text_is(key, "type") && !text_is(key, "alias") &&
           !text_is(key, "annotations") && !text_is(key, "import-values");
}

static void sanitize(struct value *value, struct arena *arena)
{
    if (value->kind == VALUE_STRING) {
        sanitize_string(value, arena);
    } else if (value->kind == VALUE_LIST) {
        vector_each(item, value->list)
            sanitize(item, arena);
    } else if (value->kind == VALUE_MAP) {
        map_each(entry, value->map)
            if (is_free_text(entry->key))
                sanitize(&entry->value, arena);
    }
}

static int validate_identity(const struct map *metadata, struct error **error)
{
    const char *name = shape_string(metadata, "name"), *version = shape_string(metadata, "version");
    const char *type = shape_string(metadata, "type");
    if (!*name)
        return error_set(error, "chart.metadata.name is required");
    if (string_equal(name, ".") || string_equal(name, ".."))
        return error_set(error, "chart.metadata.name \"%s\" is not allowed", name);
    if (strchr(name, '/'))
        return error_set(error, "chart.metadata.name \"%s\" is invalid", name);
    if (!*version)
        return error_set(error, "chart.metadata.version is required");
    if (semver_parse(&(struct semver){ 0 }, text_of(version), NULL) < 0)
        return error_set(error, "chart.metadata.version \"%s\" is invalid", version);
    if (*type && !string_equal(type, "application") && !string_equal(type, "library"))
        return error_set(error, "chart.metadata.type must be application or library");
    return 0;
}

static int validate_lists(const struct map *metadata, struct arena *arena, struct error **error)
{
    vector_each(maintainer, shape_list(metadata, "maintainers"))
        if (maintainer->kind == VALUE_NIL)
            return error_set(error, "maintainers must not contain empty or null nodes");

    struct table seen = { 0 };
    vector_each(dependency, shape_list(metadata, "dependencies")) {
        if (dependency->kind == VALUE_NIL)
            return error_set(error, "dependencies must not contain empty or null nodes");
        const char *name = shape_string(dependency->map, "name"), *alias = shape_string(dependency->map, "alias");
        if (alias[strspn(alias, ASCII_LETTERS ASCII_DIGITS "_-")])
            return error_set(error, "dependency \"%s\" has disallowed characters in the alias", name);
        struct text key = text_of(*alias ? alias : name);
        if (table_get(&seen, key))
            return error_set(error, "more than one dependency with name or alias \"%.*s\"", TEXT_ARG(key));
        table_set(arena, &seen, key, dependency);
    }
    return 0;
}

int metadata_validate(struct map *metadata, struct arena *arena, struct error **error)
{
    struct value whole = value_map(metadata);
    sanitize(&whole, arena);
    if (validate_identity(metadata, error) < 0 || validate_lists(metadata, arena, error) < 0)
        return error_wrap(error, "validation");
    return 0;
}
