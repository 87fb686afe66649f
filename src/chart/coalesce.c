#include "chart/coalesce.h"

#include "chart/values.h"

/* The keys that lead to a map, innermost first. */
struct trail {
    struct text key;
    const struct trail *outer;
};

static void add_trail(struct buffer *out, const struct trail *trail)
{
    if (trail->outer) {
        add_trail(out, trail->outer);
        buffer_add_byte(out, '.');
    }
    buffer_add(out, trail->key);
}

/* The values stay out of the warning: they may be secrets. */
static void warn_of_mismatch(const struct warnings *warnings, const struct trail *trail, bool default_is_map)
{
    cleanup_buffer struct buffer path = { 0 };
    add_trail(&path, trail);
    warnings_add(warnings, "the value of %s is %s, unlike the default that it replaces", buffer_string(&path),
                 default_is_map ? "not a map" : "a map");
}

static void fill(struct map *values, const struct map *defaults, enum coalesce_nulls nulls, const struct trail *outer,
                 const struct warnings *warnings)
{
    if (values == defaults)
        return;
    map_each(entry, defaults) {
        const struct value *given = map_find_hashed(values, entry->key, entry->hash);
        const struct trail trail = { entry->key, outer };
        if (!given) {
            map_set(values, entry->key, entry->value);
        } else if (entry->value.kind == VALUE_NIL) {
            continue;
        } else if (given->kind == VALUE_NIL) {
            if (nulls == NULLS_DELETE)
                map_remove(values, entry->key);
        } else if (given->kind == VALUE_MAP && entry->value.kind == VALUE_MAP) {
            fill(given->map, entry->value.map, nulls, &trail, warnings);
        } else if (given->kind == VALUE_MAP || entry->value.kind == VALUE_MAP) {
            warn_of_mismatch(warnings, &trail, entry->value.kind == VALUE_MAP);
        }
    }
}

void coalesce_maps(struct map *values, const struct map *defaults, enum coalesce_nulls nulls,
                   const struct warnings *warnings)
{
    fill(values, defaults, nulls, NULL, warnings);
}

/* Nulls inside lists stay. */
static void remove_nulls(struct map *map)
{
    for (size_t i = map->count; i-- > 0;) {
        struct map_entry *entry = &map->entries[i];
        if (entry->value.kind == VALUE_NIL)
            map_remove(map, entry->key);
        else if (entry->value.kind == VALUE_MAP)
            remove_nulls(entry->value.map);
    }
}

static int apply_default(struct map *values, const struct map_entry *entry, const struct chart *chart,
                         enum coalesce_nulls nulls, const struct trail *outer, const struct warnings *warnings,
                         struct error **error)
{
    const struct value *given = map_find_hashed(values, entry->key, entry->hash);
    const bool is_null = given ? given->kind == VALUE_NIL : entry->value.kind == VALUE_NIL;
    if (is_null && nulls == NULLS_DELETE) {
        map_remove(values, entry->key);
        return 0;
    }
    if (given && given->kind != VALUE_MAP)
        return 0;

    /* A null that is given for a subchart must live to meet that subchart's own defaults. The parent's null defaults
     * live too, but in Helm 4.2.0 only if something is given. */
    if (given && chart_find_subchart(chart, entry->key))
        nulls = NULLS_STAY;
    struct value copy;
    if (value_copy(&copy, values->arena, entry->value, error) < 0)
        return -1;
    if (nulls == NULLS_DELETE && copy.kind == VALUE_MAP)
        remove_nulls(copy.map);
    const struct trail trail = { entry->key, outer };
    if (!given)
        map_set(values, entry->key, copy);
    else if (copy.kind == VALUE_MAP)
        fill(given->map, copy.map, nulls, &trail, warnings);
    else if (copy.kind != VALUE_NIL)
        warn_of_mismatch(warnings, &trail, false);
    return 0;
}

/* The parent's globals win. As in Helm only their first level is copied, so deeper maps are shared, and a subchart's
 * defaults for those show in its parent too. */
static void inherit_global(struct map *globals, const struct map_entry *inherited, const struct warnings *warnings)
{
    const struct value *own = map_find_hashed(globals, inherited->key, inherited->hash);
    const struct trail trail = { inherited->key, &(struct trail){ .key = TEXT("global") } };
    struct value value = inherited->value;
    if (own && (own->kind == VALUE_MAP) != (value.kind == VALUE_MAP)) {
        warn_of_mismatch(warnings, &trail, value.kind == VALUE_MAP);
        return;
    }
    if (value.kind == VALUE_MAP) {
        value = value_map(map_new(globals->arena));
        fill(value.map, inherited->value.map, NULLS_STAY, &trail, warnings);
        if (own)
            fill(value.map, own->map, NULLS_STAY, &trail, warnings);
    }
    map_set(globals, inherited->key, value);
}

static void inherit_globals(struct map *values, const struct map *parent_values, const struct warnings *warnings)
{
    const struct value *own = map_find(values, TEXT("global")), *inherited = map_find(parent_values, TEXT("global"));
    if ((own && own->kind != VALUE_MAP) || (inherited && inherited->kind != VALUE_MAP)) {
        warnings_add(warnings, "globals are not passed to a subchart, because `global` is not a map");
        return;
    }
    struct map *globals = own ? own->map : map_new(values->arena);
    if (inherited)
        map_each(entry, inherited->map)
            inherit_global(globals, entry, warnings);
    map_set(values, TEXT("global"), value_map(globals));
}

static int coalesce(struct map *values, const struct chart *chart, enum coalesce_nulls nulls, const struct trail *outer,
                    const struct warnings *warnings, struct error **error)
{
    const struct trail trail = { text_of(chart->name), outer };
    if (chart->values)
        map_each(entry, chart->values)
            if (apply_default(values, entry, chart, nulls, &trail, warnings, error) < 0)
                return -1;

    vector_each(subchart, &chart->subcharts) {
        const char *name = (*subchart)->name;
        if (!map_find(values, text_of(name)))
            map_set(values, text_of(name), value_map(map_new(values->arena)));
        struct value section = map_get(values, name);
        if (section.kind != VALUE_MAP)
            return error_set(error, "type mismatch on %s: the values of a subchart must be a map", name);
        inherit_globals(section.map, values, warnings);
        if (coalesce(section.map, *subchart, nulls, &trail, warnings, error) < 0)
            return -1;
    }
    return 0;
}

int coalesce_chart(struct map *values, const struct chart *chart, enum coalesce_nulls nulls,
                   const struct warnings *warnings, struct error **error)
{
    return coalesce(values, chart, nulls, NULL, warnings, error);
}

void values_fill(struct map *values, const struct map *defaults, const struct warnings *warnings)
{
    if (defaults)
        coalesce_maps(values, defaults, NULLS_DELETE, warnings);
}

int values_coalesce(struct map **out, struct arena *arena, const struct chart *chart, struct map *values,
                    const struct warnings *warnings, struct error **error)
{
    struct value copy;
    if (value_copy(&copy, arena, value_map(values ? values : map_new(arena)), error) < 0)
        return -1;
    *out = copy.map;
    return coalesce_chart(*out, chart, NULLS_DELETE, warnings, error);
}
