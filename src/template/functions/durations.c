/* time.Duration, which a template gets from the Sub method of a time. */
#include "gocompat/duration.h"
#include "template/functions/family.h"
#include "template/functions/times.h"

static const struct value_type duration_type;

static int64_t nanoseconds_of(struct value duration)
{
    return *(const int64_t *)duration.structure->data;
}

struct value duration_value(struct arena *arena, int64_t nanoseconds)
{
    int64_t *kept = arena_make(arena, int64_t);
    *kept = nanoseconds;
    return value_struct_new(arena, &duration_type, kept);
}

int duration_argument(int64_t *out, struct value argument, struct error **error)
{
    if (argument.kind != VALUE_INT && value_type_of(argument) != &duration_type)
        return error_set(error, "wrong type for value; expected time.Duration; got %s", value_type_name(argument));
    *out = argument.kind == VALUE_INT ? argument.integer : nanoseconds_of(argument);
    return 0;
}

int64_t duration_round(int64_t nanoseconds, int64_t unit)
{
    if (unit <= 0)
        return nanoseconds;
    int64_t excess = nanoseconds % unit;
    int64_t rounded = nanoseconds - excess;
    if (MAX(excess, -excess) < unit - MAX(excess, -excess))
        return rounded;
    if (__builtin_add_overflow(rounded, excess < 0 ? -unit : unit, &rounded))
        return excess < 0 ? INT64_MIN : INT64_MAX;
    return rounded;
}

static void duration_print(struct buffer *out, struct value self)
{
    duration_format(out, nanoseconds_of(self));
}

static struct value duration_underlying(struct value self)
{
    return value_int64(nanoseconds_of(self));
}

static struct value duration_marshal(UNUSED struct arena *arena, struct value self)
{
    return duration_underlying(self);
}

/* The variant is the unit, in seconds. */
FUNCTION(duration_in_large_units)
{
    int64_t unit = call->function->variant * NANOSECONDS_PER_SECOND;
    int64_t whole = nanoseconds_of(call->self) / unit;
    return give(result, value_float((double)whole + (double)(nanoseconds_of(call->self) % unit) / (double)unit));
}

/* The variant is the unit, in nanoseconds. */
FUNCTION(duration_in_small_units)
{
    return give(result, value_int64(nanoseconds_of(call->self) / call->function->variant));
}

FUNCTION(duration_absolute)
{
    int64_t nanoseconds = MAX(nanoseconds_of(call->self), -INT64_MAX);
    return give(result, duration_value(call->arena, MAX(nanoseconds, -nanoseconds)));
}

FUNCTION(duration_rounded)
{
    int64_t unit;
    if (duration_argument(&unit, call->arguments[0], error) < 0)
        return -1;
    return give(result, duration_value(call->arena, duration_round(nanoseconds_of(call->self), unit)));
}

FUNCTION(duration_truncated)
{
    int64_t unit, nanoseconds = nanoseconds_of(call->self);
    if (duration_argument(&unit, call->arguments[0], error) < 0)
        return -1;
    return give(result, duration_value(call->arena, nanoseconds - nanoseconds % MAX(unit, 1)));
}

static const struct template_function duration_methods[] = {
    { "Abs", duration_absolute },
    { "Hours", duration_in_large_units, { 0 }, 3600 },
    { "Microseconds", duration_in_small_units, { 0 }, 1000 },
    { "Milliseconds", duration_in_small_units, { 0 }, 1000 * 1000 },
    { "Minutes", duration_in_large_units, { 0 }, 60 },
    { "Nanoseconds", duration_in_small_units, { 0 }, 1 },
    { "Round", duration_rounded, { ARG_ANY } },
    { "Seconds", duration_in_large_units, { 0 }, 1 },
    { "String", method_string },
    { "Truncate", duration_truncated, { ARG_ANY } },
    { 0 },
};

static const struct value_type duration_type = {
    .name = "time.Duration",
    .kind = "int64",
    .methods = duration_methods,
    .format = duration_print,
    .marshal = duration_marshal,
    .underlying = duration_underlying,
};
