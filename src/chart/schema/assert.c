#include "chart/schema/visit.h"

#include "base/utf8.h"
#include "chart/schema/format.h"
#include "value/json.h"
#include "value/number.h"

#include <math.h>

static bool is_number(struct value value)
{
    return value.kind == VALUE_INT || value.kind == VALUE_FLOAT;
}

static double to_real(struct value number)
{
    return number.kind == VALUE_INT ? (double)number.integer : number.real;
}

static int compare_numbers(struct value a, struct value b)
{
    if (a.kind == VALUE_INT && b.kind == VALUE_INT)
        return (a.integer > b.integer) - (a.integer < b.integer);
    return (to_real(a) > to_real(b)) - (to_real(a) < to_real(b));
}

static void add_superscript(struct buffer *out, struct text exponent)
{
    static const char *const digits[] = { "⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹" };
    for (size_t i = 0; i < exponent.length; i++)
        if (exponent.data[i] != '+')
            buffer_add_string(out, exponent.data[i] == '-' ? "⁻" : digits[exponent.data[i] - '0']);
}

/* Helm prints numbers for an English reader: 65,535 and 1×10⁰⁶. Counts keep all their digits. */
static const char *show_number(const struct schema_visit *visit, double number, bool is_count)
{
    cleanup_buffer struct buffer plain = { 0 }, out = { 0 };
    number_format_float(&plain, fabs(number), is_count ? 'f' : 'g', -1);
    struct text exponent = buffer_text(&plain), mantissa;
    text_split(&mantissa, &exponent, 'e');
    size_t whole_digits = MIN(text_find(mantissa, TEXT(".")), mantissa.length);
    buffer_add_string(&out, number < 0 ? "-" : "");
    for (size_t i = 0; i < mantissa.length; i++) {
        if (i > 0 && i < whole_digits && (whole_digits - i) % 3 == 0)
            buffer_add_byte(&out, ',');
        buffer_add_byte(&out, mantissa.data[i]);
    }
    if (exponent.length) {
        buffer_add(&out, TEXT("×10"));
        add_superscript(&out, exponent);
    }
    return buffer_finish(&out, visit->run->arena).data;
}

static void fail_number(struct schema_visit *visit, const char *keyword, double got, struct value wanted, bool is_count)
{
    schema_fail(visit, "%s: got %s, want %s", keyword, show_number(visit, got, is_count),
                show_number(visit, to_real(wanted), is_count));
}

/* The values, joined by commas. NULL if one of them is a list or a map, which Helm does not show. */
static const char *show_values(const struct schema_visit *visit, const struct value *values, size_t count)
{
    cleanup_buffer struct buffer out = { 0 };
    for (size_t i = 0; i < count; i++) {
        if (values[i].kind == VALUE_LIST || values[i].kind == VALUE_MAP)
            return NULL;
        buffer_add_string(&out, i ? ", " : "");
        if (values[i].kind == VALUE_STRING)
            buffer_add_string(&out, schema_quote(visit, value_text(values[i])));
        else if (values[i].kind == VALUE_NIL)
            buffer_add(&out, TEXT("<nil>"));
        else
            json_write(&out, values[i], 0, NULL);
    }
    return buffer_finish(&out, visit->run->arena).data;
}

static const char *type_name(struct value value)
{
    return value.kind == VALUE_BOOL ? "boolean" : json_kind_name(value);
}

static bool names_type(struct value argument, const char *type)
{
    for (size_t i = 0; argument.kind == VALUE_LIST && i < argument.list->count; i++)
        if (text_is(value_text(argument.list->items[i]), type))
            return true;
    return text_is(value_text(argument), type);
}

void schema_assert_type(struct schema_visit *visit, const struct schema_rule *rule)
{
    static const char *const types[] = { "null", "boolean", "number", "integer", "string", "array", "object" };
    struct value value = visit->value;
    bool is_integer = is_number(value) && to_real(value) == floor(to_real(value));
    if (names_type(rule->argument, type_name(value)) || (is_integer && names_type(rule->argument, "integer")))
        return;
    struct strings wanted = { 0 };
    for (size_t i = 0; i < ARRAY_LENGTH(types); i++)
        if (names_type(rule->argument, types[i]))
            vector_push(visit->run->arena, &wanted, types[i]);
    schema_fail(visit, "got %s, want %s", type_name(value), strings_join(visit->run->arena, &wanted, " or "));
}

static void assert_among(struct schema_visit *visit, const char *keyword, const struct value *choices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (value_equal_as_json(choices[i], visit->value, NULL))
            return;
    const char *shown = show_values(visit, choices, count);
    if (shown)
        schema_fail(visit, "value must be %s%s", count == 1 ? "" : "one of ", shown);
    else
        schema_fail(visit, "'%s' failed", keyword);
}

void schema_assert_const(struct schema_visit *visit, const struct schema_rule *rule)
{
    assert_among(visit, "const", &rule->argument, 1);
}

void schema_assert_enum(struct schema_visit *visit, const struct schema_rule *rule)
{
    if (rule->argument.kind == VALUE_LIST)
        assert_among(visit, "enum", rule->argument.list->items, rule->argument.list->count);
}

