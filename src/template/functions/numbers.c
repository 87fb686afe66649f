/* Conversions to numbers, integer arithmetic, rounding and sequences. Integers wrap around, as in Go. */
#include "template/format.h"
#include "template/functions/cast.h"
#include "template/functions/family.h"
#include "value/number.h"

#include <inttypes.h>
#include <math.h>

/* The variant is the type of integer. */
FUNCTION(number_to_integer)
{
    *result = value_int(cast_to_integer(call->arguments[0]));
    result->int_type = call->function->variant;
    return 0;
}

FUNCTION(number_to_float)
{
    return give(result, value_float(cast_to_float(call->arguments[0])));
}

FUNCTION(number_from_decimal)
{
    int64_t integer;
    number_parse_int(&integer, call_text(call, 0), 10);
    return give(result, value_int(integer));
}

FUNCTION(number_from_octal)
{
    cleanup_buffer struct buffer digits = { 0 };
    int64_t integer;
    if (format_value(&digits, call->arguments[0], error) < 0)
        return -1;
    return give(result, value_int64(number_parse_int(&integer, buffer_text(&digits), 8) == NUMBER_OK ? integer : 0));
}

enum operation { ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, LARGER, SMALLER };

static int64_t apply(enum operation operation, int64_t a, int64_t b)
{
    switch (operation) {
    case ADD:
        return (int64_t)((uint64_t)a + (uint64_t)b);
    case SUBTRACT:
        return (int64_t)((uint64_t)a - (uint64_t)b);
    case MULTIPLY:
        return (int64_t)((uint64_t)a * (uint64_t)b);
    case DIVIDE:
        return b == -1 ? apply(SUBTRACT, 0, a) : a / b;
    case REMAINDER:
        return b == -1 ? 0 : a % b;
    case LARGER:
        return MAX(a, b);
    case SMALLER:
        return MIN(a, b);
    }
    return 0;
}

FUNCTION(number_fold)
{
    enum operation operation = call->function->variant;
    int64_t total = call->count ? cast_to_integer(call->arguments[0]) : 0;
    for (size_t i = 1; i < call->count; i++) {
        int64_t operand = cast_to_integer(call->arguments[i]);
        if (operand == 0 && (operation == DIVIDE || operation == REMAINDER))
            return error_set(error, "runtime error: integer divide by zero");
        total = apply(operation, total, operand);
    }
    return give(result, value_int64(total));
}

FUNCTION(number_increment)
{
    return give(result, value_int64(apply(ADD, cast_to_integer(call->arguments[0]), 1)));
}

/* The variant is 1 for the largest and -1 for the smallest. Infinity beats NaN, which beats all else. */
FUNCTION(number_extreme_float)
{
    double sign = call->function->variant;
    double best = -INFINITY;
    for (size_t i = 0; i < call->count && best != INFINITY; i++) {
        double real = sign * cast_to_float(call->arguments[i]);
        if (real > best || real == INFINITY || isnan(real) || (real == best && signbit(best)))
            best = real;
    }
    return give(result, value_float(sign * best));
}

FUNCTION(number_floor)
{
    return give(result, value_float(floor(cast_to_float(call->arguments[0]))));
}

FUNCTION(number_ceiling)
{
    return give(result, value_float(ceil(cast_to_float(call->arguments[0]))));
}

/* By squaring, as Go does: libm's pow is more exact, and would change last digits. */
static double power_of_ten(int64_t exponent)
{
    double power = 1, square = 10;
    for (int64_t rest = exponent; rest; rest /= 2) {
        if (rest % 2)
            power *= square;
        square *= square;
    }
    return exponent < 0 ? 1 / power : power;
}

/* round NUMBER PLACES [THRESHOLD]. The fraction keeps its sign, so a negative number is always rounded down. */
FUNCTION(number_round)
{
    double scale = power_of_ten(call_integer(call, 1));
    double scaled = scale * cast_to_float(call->arguments[0]);
    double threshold = call->count > 2 ? call->arguments[2].real : 0.5;
    return give(result, value_float((scaled - trunc(scaled) >= threshold ? ceil(scaled) : floor(scaled)) / scale));
}

