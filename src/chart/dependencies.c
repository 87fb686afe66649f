/* Decides which subcharts take part and under what names, and imports their values.
 * It coalesces without warnings: that happens again for the render, which says whatever there is to say. */
#include "chart/values.h"

#include "chart/coalesce.h"
#include "chart/metadata.h"
#include "gocompat/semver.h"
#include "template/format.h"

/* Aliases multiply subcharts at every level. */
#define MAX_SUBCHARTS 10000

struct resolver {
    struct arena *arena;
    const struct warnings *warnings;
    size_t copies;
};

static bool satisfies(const struct chart *chart, const struct map *dependency)
{
    struct semver version;
    bool matches;
    return string_equal(chart->name, shape_string(dependency, "name")) &&
           semver_parse(&version, text_of(chart->version), NULL) == 0 &&
           semver_matches(&matches, text_of(shape_string(dependency, "version")), &version, NULL) == 0 && matches;
}

static bool is_declared(const struct chart *subchart, const struct list *dependencies)
{
    vector_each(dependency, dependencies)
        if (satisfies(subchart, dependency->map))
            return true;
    return false;
}

static size_t count_charts(const struct chart *chart)
{
    size_t count = 1;
    vector_each(subchart, &chart->subcharts)
        count += count_charts(*subchart);
    return count;
}

static const char *dependency_name(const struct map *dependency)
{
    const char *alias = shape_string(dependency, "alias");
    return *alias ? alias : shape_string(dependency, "name");
}

/* Subcharts that no dependency asks for come first, and keep their names. */
static int apply_aliases(struct resolver *resolver, struct chart *chart, struct error **error)
{
    struct arena *arena = resolver->arena;
    const struct list *dependencies = shape_list(chart->metadata, "dependencies");
    struct chart_list subcharts = { 0 };
    vector_each(subchart, &chart->subcharts)
        if (!is_declared(*subchart, dependencies))
            vector_push(arena, &subcharts, *subchart);

    vector_each(dependency, dependencies) {
        vector_each(subchart, &chart->subcharts) {
            if (!satisfies(*subchart, dependency->map))
                continue;
            struct chart *copy = chart_copy(arena, *subchart);
            resolver->copies += count_charts(copy);
            copy->name = dependency_name(dependency->map);
            copy->metadata = shape_with(arena, &metadata_shape, copy->metadata, "name", value_cstring(copy->name));
            vector_push(arena, &subcharts, copy);
            break;
        }
        if (resolver->copies > MAX_SUBCHARTS)
            return error_set(error, "the chart's dependencies come to more than %d subcharts", MAX_SUBCHARTS);
    }
    chart->subcharts = subcharts;
    return 0;
}

/* The first condition that has a boolean decides. Failing that, any true tag enables, and then any false one
 * disables. `prefix` leads from the top of `values` to the chart's own. */
static bool is_enabled(struct resolver *resolver, const struct map *dependency, struct map *values, const char *prefix)
{
    const char *name = dependency_name(dependency);
    struct text conditions = text_trim(text_of(shape_string(dependency, "condition")));
    for (struct text condition; text_split(&condition, &conditions, ',');) {
        if (!condition.length)
            continue;
        const char *path = arena_printf(values->arena, "%s%.*s", prefix, TEXT_ARG(condition));
        struct value value = value_at(value_map(values), path);
        if (value.kind == VALUE_BOOL)
            return value.boolean;
        if (value.kind != VALUE_NIL && value.kind != VALUE_MAP)
            warnings_add(resolver->warnings, "condition %s of %s is ignored: it is neither true nor false", path, name);
    }

    struct value tags = map_get(values, "tags");
    bool has_false_tag = false;
    vector_each(tag, shape_list(dependency, "tags")) {
        struct value value = map_get(tags.kind == VALUE_MAP ? tags.map : NULL, tag->data);
        if (value.kind == VALUE_BOOL && value.boolean)
            return true;
        if (value.kind == VALUE_BOOL)
            has_false_tag = true;
        else if (value.kind != VALUE_NIL)
            warnings_add(resolver->warnings, "tag %s of %s is ignored: it is neither true nor false", tag->data, name);
    }
    return !has_false_tag;
}