void schema_assert_format(struct schema_visit *visit, const struct schema_rule *rule)
{
    if (!visit->run->assert_formats && !(visit->schema->resource->dialect.vocabularies & VOCABULARY_FORMAT))
        return;
    struct text format = value_text(rule->argument), text = value_text(visit->value);
    const char *fault = schema_format_fault(visit->run->arena, format, text);
    if (fault)
        schema_fail(visit, "%s is not valid %.*s: %s", schema_quote(visit, text), TEXT_ARG(format), fault);
}

static bool is_lower_limit(const struct schema_rule *rule)
{
    return strncmp(rule->keyword->name, "min", 3) == 0 || string_equal(rule->keyword->name, "exclusiveMinimum");
}

void schema_assert_size(struct schema_visit *visit, const struct schema_rule *rule)
{
    struct value value = visit->value;
    size_t size = value.kind == VALUE_MAP    ? value.map->count
                  : value.kind == VALUE_LIST ? value.list->count
                                             : utf8_count(value_text(value));
    if (is_number(rule->argument) &&
        compare_numbers(value_int((int64_t)size), rule->argument) == (is_lower_limit(rule) ? -1 : 1))
        fail_number(visit, rule->keyword->name, (double)size, rule->argument, true);
}

void schema_assert_bound(struct schema_visit *visit, const struct schema_rule *rule)
{
    if (!is_number(rule->argument))
        return;
    /* In draft 4, exclusiveMinimum is a flag on minimum. */
    const char *exclusive_name = is_lower_limit(rule) ? "exclusiveMinimum" : "exclusiveMaximum";
    bool exclusive = string_equal(rule->keyword->name, exclusive_name) ||
                     value_equal(map_get(visit->schema->source.map, exclusive_name), value_bool(true));
    int order = compare_numbers(visit->value, rule->argument);
    if (order == (is_lower_limit(rule) ? -1 : 1) || (order == 0 && exclusive))
        fail_number(visit, exclusive ? exclusive_name : rule->keyword->name, to_real(visit->value), rule->argument,
                    false);
}

static struct number_decimal to_decimal(struct value number)
{
    struct number_decimal decimal = { 0 };
    if (number.kind == VALUE_FLOAT)
        decimal = number_to_decimal(number.real);
    else
        decimal.digits = number.integer < 0 ? -(uint64_t)number.integer : (uint64_t)number.integer;
    for (; decimal.digits && decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    return decimal;
}

/* Exact for the numbers as they were written, so that 0.3 is a multiple of 0.1. */
static bool is_multiple(struct number_decimal number, struct number_decimal unit)
{
    if (!number.digits || !unit.digits)
        return true;
    /* Each spare power of ten in the number cancels a 2 and a 5 of the unit. */
    for (int spare = number.exponent - unit.exponent; spare > 0; spare--) {
        unit.digits /= unit.digits % 2 ? 1 : 2;
        unit.digits /= unit.digits % 5 ? 1 : 5;
    }
    return number.exponent >= unit.exponent && number.digits % unit.digits == 0;
}

void schema_assert_multiple(struct schema_visit *visit, const struct schema_rule *rule)
{
    if (is_number(rule->argument) && !is_multiple(to_decimal(visit->value), to_decimal(rule->argument)))
        fail_number(visit, "multipleOf", to_real(visit->value), rule->argument, false);
}

void schema_assert_pattern(struct schema_visit *visit, const struct schema_rule *rule)
{
    struct text text = value_text(visit->value);
    if (!schema_matches(visit, rule->patterns[0], text))
        schema_fail(visit, "%s does not match pattern %s", schema_quote(visit, text),
                    schema_quote(visit, value_text(rule->argument)));
}

/* Equal items are written alike in JSON, which finds them without comparing every pair. */
void schema_assert_unique(struct schema_visit *visit, const struct schema_rule *rule)
{
    const struct list *list = visit->value.list;
    if (!value_equal(rule->argument, value_bool(true)) || list->count < 2)
        return;
    cleanup_arena struct arena *scratch = arena_new();
    struct table seen = { 0 };
    for (size_t i = 0; i < list->count && !visit->run->error; i++) {
        cleanup_buffer struct buffer json = { 0 };
        json_write(&json, list->items[i], 0, &visit->run->error);
        const struct value *earlier = table_get(&seen, buffer_text(&json));
        if (earlier) {
            schema_fail(visit, "items at %td and %zu are equal", earlier - list->items, i);
            return;
        }
        table_set(scratch, &seen, buffer_finish(&json, scratch), &list->items[i]);
    }
}

/* Those of `names` that the object lacks. */
static struct list missing_keys(const struct schema_visit *visit, struct value names)
{
    struct list missing = { 0 };
    for (size_t i = 0; names.kind == VALUE_LIST && i < names.list->count; i++) {
        struct text name = value_text(names.list->items[i]);
        if (!map_find(visit->value.map, name))
            list_push(visit->run->arena, &missing, value_string(name));
    }
    return missing;
}

void schema_assert_required(struct schema_visit *visit, const struct schema_rule *rule)
{
    struct list missing = missing_keys(visit, rule->argument);
    if (missing.count)
        schema_fail(visit, "missing %s %s", missing.count == 1 ? "property" : "properties",
                    show_values(visit, missing.items, missing.count));
}

void schema_assert_dependency(struct schema_visit *visit, const struct map_entry *dependency)
{
    struct list missing = missing_keys(visit, dependency->value);
    if (missing.count)
        schema_fail(visit, "properties %s required, if %s exists", show_values(visit, missing.items, missing.count),
                    schema_quote(visit, dependency->key));
}
