/* calendar.h: the Gregorian calendar, in any year. Months and days count from 1. */
#pragma once

#include "base/macros.h"

bool date_exists(int year, int month, int day);

/* The seconds from 1970 to the start of a day. A month or day that is out of range carries over. */
int64_t calendar_seconds(int64_t year, int64_t month, int64_t day);

/* Rounds down, which counts whole days and years rightly before 1970 too. */
static inline int64_t floor_divide(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}
