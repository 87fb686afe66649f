/* time.Time, and the months, weekdays and locations that its methods give. */
#include "template/functions/times.h"

#include "base/table.h"
#include "gocompat/quote.h"
#include "template/functions/family.h"

/* Keeps arithmetic on dates far from overflow, at about a billion years either way. */
#define MAX_SECONDS (INT64_C(1) << 55)

struct value time_value(struct arena *arena, struct zoned_time time)
{
    struct zoned_time *kept = arena_make(arena, struct zoned_time);
    *kept = time;
    kept->seconds = MAX(MIN(time.seconds, MAX_SECONDS), -MAX_SECONDS);
    return value_struct_new(arena, &time_type, kept);
}

struct value time_from_timestamp(struct arena *arena, struct timestamp time, const char *zone)
{
    /* As in Go, a bare offset that the local zone has at that moment is taken to mean that zone. */
    const struct zone *place = *zone ? NULL : zone_local(arena);
    if (!place || zone_setting_at(place, time.seconds).offset != time.offset)
        place = zone_fixed(arena, text_of(zone), time.offset);
    return time_value(arena, (struct zoned_time){ time.seconds, time.nanoseconds, place });
}

struct zoned_time time_after(struct zoned_time time, int64_t nanoseconds)
{
    /* A second is borrowed so that the fraction is never negative. */
    int64_t fraction = time.nanoseconds + nanoseconds % NANOSECONDS_PER_SECOND + NANOSECONDS_PER_SECOND;
    time.seconds += nanoseconds / NANOSECONDS_PER_SECOND + fraction / NANOSECONDS_PER_SECOND - 1;
    time.nanoseconds = (int32_t)(fraction % NANOSECONDS_PER_SECOND);
    return time;
}

int64_t time_between(struct zoned_time earlier, struct zoned_time later)
{
    int64_t nanoseconds;
    if (__builtin_mul_overflow(later.seconds - earlier.seconds, NANOSECONDS_PER_SECOND, &nanoseconds) ||
        __builtin_add_overflow(nanoseconds, later.nanoseconds - earlier.nanoseconds, &nanoseconds))
        return later.seconds < earlier.seconds ? INT64_MIN : INT64_MAX;
    return nanoseconds;
}

const struct zone *call_zone(const struct template_call *call, struct text name)
{
    void **loaded = call_cache(call, &time_type);
    if (!*loaded)
        *loaded = arena_make(call->arena, struct table);
    const struct zone *zone = table_get(*loaded, name);
    if (!zone) {
        zone = text_is(name, "Local") ? zone_local(call->arena) : zone_load(call->arena, name);
        zone = zone ? zone : &zone_utc;
        table_set(call->arena, *loaded, name, (void *)zone);
    }
    return zone;
}

static struct tm parts_of(struct value time)
{
    return timestamp_parts(zoned_time_stamp(time_of(time)));
}

static void time_print(struct buffer *out, struct value self)
{
    time_layout_format(out, TEXT("2006-01-02 15:04:05.999999999 -0700 MST"), time_of(self));
}

static void time_print_go(struct buffer *out, struct value self)
{
    const struct zoned_time time = time_of(self);
    const struct tm parts = parts_of(self);
    buffer_printf(out, "time.Date(%d, time.", parts.tm_year + 1900);
    time_layout_format(out, TEXT("January"), time);
    buffer_printf(out, ", %d, %d, %d, %d, %d, time.", parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                  (int)time.nanoseconds);
    if (time.zone == &zone_utc || zone_is_local(time.zone)) {
        buffer_add_string(out, time.zone == &zone_utc ? "UTC)" : "Local)");
        return;
    }
    buffer_add_string(out, "Location(");
    quote_add(out, text_of(zone_name(time.zone)), '"');
    buffer_add_string(out, "))");
}

static struct value time_marshal(struct arena *arena, struct value self)
{
    cleanup_buffer struct buffer out = { 0 };
    timestamp_format(&out, zoned_time_stamp(time_of(self)));
    return value_string(buffer_finish(&out, arena));
}

