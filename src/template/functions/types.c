/* Asking for the Go type of a value. */
#include "template/functions/family.h"

enum aspect { KIND, TYPE, TYPE_OR_POINTER };

/* Of the last argument. */
static struct text describe(const struct template_call *call)
{
    struct value value = call->arguments[call->count - 1];
    return text_of(call->function->variant == KIND ? value_kind_name(value) : value_type_name(value));
}

FUNCTION(type_describe)
{
    return give_text(result, describe(call));
}

FUNCTION(type_is)
{
    struct text name = describe(call), wanted = call_text(call, 0);
    bool same = text_equal(name, wanted);
    if (!same && call->function->variant == TYPE_OR_POINTER)
        same = text_take(&name, TEXT("*")) && text_equal(name, wanted);
    return give(result, value_bool(same));
}

FUNCTION(type_deep_equal)
{
    return give(result, value_bool(value_equal(call->arguments[0], call->arguments[1])));
}

const struct template_function template_type_functions[] = {
    { "deepEqual", type_deep_equal, { ARG_ANY, ARG_ANY } },
    { "kindIs", type_is, { ARG_STRING, ARG_ANY }, KIND },
    { "kindOf", type_describe, { ARG_ANY }, KIND },
    { "typeIs", type_is, { ARG_STRING, ARG_ANY }, TYPE },
    { "typeIsLike", type_is, { ARG_STRING, ARG_ANY }, TYPE_OR_POINTER },
    { "typeOf", type_describe, { ARG_ANY }, TYPE },
    { 0 },
};
