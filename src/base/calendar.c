#include "base/calendar.h"

bool date_exists(int year, int month, int day)
{
    static const int lengths[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    bool has_leap_day = month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return month >= 1 && month <= 12 && day >= 1 && day <= lengths[month - 1] + has_leap_day;
}

int64_t calendar_seconds(int64_t year, int64_t month, int64_t day)
{
    /* Years that start in March have their leap day last. */
    int64_t months = year * 12 + month - 3;
    int64_t years = floor_divide(months, 12);
    int64_t leap_days = floor_divide(years, 4) - floor_divide(years, 100) + floor_divide(years, 400);
    const int64_t days_before_1970 = 719468;
    return (years * 365 + leap_days + (153 * (months - years * 12) + 2) / 5 + day - 1 - days_before_1970) * 24 * 60 *
           60;
}
