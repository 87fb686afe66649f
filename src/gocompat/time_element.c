#include "gocompat/time_element.h"

/* A spelling comes before any that it starts with. */
static const struct {
    const char *spelling;
    enum time_field field;
} elements[] = {
    { "January", TIME_MONTH_NAME },
    { "Jan", TIME_MONTH_NAME },
    { "Monday", TIME_WEEKDAY_NAME },
    { "Mon", TIME_WEEKDAY_NAME },
    { "MST", TIME_ZONE },
    { "2006", TIME_YEAR },
    { "06", TIME_SHORT_YEAR },
    { "15", TIME_HOUR },
    { "01", TIME_MONTH },
    { "1", TIME_MONTH },
    { "002", TIME_YEAR_DAY },
    { "__2", TIME_YEAR_DAY },
    { "02", TIME_DAY },
    { "_2", TIME_DAY },
    { "2", TIME_DAY },
    { "03", TIME_HOUR_OF_12 },
    { "3", TIME_HOUR_OF_12 },
    { "04", TIME_MINUTE },
    { "4", TIME_MINUTE },
    { "05", TIME_SECOND },
    { "5", TIME_SECOND },
    { "PM", TIME_HALF_OF_DAY },
    { "pm", TIME_HALF_OF_DAY },
    { "-070000", TIME_OFFSET },
    { "-07:00:00", TIME_OFFSET },
    { "-0700", TIME_OFFSET },
    { "-07:00", TIME_OFFSET },
    { "-07", TIME_OFFSET },
    { "Z070000", TIME_OFFSET },
    { "Z07:00:00", TIME_OFFSET },
    { "Z0700", TIME_OFFSET },
    { "Z07:00", TIME_OFFSET },
    { "Z07", TIME_OFFSET },
};

static const char *const months[] = { "January", "February",  "March",   "April",    "May",      "June", "July",
                                      "August",  "September", "October", "November", "December", NULL };
static const char *const weekdays[] = { "Sunday",   "Monday", "Tuesday",  "Wednesday",
                                        "Thursday", "Friday", "Saturday", NULL };

/* A dot or comma, then only zeros or only nines. */
static size_t fraction_length(struct text layout)
{
    if (layout.length < 2 || !text_contains_byte(TEXT(".,"), layout.data[0]) ||
        !text_contains_byte(TEXT("09"), layout.data[1]))
        return 0;
    struct text rest = text_from(layout, 1);
    text_take_span(&rest, text_slice(layout, 1, 2));
    return rest.length && ascii_is_digit(rest.data[0]) ? 0 : layout.length - rest.length;
}

/* "Janet" and "Month" are words, and "_2006" is a year after an underscore. */
static bool is_false_start(const char *spelling, struct text after)
{
    if (string_equal(spelling, "Jan") || string_equal(spelling, "Mon"))
        return after.length && ascii_is_lower(after.data[0]);
    return string_equal(spelling, "_2") && text_has_prefix(after, TEXT("006"));
}

static enum time_field take_field(struct text *layout)
{
    size_t fraction = fraction_length(*layout);
    if (fraction) {
        *layout = text_from(*layout, fraction);
        return TIME_FRACTION;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(elements); i++) {
        struct text after = *layout;
        if (text_take(&after, text_of(elements[i].spelling)) && !is_false_start(elements[i].spelling, after)) {
            *layout = after;
            return elements[i].field;
        }
    }
    return TIME_END;
}

struct time_element time_element_next(struct text *layout)
{
    struct time_element element = { .literal = text_slice(*layout, 0, 0) };
    for (;; element.literal.length++, *layout = text_from(*layout, 1)) {
        element.spelling = *layout;
        element.field = take_field(layout);
        element.spelling.length -= layout->length;
        if (element.field != TIME_END || !layout->length)
            return element;
    }
}

struct text time_element_name(const struct time_element *element, size_t index)
{
    struct text name = text_of((element->field == TIME_MONTH_NAME ? months : weekdays)[index]);
    return name.length && element->spelling.length == 3 ? text_slice(name, 0, 3) : name;
}

struct text time_element_half(const struct time_element *element, bool afternoon)
{
    if (afternoon)
        return element->spelling;
    return text_is(element->spelling, "PM") ? TEXT("AM") : TEXT("am");
}
