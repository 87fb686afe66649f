#include "chart/schema_visit.h"

#define CORE(shape, check) VOCABULARY_CORE, shape, VALUE_NIL, check
#define ASSERTS(subject, check) VOCABULARY_VALIDATION, SHAPE_DATA, subject, check
#define APPLIES(shape, subject, check) VOCABULARY_APPLICATOR, shape, subject, check

const struct schema_keyword schema_keywords[] = {
    { "type", ASSERTS(VALUE_NIL, schema_assert_type), .decisive = true },
    { "const", ASSERTS(VALUE_NIL, schema_assert_const), .since = DRAFT_6, .decisive = true },
    { "enum", ASSERTS(VALUE_NIL, schema_assert_enum), .decisive = true },
    { "format", VOCABULARY_CORE, SHAPE_DATA, VALUE_STRING, schema_assert_format, .decisive = true },
    { "$ref", CORE(SHAPE_REFERENCE, schema_apply_reference) },

    { "minProperties", ASSERTS(VALUE_MAP, schema_assert_size) },
    { "maxProperties", ASSERTS(VALUE_MAP, schema_assert_size) },
    { "required", ASSERTS(VALUE_MAP, schema_assert_required) },
    { "dependencies", APPLIES(SHAPE_SCHEMA_MAP, VALUE_MAP, schema_apply_dependencies) },
    { "properties", APPLIES(SHAPE_SCHEMA_MAP, VALUE_MAP, schema_apply_properties) },
    { "patternProperties", APPLIES(SHAPE_PATTERN_MAP, VALUE_MAP, schema_apply_pattern_properties) },
    { "additionalProperties", APPLIES(SHAPE_SCHEMAS, VALUE_MAP, schema_apply_additional_properties) },
    { "propertyNames", APPLIES(SHAPE_SCHEMAS, VALUE_MAP, schema_apply_property_names), .since = DRAFT_6 },
    { "dependentSchemas", APPLIES(SHAPE_SCHEMA_MAP, VALUE_MAP, schema_apply_dependencies), .since = DRAFT_2019 },
    { "dependentRequired", ASSERTS(VALUE_MAP, schema_apply_dependencies), .since = DRAFT_2019 },

    { "minItems", ASSERTS(VALUE_LIST, schema_assert_size) },
    { "maxItems", ASSERTS(VALUE_LIST, schema_assert_size) },
    { "uniqueItems", ASSERTS(VALUE_LIST, schema_assert_unique) },
    { "prefixItems", APPLIES(SHAPE_SCHEMAS, VALUE_LIST, schema_apply_items), .since = DRAFT_2020 },
    { "items", APPLIES(SHAPE_SCHEMAS, VALUE_LIST, schema_apply_items) },
    { "additionalItems", APPLIES(SHAPE_SCHEMAS, VALUE_LIST, schema_apply_additional_items), .dropped = DRAFT_2020,
      .needs = "items" },
    { "contains", APPLIES(SHAPE_SCHEMAS, VALUE_LIST, schema_apply_contains), .since = DRAFT_6 },
    { "minContains", ASSERTS(VALUE_LIST, NULL), .since = DRAFT_2019, .needs = "contains" },
    { "maxContains", ASSERTS(VALUE_LIST, NULL), .since = DRAFT_2019, .needs = "contains" },

    { "minLength", ASSERTS(VALUE_STRING, schema_assert_size) },
    { "maxLength", ASSERTS(VALUE_STRING, schema_assert_size) },
    { "pattern", VOCABULARY_VALIDATION, SHAPE_PATTERN, VALUE_STRING, schema_assert_pattern },

    { "minimum", ASSERTS(VALUE_FLOAT, schema_assert_bound) },
    { "maximum", ASSERTS(VALUE_FLOAT, schema_assert_bound) },
    { "exclusiveMinimum", ASSERTS(VALUE_FLOAT, schema_assert_bound), .since = DRAFT_6 },
    { "exclusiveMaximum", ASSERTS(VALUE_FLOAT, schema_assert_bound), .since = DRAFT_6 },
    { "multipleOf", ASSERTS(VALUE_FLOAT, schema_assert_multiple) },

    { "$recursiveRef", CORE(SHAPE_REFERENCE, schema_apply_recursive_reference), .since = DRAFT_2019 },
    { "$dynamicRef", CORE(SHAPE_REFERENCE, schema_apply_dynamic_reference), .since = DRAFT_2020 },
    { "not", APPLIES(SHAPE_SCHEMAS, VALUE_NIL, schema_apply_not) },
    { "allOf", APPLIES(SHAPE_SCHEMAS, VALUE_NIL, schema_apply_all) },
    { "anyOf", APPLIES(SHAPE_SCHEMAS, VALUE_NIL, schema_apply_any) },
    { "oneOf", APPLIES(SHAPE_SCHEMAS, VALUE_NIL, schema_apply_one) },
    { "if", APPLIES(SHAPE_SCHEMAS, VALUE_NIL, schema_apply_condition), .since = DRAFT_7 },
    { "then", APPLIES(SHAPE_SCHEMAS, VALUE_NIL, NULL), .since = DRAFT_7, .needs = "if" },
    { "else", APPLIES(SHAPE_SCHEMAS, VALUE_NIL, NULL), .since = DRAFT_7, .needs = "if" },

    { "unevaluatedProperties", VOCABULARY_UNEVALUATED, SHAPE_SCHEMAS, VALUE_MAP, schema_apply_unevaluated,
      .since = DRAFT_2019 },
    { "unevaluatedItems", VOCABULARY_UNEVALUATED, SHAPE_SCHEMAS, VALUE_LIST, schema_apply_unevaluated,
      .since = DRAFT_2019 },

    /* In no vocabulary, and so never in force: they only hold schemas for others to refer to. */
    { "definitions", .shape = SHAPE_SCHEMA_MAP },
    { "$defs", .shape = SHAPE_SCHEMA_MAP, .since = DRAFT_2019 },
    { "contentSchema", .shape = SHAPE_SCHEMAS, .since = DRAFT_2019 },
    { 0 },
};