static void remove_subchart(struct chart *chart, const char *name)
{
    size_t kept = 0;
    vector_each(subchart, &chart->subcharts)
        if (!string_equal((*subchart)->name, name))
            chart->subcharts.items[kept++] = *subchart;
    chart->subcharts.count = kept;
}

static int unshare(struct map *values, struct text key, struct error **error)
{
    struct value *value = map_find(values, key);
    return value ? value_copy(value, values->arena, *value, error) : 0;
}

/* Helm lays the values of the whole release over each chart's defaults, however deep that chart is. Only the keys that
 * this changes are copied, so the other subcharts' values cost nothing. */
static int values_for_conditions(struct map **out, struct arena *arena, const struct chart *chart,
                                 const struct map *values, struct error **error)
{
    *out = values ? map_clone(arena, values) : map_new(arena);
    if (unshare(*out, TEXT("global"), error) < 0)
        return -1;
    vector_each(subchart, &chart->subcharts)
        if (unshare(*out, text_of((*subchart)->name), error) < 0)
            return -1;
    for (size_t i = 0; chart->values && i < chart->values->count; i++)
        if (unshare(*out, chart->values->entries[i].key, error) < 0)
            return -1;
    return coalesce_chart(*out, chart, NULLS_DELETE, NULL, error);
}

static int select_subcharts(struct resolver *resolver, struct chart *chart, const struct map *outer_values,
                            const char *prefix, struct error **error)
{
    struct arena *arena = resolver->arena;
    const struct list *dependencies = shape_list(chart->metadata, "dependencies");
    /* Without a list, Helm leaves the subcharts' own dependencies unresolved too. */
    if (!chart->lists_dependencies)
        return 0;
    cleanup_arena struct arena *scratch = arena_new();
    struct map *values;
    if (apply_aliases(resolver, chart, error) < 0 ||
        values_for_conditions(&values, scratch, chart, outer_values, error) < 0)
        return -1;

    struct list *enabled = list_new(arena, dependencies->count);
    vector_each(dependency, dependencies) {
        const char *name = dependency_name(dependency->map);
        if (is_enabled(resolver, dependency->map, values, prefix)) {
            struct map *renamed = shape_with(arena, &dependency_shape, dependency->map, "name", value_cstring(name));
            list_push(arena, enabled,
                      value_map(shape_with(arena, &dependency_shape, renamed, "enabled", value_bool(true))));
        } else {
            remove_subchart(chart, name);
        }
    }
    chart->metadata = shape_with(arena, &metadata_shape, chart->metadata, "dependencies",
                                 enabled->count ? value_list(enabled) : VALUE_NONE);

    vector_each(subchart, &chart->subcharts) {
        const char *inner = arena_printf(scratch, "%s%s.", prefix, (*subchart)->name);
        if (select_subcharts(resolver, *subchart, values, inner, error) < 0)
            return -1;
    }
    return 0;
}

/* Helm prints whatever is there, so a path that is missing is "<nil>". */
static void copy_path(struct map *import, const struct map *written, const char *key)
{
    cleanup_buffer struct buffer path = { 0 };
    format_value(&path, map_get(written, key), NULL);
    map_set(import, text_of(key), value_string(buffer_finish(&path, import->arena)));
}

/* An import is written {child: PATH, parent: PATH}, or as the name of a map under the child's `exports`. Gives the
 * first form, or NULL for anything else. */
static struct map *spell_out_import(struct arena *arena, struct value written)
{
    if (written.kind != VALUE_MAP && written.kind != VALUE_STRING)
        return NULL;
    struct map *import = map_new(arena);
    import->type = &value_type_string_map;
    if (written.kind == VALUE_STRING) {
        map_set(import, TEXT("child"),
                value_cstring(arena_printf(arena, "exports.%.*s", TEXT_ARG(value_text(written)))));
        map_set(import, TEXT("parent"), value_cstring("."));
        return import;
    }
    copy_path(import, written.map, "child");
    copy_path(import, written.map, "parent");
    return import;
}

