#include "gocompat/time_layout.h"

#include "gocompat/quote.h"
#include "gocompat/time_element.h"

enum { UNSET = -1, HOUR = 3600 };

/* What has been read so far. */
struct reading {
    struct text rest;
    int numbers[TIME_NUMBER_COUNT];
    int32_t nanoseconds;
    bool is_morning, is_afternoon;
    bool is_utc, has_offset;
    int32_t offset;
    struct text abbreviation;
    const char *out_of_range; /* the name of the field that was */
};

/* Days are checked at the end, when the month is known. */
static const struct {
    const char *name;
    int least, most;
} ranges[TIME_NUMBER_COUNT] = {
    [TIME_MONTH] = { "month", 1, 12 },   [TIME_HOUR] = { "hour", 0, 23 },     [TIME_HOUR_OF_12] = { "hour", 0, 12 },
    [TIME_MINUTE] = { "minute", 0, 59 }, [TIME_SECOND] = { "second", 0, 59 },
};

static bool take_digits(int *out, struct text *rest, size_t least, size_t most)
{
    size_t count = 0;
    for (*out = 0; count < MIN(most, rest->length) && ascii_is_digit(rest->data[count]); count++)
        *out = *out * 10 + rest->data[count] - '0';
    *rest = text_from(*rest, count);
    return count >= least;
}

/* Any run of spaces matches any other, and the end of the text. */
static bool take_literal(struct text *rest, struct text literal)
{
    while (literal.length) {
        if (text_take_span(&literal, TEXT(" ")).length) {
            if (!text_take_span(rest, TEXT(" ")).length && rest->length)
                return false;
        } else if (text_take(rest, text_slice(literal, 0, 1))) {
            literal = text_from(literal, 1);
        } else {
            return false;
        }
    }
    return true;
}

static bool take_number(struct reading *reading, const struct time_element *element)
{
    enum time_field field = element->field;
    size_t width = element->spelling.length;
    char padding = time_element_padding(element);
    for (size_t i = 1; padding == ' ' && i < width; i++)
        text_take(&reading->rest, TEXT(" "));
    int number;
    if (!take_digits(&number, &reading->rest, padding == '0' && field != TIME_HOUR ? width : 1, MAX(width, 2)))
        return false;
    if (ranges[field].name && (number < ranges[field].least || number > ranges[field].most))
        reading->out_of_range = ranges[field].name;
    if (field == TIME_SHORT_YEAR)
        reading->numbers[TIME_YEAR] = number + (number >= 69 ? 1900 : 2000);
    else
        reading->numbers[field == TIME_HOUR_OF_12 ? TIME_HOUR : field] = number;
    return true;
}

static bool take_name(struct reading *reading, const struct time_element *element)
{
    struct text name;
    for (int i = 0; (name = time_element_name(element, i)).length; i++) {
        if (text_equal_ignoring_case(name, text_slice(reading->rest, 0, MIN(name.length, reading->rest.length)))) {
            reading->rest = text_from(reading->rest, name.length);
            if (element->field == TIME_MONTH_NAME)
                reading->numbers[TIME_MONTH] = i + 1;
            return true;
        }
    }
    return false;
}

/* Takes a dot or comma and up to `most` digits, and tells how many there were. */
static size_t take_fraction(struct reading *reading, size_t most)
{
    struct text rest = reading->rest;
    if (!text_take(&rest, TEXT(".")) && !text_take(&rest, TEXT(",")))
        return 0;
    struct text digits = text_take_digits(&rest);
    size_t count = MIN(digits.length, most);
    if (count) {
        reading->rest = text_from(reading->rest, count + 1);
        reading->nanoseconds = 0;
        for (size_t i = 0; i < 9; i++)
            reading->nanoseconds = reading->nanoseconds * 10 + (i < count ? digits.data[i] - '0' : 0);
    }
    return count;
}

