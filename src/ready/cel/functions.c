#include "ready/cel/functions.h"

#include "base/utf8.h"
#include "gocompat/regex.h"
#include "value/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

/* Steps are about the work of one node of an expression. */
#define STEPS_PER_PATTERN 1000

int cel_spend(struct cel_run *run, size_t steps, struct error **error)
{
    run->budget -= MIN(steps, run->budget);
    return run->budget > 0 ? 0 : error_set(error, "the expression takes too much work");
}

static const struct value_field optional_fields[] = { { "value" }, { "hasValue" }, { 0 } };
static const struct value_type optional_type = { .name = "optional", .kind = "struct", .fields = optional_fields };

struct value cel_optional(struct arena *arena, const struct value *value)
{
    struct value optional = value_struct_new(arena, &optional_type, NULL);
    if (value) {
        optional.structure->fields[0] = *value;
        optional.structure->fields[1] = value_bool(true);
    }
    return optional;
}

const struct value *cel_optional_value(struct value optional)
{
    return optional.structure->fields[1].kind == VALUE_BOOL ? optional.structure->fields : NULL;
}

const char *cel_type_name(struct value value)
{
    static const char *const names[] = {
        [VALUE_NIL] = "null",       [VALUE_BOOL] = "a bool",     [VALUE_INT] = "an int",
        [VALUE_FLOAT] = "a double", [VALUE_STRING] = "a string", [VALUE_BYTES] = "bytes",
        [VALUE_LIST] = "a list",    [VALUE_MAP] = "a map",       [VALUE_STRUCT] = "an optional",
    };
    return names[value.kind];
}

static bool is_of(struct value value, unsigned types)
{
    return types & 1U << value.kind;
}

static int wrong_types(const struct cel_call *call, struct error **error)
{
    const char *name = call->function->name, *first = cel_type_name(call->arguments[0]);
    if (!call->function->parameters[1])
        return error_set(error, "%s does not work on %s", name, first);
    return error_set(error, "%s does not work on %s and %s", name, first, cel_type_name(call->arguments[1]));
}

static int give(struct value *out, struct value value)
{
    *out = value;
    return 0;
}

static double to_double(struct value number)
{
    return number.kind == VALUE_INT ? (double)number.integer : number.real;
}

static bool both_are(const struct cel_call *call, enum value_kind kind)
{
    return call->arguments[0].kind == kind && call->arguments[1].kind == kind;
}

/* It gives up when the budget is spent. */
static bool equal(struct cel_run *run, struct value a, struct value b)
{
    size_t steps = 0;
    bool same = run->budget > 0 && value_equal_as_json(a, b, &steps);
    return cel_spend(run, steps, NULL) == 0 && same;
}

static int test_equality(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    bool same = equal(call->run, call->arguments[0], call->arguments[1]);
    return give(out, value_bool(call->function->name[0] == '!' ? !same : same));
}

static int test_order(struct value *out, const struct cel_call *call, struct error **error)
{
    struct value a = call->arguments[0], b = call->arguments[1];
    double difference;
    if (both_are(call, VALUE_INT))
        difference = (a.integer > b.integer) - (a.integer < b.integer);
    else if (is_of(a, CEL_NUMBER) && is_of(b, CEL_NUMBER))
        difference = to_double(a) == to_double(b) ? 0 : to_double(a) - to_double(b);
    else if (both_are(call, VALUE_STRING))
        difference = text_compare(value_text(a), value_text(b));
    else
        return wrong_types(call, error);

    const char *name = call->function->name;
    return give(out, value_bool(difference == 0 ? name[1] == '=' : name[0] == '<' ? difference < 0 : difference > 0));
}

static int test_membership(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    struct value item = call->arguments[0], collection = call->arguments[1];
    if (collection.kind == VALUE_MAP)
        return give(out, value_bool(item.kind == VALUE_STRING && map_find(collection.map, value_text(item))));

    bool found = false;
    for (size_t i = 0; !found && i < collection.list->count; i++)
        found = equal(call->run, item, collection.list->items[i]);
    return give(out, value_bool(found));
}

