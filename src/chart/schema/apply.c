#include "chart/schema/visit.h"

#include "gocompat/uri.h"

static bool is_false(struct value value)
{
    return value.kind == VALUE_BOOL && !value.boolean;
}

static void apply_in_place(struct schema_visit *visit, const struct schema *schema)
{
    schema_gather(&visit->failures, visit, schema_visit_in_place(visit, schema, NULL));
}

/* Several failures behind a reference always get a heading, and it names the place of the reference. */
static void follow(struct schema_visit *visit, const struct schema_rule *rule, const struct schema *target)
{
    struct schema_failures causes = schema_unwrap(schema_visit_in_place(visit, target, rule->keyword->name));
    if (causes.count > 1)
        schema_fail(visit, "validation failed")->causes = causes;
    else
        schema_gather(&visit->failures, visit, causes);
}

void schema_apply_reference(struct schema_visit *visit, const struct schema_rule *rule)
{
    follow(visit, rule, rule->schemas[0]);
}

/* A target that is a dynamic anchor gives way to the outermost resource on the way here with the same anchor. */
static void apply_dynamically(struct schema_visit *visit, const struct schema_rule *rule, struct text anchor)
{
    const struct schema *target = rule->schemas[0];
    if (table_get(&target->resource->dynamic_anchors, anchor) == target) {
        for (const struct schema_visit *outer = visit; outer; outer = outer->outer) {
            const struct schema *replacement = table_get(&outer->schema->resource->dynamic_anchors, anchor);
            target = replacement ? replacement : target;
        }
    }
    follow(visit, rule, target);
}

/* $recursiveAnchor is kept as a dynamic anchor without a name. */
void schema_apply_recursive_reference(struct schema_visit *visit, const struct schema_rule *rule)
{
    apply_dynamically(visit, rule, TEXT(""));
}

void schema_apply_dynamic_reference(struct schema_visit *visit, const struct schema_rule *rule)
{
    apply_dynamically(visit, rule, uri_split(value_text(rule->argument)).fragment);
}

void schema_apply_not(struct schema_visit *visit, const struct schema_rule *rule)
{
    if (!schema_visit_in_place(visit, rule->schemas[0], NULL).count)
        schema_fail(visit, "'not' failed");
}

/* Tries one schema of a list. If it fails, the reason is added to *causes. */
static bool passes(struct schema_failures *causes, struct schema_visit *visit, const struct schema *schema)
{
    return !schema_gather(causes, visit, schema_visit_in_place(visit, schema, NULL));
}

void schema_apply_all(struct schema_visit *visit, const struct schema_rule *rule)
{
    struct schema_failures causes = { 0 };
    for (size_t i = 0; i < rule->count; i++)
        passes(&causes, visit, rule->schemas[i]);
    if (causes.count)
        schema_fail(visit, "'allOf' failed")->causes = causes;
}

void schema_apply_any(struct schema_visit *visit, const struct schema_rule *rule)
{
    struct schema_failures causes = { 0 };
    for (size_t i = 0; i < rule->count; i++)
        if (passes(&causes, visit, rule->schemas[i]) && !visit->evaluated)
            return;
    if (causes.count == rule->count)
        schema_fail(visit, "'anyOf' failed")->causes = causes;
}

void schema_apply_one(struct schema_visit *visit, const struct schema_rule *rule)
{
    struct schema_failures causes = { 0 };
    size_t first = rule->count;
    for (size_t i = 0; i < rule->count; i++) {
        if (!passes(&causes, visit, rule->schemas[i]))
            continue;
        if (first < i) {
            schema_fail(visit, "'oneOf' failed, subschemas %zu, %zu matched", first, i);
            return;
        }
        first = i;
    }
    if (first == rule->count)
        schema_fail(visit, "'oneOf' failed, none matched")->causes = causes;
}

