/* The user's values, from files and flags. */
#include "chart/values.h"

#include "base/file.h"
#include "base/utf8.h"
#include "chart/set.h"
#include "value/json.h"
#include "value/yaml.h"
#include "value/yaml_split.h"

/* Maps merge; anything else replaces what was there, and a null stays a null. Takes `upper` apart. */
static void overlay(struct map *lower, const struct map *upper)
{
    map_each(entry, upper) {
        const struct value *existing = map_find_hashed(lower, entry->key, entry->hash);
        if (existing && existing->kind == VALUE_MAP && entry->value.kind == VALUE_MAP)
            overlay(existing->map, entry->value.map);
        else
            map_set(lower, entry->key, entry->value);
    }
}

/* Not all JSON is YAML: "\/" is not, nor is the "\uD83D\uDE00" that many programs write for an emoji. */
static bool read_as_json(struct map **out, struct arena *arena, struct text contents)
{
    struct value values;
    if (json_read(&values, arena, contents, 0, NULL) < 0 || values.kind != VALUE_MAP)
        return false;
    *out = values.map;
    return true;
}

static int read_as_yaml(struct map **out, struct arena *arena, const char *name, struct text contents,
                        const struct warnings *warnings, struct error **error)
{
    struct yaml_documents documents = { 0 };
    if (yaml_split(&documents, arena, contents, name, error) < 0)
        return -1;
    *out = map_new(arena);
    vector_each(document, &documents) {
        const struct yaml_options options = { name, document->lines_before, .warnings = warnings };
        struct value values;
        if (yaml_read(&values, arena, document->text, &options, error) < 0)
            return -1;
        if (values.kind == VALUE_MAP)
            overlay(*out, values.map);
        else if (values.kind != VALUE_NIL)
            return error_set(error, "%s: values must be a map of `key: value` lines, but this is a %s", name,
                             values.kind == VALUE_LIST ? "list" : "single value");
    }
    return 0;
}

int values_parse(struct map **out, struct arena *arena, const char *name, struct text contents,
                 const struct warnings *warnings, struct error **error)
{
    cleanup_error struct error *failure = NULL;
    contents = utf8_from_file(arena, contents);
    if (read_as_yaml(out, arena, name, contents, warnings, &failure) < 0 &&
        !read_as_json(out, arena, arena_text(arena, contents)))
        return error_take(error, &failure);
    return 0;
}

static int read_source(struct text *out, struct arena *arena, const char *path, const void *context,
                       struct error **error)
{
    const struct chart_fetcher *fetcher = context;
    struct text name = text_of(path);
    if (!strstr(path, "://") || file_exists(path))
        return file_read(out, arena, text_is(text_trim(name), "-") ? "-" : path, CHART_UNPACKED_LIMIT, error);
    if (!fetcher || !fetcher->get)
        return error_set(error, "values cannot come from a URL here");
    return fetcher->get(out, arena, path, fetcher->context, error);
}

static int apply_file(struct map *values, const char *path, const struct chart_fetcher *fetcher,
                      const struct warnings *warnings, struct error **error)
{
    const char *name = string_equal(path, "-") ? "standard input" : path;
    struct text contents;
    struct map *upper;
    if (read_source(&contents, values->arena, path, fetcher, error) < 0 ||
        values_parse(&upper, values->arena, name, contents, warnings, error) < 0)
        return -1;
    overlay(values, upper);
    return 0;
}

static int apply_assignments(struct map *values, struct text argument, enum set_syntax syntax,
                             const struct chart_fetcher *fetcher, struct error **error)
{
    if (syntax != SET_JSON || !text_has_prefix(text_trim(argument), TEXT("{")))
        return set_apply(values, argument, syntax, &(struct set_reader){ read_source, fetcher }, error);
    struct value object;
    if (json_read(&object, values->arena, argument, 0, error) < 0)
        return -1;
    overlay(values, object.map);
    return 0;
}

int values_read(struct map **out, struct arena *arena, const struct values_sources *sources,
                const struct chart_fetcher *fetcher, const struct warnings *warnings, struct error **error)
{
    const struct {
        const char *name;
        const struct strings *arguments;
        enum set_syntax syntax;
    } flags[] = {
        { "--set-json", &sources->set_json, SET_JSON },          { "--set", &sources->set, SET_TYPED },
        { "--set-string", &sources->set_string, SET_STRING },    { "--set-file", &sources->set_file, SET_FILE },
        { "--set-literal", &sources->set_literal, SET_LITERAL },
    };

    *out = map_new(arena);
    vector_each(path, &sources->files)
        if (apply_file(*out, *path, fetcher, warnings, error) < 0)
            return -1;
    for (size_t i = 0; i < ARRAY_LENGTH(flags); i++)
        vector_each(argument, flags[i].arguments)
            if (apply_assignments(*out, text_of(*argument), flags[i].syntax, fetcher, error) < 0)
                return error_wrap(error, "failed parsing %s data", flags[i].name);
    return 0;
}