static int logical_not(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    return give(out, value_bool(!call->arguments[0].boolean));
}

static int integer_arithmetic(struct value *out, char operation, int64_t a, int64_t b, struct error **error)
{
    int64_t result = 0;
    bool overflows;
    if (operation == '+') {
        overflows = __builtin_add_overflow(a, b, &result);
    } else if (operation == '-') {
        overflows = __builtin_sub_overflow(a, b, &result);
    } else if (operation == '*') {
        overflows = __builtin_mul_overflow(a, b, &result);
    } else if (b == 0) {
        return error_set(error, "division by zero");
    } else {
        overflows = a == INT64_MIN && b == -1;
        if (!overflows)
            result = operation == '/' ? a / b : a % b;
    }
    return overflows ? error_set(error, "integer overflow") : give(out, value_int64(result));
}

static int arithmetic(struct value *out, const struct cel_call *call, struct error **error)
{
    char operation = call->function->name[0];
    if (both_are(call, VALUE_INT))
        return integer_arithmetic(out, operation, call->arguments[0].integer, call->arguments[1].integer, error);
    if (!is_of(call->arguments[0], CEL_NUMBER) || !is_of(call->arguments[1], CEL_NUMBER) || operation == '%')
        return wrong_types(call, error);

    double a = to_double(call->arguments[0]), b = to_double(call->arguments[1]);
    return give(out, value_float(operation == '+'   ? a + b
                                 : operation == '-' ? a - b
                                 : operation == '*' ? a * b
                                                    : a / b));
}

static int negate(struct value *out, const struct cel_call *call, struct error **error)
{
    struct value number = call->arguments[0];
    return number.kind == VALUE_INT ? integer_arithmetic(out, '-', 0, number.integer, error)
                                    : give(out, value_float(-number.real));
}

static int join_lists(struct value *out, const struct cel_call *call, struct error **error)
{
    const struct list *a = call->arguments[0].list, *b = call->arguments[1].list;
    if (cel_spend(call->run, a->count + b->count, error) < 0)
        return -1;
    struct list *joined = list_new(call->run->arena, a->count + b->count);
    for (size_t i = 0; i < a->count + b->count; i++)
        list_push(call->run->arena, joined, i < a->count ? a->items[i] : b->items[i - a->count]);
    return give(out, value_list(joined));
}

static int add(struct value *out, const struct cel_call *call, struct error **error)
{
    if (both_are(call, VALUE_LIST))
        return join_lists(out, call, error);
    if (!both_are(call, VALUE_STRING))
        return arithmetic(out, call, error);

    cleanup_buffer struct buffer joined = { 0 };
    buffer_add(&joined, value_text(call->arguments[0]));
    buffer_add(&joined, value_text(call->arguments[1]));
    return give(out, value_string(buffer_finish(&joined, call->run->arena)));
}

static int size(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    struct value value = call->arguments[0];
    if (value.kind == VALUE_STRING)
        return give(out, value_int64((int64_t)utf8_count(value_text(value))));
    return give(out, value_int64((int64_t)(value.kind == VALUE_LIST ? value.list->count : value.map->count)));
}

static int sum(struct value *out, const struct cel_call *call, struct error **error)
{
    if (call->arguments[0].kind != VALUE_LIST)
        return wrong_types(call, error);
    const struct list *list = call->arguments[0].list;
    struct cel_call addition = { call->run, cel_function_find(TEXT("+"), 2) };
    *out = value_int64(0);
    for (size_t i = 0; i < list->count; i++) {
        addition.arguments[0] = *out;
        addition.arguments[1] = list->items[i];
        if (cel_spend(call->run, 1, error) < 0 || arithmetic(out, &addition, error) < 0)
            return -1;
    }
    return 0;
}

static struct text text_argument(const struct cel_call *call, size_t index)
{
    return value_text(call->arguments[index]);
}

static int contains(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    return give(out, value_bool(text_find(text_argument(call, 0), text_argument(call, 1)) != TEXT_NOT_FOUND));
}

