#include "chart/schema/visit.h"

#define CORE(shape, check) VOCABULARY_CORE, SHAPE_##shape, VALUE_NIL, check
#define ASSERTS(shape, subject, check) VOCABULARY_VALIDATION, SHAPE_##shape, subject, check
#define APPLIES(shape, subject, check) VOCABULARY_APPLICATOR, SHAPE_##shape, subject, check
#define INERT(vocabulary, shape) VOCABULARY_##vocabulary, SHAPE_##shape

#define SINCE(draft) .drafts.since = DRAFT_##draft
#define BEFORE(draft) .drafts.dropped = DRAFT_##draft

const struct schema_keyword schema_keywords[] = {
    { "type", ASSERTS(TYPES, VALUE_NIL, schema_assert_type), .decisive = true },
    { "const", ASSERTS(ANY, VALUE_NIL, schema_assert_const), SINCE(6), .decisive = true },
    { "enum", ASSERTS(CHOICES, VALUE_NIL, schema_assert_enum), .decisive = true },
    { "format", VOCABULARY_FORMAT, SHAPE_STRING, VALUE_STRING, schema_assert_format, .decisive = true },
    { "$ref", CORE(REFERENCE, schema_apply_reference) },

    { "minProperties", ASSERTS(LEAST_COUNT, VALUE_MAP, schema_assert_size) },
    { "maxProperties", ASSERTS(COUNT, VALUE_MAP, schema_assert_size) },
    { "required", ASSERTS(NAMES, VALUE_MAP, schema_assert_required) },
    { "dependencies", APPLIES(DEPENDENCIES, VALUE_MAP, schema_apply_dependencies), .retired = DRAFT_2019 },
    { "properties", APPLIES(SCHEMA_MAP, VALUE_MAP, schema_apply_properties) },
    { "patternProperties", APPLIES(PATTERN_MAP, VALUE_MAP, schema_apply_pattern_properties) },
    { "additionalProperties", APPLIES(SCHEMA_OR_BOOLEAN, VALUE_MAP, schema_apply_additional_properties) },
    { "propertyNames", APPLIES(SCHEMA, VALUE_MAP, schema_apply_property_names), SINCE(6) },
    { "dependentSchemas", APPLIES(SCHEMA_MAP, VALUE_MAP, schema_apply_dependencies), SINCE(2019) },
    { "dependentRequired", ASSERTS(NAMES_MAP, VALUE_MAP, schema_apply_dependencies), SINCE(2019) },

    { "minItems", ASSERTS(LEAST_COUNT, VALUE_LIST, schema_assert_size) },
    { "maxItems", ASSERTS(COUNT, VALUE_LIST, schema_assert_size) },
    { "uniqueItems", ASSERTS(BOOLEAN, VALUE_LIST, schema_assert_unique) },
    { "prefixItems", APPLIES(SCHEMA_LIST, VALUE_LIST, schema_apply_items), SINCE(2020) },
    { "items", APPLIES(SCHEMA_OR_LIST, VALUE_LIST, schema_apply_items) },
    { "additionalItems", APPLIES(SCHEMA_OR_BOOLEAN, VALUE_LIST, schema_apply_additional_items), BEFORE(2020),
      .needs = "items" },
    { "contains", APPLIES(SCHEMA, VALUE_LIST, schema_apply_contains), SINCE(6) },
    { "minContains", INERT(VALIDATION, COUNT), SINCE(2019), .needs = "contains" },
    { "maxContains", INERT(VALIDATION, COUNT), SINCE(2019), .needs = "contains" },

    { "minLength", ASSERTS(LEAST_COUNT, VALUE_STRING, schema_assert_size) },
    { "maxLength", ASSERTS(COUNT, VALUE_STRING, schema_assert_size) },
    { "pattern", ASSERTS(PATTERN, VALUE_STRING, schema_assert_pattern) },

    { "minimum", ASSERTS(NUMBER, VALUE_FLOAT, schema_assert_bound) },
    { "maximum", ASSERTS(NUMBER, VALUE_FLOAT, schema_assert_bound) },
    { "exclusiveMinimum", INERT(VALIDATION, BOOLEAN), BEFORE(6), .needs = "minimum" },
    { "exclusiveMaximum", INERT(VALIDATION, BOOLEAN), BEFORE(6), .needs = "maximum" },
    { "exclusiveMinimum", ASSERTS(NUMBER, VALUE_FLOAT, schema_assert_bound), SINCE(6) },
    { "exclusiveMaximum", ASSERTS(NUMBER, VALUE_FLOAT, schema_assert_bound), SINCE(6) },
    { "multipleOf", ASSERTS(POSITIVE, VALUE_FLOAT, schema_assert_multiple) },

    { "$recursiveRef", CORE(REFERENCE, schema_apply_recursive_reference), SINCE(2019), .retired = DRAFT_2020 },
    { "$dynamicRef", CORE(REFERENCE, schema_apply_dynamic_reference), SINCE(2020) },
    { "not", APPLIES(SCHEMA, VALUE_NIL, schema_apply_not) },
    { "allOf", APPLIES(SCHEMA_LIST, VALUE_NIL, schema_apply_all) },
    { "anyOf", APPLIES(SCHEMA_LIST, VALUE_NIL, schema_apply_any) },
    { "oneOf", APPLIES(SCHEMA_LIST, VALUE_NIL, schema_apply_one) },
    { "if", APPLIES(SCHEMA, VALUE_NIL, schema_apply_condition), SINCE(7) },
    { "then", INERT(APPLICATOR, SCHEMA), SINCE(7), .needs = "if" },
    { "else", INERT(APPLICATOR, SCHEMA), SINCE(7), .needs = "if" },

    { "unevaluatedProperties", VOCABULARY_UNEVALUATED, SHAPE_SCHEMA, VALUE_MAP, schema_apply_unevaluated, SINCE(2019) },
    { "unevaluatedItems", VOCABULARY_UNEVALUATED, SHAPE_SCHEMA, VALUE_LIST, schema_apply_unevaluated, SINCE(2019) },

    /* The rest say nothing of values: they name a schema, hold others, or are notes. */
    { "$schema", INERT(CORE, URI) },
    { "$vocabulary", INERT(CORE, VOCABULARIES), SINCE(2019) },
    { "id", INERT(CORE, STRING), BEFORE(6) },
    { "$id", INERT(CORE, BASE_URI), SINCE(6) },
    { "$anchor", INERT(CORE, ANCHOR), SINCE(2019) },
    { "$dynamicAnchor", INERT(CORE, ANCHOR), SINCE(2020) },
    { "$recursiveAnchor", INERT(CORE, BOOLEAN), SINCE(2019), BEFORE(2020) },
    { "$recursiveAnchor", INERT(CORE, ANCHOR), SINCE(2020), .retired = DRAFT_2020 },
    { "definitions", INERT(CORE, SCHEMA_MAP), .retired = DRAFT_2019 },
    { "$defs", INERT(CORE, SCHEMA_MAP), SINCE(2019) },
    { "$comment", INERT(CORE, STRING), SINCE(7) },
    { "title", INERT(META_DATA, STRING) },
    { "description", INERT(META_DATA, STRING) },
    { "default", INERT(META_DATA, ANY) },
    { "examples", INERT(META_DATA, LIST), SINCE(7) }, /* draft 6 has it too, but Helm lets it be anything there */
    { "readOnly", INERT(META_DATA, BOOLEAN), SINCE(7) },
    { "writeOnly", INERT(META_DATA, BOOLEAN), SINCE(7) },
    { "deprecated", INERT(META_DATA, BOOLEAN), SINCE(2019) },
    { "contentEncoding", INERT(CONTENT, STRING), SINCE(7) },
    { "contentMediaType", INERT(CONTENT, STRING), SINCE(7) },
    { "contentSchema", INERT(CONTENT, SCHEMA), SINCE(2019) },
    { 0 },
};
