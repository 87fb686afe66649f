#include "gocompat/time_layout.h"

#include "gocompat/time_element.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct timestamp zoned_time_stamp(struct zoned_time time)
{
    return (struct timestamp){ time.seconds, time.nanoseconds, zone_setting_at(time.zone, time.seconds).offset, true };
}

static void add_number(struct buffer *out, const struct time_element *element, const struct tm *parts)
{
    int64_t year = parts->tm_year + INT64_C(1900);
    const int64_t numbers[TIME_NUMBER_COUNT] = {
        [TIME_YEAR] = year,
        [TIME_SHORT_YEAR] = MAX(year, 0) % 100,
        [TIME_MONTH] = parts->tm_mon + 1,
        [TIME_DAY] = parts->tm_mday,
        [TIME_YEAR_DAY] = parts->tm_yday + 1,
        [TIME_HOUR] = parts->tm_hour,
        [TIME_HOUR_OF_12] = (parts->tm_hour + 11) % 12 + 1,
        [TIME_MINUTE] = parts->tm_min,
        [TIME_SECOND] = parts->tm_sec,
    };
    buffer_printf(out, time_element_padding(element) == ' ' ? "%*" PRId64 : "%.*" PRId64, (int)element->spelling.length,
                  numbers[element->field]);
}

/* Nines drop the trailing zeros, and the dot if nothing else is left. */
static void add_fraction(struct buffer *out, struct text spelling, int32_t nanoseconds)
{
    char digits[16];
    snprintf(digits, sizeof(digits), "%09d", nanoseconds);
    size_t count = MIN(spelling.length - 1, 9);
    while (spelling.data[1] == '9' && count && digits[count - 1] == '0')
        count--;
    if (count)
        buffer_printf(out, "%c%.*s", spelling.data[0], (int)count, digits);
}

static void add_offset(struct buffer *out, struct text spelling, int32_t offset)
{
    if (offset == 0 && spelling.data[0] == 'Z') {
        buffer_add_byte(out, 'Z');
        return;
    }
    buffer_add_byte(out, offset <= -60 ? '-' : '+');
    struct text rest = text_from(spelling, 1);
    for (int unit = 3600; unit && rest.length; unit /= 60, rest = text_from(rest, 2))
        buffer_printf(out, "%s%02d", text_take(&rest, TEXT(":")) ? ":" : "", abs(offset) / unit % 60);
}

void time_layout_format(struct buffer *out, struct text layout, struct zoned_time time)
{
    struct zone_setting setting = zone_setting_at(time.zone, time.seconds);
    struct tm parts = timestamp_parts(zoned_time_stamp(time));
    while (layout.length) {
        struct time_element element = time_element_next(&layout);
        buffer_add(out, element.literal);
        switch (element.field) {
        case TIME_MONTH_NAME:
            buffer_add(out, time_element_name(&element, parts.tm_mon));
            break;
        case TIME_WEEKDAY_NAME:
            buffer_add(out, time_element_name(&element, parts.tm_wday));
            break;
        case TIME_HALF_OF_DAY:
            buffer_add(out, time_element_half(&element, parts.tm_hour >= 12));
            break;
        case TIME_FRACTION:
            add_fraction(out, element.spelling, time.nanoseconds);
            break;
        case TIME_OFFSET:
            add_offset(out, element.spelling, setting.offset);
            break;
        case TIME_ZONE:
            if (setting.abbreviation[0])
                buffer_add_string(out, setting.abbreviation);
            else
                add_offset(out, TEXT("-0700"), setting.offset);
            break;
        case TIME_END:
            break;
        default:
            add_number(out, &element, &parts);
        }
    }
}