static bool take_offset(struct reading *reading, struct text spelling)
{
    static const char *const names[] = { "time zone offset hour", "time zone offset minute",
                                         "time zone offset second" };
    if (spelling.data[0] == 'Z' && text_take(&reading->rest, TEXT("Z"))) {
        reading->is_utc = true;
        return true;
    }
    int unit = text_take(&reading->rest, TEXT("-")) ? -HOUR : text_take(&reading->rest, TEXT("+")) * HOUR;
    if (!unit)
        return false;
    reading->has_offset = true;
    reading->offset = 0;
    spelling = text_from(spelling, 1);
    for (size_t i = 0; i < ARRAY_LENGTH(names) && spelling.length; i++, unit /= 60, spelling = text_from(spelling, 2)) {
        int number;
        if ((text_take(&spelling, TEXT(":")) && !text_take(&reading->rest, TEXT(":"))) ||
            !take_digits(&number, &reading->rest, 2, 2))
            return false;
        if (number > (i ? 60 : 24))
            reading->out_of_range = names[i];
        reading->offset += number * unit;
    }
    return true;
}

/* The length of the +7 or -03 that `text` starts with; 0 if it does not. */
static size_t signed_hours_length(struct text text)
{
    int64_t hours;
    if (!text_take(&text, TEXT("+")) && !text_take(&text, TEXT("-")))
        return 0;
    struct text digits = text_take_digits(&text);
    return text_to_integer(&hours, digits) && hours < 24 ? digits.length + 1 : 0;
}

