/* time_element.h: the parts of a time layout. Private to the files behind time_layout.h. */
#pragma once

#include "base/text.h"

enum time_field {
    TIME_YEAR,
    TIME_SHORT_YEAR,
    TIME_MONTH,
    TIME_DAY,
    TIME_YEAR_DAY,
    TIME_HOUR,
    TIME_HOUR_OF_12,
    TIME_MINUTE,
    TIME_SECOND,
    TIME_NUMBER_COUNT, /* those above are plain numbers */

    TIME_MONTH_NAME = TIME_NUMBER_COUNT,
    TIME_WEEKDAY_NAME,
    TIME_HALF_OF_DAY,
    TIME_FRACTION,
    TIME_OFFSET,
    TIME_ZONE,
    TIME_END,
};

struct time_element {
    struct text literal;  /* what comes before it */
    struct text spelling; /* such as "Jan" or "-07:00", which tells the width and form */
    enum time_field field;
};

struct time_element time_element_next(struct text *layout);

/* The name of a month or weekday, counted from 0, as long as the element wants it. Empty past the last. */
struct text time_element_name(const struct time_element *element, size_t index);
/* "AM" or "PM", in the element's case. */
struct text time_element_half(const struct time_element *element, bool afternoon);

/* How a number is filled up to the length of its spelling: with '0', with ' ', or, for 0, not at all. */
static inline char time_element_padding(const struct time_element *element)
{
    if (element->spelling.data[0] == '_')
        return ' ';
    return element->spelling.length > 1 ? '0' : 0;
}