/* From `start` towards `stop`, which is left out. Empty if the step leads elsewhere. */
static int give_steps(struct value *result, const struct template_call *call, int64_t start, int64_t stop, int64_t step,
                      struct error **error)
{
    uint64_t count = 0;
    if (step > 0 && start < stop)
        count = ((uint64_t)stop - (uint64_t)start - 1) / (uint64_t)step + 1;
    else if (step < 0 && start > stop)
        count = ((uint64_t)start - (uint64_t)stop - 1) / -(uint64_t)step + 1;
    struct list *list;
    if (call_new_list(&list, call, &value_type_int_list, count, error) < 0)
        return -1;
    for (int64_t number = start; list->count < count; number = apply(ADD, number, step))
        list_push(call->arena, list, value_int(number));
    return give(result, value_list(list));
}

FUNCTION(number_until)
{
    return give_steps(result, call, 0, call_integer(call, 0), call_integer(call, 0) < 0 ? -1 : 1, error);
}

FUNCTION(number_until_step)
{
    return give_steps(result, call, call_integer(call, 0), call_integer(call, 1), call_integer(call, 2), error);
}

/* seq [FIRST [STEP]] LAST, as one string. */
FUNCTION(number_sequence)
{
    if (call->count < 1 || call->count > 3)
        return give_text(result, TEXT(""));
    int64_t first = call->count > 1 ? call_integer(call, 0) : 1;
    int64_t last = call_integer(call, call->count - 1);
    int64_t direction = last < first ? -1 : 1;
    struct value steps;
    if (give_steps(&steps, call, first, apply(ADD, last, direction),
                   call->count == 3 ? call_integer(call, 1) : direction, error) < 0)
        return -1;
    cleanup_buffer struct buffer out = { 0 };
    for (size_t i = 0; i < steps.list->count; i++)
        buffer_printf(&out, "%s%" PRId64, i ? " " : "", steps.list->items[i].integer);
    return give_buffer(result, call, &out);
}

const struct template_function template_number_functions[] = {
    { "add", number_fold, { ARG_ANY | ARG_REST }, ADD },
    { "add1", number_increment, { ARG_ANY } },
    { "atoi", number_from_decimal, { ARG_STRING } },
    { "biggest", number_fold, { ARG_ANY, ARG_ANY | ARG_REST }, LARGER },
    { "ceil", number_ceiling, { ARG_ANY } },
    { "div", number_fold, { ARG_ANY, ARG_ANY }, DIVIDE },
    { "float64", number_to_float, { ARG_ANY } },
    { "floor", number_floor, { ARG_ANY } },
    { "int", number_to_integer, { ARG_ANY }, GO_INT },
    { "int64", number_to_integer, { ARG_ANY }, GO_INT64 },
    { "max", number_fold, { ARG_ANY, ARG_ANY | ARG_REST }, LARGER },
    { "maxf", number_extreme_float, { ARG_ANY, ARG_ANY | ARG_REST }, 1 },
    { "min", number_fold, { ARG_ANY, ARG_ANY | ARG_REST }, SMALLER },
    { "minf", number_extreme_float, { ARG_ANY, ARG_ANY | ARG_REST }, -1 },
    { "mod", number_fold, { ARG_ANY, ARG_ANY }, REMAINDER },
    { "mul", number_fold, { ARG_ANY, ARG_ANY | ARG_REST }, MULTIPLY },
    { "round", number_round, { ARG_ANY, ARG_INT, ARG_FLOAT | ARG_REST } },
    { "seq", number_sequence, { ARG_INT | ARG_REST } },
    { "sub", number_fold, { ARG_ANY, ARG_ANY }, SUBTRACT },
    { "toDecimal", number_from_octal, { ARG_ANY } },
    { "until", number_until, { ARG_INT } },
    { "untilStep", number_until_step, { ARG_INT, ARG_INT, ARG_INT } },
    { 0 },
};