/* Wraps `map` in one map for each key of a dotted path. */
static int nest(struct map **map, struct arena *arena, struct text path, struct error **error)
{
    if (text_is(path, "."))
        return 0;
    size_t depth = 0;
    for (size_t end = path.length, start = end; start + 1 > 0; start--) {
        if (start > 0 && path.data[start - 1] != '.')
            continue;
        if (++depth > MAX_DEPTH)
            return error_set(error, "a parent path in import-values is nested more than %d deep", MAX_DEPTH);
        struct map *outer = map_new(arena);
        map_set(outer, text_slice(path, start, end), value_map(*map));
        *map = outer;
        end = start - 1;
    }
    return 0;
}

/* In Helm a null that was imported earlier also overwrites the value that a later import brings, at its source. */
static void spread_nulls(const struct map *imported, struct map *source)
{
    /* By position: the source may hold the map that is being walked, and make it grow. */
    for (size_t i = 0, count = imported->count; i < count; i++) {
        const struct map_entry entry = imported->entries[i];
        const struct value *other = map_find_hashed(source, entry.key, entry.hash);
        if (entry.value.kind == VALUE_NIL)
            map_set(source, entry.key, VALUE_NONE);
        else if (entry.value.kind == VALUE_MAP && other && other->kind == VALUE_MAP)
            spread_nulls(entry.value.map, other->map);
    }
}

/* As in Helm, the first import of a key shares its map with the subchart, which therefore sees what later imports add.
 * Those are copied, so that no map can come to hold itself. */
static int merge_import(struct map *imported, struct map *source, const struct warnings *warnings, struct error **error)
{
    spread_nulls(imported, source);
    struct map *additions = map_clone(imported->arena, source);
    map_each(entry, source)
        if (map_find(imported, entry->key) && unshare(additions, entry->key, error) < 0)
            return -1;
    coalesce_maps(imported, additions, NULLS_STAY, warnings);
    return 0;
}

/* Adds what the dependency imports to `imported`, where earlier imports win, and spells its imports out. */
static int gather_imports(struct map *imported, struct map **dependency, struct map *values, struct resolver *resolver,
                          struct error **error)
{
    struct arena *arena = resolver->arena;
    struct list *imports = list_new(arena, 0);
    vector_each(written, shape_list(*dependency, "import-values")) {
        struct map *import = spell_out_import(arena, *written);
        if (!import)
            continue;
        list_push(arena, imports, value_map(import));

        const char *path =
            arena_printf(arena, "%s.%s", shape_string(*dependency, "name"), shape_string(import, "child"));
        struct value source = value_at(value_map(values), path);
        if (source.kind != VALUE_MAP) {
            warnings_add(resolver->warnings, "import-values: %s is not a map, so nothing is imported from it", path);
            continue;
        }
        if (nest(&source.map, arena, text_of(shape_string(import, "parent")), error) < 0 ||
            merge_import(imported, source.map, resolver->warnings, error) < 0)
            return error_wrap(error, "importing %s", path);
    }
    *dependency = shape_with(arena, &dependency_shape, *dependency, "import-values", value_list(imports));
    return 0;
}

/* From the bottom up, so that values can be passed on through several levels. A chart's own values win over imported
 * ones. Its defaults take in those of its subcharts, which is how Helm stores them. */
static int import_values(struct resolver *resolver, struct chart *chart, struct error **error)
{
    vector_each(subchart, &chart->subcharts)
        if (import_values(resolver, *subchart, error) < 0)
            return -1;
    const struct list *dependencies = shape_list(chart->metadata, "dependencies");
    if (dependencies->count == 0)
        return 0;

    struct map *values = map_new(resolver->arena), *imported = map_new(resolver->arena);
    if (coalesce_chart(values, chart, NULLS_STAY, NULL, error) < 0)
        return -1;
    vector_each(dependency, dependencies)
        if (gather_imports(imported, &dependency->map, values, resolver, error) < 0)
            return -1;

    struct value copy;
    if (value_copy(&copy, resolver->arena, value_map(imported), error) < 0)
        return -1;
    coalesce_maps(values, copy.map, NULLS_STAY, resolver->warnings);
    chart->values = values;
    return 0;
}

int chart_resolve_dependencies(struct chart *chart, struct arena *arena, struct map *values,
                               const struct warnings *warnings, struct error **error)
{
    struct resolver resolver = { arena, warnings };
    if (select_subcharts(&resolver, chart, values, "", error) < 0 || import_values(&resolver, chart, error) < 0)
        return error_wrap(error, "chart dependencies processing failed");
    return 0;
}