/* A month, a weekday and a location each hold the time that they were taken from. */

static void month_print(struct buffer *out, struct value self)
{
    time_layout_format(out, TEXT("January"), time_of(self));
}

static struct value month_number(struct value self)
{
    return value_int(parts_of(self).tm_mon + 1);
}

static void weekday_print(struct buffer *out, struct value self)
{
    time_layout_format(out, TEXT("Monday"), time_of(self));
}

static struct value weekday_number(struct value self)
{
    return value_int(parts_of(self).tm_wday);
}

static void location_print(struct buffer *out, struct value self)
{
    buffer_add_string(out, zone_name(time_of(self).zone));
}

static const struct template_function string_method[] = { { "String", method_string }, { 0 } };

enum aspect { MONTH, WEEKDAY, LOCATION };

static const struct value_type aspect_types[] = {
    [MONTH] = { "time.Month", "int", string_method, .format = month_print, .underlying = month_number },
    [WEEKDAY] = { "time.Weekday", "int", string_method, .format = weekday_print, .underlying = weekday_number },
    [LOCATION] = { "*time.Location", "ptr", string_method, .format = location_print },
};

FUNCTION(time_aspect)
{
    return give(result,
                value_struct_new(call->arena, &aspect_types[call->function->variant], call->self.structure->data));
}

enum part { YEAR, YEAR_DAY, DAY, HOUR, MINUTE, SECOND, NANOSECOND };

FUNCTION(time_part)
{
    struct tm parts = parts_of(call->self);
    const int64_t numbers[] = {
        [YEAR] = parts.tm_year + INT64_C(1900),
        [YEAR_DAY] = parts.tm_yday + 1,
        [DAY] = parts.tm_mday,
        [HOUR] = parts.tm_hour,
        [MINUTE] = parts.tm_min,
        [SECOND] = parts.tm_sec,
        [NANOSECOND] = time_of(call->self).nanoseconds,
    };
    return give(result, value_int(numbers[call->function->variant]));
}

/* The variant is the number of units in a second. */
FUNCTION(time_since_1970)
{
    struct zoned_time time = time_of(call->self);
    uint64_t units = call->function->variant;
    return give(result,
                value_int64((int64_t)(time.seconds * units + time.nanoseconds / (NANOSECONDS_PER_SECOND / units))));
}

FUNCTION(time_formatted)
{
    cleanup_buffer struct buffer out = { 0 };
    time_layout_format(&out, call_text(call, 0), time_of(call->self));
    return give_buffer(result, call, &out);
}

FUNCTION(time_is_zero)
{
    return give(result, value_bool(time_between((struct zoned_time){ ZERO_TIME_SECONDS }, time_of(call->self)) == 0));
}

FUNCTION(time_is_summer)
{
    return give(result, value_bool(zone_setting_at(time_of(call->self).zone, time_of(call->self).seconds).is_summer));
}

/* UTC and Local are named after their zones. */
FUNCTION(time_in_zone)
{
    struct zoned_time time = time_of(call->self);
    if (call->count && call->arguments[0].kind != VALUE_STRUCT)
        return error_set(error, "time: missing Location in call to Time.In");
    time.zone = call->count ? time_of(call->arguments[0]).zone : call_zone(call, text_of(call->function->name));
    return give(result, time_value(call->arena, time));
}

FUNCTION(time_add)
{
    int64_t nanoseconds;
    if (duration_argument(&nanoseconds, call->arguments[0], error) < 0)
        return -1;
    return give(result, time_value(call->arena, time_after(time_of(call->self), nanoseconds)));
}