static int starts_with(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    return give(out, value_bool(text_has_prefix(text_argument(call, 0), text_argument(call, 1))));
}

static int ends_with(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    return give(out, value_bool(text_has_suffix(text_argument(call, 0), text_argument(call, 1))));
}

static int matches(struct value *out, const struct cel_call *call, struct error **error)
{
    cleanup_arena struct arena *arena = arena_new();
    struct regex *regex = NULL;
    *out = value_bool(false);
    if (cel_spend(call->run, STEPS_PER_PATTERN, error) < 0 ||
        regex_compile(&regex, arena, text_argument(call, 1), error) < 0)
        return -1;
    return regex_matches(&out->boolean, regex, text_argument(call, 0), error);
}

static struct value change_case(const struct cel_call *call, int (*change)(int))
{
    struct text text = text_argument(call, 0);
    char *copy = arena_string(call->run->arena, text);
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)copy[i] < 0x80)
            copy[i] = (char)change(copy[i]);
    return value_string((struct text){ copy, text.length });
}

static int lower_ascii(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    return give(out, change_case(call, tolower));
}

static int upper_ascii(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    return give(out, change_case(call, toupper));
}

static int trim(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    return give(out, value_string(text_trim(text_argument(call, 0))));
}

static int convert_to_int(struct value *out, const struct cel_call *call, struct error **error)
{
    struct value value = call->arguments[0];
    int64_t parsed = 0;
    if (value.kind == VALUE_INT)
        return give(out, value);
    if (value.kind == VALUE_FLOAT && fabs(value.real) < 0x1p63)
        return give(out, value_int64((int64_t)value.real));
    if (text_to_integer(&parsed, value_text(value)))
        return give(out, value_int64(parsed));
    return error_set(error, "int was given %s that is no 64-bit integer", cel_type_name(value));
}

static int convert_to_double(struct value *out, const struct cel_call *call, struct error **error)
{
    struct value value = call->arguments[0];
    double parsed = 0;
    if (is_of(value, CEL_NUMBER))
        return give(out, value_float(to_double(value)));
    if (number_parse_float(&parsed, value_text(value)) != NUMBER_OK)
        return error_set(error, "double was given a string that is no number");
    return give(out, value_float(parsed));
}

static int convert_to_string(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    struct value value = call->arguments[0];
    cleanup_buffer struct buffer text = { 0 };
    if (value.kind == VALUE_INT)
        buffer_printf(&text, "%" PRId64, value.integer);
    else if (value.kind == VALUE_FLOAT)
        number_format_float(&text, value.real, 'g', -1);
    else if (value.kind == VALUE_BOOL)
        buffer_add_string(&text, value.boolean ? "true" : "false");
    else
        return give(out, value);
    return give(out, value_string(buffer_finish(&text, call->run->arena)));
}

static int identity(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    return give(out, call->arguments[0]);
}

static int optional_of(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    return give(out, cel_optional(call->run->arena, call->function->parameters[0] ? &call->arguments[0] : NULL));
}

static int optional_has_value(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    return give(out, value_bool(cel_optional_value(call->arguments[0]) != NULL));
}

static int optional_value(struct value *out, const struct cel_call *call, struct error **error)
{
    const struct value *value = cel_optional_value(call->arguments[0]);
    return value ? give(out, *value) : error_set_code(error, ERROR_NOT_FOUND, "an optional field has no value");
}

static int optional_or_value(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    const struct value *value = cel_optional_value(call->arguments[0]);
    return give(out, value ? *value : call->arguments[1]);
}

static int optional_or(struct value *out, const struct cel_call *call, struct error **error UNUSED)
{
    return give(out, call->arguments[cel_optional_value(call->arguments[0]) ? 0 : 1]);
}