void schema_apply_condition(struct schema_visit *visit, const struct schema_rule *rule)
{
    bool holds = !schema_visit_in_place(visit, rule->schemas[0], NULL).count;
    const struct schema_rule *branch = schema_find_rule(visit->schema, holds ? "then" : "else");
    if (branch)
        apply_in_place(visit, branch->schemas[0]);
}

void schema_apply_dependencies(struct schema_visit *visit, const struct schema_rule *rule)
{
    for (size_t i = 0; rule->argument.kind == VALUE_MAP && i < rule->argument.map->count; i++) {
        const struct map_entry *dependency = &rule->argument.map->entries[i];
        if (!map_find(visit->value.map, dependency->key))
            continue;
        if (dependency->value.kind == VALUE_LIST)
            schema_assert_dependency(visit, dependency);
        else if (rule->schemas)
            apply_in_place(visit, rule->schemas[i]);
    }
}

static struct schema_failures visit_index(const struct schema_visit *visit, const struct schema *schema, size_t index)
{
    if (visit->value.kind == VALUE_LIST)
        return schema_visit_part(visit, schema, visit->value.list->items[index],
                                 (struct schema_place){ .index = index });
    const struct map_entry *entry = &visit->value.map->entries[index];
    return schema_visit_part(visit, schema, entry->value,
                             (struct schema_place){ .key = entry->key.data ? entry->key : TEXT("") });
}

static void mark_evaluated(struct schema_visit *visit, size_t index)
{
    if (visit->evaluated)
        visit->evaluated[index] = true;
}

/* Applies a schema to one item of a list, or one entry of a map. */
static void apply_at(struct schema_visit *visit, const struct schema *schema, size_t index)
{
    schema_gather(&visit->failures, visit, visit_index(visit, schema, index));
    mark_evaluated(visit, index);
}

/* The schema that "properties" has for an entry; NULL if none. */
static const struct schema *property_schema(const struct schema_rule *properties, const struct map_entry *entry)
{
    const struct map *named = properties->argument.map;
    const struct value *found = map_find_hashed(named, entry->key, entry->hash);
    return found ? properties->schemas[((const char *)found - (const char *)named->entries) / sizeof(*entry)] : NULL;
}

void schema_apply_properties(struct schema_visit *visit, const struct schema_rule *rule)
{
    for (size_t i = 0; i < visit->value.map->count; i++) {
        const struct schema *schema = property_schema(rule, &visit->value.map->entries[i]);
        if (schema)
            apply_at(visit, schema, i);
    }
}

void schema_apply_pattern_properties(struct schema_visit *visit, const struct schema_rule *rule)
{
    for (size_t i = 0; i < visit->value.map->count; i++)
        for (size_t j = 0; j < rule->count; j++)
            if (schema_matches(visit, rule->patterns[j], visit->value.map->entries[i].key))
                apply_at(visit, rule->schemas[j], i);
}

void schema_apply_additional_properties(struct schema_visit *visit, const struct schema_rule *rule)
{
    const struct schema_rule *named = schema_find_rule(visit->schema, "properties");
    const struct schema_rule *patterned = schema_find_rule(visit->schema, "patternProperties");
    struct strings refused = { 0 };
    for (size_t i = 0; i < visit->value.map->count; i++) {
        const struct map_entry *entry = &visit->value.map->entries[i];
        bool known = named && property_schema(named, entry);
        for (size_t j = 0; patterned && j < patterned->count && !known; j++)
            known = schema_matches(visit, patterned->patterns[j], entry->key);
        if (known)
            continue;
        if (is_false(rule->argument))
            vector_push(visit->run->arena, &refused, schema_quote(visit, entry->key));
        else
            apply_at(visit, rule->schemas[0], i);
        mark_evaluated(visit, i);
    }
    if (refused.count)
        schema_fail(visit, "additional properties %s not allowed", strings_join(visit->run->arena, &refused, ", "));
}

