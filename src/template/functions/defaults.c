/* Choosing between values by whether they are empty. */
#include "template/functions/family.h"

/* The index of the first argument that is empty, or is not; the count if there is none. */
static size_t find_argument(const struct template_call *call, bool empty)
{
    size_t i = 0;
    while (i < call->count && value_is_true(call->arguments[i]) == empty)
        i++;
    return i;
}

FUNCTION(default_fall_back)
{
    return give(result, call->arguments[call->count > 1 && value_is_true(call->arguments[1])]);
}

FUNCTION(default_is_empty)
{
    return give(result, value_bool(!value_is_true(call->arguments[0])));
}

FUNCTION(default_coalesce)
{
    size_t first = find_argument(call, false);
    return give(result, first < call->count ? call->arguments[first] : VALUE_NONE);
}

FUNCTION(default_all)
{
    return give(result, value_bool(find_argument(call, true) == call->count));
}

FUNCTION(default_any)
{
    return give(result, value_bool(find_argument(call, false) < call->count));
}

FUNCTION(default_ternary)
{
    return give(result, call->arguments[call->arguments[2].boolean ? 0 : 1]);
}

const struct template_function template_default_functions[] = {
    { "all", default_all, { ARG_ANY | ARG_REST } },
    { "any", default_any, { ARG_ANY | ARG_REST } },
    { "coalesce", default_coalesce, { ARG_ANY | ARG_REST } },
    { "default", default_fall_back, { ARG_ANY, ARG_ANY | ARG_REST } },
    { "empty", default_is_empty, { ARG_ANY } },
    { "ternary", default_ternary, { ARG_ANY, ARG_ANY, ARG_BOOL } },
    { 0 },
};
