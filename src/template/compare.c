/* Go's comparison builtins. Numbers compare only within their class: an int and a float64 are an error. */
#include "template/format.h"
#include "template/interpreter.h"
#include "template/literal.h"

enum relation { RELATION_EQ, RELATION_NE, RELATION_LT, RELATION_LE, RELATION_GT, RELATION_GE };

enum value_class { CLASS_OTHER, CLASS_BOOL, CLASS_COMPLEX, CLASS_INTEGER, CLASS_FLOAT, CLASS_STRING };

static enum value_class class_of(struct value value)
{
    switch (value_underlying(value).kind) {
    case VALUE_BOOL:
        return CLASS_BOOL;
    case VALUE_INT:
        return CLASS_INTEGER;
    case VALUE_FLOAT:
        return CLASS_FLOAT;
    case VALUE_STRING:
        return CLASS_STRING;
    default:
        return value_is_complex(value) ? CLASS_COMPLEX : CLASS_OTHER;
    }
}

static int refuse_mixture(struct value a, struct value b, struct error **error)
{
    return error_set(error, "incompatible types for comparison: %s and %s", value_type_name(a), value_type_name(b));
}

static int refuse_with_values(struct text format, struct value a, struct value b, struct error **error)
{
    cleanup_buffer struct buffer message = { 0 };
    if (format_printf(&message, format, (struct value[]){ a, b }, 2, error) < 0)
        return -1;
    return error_set(error, "%s", buffer_string(&message));
}

static int compare_integers(struct value a, struct value b)
{
    bool a_is_negative = a.int_type != GO_UINT64 && a.integer < 0;
    bool b_is_negative = b.int_type != GO_UINT64 && b.integer < 0;
    if (a_is_negative != b_is_negative)
        return b_is_negative - a_is_negative;
    return ((uint64_t)a.integer > (uint64_t)b.integer) - ((uint64_t)a.integer < (uint64_t)b.integer);
}

static bool is_nil(struct value value)
{
    return value.kind == VALUE_NIL || (value.kind == VALUE_LIST && value.list->is_nil) ||
           (value.kind == VALUE_MAP && value.map->is_nil);
}

/* Lists, maps, structs and nil. */
static int others_equal(bool *out, struct value a, struct value b, struct error **error)
{
    if (a.kind != VALUE_NIL && b.kind != VALUE_NIL && !string_equal(value_kind_name(a), value_kind_name(b)))
        return refuse_with_values(TEXT("non-comparable types %[1]s: %[1]T, %[2]T: %[2]v"), a, b, error);
    if (is_nil(a) || is_nil(b))
        *out = is_nil(a) == is_nil(b);
    else if (b.kind != VALUE_STRUCT)
        return refuse_with_values(TEXT("non-comparable type %[2]s: %[2]T"), a, b, error);
    else
        *out = type_is_pointer(b.structure->type) ? a.structure == b.structure : value_equal(a, b);
    return 0;
}

static int equal(bool *out, struct value a, struct value b, struct error **error)
{
    enum value_class class = class_of(a);
    *out = false;
    if (class != class_of(b))
        return a.kind == VALUE_NIL || b.kind == VALUE_NIL ? 0 : refuse_mixture(a, b, error);
    if (class == CLASS_OTHER)
        return others_equal(out, a, b, error);
    a = value_underlying(a);
    b = value_underlying(b);
    *out = class == CLASS_INTEGER ? compare_integers(a, b) == 0 : value_equal(a, b);
    return 0;
}

static int less(bool *out, struct value a, struct value b, struct error **error)
{
    enum value_class class = class_of(a), other = class_of(b);
    if (class != other && class != CLASS_OTHER && other != CLASS_OTHER)
        return refuse_mixture(a, b, error);
    if (class != other || class < CLASS_INTEGER)
        return error_set(error, "invalid type for comparison");
    a = value_underlying(a);
    b = value_underlying(b);
    if (class == CLASS_FLOAT)
        *out = a.real < b.real;
    else
        *out = (class == CLASS_INTEGER ? compare_integers(a, b) : text_compare(value_text(a), value_text(b))) < 0;
    return 0;
}

static int compare_equality(struct value *result, const struct template_call *call, struct error **error)
{
    if (call->count < 2)
        return error_set(error, "missing argument for comparison");
    bool found = false;
    for (size_t i = 1; i < call->count && !found; i++) {
        if (equal(&found, call->arguments[0], call->arguments[i], error) < 0)
            return -1;
    }
    *result = value_bool(found == (call->function->variant == RELATION_EQ));
    return 0;
}

/* `gt` and `ge` are the opposites of `le` and `lt`, and so true of NaN. */
static int compare_order(struct value *result, const struct template_call *call, struct error **error)
{
    enum relation relation = call->function->variant;
    struct value a = call->arguments[0], b = call->arguments[1];
    bool holds;
    if (less(&holds, a, b, error) < 0)
        return -1;
    if (!holds && (relation == RELATION_LE || relation == RELATION_GT) && equal(&holds, a, b, error) < 0)
        return -1;
    *result = value_bool(holds == (relation == RELATION_LT || relation == RELATION_LE));
    return 0;
}

const struct template_function comparison_functions[] = {
    { "eq", compare_equality, { ARG_ANY, ARG_ANY | ARG_REST }, RELATION_EQ },
    { "ne", compare_equality, { ARG_ANY, ARG_ANY }, RELATION_NE },
    { "lt", compare_order, { ARG_ANY, ARG_ANY }, RELATION_LT },
    { "le", compare_order, { ARG_ANY, ARG_ANY }, RELATION_LE },
    { "gt", compare_order, { ARG_ANY, ARG_ANY }, RELATION_GT },
    { "ge", compare_order, { ARG_ANY, ARG_ANY }, RELATION_GE },
    { 0 },
};