static const struct cel_function functions[] = {
    { "==", test_equality, CEL_BOOL, { CEL_ANY, CEL_ANY } },
    { "!=", test_equality, CEL_BOOL, { CEL_ANY, CEL_ANY } },
    { "<", test_order, CEL_BOOL, { CEL_ANY, CEL_ANY } },
    { "<=", test_order, CEL_BOOL, { CEL_ANY, CEL_ANY } },
    { ">", test_order, CEL_BOOL, { CEL_ANY, CEL_ANY } },
    { ">=", test_order, CEL_BOOL, { CEL_ANY, CEL_ANY } },
    { "in", test_membership, CEL_BOOL, { CEL_ANY, CEL_COLLECTION } },
    { "!", logical_not, CEL_BOOL, { CEL_BOOL } },
    { "+", add, CEL_NUMBER | CEL_STRING | CEL_COLLECTION, { CEL_ANY, CEL_ANY } },
    { "-", arithmetic, CEL_NUMBER, { CEL_NUMBER, CEL_NUMBER } },
    { "*", arithmetic, CEL_NUMBER, { CEL_NUMBER, CEL_NUMBER } },
    { "/", arithmetic, CEL_NUMBER, { CEL_NUMBER, CEL_NUMBER } },
    { "%", arithmetic, CEL_NUMBER, { CEL_NUMBER, CEL_NUMBER } },
    { "-", negate, CEL_NUMBER, { CEL_NUMBER } },
    { "size", size, CEL_NUMBER, { CEL_STRING | CEL_COLLECTION } },
    { "sum", sum, CEL_NUMBER, { CEL_COLLECTION } },
    { "contains", contains, CEL_BOOL, { CEL_STRING, CEL_STRING } },
    { "startsWith", starts_with, CEL_BOOL, { CEL_STRING, CEL_STRING } },
    { "endsWith", ends_with, CEL_BOOL, { CEL_STRING, CEL_STRING } },
    { "matches", matches, CEL_BOOL, { CEL_STRING, CEL_STRING } },
    { "lowerAscii", lower_ascii, CEL_STRING, { CEL_STRING } },
    { "upperAscii", upper_ascii, CEL_STRING, { CEL_STRING } },
    { "trim", trim, CEL_STRING, { CEL_STRING } },
    { "int", convert_to_int, CEL_NUMBER, { CEL_NUMBER | CEL_STRING } },
    { "double", convert_to_double, CEL_NUMBER, { CEL_NUMBER | CEL_STRING } },
    { "string", convert_to_string, CEL_STRING, { CEL_BOOL | CEL_NUMBER | CEL_STRING } },
    { "dyn", identity, CEL_ANY, { CEL_ANY } },
    { "optional.of", optional_of, CEL_OPTIONAL, { CEL_ANY } },
    { "optional.none", optional_of, CEL_OPTIONAL },
    { "hasValue", optional_has_value, CEL_BOOL, { CEL_OPTIONAL } },
    { "value", optional_value, CEL_ANY, { CEL_OPTIONAL } },
    { "orValue", optional_or_value, CEL_ANY, { CEL_OPTIONAL, CEL_ANY } },
    { "or", optional_or, CEL_OPTIONAL, { CEL_OPTIONAL, CEL_OPTIONAL } },
};

static size_t count_parameters(const struct cel_function *function)
{
    size_t count = 0;
    while (count < CEL_MAX_ARGUMENTS && function->parameters[count])
        count++;
    return count;
}

const struct cel_function *cel_function_find(struct text name, size_t count)
{
    for (size_t i = 0; i < ARRAY_LENGTH(functions); i++)
        if (text_is(name, functions[i].name) && (count == CEL_ANY_COUNT || count == count_parameters(&functions[i])))
            return &functions[i];
    return NULL;
}

int cel_function_call(struct value *out, const struct cel_call *call, struct error **error)
{
    for (size_t i = 0; i < count_parameters(call->function); i++) {
        if (!is_of(call->arguments[i], call->function->parameters[i]))
            return wrong_types(call, error);
        if (cel_spend(call->run, text_argument(call, i).length / VALUE_BYTES_PER_STEP, error) < 0)
            return -1;
    }
    if (call->function->body(out, call, error) < 0)
        return -1;
    /* A comparison that ran out of budget has given a wrong answer. */
    return cel_spend(call->run, 0, error);
}