/* Helm checks each name as a document of its own, and so reports it at the root. */
void schema_apply_property_names(struct schema_visit *visit, const struct schema_rule *rule)
{
    map_each(entry, visit->value.map) {
        struct schema_failures causes = schema_visit_root(visit->run, rule->schemas[0], value_string(entry->key));
        if (causes.count) {
            struct schema_failure *failure =
                schema_fail(visit, "invalid propertyName %s", schema_quote(visit, entry->key));
            failure->location = "";
            failure->causes = causes;
        }
    }
}

/* Helm numbers these items from `first`, and not from the start of the list. */
static void apply_from(struct schema_visit *visit, const struct schema *schema, size_t first)
{
    const struct list *list = visit->value.list;
    for (size_t i = first; i < list->count; i++) {
        struct schema_place place = { .index = i - first };
        schema_gather(&visit->failures, visit, schema_visit_part(visit, schema, list->items[i], place));
        mark_evaluated(visit, i);
    }
}

/* A list of schemas is for the first items, one each. A single schema is for all that "prefixItems" leaves. */
void schema_apply_items(struct schema_visit *visit, const struct schema_rule *rule)
{
    if (rule->argument.kind == VALUE_LIST) {
        for (size_t i = 0; i < MIN(rule->count, visit->value.list->count); i++)
            apply_at(visit, rule->schemas[i], i);
        return;
    }
    const struct schema_rule *prefix = schema_find_rule(visit->schema, "prefixItems");
    apply_from(visit, rule->schemas[0], prefix ? prefix->count : 0);
}

void schema_apply_additional_items(struct schema_visit *visit, const struct schema_rule *rule)
{
    const struct schema_rule *items = schema_find_rule(visit->schema, "items");
    size_t count = visit->value.list->count;
    if (!items || items->argument.kind != VALUE_LIST || count <= items->count)
        return;
    if (is_false(rule->argument))
        schema_fail(visit, "last %zu additionalItem(s) not allowed", count - items->count);
    else
        apply_from(visit, rule->schemas[0], items->count);
}

/* The argument of minContains or maxContains; -1 if there is none. */
static double contains_limit(const struct schema_visit *visit, const char *keyword)
{
    const struct schema_rule *rule = schema_find_rule(visit->schema, keyword);
    struct value limit = rule ? rule->argument : VALUE_NONE;
    return limit.kind == VALUE_INT ? (double)limit.integer : limit.kind == VALUE_FLOAT ? limit.real : -1;
}

void schema_apply_contains(struct schema_visit *visit, const struct schema_rule *rule)
{
    struct schema_failures causes = { 0 };
    cleanup_buffer struct buffer positions = { 0 };
    for (size_t i = 0; i < visit->value.list->count; i++) {
        if (schema_gather(&causes, visit, visit_index(visit, rule->schemas[0], i)))
            continue;
        buffer_printf(&positions, " %zu", i);
        if (visit->schema->resource->dialect.draft >= DRAFT_2020)
            mark_evaluated(visit, i);
    }
    size_t count = visit->value.list->count - causes.count;
    const char *found =
        count ? arena_printf(visit->run->arena, "matched %zu items at%s", count, buffer_string(&positions))
              : "none matched";
    double fewest = contains_limit(visit, "minContains"), most = contains_limit(visit, "maxContains");
    if (fewest < 0 && !count)
        schema_fail(visit, "no items match contains schema")->causes = causes;
    if ((double)count < fewest)
        schema_fail(visit, "min %.0f items required to match contains schema, but %s", fewest, found)->causes = causes;
    if (most >= 0 && (double)count > most)
        schema_fail(visit, "max %.0f items required to match contains schema, but %s", most, found);
}

void schema_apply_unevaluated(struct schema_visit *visit, const struct schema_rule *rule)
{
    size_t count = visit->value.kind == VALUE_MAP ? visit->value.map->count : visit->value.list->count;
    for (size_t i = 0; i < count; i++)
        if (!visit->evaluated[i])
            apply_at(visit, rule->schemas[0], i);
}