/* The length of what looks like the abbreviation of a zone. */
static size_t abbreviation_length(struct text text)
{
    if (text.length < 3)
        return 0;
    if (text_has_prefix(text, TEXT("ChST")) || text_has_prefix(text, TEXT("MeST")))
        return 4;
    if (text_take(&text, TEXT("GMT")))
        return 3 + signed_hours_length(text);
    struct text capitals = text_take_span(&text, TEXT("ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
    if (!capitals.length)
        return signed_hours_length(text);
    bool ends_well = text_has_suffix(capitals, TEXT("T")) || text_is(capitals, "WITA");
    return capitals.length == 3 || (capitals.length > 3 && capitals.length <= 5 && ends_well) ? capitals.length : 0;
}

static bool take_zone(struct reading *reading)
{
    if (text_take(&reading->rest, TEXT("UTC"))) {
        reading->is_utc = true;
        return true;
    }
    reading->abbreviation = text_slice(reading->rest, 0, abbreviation_length(reading->rest));
    return reading->abbreviation.length && text_take(&reading->rest, reading->abbreviation);
}

static bool take_half(struct reading *reading, const struct time_element *element)
{
    bool afternoon = text_take(&reading->rest, time_element_half(element, true));
    *(afternoon ? &reading->is_afternoon : &reading->is_morning) = true;
    return afternoon || text_take(&reading->rest, time_element_half(element, false));
}

static bool take_element(struct reading *reading, const struct time_element *element, struct text later_layout)
{
    switch (element->field) {
    case TIME_MONTH_NAME:
    case TIME_WEEKDAY_NAME:
        return take_name(reading, element);
    case TIME_HALF_OF_DAY:
        return take_half(reading, element);
    case TIME_FRACTION:
        if (element->spelling.data[1] == '0')
            return take_fraction(reading, element->spelling.length - 1) == element->spelling.length - 1;
        take_fraction(reading, SIZE_MAX);
        return true;
    case TIME_OFFSET:
        return take_offset(reading, element->spelling);
    case TIME_ZONE:
        return take_zone(reading);
    case TIME_END:
        return true;
    default:
        if (!take_number(reading, element))
            return false;
        /* Seconds may have a fraction that the layout does not show. */
        if (element->field == TIME_SECOND && time_element_next(&later_layout).field != TIME_FRACTION)
            take_fraction(reading, SIZE_MAX);
        return true;
    }
}

/* Finds when the day starts, or says what is wrong with the date. */
static const char *resolve_date(int64_t *out, const int *numbers)
{
    int year = numbers[TIME_YEAR], month = numbers[TIME_MONTH], day = numbers[TIME_DAY];
    if (numbers[TIME_YEAR_DAY] == UNSET) {
        month = MAX(month, 1);
        *out = calendar_seconds(year, month, day == UNSET ? 1 : day);
        return day == 0 || *out >= calendar_seconds(year, month + 1, 1) ? "day out of range" : NULL;
    }
    *out = calendar_seconds(year, 1, numbers[TIME_YEAR_DAY]);
    struct tm parts = timestamp_parts((struct timestamp){ .seconds = *out, .set = true });
    if (parts.tm_year + 1900 != year)
        return "day-of-year out of range";
    if (month != UNSET && month != parts.tm_mon + 1)
        return "day-of-year does not match month";
    return day != UNSET && day != parts.tm_mday ? "day-of-year does not match day" : NULL;
}

/* The local zone is kept whenever it agrees with what was read. */
static struct zoned_time resolve_zone(struct arena *arena, const struct reading *reading, int64_t wall,
                                      const struct zone *local)
{
    struct zoned_time time = { wall, reading->nanoseconds, local };
    struct text abbreviation = reading->abbreviation;
    int32_t offset = reading->offset;
    if (reading->is_utc) {
        time.zone = &zone_utc;
    } else if (reading->has_offset) {
        time.seconds -= offset;
        struct zone_setting setting = zone_setting_at(local, time.seconds);
        if (setting.offset != offset || (abbreviation.length && !text_is(abbreviation, setting.abbreviation)))
            time.zone = zone_fixed(arena, abbreviation, offset);
    } else if (!abbreviation.length) {
        time.seconds = zone_seconds_at_wall(local, wall);
    } else if (zone_find_abbreviation(&offset, local, abbreviation, wall)) {
        time.seconds -= offset;
    } else {
        /* Go takes the time as UTC, even after GMT+3, which only changes how it is shown. */
        int64_t hours;
        bool shifted =
            text_has_prefix(abbreviation, TEXT("GMT")) && text_to_integer(&hours, text_from(abbreviation, 3));
        time.zone = zone_fixed(arena, abbreviation, shifted ? (int32_t)hours * HOUR : 0);
    }
    return time;
}

static int read_elements(struct reading *reading, struct arena *arena, struct text layout, struct error **error)
{
    struct text text = reading->rest;
    for (struct text later = layout; later.length;) {
        struct time_element element = time_element_next(&later);
        bool has_literal = take_literal(&reading->rest, element.literal);
        struct text found = reading->rest;
        bool has_element = has_literal && take_element(reading, &element, later);
        if (reading->out_of_range)
            return error_set(error, "parsing time %s: %s out of range", quote_text(arena, text), reading->out_of_range);
        if (!has_element)
            return error_set(error, "parsing time %s as %s: cannot parse %s as %s", quote_text(arena, text),
                             quote_text(arena, layout), quote_text(arena, found),
                             quote_text(arena, has_literal ? element.spelling : element.literal));
    }
    if (reading->rest.length)
        return error_set(error, "parsing time %s: extra text: %s", quote_text(arena, text),
                         quote_text(arena, reading->rest));
    return 0;
}

int time_layout_parse(struct zoned_time *out, struct arena *arena, struct text layout, struct text text,
                      const struct zone *local, struct error **error)
{
    struct reading reading = { text, { [TIME_MONTH] = UNSET, [TIME_DAY] = UNSET, [TIME_YEAR_DAY] = UNSET } };
    if (read_elements(&reading, arena, layout, error) < 0)
        return -1;
    int64_t wall;
    const char *problem = resolve_date(&wall, reading.numbers);
    if (problem)
        return error_set(error, "parsing time %s: %s", quote_text(arena, text), problem);

    int hour = reading.numbers[TIME_HOUR];
    if (reading.is_afternoon && hour < 12)
        hour += 12;
    else if (reading.is_morning && hour == 12)
        hour = 0;
    wall += hour * HOUR + reading.numbers[TIME_MINUTE] * 60 + reading.numbers[TIME_SECOND];
    *out = resolve_zone(arena, &reading, wall, local);
    return 0;
}