FUNCTION(time_add_date)
{
    for (size_t i = 0; i < call->count; i++)
        if (call_integer(call, i) < INT32_MIN || call_integer(call, i) > INT32_MAX)
            return error_set(error, "the date is out of range");
    struct zoned_time time = time_of(call->self);
    struct tm parts = parts_of(call->self);
    int64_t day = calendar_seconds(call_integer(call, 0) + parts.tm_year + 1900,
                                   call_integer(call, 1) + parts.tm_mon + 1, call_integer(call, 2) + parts.tm_mday);
    time.seconds = zone_seconds_at_wall(time.zone, day + (parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec);
    return give(result, time_value(call->arena, time));
}

enum rounding { DOWN, NEAREST };

/* Multiples are counted from Go's zero time, which is more nanoseconds ago than 64 bits hold. */
FUNCTION(time_round)
{
    int64_t unit;
    if (duration_argument(&unit, call->arguments[0], error) < 0)
        return -1;
    unit = MAX(unit, 1);
    struct zoned_time time = time_of(call->self);
    __int128_t age = (__int128_t)(time.seconds - ZERO_TIME_SECONDS) * NANOSECONDS_PER_SECOND + time.nanoseconds;
    int64_t excess = (int64_t)((age % unit + unit) % unit);
    bool up = call->function->variant == NEAREST && excess >= unit - excess;
    return give(result, time_value(call->arena, time_after(time, up ? unit - excess : -excess)));
}

FUNCTION(time_subtract)
{
    return give(result, duration_value(call->arena, time_between(time_of(call->arguments[0]), time_of(call->self))));
}

static int order_of(const struct template_call *call)
{
    int64_t difference = time_between(time_of(call->arguments[0]), time_of(call->self));
    return (difference > 0) - (difference < 0);
}

FUNCTION(time_compare)
{
    return give(result, value_int(order_of(call)));
}

FUNCTION(time_has_order)
{
    return give(result, value_bool(order_of(call) == call->function->variant));
}

static const struct template_function time_methods[] = {
    { "Add", time_add, { ARG_ANY } },
    { "AddDate", time_add_date, { ARG_INT, ARG_INT, ARG_INT } },
    { "After", time_has_order, { ARG_STRUCT }, 1, &time_type },
    { "Before", time_has_order, { ARG_STRUCT }, -1, &time_type },
    { "Compare", time_compare, { ARG_STRUCT }, 0, &time_type },
    { "Day", time_part, { 0 }, DAY },
    { "Equal", time_has_order, { ARG_STRUCT }, 0, &time_type },
    { "Format", time_formatted, { ARG_STRING } },
    { "Hour", time_part, { 0 }, HOUR },
    { "In", time_in_zone, { ARG_STRUCT }, 0, &aspect_types[LOCATION] },
    { "IsDST", time_is_summer },
    { "IsZero", time_is_zero },
    { "Local", time_in_zone },
    { "Location", time_aspect, { 0 }, LOCATION },
    { "Minute", time_part, { 0 }, MINUTE },
    { "Month", time_aspect, { 0 }, MONTH },
    { "Nanosecond", time_part, { 0 }, NANOSECOND },
    { "Round", time_round, { ARG_ANY }, NEAREST },
    { "Second", time_part, { 0 }, SECOND },
    { "String", method_string },
    { "Sub", time_subtract, { ARG_STRUCT }, 0, &time_type },
    { "Truncate", time_round, { ARG_ANY }, DOWN },
    { "UTC", time_in_zone },
    { "Unix", time_since_1970, { 0 }, 1 },
    { "UnixMicro", time_since_1970, { 0 }, 1000 * 1000 },
    { "UnixMilli", time_since_1970, { 0 }, 1000 },
    { "UnixNano", time_since_1970, { 0 }, 1000 * 1000 * 1000 },
    { "Weekday", time_aspect, { 0 }, WEEKDAY },
    { "Year", time_part, { 0 }, YEAR },
    { "YearDay", time_part, { 0 }, YEAR_DAY },
    { 0 },
};

const struct value_type time_type = {
    .name = "time.Time",
    .kind = "struct",
    .methods = time_methods,
    .format = time_print,
    .format_go = time_print_go,
    .marshal = time_marshal,
};
