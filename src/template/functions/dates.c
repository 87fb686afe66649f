/* Dates and lengths of time. */
#include "gocompat/duration.h"
#include "template/functions/family.h"
#include "template/functions/times.h"
#include "value/number.h"

#include <inttypes.h>

enum variant_flags { MUST = 1 << 0, HTML = 1 << 1, IN_ZONE = 1 << 2 };

static struct zoned_time time_now(const struct template_call *call)
{
    struct timestamp now = timestamp_now();
    return (struct zoned_time){ now.seconds, now.nanoseconds, call_zone(call, TEXT("Local")) };
}

/* A time, or seconds since 1970. Anything else means now, even a number from a values file, which is a float. */
static struct zoned_time time_or_now(const struct template_call *call, struct value value)
{
    if (value.kind == VALUE_INT && (value.int_type == GO_INT || value.int_type == GO_INT64))
        value = time_value(call->arena, (struct zoned_time){ value.integer, 0, &zone_utc });
    return value_type_of(value) == &time_type ? time_of(value) : time_now(call);
}

static int give_duration_text(struct value *result, const struct template_call *call, int64_t nanoseconds)
{
    cleanup_buffer struct buffer out = { 0 };
    duration_format(&out, nanoseconds);
    return give_buffer(result, call, &out);
}

FUNCTION(date_now)
{
    return give(result, time_value(call->arena, time_now(call)));
}

/* [LAYOUT] TIME [ZONE] */
FUNCTION(date_format)
{
    bool html = call->function->variant & HTML;
    struct zoned_time time = time_or_now(call, call->arguments[html ? 0 : 1]);
    time.zone = call_zone(call, call->function->variant & IN_ZONE ? call_text(call, call->count - 1) : TEXT("Local"));
    cleanup_buffer struct buffer out = { 0 };
    time_layout_format(&out, html ? TEXT("2006-01-02") : call_text(call, 0), time);
    return give_buffer(result, call, &out);
}

FUNCTION(date_parse)
{
    bool must = call->function->variant & MUST;
    struct zoned_time time = { ZERO_TIME_SECONDS, 0, &zone_utc };
    const struct zone *local = call_zone(call, TEXT("Local"));
    if (time_layout_parse(&time, call->arena, call_text(call, 0), call_text(call, 1), local, must ? error : NULL) < 0 &&
        must)
        return -1;
    return give(result, time_value(call->arena, time));
}

FUNCTION(date_modify)
{
    bool must = call->function->variant & MUST;
    int64_t nanoseconds;
    if (duration_parse(&nanoseconds, call_text(call, 0), must ? error : NULL) < 0)
        return must ? -1 : give(result, call->arguments[1]);
    return give(result, time_value(call->arena, time_after(time_of(call->arguments[1]), nanoseconds)));
}

FUNCTION(date_unix_epoch)
{
    return give(result, value_cstring(arena_printf(call->arena, "%" PRId64, time_of(call->arguments[0]).seconds)));
}

FUNCTION(date_ago)
{
    struct zoned_time then = time_or_now(call, call->arguments[0]);
    return give_duration_text(result, call, duration_round(time_between(then, time_now(call)), NANOSECONDS_PER_SECOND));
}

/* The durations take an int64 but no other number, not even an int: that counts as 0. */
static int64_t int64_or_zero(struct value value)
{
    return value.kind == VALUE_INT && value.int_type == GO_INT64 ? value.integer : 0;
}

FUNCTION(date_duration)
{
    int64_t seconds = int64_or_zero(call->arguments[0]);
    if (call->arguments[0].kind == VALUE_STRING)
        number_parse_int(&seconds, call_text(call, 0), 10);
    return give_duration_text(result, call, (int64_t)((uint64_t)seconds * NANOSECONDS_PER_SECOND));
}

/* In the largest unit that it is more than one of, so exactly an hour is "60m". */
FUNCTION(date_duration_round)
{
    static const struct {
        const char *name;
        uint64_t seconds;
    } units[] = { { "y", 365 * 86400 }, { "mo", 30 * 86400 }, { "d", 86400 }, { "h", 3600 }, { "m", 60 }, { "s", 1 } };

    struct value given = call->arguments[0];
    int64_t nanoseconds = int64_or_zero(given);
    if (value_type_of(given) == &time_type)
        nanoseconds = time_between(time_of(given), time_now(call));
    else if (given.kind == VALUE_STRING && duration_parse(&nanoseconds, value_text(given), NULL) < 0)
        nanoseconds = 0;
    uint64_t length = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;
    for (size_t i = 0; i < ARRAY_LENGTH(units); i++) {
        uint64_t unit = units[i].seconds * NANOSECONDS_PER_SECOND;
        if (length > unit)
            return give(result,
                        value_cstring(arena_printf(call->arena, "%" PRIu64 "%s", length / unit, units[i].name)));
    }
    return give_text(result, TEXT("0s"));
}

const struct template_function template_date_functions[] = {
    { "ago", date_ago, { ARG_ANY } },
    { "date", date_format, { ARG_STRING, ARG_ANY } },
    { "dateInZone", date_format, { ARG_STRING, ARG_ANY, ARG_STRING }, IN_ZONE },
    { "dateModify", date_modify, { ARG_STRING, ARG_STRUCT }, 0, &time_type },
    { "date_in_zone", date_format, { ARG_STRING, ARG_ANY, ARG_STRING }, IN_ZONE },
    { "date_modify", date_modify, { ARG_STRING, ARG_STRUCT }, 0, &time_type },
    { "duration", date_duration, { ARG_ANY } },
    { "durationRound", date_duration_round, { ARG_ANY } },
    { "htmlDate", date_format, { ARG_ANY }, HTML },
    { "htmlDateInZone", date_format, { ARG_ANY, ARG_STRING }, HTML | IN_ZONE },
    { "mustDateModify", date_modify, { ARG_STRING, ARG_STRUCT }, MUST, &time_type },
    { "mustToDate", date_parse, { ARG_STRING, ARG_STRING }, MUST },
    { "must_date_modify", date_modify, { ARG_STRING, ARG_STRUCT }, MUST, &time_type },
    { "now", date_now },
    { "toDate", date_parse, { ARG_STRING, ARG_STRING } },
    { "unixEpoch", date_unix_epoch, { ARG_STRUCT }, 0, &time_type },
    { 0 },
};
