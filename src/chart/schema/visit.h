/* visit.h: holding values against a schema. Private to the schema checker. */
#pragma once

#include "chart/schema/model.h"

struct schema_failures {
    struct schema_failure **items;
    size_t count, capacity;
    const char *location; /* of the visit that they come from, if there are several */
};

struct schema_failure {
    const char *location; /* a JSON pointer into the values */
    const char *message;
    struct schema_failures causes;
    bool is_heading; /* it says nothing that its causes do not */
};

struct schema_run {
    struct arena *arena;
    const struct table *exempt; /* maps, by schema_address(), that pass whatever they hold */
    bool assert_formats;        /* in every draft */
    size_t visits, depth, memory_limit;
    struct error *error; /* why the run had to stop */
};

/* The last step on the way to a value: a key, or else an index. The root has no place. */
struct schema_place {
    const struct schema_place *outer;
    struct text key;
    size_t index;
};

/* One schema at work on one value. */
struct schema_visit {
    struct schema_run *run;
    const struct schema_visit *outer;
    const struct schema *schema;
    const char *reference; /* the keyword that led here, if that was a reference */
    struct value value;
    const struct schema_place *place;
    bool *evaluated; /* for each item or entry, whether a keyword has dealt with it; NULL if none will ask */
    struct schema_failures failures;
};

/* Adds what is wrong with `value` to *report, a line each. Set `arena` and any options in `run`, and zero the rest. */
int schema_validate(struct buffer *report, struct schema_run *run, const struct schema *schema, struct value value,
                    struct error **error);

/* The bytes of a map's address, as a key for tables. It points into *value. */
static inline struct text schema_address(const struct value *value)
{
    return (struct text){ (const char *)&value->map, sizeof(value->map) };
}

/* These return the failures: none if the value passes. They are for a value that stands alone, for an item or entry of
 * `outer`'s value, and for that value itself; the last, if it passes, tells `outer` what was evaluated. */
struct schema_failures schema_visit_root(struct schema_run *run, const struct schema *schema, struct value value);
struct schema_failures schema_visit_part(const struct schema_visit *outer, const struct schema *schema,
                                         struct value part, struct schema_place place);
struct schema_failures schema_visit_in_place(const struct schema_visit *outer, const struct schema *schema,
                                             const char *reference);

/* Adds the failures of an inner visit as one: itself if there is one, else under a heading. True if there were any. */
bool schema_gather(struct schema_failures *out, const struct schema_visit *visit, struct schema_failures failures);

/* The failures without a heading that stands over them all. */
struct schema_failures schema_unwrap(struct schema_failures failures);

/* Records a failure, and returns it for the caller to add causes. */
struct schema_failure *schema_fail(struct schema_visit *visit, const char *format, ...) PRINTF_LIKE(2, 3);

/* A failed search stops the run. */
bool schema_matches(const struct schema_visit *visit, struct regex *pattern, struct text text);

/* A string as Helm's messages show it. */
const char *schema_quote(const struct schema_visit *visit, struct text text);

/* The keywords that look at the value itself: assert.c */
schema_check_function schema_assert_type, schema_assert_const, schema_assert_enum, schema_assert_format,
    schema_assert_size, schema_assert_bound, schema_assert_multiple, schema_assert_pattern, schema_assert_unique,
    schema_assert_required;
/* That the object has the keys that `dependency` lists, since it has the key of that entry. */
void schema_assert_dependency(struct schema_visit *visit, const struct map_entry *dependency);

/* The keywords that apply other schemas: apply.c */
schema_check_function schema_apply_reference, schema_apply_recursive_reference, schema_apply_dynamic_reference,
    schema_apply_not, schema_apply_all, schema_apply_any, schema_apply_one, schema_apply_condition,
    schema_apply_dependencies, schema_apply_properties, schema_apply_pattern_properties,
    schema_apply_additional_properties, schema_apply_property_names, schema_apply_items, schema_apply_additional_items,
    schema_apply_contains, schema_apply_unevaluated;
