/* addf and its kin. They work on the decimal digits that a float prints as, so that 0.1 + 0.2 is 0.3. */
#include "base/libcrypto.h"
#include "base/memory.h"
#include "template/functions/cast.h"
#include "template/functions/family.h"
#include "value/number.h"

#include <math.h>

enum operation { ADD, SUBTRACT, MULTIPLY, DIVIDE };
enum { QUOTIENT_PLACES = 16, MAX_EXPONENT = 100000 };

/* digits * 10^exponent */
struct decimal {
    BIGNUM *digits;
    int exponent;
};

static void decimal_free(struct decimal *decimal)
{
    BN_free(decimal->digits);
}
#define cleanup_decimal __attribute__((cleanup(decimal_free)))

DEFINE_CLEANUP(BN_CTX, BN_CTX_free)

static int decimal_from_value(struct decimal *out, struct value value, struct error **error)
{
    double real = cast_to_float(value);
    cleanup_buffer struct buffer printed = { 0 };
    number_format_float(&printed, real, 'f', -1);
    if (!isfinite(real))
        return error_set(error, "Cannot create a Decimal from %s", buffer_string(&printed));
    char *point = strchr(buffer_string(&printed), '.');
    if (point) {
        out->exponent = -(int)strlen(point + 1);
        memmove(point, point + 1, strlen(point));
    }
    return BN_dec2bn(&out->digits, printed.data) ? 0 : error_set(error, "out of memory");
}

static int give_decimal(struct value *result, const struct decimal *decimal)
{
    char *digits = must_allocate(BN_bn2dec(decimal->digits));
    cleanup_free char *printed = xprintf("%se%d", digits, decimal->exponent);
    OPENSSL_free(digits);
    return give(result, value_float(strtod(printed, NULL)));
}

/* Adds zeros until the exponent is no more than `exponent`. From here on, false means that memory ran out. */
static bool lower_exponent(struct decimal *decimal, int exponent)
{
    for (; decimal->exponent > exponent; decimal->exponent--)
        if (!BN_mul_word(decimal->digits, 10))
            return false;
    return true;
}

/* Halves are rounded away from zero. */
static bool divide(struct decimal *a, struct decimal *b, BN_CTX *context)
{
    if (!lower_exponent(a, b->exponent - QUOTIENT_PLACES) || !lower_exponent(b, a->exponent + QUOTIENT_PLACES))
        return false;
    a->exponent = -QUOTIENT_PLACES;
    bool negative = BN_is_negative(a->digits) != BN_is_negative(b->digits);
    cleanup_decimal struct decimal remainder = { must_allocate(BN_new()) };
    if (!BN_div(a->digits, remainder.digits, a->digits, b->digits, context) ||
        !BN_lshift1(remainder.digits, remainder.digits))
        return false;
    return BN_ucmp(remainder.digits, b->digits) < 0 || (negative ? BN_sub_word : BN_add_word)(a->digits, 1);
}

static bool apply(enum operation operation, struct decimal *a, struct decimal *b)
{
    if (operation == ADD || operation == SUBTRACT)
        return lower_exponent(a, b->exponent) && lower_exponent(b, a->exponent) &&
               (operation == ADD ? BN_add : BN_sub)(a->digits, a->digits, b->digits);
    CLEANUP(BN_CTX_free) BN_CTX *context = must_allocate(BN_CTX_new());
    if (operation == DIVIDE)
        return divide(a, b, context);
    a->exponent += b->exponent;
    return BN_mul(a->digits, a->digits, b->digits, context);
}

static int give_folded(struct value *result, enum operation operation, struct value first, const struct value *others,
                       size_t count, struct error **error)
{
    cleanup_decimal struct decimal total = { 0 };
    if (decimal_from_value(&total, first, error) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        cleanup_decimal struct decimal operand = { 0 };
        if (decimal_from_value(&operand, others[i], error) < 0)
            return -1;
        if (operation == DIVIDE && BN_is_zero(operand.digits))
            return error_set(error, "decimal division by 0");
        if (!apply(operation, &total, &operand) || total.exponent < -MAX_EXPONENT)
            return error_set(error, "the result has too many digits");
    }
    return give_decimal(result, &total);
}

/* The variant is what the sum starts from. */
FUNCTION(decimal_add)
{
    return give_folded(result, ADD, value_int(call->function->variant), call->arguments, call->count, error);
}

FUNCTION(decimal_fold)
{
    return give_folded(result, call->function->variant, call->arguments[0], call->arguments + 1, call->count - 1,
                       error);
}

const struct template_function template_decimal_functions[] = {
    { "add1f", decimal_add, { ARG_ANY }, 1 },
    { "addf", decimal_add, { ARG_ANY | ARG_REST }, 0 },
    { "divf", decimal_fold, { ARG_ANY, ARG_ANY | ARG_REST }, DIVIDE },
    { "mulf", decimal_fold, { ARG_ANY, ARG_ANY | ARG_REST }, MULTIPLY },
    { "subf", decimal_fold, { ARG_ANY, ARG_ANY | ARG_REST }, SUBTRACT },
    { 0 },
};
